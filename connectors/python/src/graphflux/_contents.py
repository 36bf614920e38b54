"""Sorts what PyG objects hold into the arrays of a store, and what must stay in Python."""

from __future__ import annotations

import copy
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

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
    """Parts by the store's names. In a list, what is kept has one value for each graph.

    `padded` is the list with every type in every graph, if some lacked one.
    """

    typed: bool
    parts: dict[Owner, Part]
    padded: list[Any] | None = None


def is_graph(data: object) -> bool:
    return any(kind.__name__ == "BaseData" for kind in type(data).__mro__) and hasattr(data, "edge_stores")


def is_on_gpu(value: object) -> bool:
    return getattr(value, "is_cuda", False) is True and hasattr(value, "index_select")


def of_graph(data: Any, needed: Collection[str] = (), in_place: Collection[str] = ()) -> Contents:
    """The node- and edge-level attributes of a Data or HeteroData. `needed` must be stored.

    Of the "nodes" or "edges" in `in_place`, other tensors that lie on a GPU stay there.
    """
    nodes, edges = _stores(data)
    names = _Names(data)
    parts: dict[Owner, Part] = {}
    ends = {end for edge_type in edges for end in edge_type[::2]}
    for node_type, store in nodes.items():
        count = _node_count(store, node_type, node_type in ends)
        part = parts[names.node_type(node_type)] = Part(node_type, count)
        _add(
            part,
            data,
            store,
            filter(store.is_node_attr, _attributes(store)),
            names,
            needed,
            "nodes" in in_place,
        )
    for edge_type, store in edges.items():
        if "edge_index" not in store and ("adj_t" in store or "adj" in store):
            raise ValueError("The graph's edges are a sparse matrix. Give it an edge_index instead.")
        edge_index = _edge_index(store)
        part = parts[names.relation(edge_type)] = Part(edge_type, edge_index.shape[1], edge_index)
        _add(
            part,
            data,
            store,
            filter(store.is_edge_attr, _attributes(store)),
            names,
            needed,
            "edges" in in_place,
        )
    stored = {column.attribute for part in parts.values() for column in part.columns.values()}
    for attribute in needed:
        if attribute not in stored:
            raise ValueError(f"The graph has no attribute {attribute!r} with a row for each node or edge.")
    return Contents(_is_typed(data), parts)


def of_list(graphs: Sequence[Any]) -> Contents:
    """Stores an attribute only where joining its rows is all that PyG's collation would do."""
    _check_alike(graphs)
    padded = _padded(graphs)
    graphs = padded or graphs
    typed, names = _is_typed(graphs[0]), _Names(graphs[0])
    stores = [{**nodes, **edges} for nodes, edges in map(_stores, graphs)]
    whole = Part("", len(graphs), ptr=np.arange(len(graphs) + 1, dtype=np.int64))
    parts: dict[Owner, Part] = {}
    for name in stores[0]:
        members = [each[name] for each in stores]
        if isinstance(name, str):
            ptr = _ptr(_node_count(store, name, typed) for store in members)
            part = parts[names.node_type(name)] = Part(name, int(ptr[-1]), ptr=ptr)
        elif typed or any("edge_index" in store for store in members):
            pieces = [_edge_index(store) for store in members]
            ptr = _ptr(piece.shape[1] for piece in pieces)
            part = parts[names.relation(name)] = Part(name, int(ptr[-1]), np.concatenate(pieces, 1), ptr)
        if typed:
            _add_joined([part], graphs, members, names)
    _add_joined([whole] if typed else [*parts.values(), whole], graphs, [g.stores[0] for g in graphs], names)
    return Contents(typed, {**parts, "": whole}, padded)


class _Names:
    """Gives types and attributes names that a store allows, and the same one wherever they occur."""

    def __init__(self, data: Any) -> None:
        nodes, edges = _stores(data)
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


def _is_typed(data: Any) -> bool:
    return hasattr(type(data), "node_types")


def _stores(data: Any) -> tuple[dict[str, Any], dict[EdgeType, Any]]:
    if _is_typed(data):
        return dict(data.node_items()), dict(data.edge_items())
    return {NODE: data.stores[0]}, {EDGE: data.stores[0]}


def _attributes(store: Any) -> list[str]:
    return [key for key in store if key not in _STRUCTURE]


def _node_count(store: Any, name: str, required: bool) -> int:
    count = store.num_nodes
    if count is None and required:
        raise ValueError(f"The number of nodes of type {name!r} is not known. Set its num_nodes.")
    return int(count or 0)


def _edge_index(store: Any) -> NDArray[Any]:
    if "edge_index" not in store:
        return np.empty((2, 0), np.int64)
    value = store["edge_index"]
    array = np.asarray(value.detach().cpu().numpy() if hasattr(value, "detach") else value)
    if array.ndim != 2 or len(array) != 2 or array.dtype.kind not in "iu":
        raise ValueError(f"edge_index must be integers of shape (2, edges), not {array.dtype} {array.shape}.")
    return array


def _ptr(counts: Iterable[int]) -> NDArray[np.int64]:
    return np.cumsum([0, *counts], dtype=np.int64)


