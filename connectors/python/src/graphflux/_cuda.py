"""A GPU through the CUDA driver alone. Nothing is loaded until a GPU is asked for."""

from __future__ import annotations

import ctypes
import mmap
import os
import sys
import threading
from collections.abc import Iterable, Sequence
from ctypes import byref, c_char_p, c_int, c_uint, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import GraphFluxError
from ._window import finalize_elsewhere

DRIVER_SETTING = "GRAPHFLUX_CUDA_DRIVER"

_PACKAGE = Path(__file__).resolve().parent
_KERNELS_IN_A_CHECKOUT = "loader/src/main/resources/io/graphflux/gpu/internal/kernels.ptx"

_OUT_OF_MEMORY = 2
_NOT_READY = 600
_STREAM_NON_BLOCKING = 1
_EVENT_BLOCKING_SYNC_WITHOUT_TIMING = 1 | 2
_BLOCK_THREADS = 256
_MOST_BLOCKS = 4096

# CUDA runs only on 64-bit machines, where a size and a device address are both a c_uint64.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "cuInit": (c_uint,),
    "cuGetErrorName": (c_int, c_void_p),
    "cuDeviceGetCount": (c_void_p,),
    "cuDeviceGet": (c_void_p, c_int),
    "cuDevicePrimaryCtxRetain": (c_void_p, c_int),
    "cuCtxPushCurrent_v2": (c_void_p,),
    "cuCtxPopCurrent_v2": (c_void_p,),
    "cuMemGetInfo_v2": (c_void_p, c_void_p),
    "cuMemAlloc_v2": (c_void_p, c_uint64),
    "cuMemFree_v2": (c_uint64,),
    "cuMemHostAlloc": (c_void_p, c_uint64, c_uint),
    "cuMemFreeHost": (c_void_p,),
    "cuMemHostRegister_v2": (c_void_p, c_uint64, c_uint),
    "cuMemHostUnregister": (c_void_p,),
    "cuMemcpyHtoDAsync_v2": (c_uint64, c_void_p, c_uint64, c_void_p),
    "cuMemcpyAsync": (c_uint64, c_uint64, c_uint64, c_void_p),
    "cuStreamCreate": (c_void_p, c_uint),
    "cuStreamDestroy_v2": (c_void_p,),
    "cuStreamSynchronize": (c_void_p,),
    "cuStreamWaitEvent": (c_void_p, c_void_p, c_uint),
    "cuEventCreate": (c_void_p, c_uint),
    "cuEventRecord": (c_void_p, c_void_p),
    "cuEventQuery": (c_void_p,),
    "cuEventSynchronize": (c_void_p,),
    "cuEventDestroy_v2": (c_void_p,),
    "cuModuleLoadData": (c_void_p, c_char_p),
    "cuModuleGetFunction": (c_void_p, c_void_p, c_char_p),
    "cuLaunchKernel": (c_void_p, *[c_uint] * 7, c_void_p, c_void_p, c_void_p),
    "cuGraphCreate": (c_void_p, c_uint),
    "cuGraphAddKernelNode_v2": (c_void_p, c_void_p, c_void_p, c_uint64, c_void_p),
    "cuGraphInstantiateWithFlags": (c_void_p, c_void_p, c_uint64),
    "cuGraphLaunch": (c_void_p, c_void_p),
    "cuGraphDestroy": (c_void_p,),
    "cuGraphExecDestroy": (c_void_p,),
}


class _KernelNode(ctypes.Structure):
    """The driver's CUDA_KERNEL_NODE_PARAMS_v2."""

    _fields_ = (
        ("function", c_void_p),
        ("grid", c_uint * 7),
        ("arguments", c_void_p),
        ("unused", c_void_p * 3),
    )


class OutOfMemory(GraphFluxError):
    """The driver has no room for something."""


