"""A node column that can be cached on a GPU, and the choice of which rows to cache."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch
from ._parcel import Gather
from ._tables import Table, presence_bytes


class Column(NamedTuple):
    """`version` is the graph's, or None for a user's own rows. `identity` stays from version to version."""

    node_type: str
    name: str
    identity: Hashable
    version: str | None
    row_bytes: int
    read_at: Callable[[Any, NDArray[Any]], NDArray[Any]]

    @property
    def key(self) -> Hashable:
        """Columns with the same have the same rows."""
        return self.identity, self.version

    def read(self, ids: NDArray[Any]) -> NDArray[Any]:
        return self.read_at(self.version, ids)

    def own_gather(self, table: Table, ids: NDArray[np.int32]) -> Gather:
        """Reads the rows that a table lacks from the source."""
        missed = table.missed(ids)
        return Gather(
            table, ids, missed, self.read(np.asarray(ids)[missed] if len(missed) else missed), self.read
        )

    def sent_gather(self, batch: Batch) -> Gather | None:
        """Takes the rows that a table lacks from the batch, unless its worker has sent all."""
        name, nodes = (self.node_type, self.name), batch.nodes[self.node_type]
        table = batch._held.columns.get(name)
        if table is None or name not in batch._missed:
            return None
        read = functools.partial(self.read_at, table.version)
        return Gather(table, nodes["n_id"], batch._missed[name], nodes[self.name], read)


def fitting_whole(columns: Sequence[Column], counts: Mapping[str, int], room: int) -> list[Column]:
    """The columns that fit, smallest first."""
    fitting = []
    for column in sorted(columns, key=lambda each: each.row_bytes * counts[each.node_type]):
        room -= column.row_bytes * counts[column.node_type]
        if room >= 0:
            fitting.append(column)
    return fitting


def hottest(
    columns: Sequence[Column], hits: Mapping[str, NDArray[np.uint8]], room: int
) -> dict[str, NDArray[np.bool_]]:
    """For each node type, the nodes with the most hits whose rows of all these columns fit."""
    costs: dict[str, int] = {}
    for column in columns:
        costs[column.node_type] = costs.get(column.node_type, 0) + column.row_bytes
        room -= presence_bytes(len(hits[column.node_type]))
    chosen = {name: np.zeros(len(hits[name]), bool) for name in costs}
    for level in range(max(int(hits[name].max()) for name in costs), -1, -1):
        for name, cost in costs.items():
            if room >= cost:
                ids = np.flatnonzero(hits[name] == level)[: room // cost]
                chosen[name][ids] = True
                room -= len(ids) * cost
    return {name: marks for name, marks in chosen.items() if marks.any()}
