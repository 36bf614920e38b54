"""Joins the graphs of a list, or of an InMemoryDataset, into the arrays of a store."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._contents import (
    Column,
    Contents,
    Owner,
    Part,
    StoreNames,
    as_column,
    attributes_of,
    edge_index_of,
    is_graph,
    is_typed,
    joins_rows,
    node_count,
    stores_of,
)
from ._errors import Unfit

Joined = tuple[Any, NDArray[np.int64]]
"""A tensor with all graphs' rows, and where each graph's start."""

_COUNT_NODES = ("x", "feat", "pos", "batch", "node_type", "n_id")


def of_list(dataset: Any) -> Contents:
    """Stores an attribute only where joining its rows is all that PyG's collation would do."""
    dataset = _with_own_cache(dataset)
    graphs = _Collated(dataset) if _Collated.takes(dataset) else _Listed(dataset)
    first, count = graphs.graphs[0], len(graphs.graphs)
    typed, names = is_typed(first), StoreNames(first)
    nodes, edges = stores_of(first)
    parts: dict[Owner, Part] = {}
    stores: dict[Any, Any] = dict([*nodes.items(), *edges.items()])
    for name, store in stores.items():
        if isinstance(name, str):
            ptr = graphs.node_ptr(store._key, name)
            part = parts[names.node_type(name)] = Part(name, int(ptr[-1]), ptr=ptr)
        elif typed or graphs.has_edges():
            edge_index, ptr = graphs.edges(store._key)
            part = parts[names.relation(name)] = Part(name, int(ptr[-1]), edge_index, ptr)
        if typed:
            _add_joined([part], graphs, store, names)
    if not has_usual_rules(type(first)):
        _check_ends(parts)
    whole = Part("", count, ptr=np.arange(count + 1, dtype=np.int64))
    _add_joined([whole] if typed else [*parts.values(), whole], graphs, first.stores[0], names)
    return Contents(typed, {**parts, "": whole}, graphs.graphs)


def is_collated(dataset: Any) -> bool:
    """Whether it is an InMemoryDataset that gives its graphs as PyG's does."""
    from torch_geometric.data import InMemoryDataset

    return (
        isinstance(dataset, InMemoryDataset)
        and all(
            getattr(type(dataset), name) is getattr(InMemoryDataset, name) for name in ("get", "__getitem__")
        )
        and is_graph(vars(dataset).get("_data"))
    )


def _with_own_cache(dataset: Any) -> Any:
    """An InMemoryDataset remembers each graph that is read, which would hide a later change of it."""
    if not is_collated(dataset):
        return dataset
    own = copy.copy(dataset)
    own._data_list = copy.copy(vars(dataset).get("_data_list"))
    return own


def has_usual_rules(kind: Any) -> bool:
    """Whether a class of graphs counts its nodes, and is joined and shifted, as PyG's own."""
    from torch_geometric.data import Data, HeteroData

    usual = Data if issubclass(kind, Data) else HeteroData
    return all(
        getattr(kind, rule) is getattr(usual, rule) for rule in ("__inc__", "__cat_dim__", "num_nodes")
    )


def _add_joined(parts: list[Part], graphs: _Listed | _Collated, store: Any, names: StoreNames) -> None:
    """Gives each attribute to the part whose rows it has in every graph, or keeps it in the last."""
    for attribute in attributes_of(store):
        joined = graphs.joined(store._key, attribute)
        column: Column | None = joined and as_column(attribute, joined[0])
        # Where nodes and edges are as many, PyG goes by the name.
        for part in sorted(parts, key=lambda part: "edge" in attribute and part.edge_index is None):
            if joined and column and part.ptr is not None and np.array_equal(part.ptr, joined[1]):
                part.columns[names.columns[attribute]] = column
                break
        else:
            parts[-1].kept[attribute] = None


