"""The feature cache on a GPU: a table of rows for each node column, shared by a process's loaders."""

from __future__ import annotations

import contextlib
import functools
import math
import threading
from collections.abc import Collection, Hashable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._cuda import Gpu, PageLock
from ._on_device import OnDevice
from ._parcel import WORD
from ._pool import own_pages
from ._service import LOG
from ._sizes import spell

R = TypeVar("R", bound="Resident")

PIECE = 16 << 20
"""The bytes that are read and copied at once while a table is filled."""

_PORTABLE_AND_MAPPED = 1 | 2


def presence_bytes(count: int) -> int:
    """The most that a table takes beside its rows, if it lacks some of `count` nodes."""
    return 8 * -(-count // 32) + 7


class Resident:
    """Memory that a GPU keeps for the loaders of a process. `size` is what it takes of the device's own."""

    def __init__(self, gpu: Gpu, size: int, is_on_host: bool = False) -> None:
        self.size = 0 if is_on_host else size
        self.is_dropped = False
        self._gpu = gpu
        self._uses = 0
        self._changed = threading.Condition()
        # Every GPU that the kernels run on sees page-locked memory at the host's own address.
        self.address = (
            gpu.create("cuMemHostAlloc", size, _PORTABLE_AND_MAPPED) if is_on_host else gpu.allocate(size)
        )

    def use_until(self, end: contextlib.ExitStack) -> bool:
        """Keeps it from being freed until `end` closes, unless it is dropped already."""
        with self._changed:
            if not self.is_dropped:
                self._uses += 1
                end.callback(self._end_use)
            return not self.is_dropped

    def drop(self) -> None:
        """It can be called twice."""
        with self._changed:
            self.is_dropped = True
            self._changed.wait_for(lambda: not self._uses)
            address, self.address = self.address, 0
            if address and self.size:
                self._gpu.free(address)
            elif address:
                self._gpu.call("cuMemFreeHost", address)

    def _end_use(self) -> None:
        with self._changed:
            self._uses -= 1
            self._changed.notify_all()


class Table(Resident):
    """The rows of the nodes below `count`, or of those among them that `chosen` marks, in order of id.

        | rows | for each 32 nodes: a uint32 of their bits, and a uint32 that counts earlier rows |

    `version` is the graph's when the rows were read, or None for a user's own rows.
    """

    def __init__(
        self, gpu: Gpu, version: str | None, count: int, row_bytes: int, chosen: NDArray[np.bool_] | None
    ) -> None:
        self.version = version
        self.count = count
        self.row_bytes = row_bytes
        self.bits = None if chosen is None else np.packbits(chosen, bitorder="little")
        self.rows = count if chosen is None else int(np.count_nonzero(chosen))
        self.presence_at = self.rows * row_bytes + -self.rows * row_bytes % 8
        self._word = WORD if row_bytes % WORD == 0 else math.gcd(row_bytes, 4)
        super().__init__(gpu, self.rows * row_bytes + (0 if chosen is None else presence_bytes(count)))

    def missed(self, ids: NDArray[Any]) -> NDArray[np.int32]:
        """The places of the ids whose rows it lacks. A GPU draws only nodes of the table's own version."""
        if self.bits is None and isinstance(ids, OnDevice):
            return np.empty(0, np.int32)
        return np.flatnonzero(~self.holds(np.asarray(ids))).astype(np.int32)

    def holds(self, ids: NDArray[Any]) -> NDArray[np.bool_]:
        held: NDArray[np.bool_] = ids < self.count
        if self.bits is not None:
            held &= (self.bits.take(ids >> 3, mode="clip") >> (ids & 7).astype(np.uint8) & 1).view(bool)
        return held

    def presence(self) -> NDArray[np.uint32]:
        assert self.bits is not None
        padded = np.pad(self.bits, (0, -len(self.bits) % 4))
        ones = np.unpackbits(padded).reshape(-1, 32).sum(1, dtype=np.uint32)
        return np.stack([padded.view("<u4"), np.cumsum(ones, dtype=np.uint32) - ones], 1)

    def gather(self, ids: int, count: int, into: int) -> None:
        presence = 0 if self.bits is None else self.address + self.presence_at
        table = presence, self.count, self.address, self.row_bytes, self._word
        self._gpu.launch("gatherRows", count * self.row_bytes // self._word, ids, count, *table, into)

    def scatter(self, local_indices: int, count: int, rows: int, into: int) -> None:
        arguments = local_indices, count, rows, self.row_bytes, self._word, into
        self._gpu.launch("scatterRows", count * self.row_bytes // self._word, *arguments)


class Staging:
    """Copies between the host and a GPU for a thread that may wait, apart from the batches' stream."""

    def __init__(self, gpu: Gpu, size: int) -> None:
        self._gpu = gpu
        self._block = own_pages(min(max(1, size), PIECE))
        self._page_lock = PageLock(gpu, self._block)

    def write(self, address: int, array: NDArray[Any]) -> None:
        source = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        for start in range(0, len(source), len(self._block)):
            piece = source[start : start + len(self._block)]
            self._block[: len(piece)] = piece
            self._copy(address + start, self._block.ctypes.data, len(piece))

    def equals(self, address: int, array: NDArray[Any]) -> bool:
        """Whether the device has an array's bytes there."""
        expected = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        for start in range(0, len(expected), len(self._block)):
            piece = expected[start : start + len(self._block)]
            self._copy(self._block.ctypes.data, address + start, len(piece))
            if not np.array_equal(self._block[: len(piece)], piece):
                return False
        return True

    def close(self) -> None:
        self._page_lock.release()

    def _copy(self, into: int, source: int, size: int) -> None:
        self._gpu.copy_now(into, source, size, self._gpu.fill_stream)


class Tables:
    """The tables and edges of one GPU, and who uses each. Whoever finds or adds some holds `filling`."""

    def __init__(self, gpu: Gpu) -> None:
        self.filling = threading.Lock()
        self._gpu = gpu
        self._lock = threading.Lock()
        self._tables: dict[Hashable, tuple[Resident, set[object]]] = {}
        self._members: set[object] = set()
        self._default: int | None = None
        self._ceiling: int | None = None

    def held(self) -> int:
        with self._lock:
            return sum(table.size for table, _ in self._tables.values())

    def room(self, user: object, allowance: int | None, settles: bool = True) -> int:
        """What a user may add. The default allowance is measured once, and lasts until all users leave.

        Before the trainer has taken its memory, it is measured without `settles`.
        """
        held, free = self.held(), self._gpu.free_bytes()
        with self._lock:
            self._members.add(user)
            if allowance is None:
                allowance = (free + held) // 3 if self._default is None else self._default
                self._default = allowance if settles else self._default
            return min(allowance, allowance if self._ceiling is None else self._ceiling) - held

    def share(self, user: object, key: Hashable, kind: type[R]) -> R | None:
        with self._lock:
            table, users = self._tables.get(key, (None, set()))
            users.add(user)
            return table if isinstance(table, kind) else None

    def add(self, user: object, key: Hashable, table: Resident) -> None:
        with self._lock:
            self._tables[key] = table, {user}

    def release(self, user: object, keep: Collection[Table] = ()) -> None:
        """Ends a user's claims, and frees the tables that nobody else uses."""
        with self._lock:
            for table, users in self._tables.values():
                if table not in keep:
                    users.discard(user)
            unused = [self._tables.pop(key)[0] for key, (_, users) in list(self._tables.items()) if not users]
        for table in unused:
            table.drop()

    def leave(self, user: object) -> None:
        self.release(user)
        with self._lock:
            self._members.discard(user)
            if not self._members:
                self._default = self._ceiling = None

    def lower(self, ceiling: int) -> None:
        with self._lock:
            self._ceiling = ceiling = min(ceiling, ceiling if self._ceiling is None else self._ceiling)
        LOG.warning(
            "%s is out of memory, so at most %s of features and edges now lie there.",
            self._gpu,
            spell(ceiling),
        )

    def shrink(self) -> bool:
        """Frees the largest table, if there is any, and allows half as much as was held."""
        held = self.held()
        with self._lock:
            if not any(table.size for table, _ in self._tables.values()):
                return False
            table, _ = self._tables.pop(max(self._tables, key=lambda key: self._tables[key][0].size))
        self.lower(held // 2)
        table.drop()
        return True


_finding = threading.Lock()
_tables_of = functools.cache(Tables)


def tables_of(gpu: Gpu) -> Tables:
    with _finding:
        return _tables_of(gpu)
