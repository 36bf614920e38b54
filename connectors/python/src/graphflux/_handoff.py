"""Sends batches to a GPU on a stream of our own, so that neither the host nor a running step waits."""

from __future__ import annotations

import contextlib
import threading
import weakref
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from ._cuda import Event, Gpu, OutOfMemory, PageLock
from ._device_pool import DeviceLease, DevicePool
from ._errors import CLOSED, LARGEST
from ._on_device import OnDevice
from ._parcel import MOST_GATHERED, Copy, Gather, Packing, Parcel, too_large
from ._pool import Pool
from ._service import LOG
from ._tables import tables_of

if TYPE_CHECKING:
    import torch

T = TypeVar("T")

_INT64 = np.dtype(np.int64)
_LEAST_SHARE_VIEWED = 1 / 4

# Until one is closed, the collector must not finalize its events or the blocks that it is copying.
_in_use: set[Handoff] = set()


class Placed(NamedTuple):
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


class Sent(NamedTuple):
    """A batch that will lie in a device buffer once `written` has passed."""

    lease: DeviceLease
    written: Event
    places: dict[Hashable, Placed]


class _Waiting:
    """A batch before its hand-over. Whoever pops `sent` has it, and without it the parcel is sent again."""

    def __init__(self, parcel: Parcel) -> None:
        self.parcel = parcel
        self.sent: list[Sent] = []