class Driver:
    """The driver's library. A failed call raises."""

    def __init__(self, name: str) -> None:
        try:
            library = ctypes.CDLL(name)
            self._functions = {function: getattr(library, function) for function in _SIGNATURES}
        except (OSError, AttributeError) as error:
            raise GraphFluxError(
                f"{name} did not load as a CUDA driver ({error}). Install NVIDIA's driver, or set"
                f" {DRIVER_SETTING} to its library's full path."
            ) from None
        for function, arguments in _SIGNATURES.items():
            self._functions[function].argtypes = arguments
        self.is_stand_in = hasattr(library, "graphflux_stand_in_get")
        self.call("cuInit", 0)
        count = c_int()
        self.call("cuDeviceGetCount", byref(count))
        self.device_count = count.value
        self._gpus: dict[int, Gpu] = {}

    def gpu(self, ordinal: int) -> Gpu:
        with _opening:
            if ordinal not in self._gpus:
                self._gpus[ordinal] = Gpu(self, ordinal)
            return self._gpus[ordinal]

    def status(self, function: str, *arguments: object) -> int:
        return int(self._functions[function](*arguments))

    def call(self, function: str, *arguments: object) -> None:
        self.check(function, self.status(function, *arguments))

    def check(self, function: str, status: int) -> None:
        if status:
            name = c_char_p()
            self.status("cuGetErrorName", status, byref(name))
            said = (name.value or b"an unknown error").decode()
            kind = OutOfMemory if status == _OUT_OF_MEMORY else GraphFluxError
            raise kind(f"The CUDA driver's {function} failed with {said} ({status}).")


_opening = threading.Lock()
_drivers: dict[str, Driver] = {}


