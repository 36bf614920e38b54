"""A pool of GPU buffers for one loader's batches, and the tensors that view them."""

from __future__ import annotations

import threading
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ._cuda import Event, Gpu, OutOfMemory
from ._window import finalize_elsewhere

if TYPE_CHECKING:
    import torch


@dataclass(eq=False)
class _Buffer:
    address: int
    size: int
    released: Event | None = None  # Behind the trainer's last use.


# The collector finalizes all that it finds in a cycle, also the event of a buffer that is then given back.
_allocated: set[_Buffer] = set()


class DeviceLease:
    """One use of a buffer. Every tensor refers to it, so it ends with the last of them."""

    def __init__(self, pool: DevicePool, buffer: _Buffer, reader: int | None) -> None:
        self.gpu = pool.gpu
        self.address = buffer.address
        self._pool = pool
        self._buffer = buffer
        self._reader = reader

    def hand_over(self, written: Event, device: torch.device) -> None:
        """Makes the calling thread's current stream wait for the buffer's contents."""
        import torch

        gpu = self.gpu
        self._reader = 0 if gpu.driver.is_stand_in else torch.cuda.current_stream(device).cuda_stream
        written.hold_up(self._reader)
        if gpu.driver.is_stand_in:  # Its tensors are the CPU's, which no stream orders.
            gpu.call("cuStreamSynchronize", self._reader)

    def tensor(
        self, offset: int, shape: tuple[int, ...], dtype: np.dtype[Any], device: torch.device
    ) -> torch.Tensor:
        """Each has a storage of its own, so that torch can save it, and counts its writes apart."""
        import torch

        if 0 in shape:
            return torch.empty(shape, dtype=torch.from_numpy(np.empty(0, dtype)).dtype, device=device)
        interface = {"shape": shape, "typestr": dtype.str, "data": (self.address + offset, False)}
        if self.gpu.driver.is_stand_in:
            return torch.from_numpy(np.asarray(_View(self, __array_interface__=interface | {"version": 3})))
        # Torch keeps the object for as long as the storage. Version 2 has no word on streams.
        view = _View(self, __cuda_array_interface__=interface | {"version": 2})
        return torch.as_tensor(view, device=device)

    def __del__(self) -> None:
        if self.gpu.is_usable():
            if self._reader is not None:
                self._buffer.released = Event(self.gpu, self._reader)
            self._pool.give_back(self._buffer)


class _View:
    def __init__(self, lease: DeviceLease, **interface: object) -> None:
        vars(self).update(interface, lease=lease)


class DevicePool:
    """Allocating and freeing make a GPU wait, so buffers are used again."""

    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.most_idle = 2
        self._idle: deque[_Buffer] = deque()
        self._lock = threading.Lock()

    def take(self, size: int, writer: int, reader: int | None = None) -> DeviceLease:
        """A buffer for the work that is put on a stream from now on.

        `reader` is the stream that uses it last, unless it is handed over.
        """
        with self._lock:
            # The one that came back first is the likeliest to be out of use.
            buffer = next((each for each in list(self._idle) if each.size >= size), None)
            if buffer is not None:
                self._idle.remove(buffer)
            else:
                if self._idle:
                    self._free(self._idle.popleft())
                buffer = self._allocate(size)
                _allocated.add(buffer)
        lease = DeviceLease(self, buffer, reader)
        if buffer.released is not None:
            buffer.released.hold_up(writer)
        return lease

    def give_back(self, buffer: _Buffer) -> None:
        """Never waits: the garbage collector may call it on a thread that has the lock."""
        self._idle.append(buffer)
        if len(self._idle) > self.most_idle:
            finalize_elsewhere(lambda: self.trim(self.most_idle))

    def trim(self, count: int) -> None:
        with self._lock:
            while len(self._idle) > count:
                self._free(self._idle.popleft())

    def _allocate(self, size: int) -> _Buffer:
        # An eighth more, so that the next batches fit too.
        roomy = size + size // 8 + 1
        try:
            return _Buffer(self.gpu.allocate(roomy), roomy)
        except OutOfMemory:
            return _Buffer(self.gpu.allocate(size), size)

    def _free(self, buffer: _Buffer) -> None:
        if buffer.released is not None:
            buffer.released.wait()
        self.gpu.free(buffer.address)
        _allocated.discard(buffer)
