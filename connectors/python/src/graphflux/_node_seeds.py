"""The nodes that a loader goes through, and the fields that tell a trainer which they are."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch
from ._names import Names
from ._output import Fields
from ._seeds import (
    MOST_IDS_IN_A_PLAN,
    as_array,
    by_type,
    integers,
    node_ids,
    per_seed,
    split_sizes,
    table_keys,
)


class NodeSeeds:
    """The seeds as a plan names them, and their fields in a batch."""

    def __init__(
        self, names: Names, input_nodes: Any, input_time: Any, input_id: Any, needs_table: bool
    ) -> None:
        given = input_nodes if _lists_types(names, input_nodes) else [input_nodes]
        parsed = (_type_and_nodes(names, each) for each in given)
        asked = [(names.node_type(name, "input_nodes"), nodes) for name, nodes in parsed]
        node_type, nodes = asked[0]
        self.plan: dict[str, Any] = {"node_type": [each for each, _ in asked]}
        self.table: dict[str, NDArray[Any]] | None = None
        self._names = names
        self._input_ids: NDArray[Any] | None = None
        self._has_times = input_time is not None
        if nodes is None and needs_table:
            nodes = np.arange(names.info(node_type)["count"])
        if len(asked) > 1 or nodes is None or isinstance(nodes, str):
            if input_time is not None:
                raise ValueError(
                    "input_time does not go with a split or several types. Pass ids as input_nodes."
                )
            self.plan["seeds"], self._sizes = split_sizes(names, asked, "input_nodes")
            self.count = sum(self._sizes.values())
        else:
            self._list(names, node_type, as_array(nodes), input_time, needs_table)
            self._sizes = {node_type: self.count}
        if input_id is not None:
            self._input_ids = per_seed(input_id, self.count, "input_id")

    def _list(
        self, names: Names, node_type: str, nodes: NDArray[Any], input_time: Any, needs_table: bool
    ) -> None:
        if nodes.dtype == bool:
            count = names.info(node_type)["count"]
            if nodes.shape != (count,):
                raise ValueError(
                    f"input_nodes is a mask of shape {nodes.shape}, but there are {count} nodes."
                )
            nodes = self._input_ids = np.flatnonzero(nodes)
        elif nodes.shape[1:] == (1,):  # What mask.nonzero() gives, and PyG takes.
            nodes = nodes[:, 0]
        ids = node_ids(names, node_type, nodes, "input_nodes")
        self.count = len(ids)
        times = per_seed(input_time, self.count, "input_time")
        if not needs_table and self.count <= MOST_IDS_IN_A_PLAN:
            self.plan["ids"] = ids.tolist()
            return
        self.table = {"key": table_keys(names, node_type, ids)}
        if times is not None:
            self.table["time"] = integers(times, "input_time")

    def add_to(self, fields: Fields, batch: Batch) -> Fields:
        for node_type, rows, first in by_type(self._sizes, batch.seeds["input_id"]):
            place, positions = self._names.place(node_type), batch.seeds["input_id"][rows]
            ids = positions - first if self._input_ids is None else self._input_ids[positions]
            fields.column(place, "input_id", ids)
            fields.value(place, "batch_size", len(positions))
            if self._has_times:
                fields.index(place, "seed_time", batch.seeds["seed_time"])
        return fields


def _lists_types(names: Names, given: Any) -> bool:
    """Whether it is a list of node types, each alone or with its seeds."""
    if not (names.source.typed and isinstance(given, list) and given):
        return False
    if (
        len(given) == 2 and isinstance(given[0], str) and not _is_pair(given[1])
    ):  # It may be a type and its seeds.
        return isinstance(given[1], str) and given[1] in names.source.node_types.values()
    return all(isinstance(each, str) or _is_pair(each) for each in given)


def _is_pair(given: Any) -> bool:
    return isinstance(given, tuple | list) and len(given) == 2 and isinstance(given[0], str)


def _type_and_nodes(names: Names, given: Any) -> tuple[str | None, Any]:
    if isinstance(given, str) and names.source.typed:
        return given, None
    if _is_pair(given):
        return given[0], given[1]
    return None, given