class _Listed:
    def __init__(self, dataset: Any) -> None:
        if isinstance(dataset, bytes | str | dict) or not hasattr(dataset, "__len__"):
            raise ValueError(
                f"Data of type {type(dataset).__name__} cannot be loaded. Pass workers, a store's path,"
                " a Data, a HeteroData or a sequence of graphs."
            )
        graphs = [dataset[place] for place in range(len(dataset))]
        _check_alike(graphs)
        self.graphs = _padded(graphs) if is_typed(graphs[0]) else graphs
        self._has_usual_rules = all(map(has_usual_rules, set(map(type, graphs))))
        self._stores: dict[Any, list[Any]] = {}
        for graph in self.graphs:
            for store in graph.stores:
                self._stores.setdefault(store._key, []).append(store)

    def node_ptr(self, key: Any, name: str) -> NDArray[np.int64]:
        return _ptr([node_count(store, name, key is not None) for store in self._stores[key]])

    def has_edges(self) -> bool:
        return any("edge_index" in store for store in self._stores[None])

    def edges(self, key: Any) -> Joined:
        try:
            pieces = [edge_index_of(store) for store in self._stores[key]]
        except ValueError as error:  # PyG joins whatever it is, such as torch.tensor([]).
            raise Unfit("a graph has an unusual edge_index", str(error)) from None
        return np.concatenate(pieces, 1), _ptr([piece.shape[1] for piece in pieces])

    def joined(self, key: Any, attribute: str) -> Joined | None:
        import torch

        stores = self._stores[key]
        values = [store._mapping.get(attribute) for store in stores]
        kinds = set(map(type, values))
        if kinds != {torch.Tensor} and not all(issubclass(kind, int | float) for kind in kinds):
            return None
        # By the usual rules one graph speaks for all, unless it has no nodes to shift by.
        asked = 1 if self._has_usual_rules and not _is_shifted(attribute) else len(values)
        if not all(map(_is_only_joined, self.graphs[:asked], stores, [attribute] * asked)):
            return None
        if kinds != {torch.Tensor}:
            return torch.tensor(values), _ptr([1] * len(values))
        if any(value.is_nested or value.layout is not torch.strided for value in values):
            return None
        shapes = [value.shape for value in values]
        if (
            len({shape[1:] for shape in shapes}) > 1
            or len({(each.dtype, each.device) for each in values}) > 1
        ):
            return None
        pieces = values if all(shapes) else [torch.atleast_1d(value) for value in values]
        return torch.cat(pieces), _ptr([shape[0] if shape else 1 for shape in shapes])


class _Collated:
    """An InMemoryDataset has joined its graphs already, so none has to be made to read it."""

    def __init__(self, dataset: Any) -> None:
        self.graphs = dataset
        self._data, self._slices = dataset._data, dataset.slices
        self._chosen = np.asarray(dataset.indices(), np.int64) % dataset.len()

    @staticmethod
    def takes(dataset: Any) -> bool:
        import torch

        if not (is_collated(dataset) and dataset.transform is None and dataset.slices and len(dataset)):
            return False
        data, edge_kinds = dataset._data, (torch.Tensor, type(None))
        return (
            has_usual_rules(type(data))
            and all(_counter(store) is not None for store in data.node_stores)
            and all(type(store.get("edge_index")) in edge_kinds for store in data.edge_stores)
            and all(_is_cut_from(data, graph) for graph in vars(dataset).get("_data_list") or () if graph)
        )

    def node_ptr(self, key: Any, name: str) -> NDArray[np.int64]:
        store = self._store(key)
        counter = _counter(store)
        ptr = _ptr(store._num_nodes) if counter == "num_nodes" else self._ptr(key, str(counter))
        return _ptr(np.diff(ptr)[self._chosen])

    def has_edges(self) -> bool:
        return "edge_index" in self._store(None)

    def edges(self, key: Any) -> Joined:
        store = self._store(key)
        if "edge_index" not in store:
            return edge_index_of(store), _ptr([0] * len(self._chosen))
        rows, ptr = self._rows(key, "edge_index")
        return edge_index_of(store).take(rows, 1), ptr

    def joined(self, key: Any, attribute: str) -> Joined | None:
        import torch

        store = self._store(key)
        value = store[attribute]
        is_dense = type(value) is torch.Tensor and value.layout is torch.strided and not value.is_nested
        if not is_dense or _is_shifted(attribute) or not joins_rows(self._data, store, attribute, value):
            return None
        rows, ptr = self._rows(key, attribute)
        return value.index_select(0, torch.from_numpy(rows).to(value.device)), ptr

    def _store(self, key: Any) -> Any:
        return self._data.stores[0] if key is None else self._data[key]

    def _ptr(self, key: Any, attribute: str) -> NDArray[np.int64]:
        return np.asarray((self._slices if key is None else self._slices[key])[attribute].cpu(), np.int64)

    def _rows(self, key: Any, attribute: str) -> Joined:
        return rows_of(self._ptr(key, attribute), self._chosen)