def _column(attribute: str, value: Any) -> Column | None:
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
    names: _Names,
    needed: Collection[str],
    in_place: bool,
) -> None:
    for attribute in attributes:
        value = store[attribute]
        stays = in_place and attribute not in needed and is_on_gpu(value)
        column = None if stays else _column(attribute, value)
        if column is None and attribute in needed and getattr(value, "requires_grad", False):
            # The worker draws by today's values, and batches still get the tensor that has a gradient.
            part.kept[attribute] = value
            column = _column(attribute, value.detach())
        if column is not None and _joins_rows(data, store, attribute, value) and len(value) == part.count:
            part.columns[names.columns[attribute]] = column
        elif attribute in needed:
            raise ValueError(f"Sampling reads {attribute!r}, so it must be a dense tensor of real numbers.")
        else:
            part.kept[attribute] = value


def _joins_rows(data: Any, store: Any, attribute: str, value: Any) -> bool:
    return data.__cat_dim__(attribute, value, store) in (0, -max(value.ndim, 1))


def _check_alike(graphs: Sequence[Any]) -> None:
    if not graphs:
        raise ValueError("The list of graphs is empty.")
    for place, graph in enumerate(graphs):
        if not is_graph(graph):
            kind = type(graph).__name__
            raise ValueError(f"Item {place} of the list is of type {kind}, not Data or HeteroData.")
        if _is_typed(graph) != _is_typed(graphs[0]):
            raise ValueError(
                f"Only one of the graphs 0 and {place} is a HeteroData. Convert the other with"
                " to_heterogeneous()."
            )


def _padded(graphs: Sequence[Any]) -> list[Any] | None:
    """The list with a copy of each graph that lacks a type, in which that type has no rows."""
    examples: dict[Any, tuple[Any, Any]] = {}
    for graph in graphs:
        for store in graph.stores[1:]:
            if store._key not in examples or not len(examples[store._key][1]):
                examples[store._key] = graph, store
    padded, fillers = list(graphs), {}
    for place, graph in enumerate(graphs):
        whole = {store._key for store in graph.stores[1:] if len(store) or not len(examples[store._key][1])}
        for key in [key for key in examples if key not in whole]:
            if key not in fillers:
                fillers[key] = {name: _no_rows(*examples[key], name, place) for name in examples[key][1]}
            if padded[place] is graph:
                padded[place] = copy.copy(graph)
            padded[place][key].update(fillers[key])
    return padded if fillers else None


def _no_rows(graph: Any, store: Any, attribute: str, lacking: int) -> Any:
    """An attribute of a type, as a graph with no nodes or edges of that type would have it."""
    import torch

    value = store[attribute]
    if attribute == "num_nodes":
        return 0
    if isinstance(value, list | tuple) and not any(map(torch.is_tensor, value)):
        return []
    is_dense = isinstance(value, np.ndarray) or (torch.is_tensor(value) and value.layout is torch.strided)
    if is_dense and value.ndim and isinstance(axis := graph.__cat_dim__(attribute, value, store), int):
        return value[(slice(None),) * (axis % value.ndim) + (slice(0),)]
    raise ValueError(
        f"Graph {lacking} lacks the type {store._key!r}, whose attribute {attribute!r} has no rows to leave"
        " out. Give that graph the type with a value for it, or move the attribute to the graphs themselves."
    )


def _add_joined(parts: list[Part], graphs: Sequence[Any], stores: list[Any], names: _Names) -> None:
    """Gives each attribute to the part whose rows it has in every graph, or keeps it in the last."""
    for attribute in _attributes(stores[0]):
        values = [store.get(attribute) for store in stores]
        joined = _join(attribute, values, graphs, stores)
        # Where nodes and edges are as many, PyG goes by the name.
        for part in sorted(parts, key=lambda part: "edge" in attribute and part.edge_index is None):
            if joined is not None and part.ptr is not None and np.array_equal(part.ptr, joined[1]):
                part.columns[names.columns[attribute]] = joined[0]
                break
        else:
            parts[-1].kept[attribute] = values


def _join(
    attribute: str, values: list[Any], graphs: Sequence[Any], stores: list[Any]
) -> tuple[Column, NDArray[np.int64]] | None:
    import torch

    for value, graph, store in zip(values, graphs, stores, strict=True):
        is_tensor = isinstance(value, torch.Tensor)
        if not (_joins_rows(graph, store, attribute, value) if is_tensor else isinstance(value, int | float)):
            return None
        increment = graph.__inc__(attribute, value, store)
        if not isinstance(increment, int) or increment != 0:
            return None
    if not any(isinstance(value, torch.Tensor) for value in values):
        numbers = _column(attribute, torch.tensor(values))
        return numbers and (numbers, _ptr([1] * len(values)))
    columns = [column for value in values if (column := _column(attribute, value)) is not None]
    pieces = [np.atleast_1d(column.values) for column in columns]
    if len(columns) < len(values) or len({(c.dtype, c.values.shape[1:]) for c in columns}) > 1:
        return None
    return columns[0]._replace(values=np.concatenate(pieces)), _ptr(map(len, pieces))