class Handoff:
    """Copies one loader's batches to a GPU. Several threads may upload at once.

    Attributes:
        device: Where the tensors are, which for the stand-in driver is the CPU.
    """

    def __init__(self, gpu: Gpu, device: torch.device) -> None:
        self.gpu = gpu
        self.device = device
        self._buffers = DevicePool(gpu)
        self._spare = Pool(LARGEST)
        self._sending = threading.Lock()
        self._in_flight: deque[tuple[Event, list[Copy]]] = deque()
        self._page_locks: weakref.WeakSet[PageLock] = weakref.WeakSet()
        self._waiting: weakref.WeakSet[_Waiting] = weakref.WeakSet()
        self._sends_ahead = True
        self._has_told_of_refusal = False
        self._closed = False

    def upload(self, parcel: Parcel) -> _Waiting:
        """Starts a batch's copy and kernels."""
        waiting = _Waiting(parcel)
        if self._sends_ahead:
            with contextlib.suppress(OutOfMemory):
                waiting.sent.append(self.with_room(lambda: self.send(parcel), is_needed=False))
            with self._sending:
                self._check_open()
                self._waiting.add(waiting)
        return waiting

    def tensors(self, waiting: _Waiting) -> dict[Any, torch.Tensor]:
        """Hands a batch to the calling thread's current stream. The host does not wait."""
        import torch

        try:
            sent = waiting.sent.pop()
        except IndexError:
            sent = self.with_room(lambda: self.send(waiting.parcel), is_needed=True)
        sent.lease.hand_over(sent.written, self.device)
        tensors = {}
        for key, (offset, shape, dtype) in sent.places.items():
            if key in waiting.parcel.bfloat16:
                bits = sent.lease.tensor(offset, shape, np.dtype(np.int16), self.device)
                tensors[key] = bits.view(torch.bfloat16)
            else:
                tensors[key] = sent.lease.tensor(offset, shape, dtype, self.device)
        # Scripts keep the labels or ids of every batch, and a view would keep all its features too.
        least_viewed = sum(tensor.nbytes for tensor in tensors.values()) * _LEAST_SHARE_VIEWED
        tensors = {key: each.clone() if each.nbytes < least_viewed else each for key, each in tensors.items()}
        if self._sending.acquire(blocking=False):
            try:
                self._release_blocks(LARGEST)
            finally:
                self._sending.release()
        return tensors

    def send(self, parcel: Parcel) -> Sent:
        """Raises `OutOfMemory` if there is no room for the batch."""
        with contextlib.ExitStack() as in_use:
            gathers = {key: each for key, each in parcel.gathers.items() if each.table.use_until(in_use)}
            arrays = {key: each.on_host() for key, each in parcel.gathers.items() if key not in gathers}
            for key, array in parcel.arrays.items():
                # The kernel widens int32. An int64 array is wide already, and any other is rare.
                is_odd = key in parcel.widen and array.dtype not in (np.int32, _INT64)
                arrays[key] = array.astype(_INT64) if is_odd else array
            narrow = {key for key in parcel.widen if arrays[key].dtype == np.int32}
            return self._send(arrays, narrow, gathers)

    def close(self) -> None:
        """Frees all but the buffers that tensors still refer to, which are freed with those."""
        if not self.gpu.is_usable():
            return
        with self._sending:
            self._closed = True
            self._take_back()
            self._release_blocks(0)
            for page_lock in list(self._page_locks):
                page_lock.release()
            _in_use.discard(self)
        self._spare.close()
        self._buffers.most_idle = 0
        self._buffers.trim(0)

    def _send(self, arrays: dict[Hashable, Any], narrow: set[Hashable], gathers: dict[Any, Gather]) -> Sent:
        inputs = [array for each in gathers.values() for array in (each.ids, each.missed, each.rows)]
        packing = Packing([*arrays.values(), *inputs], self._spare)
        wide = {id(arrays[key]): arrays[key] for key in narrow}
        widened = {name: packing.reserve(8 * array.size) for name, array in wide.items()}
        drawn = {
            id(array): array
            for key, array in arrays.items()
            if isinstance(array, OnDevice) and key not in narrow
        }
        moved = {name: packing.reserve(array.nbytes) for name, array in drawn.items()}
        places = {
            key: Placed(widened[id(array)], array.shape, _INT64)
            if key in narrow
            else Placed(
                moved[id(array)] if id(array) in moved else packing.offset(array), array.shape, array.dtype
            )
            for key, array in arrays.items()
        }
        for key, (table, ids, _, rows, _) in gathers.items():
            if (size := len(ids) * table.row_bytes) >= MOST_GATHERED:
                raise too_large("column", size)
            places[key] = Placed(packing.reserve(size), (len(ids), *rows.shape[1:]), rows.dtype)
        with self._sending:
            self._check_open()
            _in_use.add(self)
            if packing.lease is not None:
                # The window has to fit its budget on the device too, where a batch is larger.
                packing.lease.pool.expect(packing.size)
                self._buffers.most_idle = self._spare.most_idle = packing.lease.pool.most_idle
            self._release_blocks(self._buffers.most_idle)
            lease = self._buffers.take(max(1, packing.size), self.gpu.stream)
            base = lease.address
            try:
                for copy in packing.copies:
                    self._copy(copy, base)
                for name, array in wide.items():
                    source, into = packing.address(array, base), base + widened[name]
                    self.gpu.launch("widenIds", array.size, source, array.size, into)
                for name, array in drawn.items():
                    if array.size:
                        self.gpu.call(
                            "cuMemcpyAsync", base + moved[name], array.address, array.nbytes, self.gpu.stream
                        )
                for key, (table, ids, missed, rows, _) in gathers.items():
                    into = base + places[key].offset
                    table.gather(packing.address(ids, base), len(ids), into)
                    table.scatter(
                        base + packing.offset(missed), len(missed), base + packing.offset(rows), into
                    )
            finally:
                written = Event(self.gpu, self.gpu.stream)
                self._in_flight.append((written, packing.copies))
        return Sent(lease, written, places)

    def _copy(self, copy: Copy, base: int) -> None:
        block = copy.lease.buffer
        if block.page_lock is None:
            block.page_lock = page_lock = PageLock(self.gpu, block.memory)
            self._page_locks.add(page_lock)
            if page_lock.is_refused and not self._has_told_of_refusal:
                self._has_told_of_refusal = True
                LOG.warning("The driver of %s refuses to page-lock memory, so copies are slower.", self.gpu)
        source = block.memory.ctypes.data + copy.start
        self.gpu.call("cuMemcpyHtoDAsync_v2", base + copy.offset, source, copy.size, self.gpu.stream)

    def _release_blocks(self, most: int) -> None:
        """Lets go of the blocks whose copies have ended, and waits until at most so many have not."""
        while self._in_flight:
            written = self._in_flight[0][0]
            if len(self._in_flight) > most:
                written.wait()
            elif not written.has_passed():
                return
            self._in_flight.popleft()

    def with_room(self, work: Callable[[], T], is_needed: bool) -> T:
        """Tries work that takes device memory again, as long as more can be freed."""
        with contextlib.suppress(OutOfMemory):
            return work()
        for _ in self._make_room(is_needed):
            with contextlib.suppress(OutOfMemory):
                return work()
        raise OutOfMemory(
            f"{self.gpu} has no room for a batch. Lower batch_size, num_neighbors or window. Features that"
            " you keep hold their whole batch there, so keep a clone() of the rows that you need."
        )

    def _make_room(self, is_needed: bool) -> Iterator[None]:
        """Frees more before each further try, beginning with what costs least."""
        import torch

        self._buffers.trim(0)
        torch.cuda.empty_cache()
        yield
        while tables_of(self.gpu).shrink():
            yield
        with self._sending:
            if self._sends_ahead:
                LOG.warning("%s is out of memory, so batches are no longer copied there ahead.", self.gpu)
            self._sends_ahead = False
            if is_needed:
                self._take_back()
        self._buffers.trim(0)
        yield

    def _take_back(self) -> None:
        for waiting in list(self._waiting):
            waiting.sent.clear()

    def _check_open(self) -> None:
        if self._closed:
            raise ValueError(CLOSED)
