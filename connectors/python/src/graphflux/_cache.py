"""Fills one loader's feature cache on a GPU, on a background thread, so that no batch waits for it."""

from __future__ import annotations

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._batch import Batch
from ._cuda import OutOfMemory
from ._errors import CLOSED, Differs, GraphFluxError
from ._filling import PRESAMPLED, Filled, Filling, Probe, held_with
from ._gpu_sampler import GpuSampler
from ._handoff import Handoff
from ._held import Held
from ._node_column import Column
from ._service import LOG
from ._sizes import spell
from ._source import Source
from ._tables import Table, tables_of
from ._window import SECONDS_TO_END, close_at_exit
from ._worker_pool import TICK, WorkerPool

Probes = Callable[[int, int], Sequence[Probe]]
"""Given a batch's number and a count, names from one to so many batches that are like it."""

_STEPS_BEFORE_MEASURING = 3  # By then the model and its optimizer have taken their memory.
_JUDGED = 8  # Tables are stale if they failed to give most of their rows in so many batches.
_LONGEST_REST = 1024


class Seen(NamedTuple):
    """One batch's cache statistics. Of the `expected` bytes from the cache, `stale` had changed."""

    number: int
    version: str
    columns: Sequence[Column]
    expected: int
    stale: int

    @staticmethod
    def of(batch: Batch, columns: Sequence[Column]) -> Seen:
        expected = stale = 0
        for name, missed in batch._missed.items():
            table, ids = batch._held.columns[name], batch.nodes[name[0]]["n_id"]
            if table is not None and table.version and _commit(batch.graph_version) > _commit(table.version):
                sent = ids[missed]
                changed = int(np.count_nonzero(table.holds(sent) | (sent >= table.count)))
                stale += changed * table.row_bytes
                expected += (len(ids) - len(missed) + changed) * table.row_bytes
        return Seen(batch.number, batch.graph_version, columns, expected, stale)


class Cache:
    """`tables` has the cached rows by column identity. `size` is the limit, or None for the default."""

    def __init__(
        self,
        source: Source,
        worker_pool: WorkerPool[Any],
        probes: Probes,
        handoff: Handoff,
        size: int | None,
        sampler: GpuSampler | None,
    ) -> None:
        self.tables: dict[Hashable, Table] = {}
        self._source = source
        self._worker_pool = worker_pool
        self._probes = probes
        self._handoff = handoff
        self._size = size
        self._sampler = sampler
        self._shared = tables_of(handoff.gpu)
        self._replaced = worker_pool.held
        self._steps = 0
        self._due: int | None = _STEPS_BEFORE_MEASURING if size is None else 0
        self._rest = 0
        self._recent: deque[Seen] = deque(maxlen=_JUDGED)
        self._thread: threading.Thread | None = None
        self._error: str | None = None
        self._has_told = False
        self._closed = False
        close_at_exit(self)

    def delivered(self, seen: Seen) -> None:
        """Tells of a batch that the trainer is about to get."""
        if self._error is not None:
            raise GraphFluxError(self._error)
        steps, self._steps = self._steps, self._steps + 1
        if self._closed or (self._thread is not None and self._thread.is_alive()):
            return
        self._recent.append(seen)
        if any(table.is_dropped for table in self.tables.values()):
            self._due = steps
        elif self._due is None and self._is_stale():
            self._fill_again_later()
        if self._due is not None and steps >= self._due:
            self._due = None
            self._recent.clear()
            thread = threading.Thread(target=self._run, args=[seen], name="graphflux-fill", daemon=True)
            thread.start()
            self._thread = thread

    def close(self) -> None:
        self._closed = True
        if self._handoff.gpu.is_usable():
            self._shared.leave(self)
            if self._thread is not None:
                self._thread.join(SECONDS_TO_END)

    def _is_stale(self) -> bool:
        stale = sum(each.stale for each in self._recent)
        return len(self._recent) == _JUDGED and 2 * stale > sum(each.expected for each in self._recent)

    def _fill_again_later(self) -> None:
        """Ever more rarely, since rows that change all the time are not worth holding."""
        self._due = self._steps + self._rest
        self._rest = min(max(2 * self._rest, _JUDGED), _LONGEST_REST)

    def _run(self, seen: Seen) -> None:
        while not self._shared.filling.acquire(timeout=TICK):
            if self._closed:
                return
        try:
            self._renew(seen)
            if self._sampler is not None:
                self._sampler.follow_tables()
        except Exception as error:
            self._use([])
            if isinstance(error, Differs):
                self._error = str(error)
            elif not self._closed and not self._worker_pool.is_closed:
                LOG.warning("No features lie on %s, so all rows are copied. %s", self._handoff.gpu, error)
                if self._source.commit is not None:  # Its version may just have gone out of retention.
                    self._fill_again_later()
        finally:
            if self._closed:
                self._shared.leave(self)
            self._shared.filling.release()

    def _renew(self, seen: Seen) -> None:
        info = self._source.info
        if info["version"] != seen.version:
            info = self._source.workers.info(_commit(seen.version))
        counts = {name: described["count"] for name, described in info["node_types"].items()}
        columns = [column for column in seen.columns if counts[column.node_type]]
        probes = self._probes(seen.number, PRESAMPLED)
        filling = Filling(self, self._handoff, columns, counts, self._replaced, probes, self._fetch)
        with contextlib.closing(filling):
            while True:
                self._use([(each, table) for each in columns if (table := self._own_table(each))])
                found = [
                    (each, table) for each in columns if (table := self._shared.share(self, each.key, Table))
                ]
                lacking = [each for each in columns if all(each is not other for other, _ in found)]
                added = filling.add(lacking, self._shared.room(self, self._size))
                tables = found + added
                try:
                    if any(table.is_dropped for _, table in tables):
                        continue
                    if tables:
                        filling.compare(tables)
                    break
                except OutOfMemory:
                    self._shared.shrink()
        self._use(tables)
        if added and not self._closed:
            self._tell(tables)

    def _own_table(self, column: Column) -> Table | None:
        table = self.tables.get(column.identity)
        return table if table and table.version == column.version and not table.is_dropped else None

    def _fetch(self, probe: Probe, held: Held) -> Batch:
        if self._closed:
            raise ValueError(CLOSED)
        return self._worker_pool.fetch_now(probe, held)

    def _use(self, tables: Filled) -> None:
        """Lets go of all others."""
        if self._closed and tables:
            raise ValueError(CLOSED)
        self._worker_pool.held = held_with(self._replaced, tables)
        self.tables = {column.identity: table for column, table in tables}
        self._shared.release(self, list(self.tables.values()))

    def _tell(self, tables: Filled) -> None:
        parts = [
            (f"{column.node_type}/" if self._source.typed else "")
            + (
                column.name
                if table.bits is None
                else f"{column.name} ({table.rows / table.count:.0%} of its rows)"
            )
            for column, table in tables
        ]
        tell, self._has_told = LOG.info if self._has_told else LOG.warning, True
        size = spell(sum(table.size for _, table in tables))
        tell(
            "%s of features lie on %s: %s. device_memory= sets the limit.",
            size,
            self._handoff.gpu,
            ", ".join(parts),
        )


def _commit(version: str) -> int:
    return int(version.partition("-")[0])