def rows_of(ptr: NDArray[np.int64], graphs: NDArray[Any]) -> Joined:
    """The rows of some graphs, and where each one's start among them."""
    starts = ptr[graphs]
    counts = ptr[graphs + 1] - starts
    chosen = _ptr(counts)
    return np.arange(chosen[-1]) + np.repeat(starts - chosen[:-1], counts), chosen


def _counter(store: Any) -> str | None:
    """The attribute that PyG counts a graph's nodes by, if it is a usual one."""
    import torch

    if "num_nodes" in store:
        return "num_nodes" if "_num_nodes" in vars(store) else None
    name = next((name for name in store if name in (*_COUNT_NODES, "tf")), None)
    return name if name in _COUNT_NODES and type(store[name]) is torch.Tensor else None


def _is_cut_from(data: Any, graph: Any) -> bool:
    """Whether a graph that the dataset remembers is still a view of the dataset's tensors."""

    def memory(each: Any) -> list[Any]:
        pairs = (pair for store in each.stores for pair in store.items())
        return [(name, id(_root(value)) if hasattr(value, "_base") else None) for name, value in pairs]

    return sorted(memory(data), key=str) == sorted(memory(graph), key=str)


def _root(tensor: Any) -> Any:
    return tensor if tensor._base is None else tensor._base


def _is_shifted(attribute: str) -> bool:
    return "index" in attribute or "batch" in attribute or attribute == "face"


def _is_only_joined(graph: Any, store: Any, attribute: str) -> bool:
    value = store[attribute]
    if hasattr(value, "ndim") and not joins_rows(graph, store, attribute, value):
        return False
    increment = graph.__inc__(attribute, value, store)
    return isinstance(increment, int) and increment == 0


def _ptr(counts: Any) -> NDArray[np.int64]:
    ptr = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=ptr[1:])
    return ptr


def _check_alike(graphs: Sequence[Any]) -> None:
    if not graphs:
        raise Unfit("the list of graphs is empty")
    for place, graph in enumerate(graphs):
        if not is_graph(graph):
            kind = type(graph).__name__
            raise Unfit(f"item {place} of the list is of type {kind}, not Data or HeteroData")
        if is_typed(graph) != is_typed(graphs[0]):
            raise Unfit(
                f"only one of the graphs 0 and {place} is a HeteroData",
                "Convert the other with to_heterogeneous().",
            )


def _check_ends(parts: dict[Owner, Any]) -> None:
    """A class with its own __inc__ may count an edge's ends by something else, as a bipartite one does."""
    for owner, part in parts.items():
        for ends, node_type in (
            zip(part.edge_index, owner[::2], strict=True) if isinstance(owner, tuple) else ()
        ):
            if (ends >= np.repeat(np.diff(parts[node_type].ptr), np.diff(part.ptr))).any():
                raise Unfit("an edge ends beyond its graph's nodes", "Make each graph a HeteroData.")


def _padded(graphs: Sequence[Any]) -> list[Any]:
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
    return padded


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
    raise Unfit(
        f"graph {lacking} lacks the type {store._key!r}, whose {attribute!r} has no rows to leave out",
        "Give that graph the type with a value for it, or move the attribute to the graphs themselves.",
    )
