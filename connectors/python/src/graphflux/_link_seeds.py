"""The links that a loader goes through, and the fields that tell a trainer what to score."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch
from ._contents import EdgeType
from ._names import Names
from ._negatives import Negatives
from ._output import Fields, has_pyg, store_at
from ._seeds import as_array, by_type, integers, node_ids, per_seed, split_sizes, table_keys


class LinkSeeds:
    """Labels stay here, and are looked up by each link's position in the list."""

    def __init__(
        self,
        names: Names,
        edge_label_index: Any,
        edge_label: Any,
        edge_label_time: Any,
        input_id: Any,
        negatives: Negatives | None,
        checked: bool,
    ) -> None:
        given = edge_label_index if _lists_types(edge_label_index) else [edge_label_index]
        parsed = (_type_and_pairs(names, each) for each in given)
        asked = [(names.relation(name, "edge_label_index"), pairs) for name, pairs in parsed]
        self._relation, pairs = asked[0]
        is_mixed = len(asked) > 1
        self._names = names
        self._negatives = negatives
        self._checked = checked
        self._float = _default_float()
        self.plan: dict[str, Any] = {"links": [":".join(relation) for relation, _ in asked]}
        self.table: dict[str, NDArray[Any]] | None = None
        original = names.source.original
        if not is_mixed and pairs is None and edge_label_time is not None and original is not None:
            pairs = store_at(original, names.place(self._relation))["edge_index"]
        if is_mixed or pairs is None or isinstance(pairs, str):
            if edge_label_time is not None:
                raise ValueError(
                    "Stored links have their own times. Leave out edge_label_time, or pass pairs."
                )
            self.plan["seeds"], self._sizes = split_sizes(names, asked, "edge_label_index")
            self.count = sum(self._sizes.values())
        else:
            self._list(as_array(pairs), edge_label_time)
            self._sizes = {self._relation: self.count}
        self._input_ids = per_seed(input_id, self.count, "input_id")
        self.label_columns: list[str] = []
        self._labels: NDArray[Any] | None = None
        if isinstance(edge_label, str):
            if self.table is not None or is_mixed:
                raise ValueError(
                    "edge_label can name an attribute only for stored links of one type. Pass the labels."
                )
            columns = names.gathered([self._relation], [edge_label])[self._relation]
            if not columns:
                raise ValueError(f"edge_label: the links have no attribute {edge_label!r}.")
            self.label_columns = list(columns)
        elif (labels := per_seed(edge_label, self.count, "edge_label")) is not None:
            # PyG's shift, which frees the label 0 for negatives.
            self._labels = labels + 1 if negatives and labels.size and labels.min() == 0 else labels

    def _list(self, pairs: NDArray[Any], edge_label_time: Any) -> None:
        if pairs.ndim != 2 or len(pairs) != 2:
            raise ValueError(f"edge_label_index must have two rows, not the shape {pairs.shape}.")
        self.count = pairs.shape[1]
        self.table = {
            end: table_keys(self._names, node_type, node_ids(self._names, node_type, ids, "edge_label_index"))
            for end, node_type, ids in zip(("src", "dst"), self._relation[::2], pairs, strict=True)
        }
        if (times := per_seed(edge_label_time, self.count, "edge_label_time")) is not None:
            self.table["time"] = integers(times, "edge_label_time")

    def add_to(self, fields: Fields, batch: Batch) -> Fields:
        for relation, rows, first in by_type(self._sizes, batch.seeds["input_id"]):
            place, positions = self._names.place(relation), batch.seeds["input_id"][rows]
            ids = positions - first if self._input_ids is None else self._input_ids[positions]
            fields.column(place, "input_id", ids)
            # The data may have these for all of its links, as after RandomLinkSplit.
            for name in ("edge_label_index", "edge_label", "edge_label_time"):
                fields.value(place, name, None)
            if self._negatives is not None and self._negatives.mode == "triplet":
                self._add_triplets(fields, batch)
            else:
                self._add_pairs(fields, batch, relation, rows)
        return fields

    def _add_triplets(self, fields: Fields, batch: Batch) -> None:
        source, _, destination = self._relation
        for owner, name in (
            (source, "src_index"),
            (destination, "dst_pos_index"),
            (destination, "dst_neg_index"),
        ):
            fields.index(self._names.place(owner), name, batch.nodes[owner][name])
            if "seed_time" in batch.seeds:
                fields.index(self._names.place(owner), "seed_time", batch.seeds["seed_time"])
        if self._checked:
            fields.column(self._names.place(destination), "negative_valid", batch.seeds["negative_valid"])

    def _add_pairs(self, fields: Fields, batch: Batch, relation: EdgeType, rows: Any) -> None:
        place, edges = self._names.place(relation), batch.edges[relation]
        positions, pairs = batch.seeds["input_id"][rows], edges["edge_label_index"]
        times = batch.seeds["seed_time"][rows] if "seed_time" in batch.seeds else None
        labels, dtype = None if self._labels is None else self._labels[positions], ""
        for column in self.label_columns:
            labels, dtype = batch.seeds[column], batch.dtypes["seeds", "", column]
        if self._negatives is not None:
            links = len(positions)
            order = self._negatives.order(links)
            pairs = np.concatenate([pairs[:, :links], pairs[:, links + order]], axis=1)
            labels = np.ones(links, self._float) if labels is None else labels
            drawn = np.zeros((len(order), *labels.shape[1:]), labels.dtype)
            drawn[edges["edge_label"][links + order] < 0] = _minus_one(labels.dtype, dtype)
            labels = np.concatenate([labels, drawn])
            if times is not None:
                times = np.concatenate([times, times[order // self._negatives.per_link]])
        fields.index(place, "edge_label_index", pairs)
        if labels is not None:
            fields.column(place, "edge_label", labels, dtype)
        if times is not None:
            fields.index(place, "edge_label_time", times)


def with_seed_relation(data: Any, edge_label_index: Any) -> Any:
    """The data, or a copy that has the links' edge type too, since PyG takes one that has no edges."""
    match edge_label_index:
        case [(str(), *_) as name, pairs] if hasattr(pairs, "shape") and hasattr(data, "edge_types"):
            if (relation := data._to_canonical(*name)) not in data.edge_types and len(relation) == 3:
                data = copy.copy(data)
                data.get_edge_store(*relation)
    return data


def _default_float() -> Any:
    """The type of the labels that PyG makes for binary negatives."""
    if not has_pyg():
        return np.float32
    import torch

    return np.float64 if torch.get_default_dtype() is torch.float64 else np.float32


def _minus_one(dtype: np.dtype[Any], element: str) -> Any:
    """The label of a negative for which no node was left."""
    return 0xBF80 if element == "bfloat16" else np.array(-1).astype(dtype)


def _type_and_pairs(names: Names, given: Any) -> tuple[Any, Any]:
    if isinstance(given, str):
        return (given, None) if names.source.typed else (None, given)
    if isinstance(given, tuple | list) and given:
        if all(isinstance(part, str) for part in given):
            return given, None
        first = given[0]
        if len(given) == 2 and (isinstance(first, str) or _is_edge_type(first)):
            return first, given[1]
    return None, given


def _lists_types(given: Any) -> bool:
    """Whether it is a list of edge types, each alone or with its seeds."""
    return (
        isinstance(given, list)
        and bool(given)
        and all(
            isinstance(each, tuple | list) and each and (_is_edge_type(each) or _is_edge_type(each[0]))
            for each in given
        )
    )


def _is_edge_type(given: Any) -> bool:
    return isinstance(given, tuple | list) and bool(given) and isinstance(given[0], str)
