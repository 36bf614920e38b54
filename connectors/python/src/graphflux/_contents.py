"""Separates a PyG graph's attributes into arrays for the worker, and values that stay in Python."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._errors import Unfit
from ._schema import ELEMENTS

EdgeType = tuple[str, str, str]
Owner = str | EdgeType
"""A node type, a relation, or "" for the graphs of a list."""

NODE = "node"
EDGE = (NODE, "edge", NODE)

# A batch's own fields, and "key", which a store holds to be unique.
_RESERVED = frozenset(
    "n_id e_id g_id key edge_index input_id batch_size num_sampled_nodes num_sampled_edges seed_time batch "  # noqa: SIM905
    "ptr edge_label_index edge_label src_index dst_pos_index dst_neg_index negative_valid".split()
)
_STRUCTURE = ("edge_index", "num_nodes")
_LONGEST_NAME = 1000


class Column(NamedTuple):
    attribute: str
    dtype: str
    values: NDArray[Any]


@dataclass
class Part:
    """The nodes of one type, the edges of one relation, or the graphs of a list."""

    name: Any
    count: int
    edge_index: NDArray[Any] | None = None
    ptr: NDArray[np.int64] | None = None
    columns: dict[str, Column] = field(default_factory=dict)
    kept: dict[str, Any] = field(default_factory=dict)


@dataclass
class Contents:
    """Parts by the store's names. Of a list, only the names are kept of what stays in Python.

    `graphs` is that list as it was when it was read, with every type in every graph.
    """

    typed: bool
    parts: dict[Owner, Part]
    graphs: Any = None


def is_graph(data: object) -> bool:
    return any(kind.__name__ == "BaseData" for kind in type(data).__mro__) and hasattr(data, "edge_stores")


def is_on_gpu(value: object) -> bool:
    return getattr(value, "is_cuda", False) is True and hasattr(value, "index_select")


def of_graph(data: Any, needed: Collection[str] = (), in_place: Collection[str] = ()) -> Contents:
    """The node- and edge-level attributes of a Data or HeteroData. `needed` must be stored.

    Of the "nodes" or "edges" in `in_place`, other tensors that lie on a GPU stay there.
    """
    nodes, edges = stores_of(data)
    names = StoreNames(data)
    parts: dict[Owner, Part] = {}
    ends = {end for edge_type in edges for end in edge_type[::2]}
    for node_type, store in nodes.items():
        count = node_count(store, node_type, node_type in ends)
        part = parts[names.node_type(node_type)] = Part(node_type, count)
        _add(
            part,
            data,
            store,
            filter(store.is_node_attr, attributes_of(store)),
            names,
            needed,
            "nodes" in in_place,
        )
    for edge_type, store in edges.items():
        if "adj_t" in store or ("adj" in store and "edge_index" not in store):
            raise Unfit(
                "the graph's edges are a sparse matrix",
                "Pass data with edge_index, and transform=ToSparseTensor().",
            )
        edge_index = edge_index_of(store)
        part = parts[names.relation(edge_type)] = Part(edge_type, edge_index.shape[1], edge_index)
        _add(
            part,
            data,
            store,
            filter(store.is_edge_attr, attributes_of(store)),
            names,
            needed,
            "edges" in in_place,
        )
    stored = {column.attribute for part in parts.values() for column in part.columns.values()}
    for attribute in needed:
        if attribute not in stored:
            raise ValueError(f"The graph has no attribute {attribute!r} with a row for each node or edge.")
    return Contents(is_typed(data), parts)


class StoreNames:
    """Gives types and attributes names that a store allows, and the same one wherever they occur."""

    def __init__(self, data: Any) -> None:
        nodes, edges = stores_of(data)
        self._node_types = _allowed(nodes, (), ":")
        self._relations = _allowed([name for _, name, _ in edges], (), "")
        self.columns = _allowed([key for store in data.stores for key in store], _RESERVED, "")

    def node_type(self, name: str) -> str:
        if name not in self._node_types:
            raise ValueError(f"Edges refer to the node type {name!r}. Set data[{name!r}].num_nodes.")
        return self._node_types[name]

    def relation(self, name: EdgeType) -> EdgeType:
        return self.node_type(name[0]), self._relations[name[1]], self.node_type(name[2])


def _allowed(names: Iterable[str], reserved: Collection[str], banned: str) -> dict[str, str]:
    given = {name: name for name in names}
    for name in given:
        new = "".join(c if c.isprintable() and c not in banned else "_" for c in name)[:_LONGEST_NAME]
        if new != name or not new or new in reserved:
            while not new or new in reserved or new in given.values():
                new += "_"
            given[name] = new
    return given


def is_typed(data: Any) -> bool:
    return hasattr(type(data), "node_types")


def stores_of(data: Any) -> tuple[dict[str, Any], dict[EdgeType, Any]]:
    if is_typed(data):
        return dict(data.node_items()), dict(data.edge_items())
    return {NODE: data.stores[0]}, {EDGE: data.stores[0]}


def attributes_of(store: Any) -> list[str]:
    return [key for key in store if key not in _STRUCTURE]


def node_count(store: Any, name: str, required: bool) -> int:
    count = store.num_nodes
    if count is None and required:
        raise Unfit(f"the number of nodes of type {name!r} is not known", "Set its num_nodes.")
    return int(count or 0)


def edge_index_of(store: Any) -> NDArray[Any]:
    if "edge_index" not in store:
        return np.empty((2, 0), np.int64)
    value = store["edge_index"]
    array = np.asarray(value.detach().cpu().numpy() if hasattr(value, "detach") else value)
    if array.ndim != 2 or len(array) != 2 or array.dtype.kind not in "iu":
        raise ValueError(f"edge_index must be integers of shape (2, edges), not {array.dtype} {array.shape}.")
    return array


def as_column(attribute: str, value: Any) -> Column | None:
    """The value as a column, if a batch can give back all that it is."""
    import torch

    if type(value) in (np.ndarray, np.memmap):
        dtype = value.dtype.name
    elif type(value) is torch.Tensor and value.layout is torch.strided and not value.requires_grad:
        dtype = "" if value.is_nested or value.is_meta else str(value.dtype).removeprefix("torch.")
    else:
        return None
    if dtype not in ELEMENTS or 0 in value.shape[1:]:
        return None
    if isinstance(value, torch.Tensor):
        value = (value.view(torch.int16) if dtype == "bfloat16" else value).numpy(force=True)
    return Column(attribute, dtype, value)


def _add(
    part: Part,
    data: Any,
    store: Any,
    attributes: Iterable[str],
    names: StoreNames,
    needed: Collection[str],
    in_place: bool,
) -> None:
    for attribute in attributes:
        value = store[attribute]
        stays = in_place and attribute not in needed and is_on_gpu(value)
        column = None if stays else as_column(attribute, value)
        if column is None and attribute in needed and getattr(value, "requires_grad", False):
            # The worker draws by today's values, and batches still get the tensor that has a gradient.
            part.kept[attribute] = value
            column = as_column(attribute, value.detach())
        if column is not None and joins_rows(data, store, attribute, value) and len(value) == part.count:
            part.columns[names.columns[attribute]] = column
        elif attribute in needed:
            raise ValueError(f"Sampling reads {attribute!r}, so it must be a dense tensor of real numbers.")
        else:
            part.kept[attribute] = value


def joins_rows(data: Any, store: Any, attribute: str, value: Any) -> bool:
    return data.__cat_dim__(attribute, value, store) in (0, -max(value.ndim, 1))