def driver() -> Driver:
    name = os.environ.get(DRIVER_SETTING) or ("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    with _opening:
        if name not in _drivers:
            _drivers[name] = Driver(name)
        return _drivers[name]


class Gpu:
    """A device's primary context, which torch uses too. It lasts as long as the process.

    Any thread may call it, also from a finalizer. Batches go over on `stream`, and tables on `fill_stream`.
    What is complete already comes back on `read_stream`.
    """

    def __init__(self, library: Driver, ordinal: int) -> None:
        self.driver = library
        self.ordinal = ordinal
        self._pid = os.getpid()
        device, self._context = c_int(), c_void_p()
        library.call("cuDeviceGet", byref(device), ordinal)
        library.call("cuDevicePrimaryCtxRetain", byref(self._context), device)
        source = _kernels()
        try:
            self._module = self.create("cuModuleLoadData", source)
        except GraphFluxError as error:
            raise GraphFluxError(
                f"{error} GraphFlux's kernels need a newer driver or GPU, or more free memory. Leave out"
                " device=, and call batch.to(device)."
            ) from None
        self._kernels: dict[str, int] = {}
        self.stream, self.fill_stream, self.read_stream = (self.new_stream() for _ in range(3))

    def __str__(self) -> str:
        return f"cuda:{self.ordinal}"

    def is_usable(self) -> bool:
        """A context survives neither a fork nor the end of the interpreter."""
        return self._pid == os.getpid() and not sys.is_finalizing()

    def status(self, function: str, *arguments: object) -> int:
        # The thread's own context comes back afterwards, and with it torch's current device.
        self.driver.call("cuCtxPushCurrent_v2", self._context)
        try:
            return self.driver.status(function, *arguments)
        finally:
            self.driver.status("cuCtxPopCurrent_v2", byref(c_void_p()))

    def call(self, function: str, *arguments: object) -> None:
        self.driver.check(function, self.status(function, *arguments))

    def create(self, function: str, *arguments: object) -> int:
        """Calls a function whose first argument receives a handle or an address, and gives that."""
        handle = c_uint64()
        self.call(function, byref(handle), *arguments)
        return handle.value

    def new_stream(self) -> int:
        return self.create("cuStreamCreate", _STREAM_NON_BLOCKING)

    def copy_now(self, into: int, source: int, size: int, stream: int) -> None:
        """Copies between any two kinds of memory, and waits for that."""
        if size:
            self.call("cuMemcpyAsync", into, source, size, stream)
            self.call("cuStreamSynchronize", stream)

    def free_bytes(self) -> int:
        return self.create("cuMemGetInfo_v2", byref(c_uint64()))

    def allocate(self, size: int) -> int:
        return self.create("cuMemAlloc_v2", size)

    def free(self, address: int) -> None:
        """Waits for the work on `stream`, which may still use the memory."""
        Event(self, self.stream).wait()
        self.call("cuMemFree_v2", address)

    def launch(self, kernel: str, threads: int, *arguments: int, stream: int | None = None) -> None:
        """Starts a kernel, by default on the batches' stream. Every argument takes eight bytes."""
        if threads:
            start = self._kernel(kernel), *_grid(threads), stream or self.stream
            self.call("cuLaunchKernel", *start, _pointers(arguments), None)

    def chain(self, launches: Iterable[tuple[str, int, Sequence[int]]]) -> int:
        """A CUDA graph of launches, which the caller destroys.

        It is not captured from a stream, since that would fail a ``torch.cuda.synchronize()`` meanwhile.
        """
        graph, last = self.create("cuGraphCreate", 0), 0
        try:
            for kernel, threads, arguments in launches:
                pointers = _pointers(arguments)
                node = _KernelNode(self._kernel(kernel), _grid(threads), ctypes.addressof(pointers))
                after = (byref(c_void_p(last)), 1) if last else (None, 0)
                last = self.create("cuGraphAddKernelNode_v2", graph, *after, byref(node))
            return self.create("cuGraphInstantiateWithFlags", graph, 0)
        finally:
            self.call("cuGraphDestroy", graph)

    def _kernel(self, name: str) -> int:
        if name not in self._kernels:
            self._kernels[name] = self.create("cuModuleGetFunction", self._module, name.encode())
        return self._kernels[name]


def _grid(threads: int) -> tuple[int, ...]:
    """The blocks and the threads of a block in three dimensions each, and then no shared memory."""
    return min(-(-threads // _BLOCK_THREADS), _MOST_BLOCKS), 1, 1, _BLOCK_THREADS, 1, 1, 0


def _pointers(values: Sequence[int]) -> ctypes.Array[c_uint64]:
    """A pointer to each value, and behind those the values."""
    both = (c_uint64 * (2 * len(values)))()
    first = ctypes.addressof(both) + 8 * len(values)
    both[:] = [*range(first, first + 8 * len(values), 8), *values]
    return both


class Event:
    """The end of the work that a stream has so far."""

    _handle = 0

    def __init__(self, gpu: Gpu, stream: int) -> None:
        self._gpu = gpu
        self._handle = gpu.create("cuEventCreate", _EVENT_BLOCKING_SYNC_WITHOUT_TIMING)
        gpu.call("cuEventRecord", self._handle, stream)

    def has_passed(self) -> bool:
        status = self._gpu.status("cuEventQuery", self._handle)
        if status != _NOT_READY:
            self._gpu.driver.check("cuEventQuery", status)
        return status != _NOT_READY

    def wait(self) -> None:
        self._gpu.call("cuEventSynchronize", self._handle)

    def hold_up(self, stream: int) -> None:
        """Makes a stream's later work wait for it. The host goes on."""
        self._gpu.call("cuStreamWaitEvent", stream, self._handle, 0)

    def __del__(self) -> None:
        if self._handle and self._gpu.is_usable():
            self._gpu.status("cuEventDestroy_v2", self._handle)


class PageLock:
    """Locks memory that has its pages to itself, if the driver allows, and keeps it until it is unlocked."""

    def __init__(self, gpu: Gpu, memory: NDArray[np.uint8]) -> None:
        self._gpu = gpu
        self._locked: list[NDArray[np.uint8]] = []
        size = len(memory) + -len(memory) % mmap.PAGESIZE
        self.is_refused = gpu.status("cuMemHostRegister_v2", memory.ctypes.data, size, 0) != 0
        if not self.is_refused:
            self._locked.append(memory)

    def release(self) -> None:
        """No copy may still use the memory. It can be called twice."""
        _unlock(self._gpu, self._locked)

    def __del__(self) -> None:
        # The driver may wait for the device there, and the trainer's thread must not.
        gpu, locked = self._gpu, self._locked
        if locked and gpu.is_usable():
            finalize_elsewhere(lambda: _unlock(gpu, locked))


def _unlock(gpu: Gpu, locked: list[NDArray[np.uint8]]) -> None:
    while locked:
        memory = locked.pop()
        gpu.call("cuMemHostUnregister", memory.ctypes.data)


def _kernels() -> bytes:
    checkouts = _PACKAGE.parents[3:4]
    for path in _PACKAGE / "kernels.ptx", *(checkout / _KERNELS_IN_A_CHECKOUT for checkout in checkouts):
        if path.is_file():
            return path.read_bytes()
    raise GraphFluxError(f"{_PACKAGE / 'kernels.ptx'} is missing. Install the graphflux wheel again.")
