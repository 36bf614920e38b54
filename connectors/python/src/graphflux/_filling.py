"""Puts rows on a GPU, and checks them before any batch uses them."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch
from ._cuda import OutOfMemory
from ._errors import Differs
from ._handoff import Handoff
from ._held import Held
from ._node_column import Column, fitting_whole, hottest
from ._parcel import Parcel
from ._tables import PIECE, Staging, Table, tables_of

Probe = tuple[int, int, object]
"""The epoch, number and detail of a request for a batch."""

Filled = list[tuple[Column, Table]]

PRESAMPLED = 32


def held_with(replaced: Held, tables: Filled) -> Held:
    """A table of a user's own rows is none of the workers' business."""
    return Held(
        replaced.columns | {(each.node_type, each.name): table for each, table in tables if each.version}
    )


class Filling:
    """One filling of the cache, for its `user`. The first of `probes` is the batch that verifies it."""

    def __init__(
        self,
        user: object,
        handoff: Handoff,
        columns: Sequence[Column],
        counts: Mapping[str, int],
        replaced: Held,
        probes: Sequence[Probe],
        fetch: Callable[[Probe, Held], Batch],
    ) -> None:
        self._user = user
        self._handoff = handoff
        self._gpu = handoff.gpu
        self._shared = tables_of(handoff.gpu)
        self._columns = columns
        self._counts = counts
        self._replaced = replaced
        self._probes = probes
        self._fetch = fetch
        self._hits: dict[str, NDArray[np.uint8]] = {}
        sizes = [column.row_bytes * counts[column.node_type] for column in columns]
        self._staging = Staging(self._gpu, max(sizes, default=0))

    def add(self, columns: Sequence[Column], room: int) -> Filled:
        """Fills tables within the room, or within less if the GPU has not that much."""
        added: Filled = []
        while columns and room > 0 and (wanted := self._choose(columns, room)):
            for column, chosen in wanted:
                count = self._counts[column.node_type]
                try:
                    table = Table(self._gpu, column.version, count, column.row_bytes, chosen)
                except OutOfMemory:
                    room = min(room, self._gpu.free_bytes()) // 2
                    self._shared.lower(self._shared.held() + room)
                    break
                self._shared.add(self._user, column.key, table)
                self._fill(table, column, chosen)
                added.append((column, table))
                if table.is_dropped:
                    return added
                columns, room = [each for each in columns if each is not column], room - table.size
        return added

    def compare(self, tables: Filled) -> None:
        """Makes one batch with the tables and without them."""
        plain = self._fetch(self._probes[0], self._replaced)
        cut = self._fetch(self._probes[0], held_with(self._replaced, tables))
        for column, table in tables:
            nodes = plain.nodes[column.node_type]
            expected = nodes[column.name] if column.version else column.read(nodes["n_id"])
            gather = column.sent_gather(cut) or column.own_gather(table, nodes["n_id"])
            sent = self._handoff.send(Parcel({}, set(), set(), {column.name: gather}))
            sent.written.wait()
            if not self._staging.equals(sent.lease.address + sent.places[column.name].offset, expected):
                raise Differs(
                    f"The rows of {column.name!r} that were gathered on {self._gpu} differ from their"
                    f" source's, in batch {plain.number}. Pass device_memory=0 to keep no rows there."
                )

    def close(self) -> None:
        self._staging.close()

    def _choose(self, columns: Sequence[Column], room: int) -> list[tuple[Column, NDArray[np.bool_] | None]]:
        if fitting := fitting_whole(columns, self._counts, room):
            return [(column, None) for column in fitting]
        self._hits = self._hits or self._presample({column.node_type for column in columns})
        chosen = hottest([each for each in columns if each.node_type in self._hits], self._hits, room)
        return [(column, chosen[column.node_type]) for column in columns if column.node_type in chosen]

    def _presample(self, node_types: set[str]) -> dict[str, NDArray[np.uint8]]:
        """In how many of a few batches each node is."""
        hits = {name: np.zeros(self._counts[name], np.uint8) for name in node_types}
        of_graph = {(column.node_type, column.name): None for column in self._columns if column.version}
        ids_only = Held(self._replaced.columns | of_graph)
        for probe in self._probes:
            batch = self._fetch(probe, ids_only)
            for node_type, counted in hits.items():
                ids = batch.nodes[node_type]["n_id"]
                counted[ids[ids < len(counted)]] += 1
        return hits

    def _fill(self, table: Table, column: Column, chosen: NDArray[np.bool_] | None) -> None:
        ids = None if chosen is None else np.flatnonzero(chosen)
        most = max(1, PIECE // max(8, table.row_bytes))
        for start in range(0, table.rows, most):
            if table.is_dropped:
                return
            end = min(start + most, table.rows)
            rows = column.read(np.arange(start, end) if ids is None else ids[start:end])
            self._write(table, start * table.row_bytes, rows)
        if chosen is not None:
            self._write(table, table.presence_at, table.presence())

    def _write(self, table: Table, offset: int, array: NDArray[Any]) -> None:
        with contextlib.ExitStack() as in_use:
            if table.use_until(in_use):
                self._staging.write(table.address + offset, array)
