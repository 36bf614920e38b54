"""The arrays of one batch that go to a GPU, and their layout in the device buffer."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping, Set
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._errors import GraphFluxError
from ._on_device import OnDevice
from ._pool import Lease, Pool, lease_of

if TYPE_CHECKING:
    from ._tables import Table

WORD = 16
"""The most bytes that a kernel moves at once. Every array on the device starts at a multiple."""

MOST_GATHERED = 2 << 30
"""The kernels count in 32 bits."""

_ALIGNMENT = 256


def too_large(what: str, size: int) -> GraphFluxError:
    return GraphFluxError(
        f"A batch's {what} would take {size:,} bytes, past 2 GiB. Lower batch_size or num_neighbors."
    )


class Gather(NamedTuple):
    """The rows of `ids`: those at the local indices `missed` are `rows`, and the others are the table's.

    `read` gives the table's rows on the host.
    """

    table: Table
    ids: NDArray[np.int32]
    missed: NDArray[np.int32]
    rows: NDArray[Any]
    read: Callable[[NDArray[Any]], NDArray[Any]]

    def on_host(self) -> NDArray[Any]:
        whole = np.empty((len(self.ids), *self.rows.shape[1:]), self.rows.dtype)
        held = np.ones(len(self.ids), bool)
        held[self.missed] = False
        whole[held] = self.read(np.asarray(self.ids)[held])
        whole[self.missed] = self.rows
        return whole


class Parcel(NamedTuple):
    """Each array and gather becomes a tensor. `widen` become int64, and `bfloat16` hold that type's bits."""

    arrays: Mapping[Any, NDArray[Any]]
    widen: Set[Hashable]
    bfloat16: Set[Hashable]
    gathers: Mapping[Any, Gather]


class Copy(NamedTuple):
    """Bytes of a block, and their offset in the device buffer."""

    lease: Lease
    start: int
    size: int
    offset: int


class Packing:
    """A device buffer's layout, and the copies that fill it.

        | the sample, as received | arrays that Python made | what kernels write |

    The arrays that Python made are put behind the sample in its block, so that one copy takes both. If they
    do not fit there, they get a block from `spare` and a second copy. An array on the device stays there.
    """

    def __init__(self, arrays: Collection[NDArray[Any] | OnDevice], spare: Pool) -> None:
        self.copies: list[Copy] = []
        self.size = 0
        self._offsets: dict[int, int] = {}
        made = {id(array): array for array in arrays if array.size and not isinstance(array, OnDevice)}
        origins = (array.origin for array in arrays if isinstance(array, OnDevice))
        self.lease = next(filter(None, [*map(lease_of, made.values()), *origins]), None)
        starts = {
            key: array.ctypes.data - self.lease.buffer.memory.ctypes.data
            for key, array in made.items()
            if self.lease is not None and _lies_ready_in(array, self.lease)
        }
        ends = [start + made.pop(key).nbytes for key, start in starts.items()]
        more = sum(aligned(array.nbytes) for array in made.values())
        if self.lease is not None and starts:
            end, behind = max(ends), aligned(self.lease.end)
            if made and behind + more <= len(self.lease.buffer.memory):
                starts |= _put(made, self.lease, behind)
                end, made = behind + more, {}
            self._add_copy(self.lease, starts, end)
        if made:
            block = spare.private(more, first=True)
            self._add_copy(block, _put(made, block, 0), more)

    def offset(self, array: NDArray[Any]) -> int:
        return self._offsets[id(array)] if array.size else 0

    def address(self, array: NDArray[Any] | OnDevice, base: int) -> int:
        """Where a kernel finds an array, if the buffer starts at `base`."""
        return array.address if isinstance(array, OnDevice) else base + self.offset(array)

    def reserve(self, size: int) -> int:
        offset = self.size
        self.size += aligned(size)
        return offset

    def _add_copy(self, lease: Lease, starts: Mapping[int, int], end: int) -> None:
        first = min(starts.values()) // _ALIGNMENT * _ALIGNMENT
        offset = self.reserve(end - first)
        self.copies.append(Copy(lease, first, end - first, offset))
        self._offsets |= {key: offset + start - first for key, start in starts.items()}


def _lies_ready_in(array: NDArray[Any], lease: Lease) -> bool:
    return lease_of(array) is lease and array.flags.c_contiguous and array.ctypes.data % WORD == 0


def _put(arrays: Mapping[int, NDArray[Any]], lease: Lease, start: int) -> dict[int, int]:
    starts = {}
    for key, array in arrays.items():
        np.copyto(np.ndarray(array.shape, array.dtype, lease.buffer.memory, start), array)
        starts[key] = start
        start += aligned(array.nbytes)
    return starts


def aligned(size: int) -> int:
    return size + -size % _ALIGNMENT
