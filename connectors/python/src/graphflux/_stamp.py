"""Tells whether data in memory has changed since a worker took its copy."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from ._arrays import digest
from ._contents import is_graph
from ._names import Names
from ._output import Key, all_attributes

_SMALL_BYTES = 1 << 16


def stamp(data: Any, names: Names) -> GraphStamp | ListStamp:
    """Of the data that a source was just opened on."""
    if not is_graph(data):
        return ListStamp(data)
    columns = names.source.columns
    return GraphStamp(
        data, {(names.place(owner), name) for owner in columns for name in columns[owner].values()}
    )


class GraphStamp:
    """Of one graph: which object each attribute is, and what the `copied` ones hold."""

    def __init__(self, data: Any, copied: set[Key]) -> None:
        self._values = all_attributes(data)
        followed = [key for key in self._values if key in copied or key[1] == "edge_index"]
        self._writes = {key: _writes(self._values[key]) for key in followed}
        self._digests = {key: _digest(self._values[key]) for key in followed if key in copied}

    def changes(self, data: Any, by_bytes: bool) -> set[Key]:
        """Only the bytes tell of a write through numpy, or through a tensor's `data`."""
        now, then = all_attributes(data), self._values
        changed = {key for key in now.keys() | then.keys() if now.get(key) is not then.get(key)}
        changed |= {key for key, writes in self._writes.items() if _writes(then[key]) != writes}
        if by_bytes:
            unseen = self._digests.keys() - changed
            changed |= {key for key in unseen if _digest(then[key]) != self._digests[key]}
        return changed


class ListStamp:
    """Of many graphs. It keeps views of their tensors, which makes a check far cheaper than a collation."""

    def __init__(self, dataset: Any) -> None:
        import torch

        self._objects, self._indices = _objects(dataset), _indices(dataset)
        arrays = [
            (each, _view(each)) for each in self._objects if isinstance(each, np.ndarray | torch.Tensor)
        ]
        self._views = [view for _, view in arrays if view is not None]
        self._viewed: list[Any] = [each for each, view in arrays if view is not None and each is not view]
        self._unviewed = [each for each, view in arrays if view is None]
        self._contents = self._read()

    def changes(self, dataset: Any, by_bytes: bool) -> set[Key]:
        """It does not tell which attribute has changed."""
        objects = _objects(dataset)
        holds = (
            (len(objects), _indices(dataset)) == (len(self._objects), self._indices)
            and all(map(operator.is_, objects, self._objects))
            and (not by_bytes or self._read() == self._contents)
        )
        return set() if holds else {(None, "")}

    def _read(self) -> tuple[Any, ...]:
        hashed = xxhash.xxh3_128()
        for view in self._views:
            hashed.update(view.tobytes() if view.nbytes < _SMALL_BYTES else digest(view))
        # A view does not follow unsqueeze_() or requires_grad_().
        viewed = [(each.data_ptr(), _writes(each), each.requires_grad) for each in self._viewed]
        return hashed.digest(), viewed, [*map(_writes, self._unviewed)]


def _indices(dataset: Any) -> list[int]:
    return [] if isinstance(dataset, list | tuple) else list(dataset.indices())


def _objects(dataset: Any) -> list[Any]:
    """Of a list, or of an InMemoryDataset."""
    is_list = isinstance(dataset, list | tuple)
    graphs, others = (dataset, []) if is_list else ([dataset._data], [dataset.slices, dataset.transform])
    mappings = [store._mapping for graph in graphs for store in getattr(graph, "stores", ())]
    names: Iterator[Any] = chain.from_iterable(mappings)
    values = [*chain.from_iterable(map(dict.values, mappings))]
    return [*others, *graphs, *mappings, *names, *values, *_nested(values)]


def _nested(values: Iterable[Any]) -> Iterator[Any]:
    """What PyG's collation finds within dictionaries, and within lists of tensors."""
    for value in values:
        if type(value) is dict or (type(value) is list and value and hasattr(value[0], "is_sparse")):
            inner = value.values() if type(value) is dict else value
            yield from inner
            yield from _nested(inner)


def _writes(value: Any) -> int:
    """How often torch has written to it. Tensors made in inference mode do not count that."""
    return int(value._version) if hasattr(value, "is_inference") and not value.is_inference() else 0


def _view(value: Any) -> NDArray[Any] | None:
    """Its memory, if it is numbers that numpy can see."""
    import torch

    if isinstance(value, np.ndarray):
        return None if value.dtype.hasobject else value
    if type(value) is not torch.Tensor or value.requires_grad:
        return None
    try:
        view: NDArray[Any] = (value.view(torch.int16) if value.dtype is torch.bfloat16 else value).numpy()
    except (TypeError, RuntimeError):  # It is sparse, or on a GPU.
        return None
    return view


def _digest(value: Any) -> bytes | None:
    view = _view(value)
    return None if view is None else digest(view)
