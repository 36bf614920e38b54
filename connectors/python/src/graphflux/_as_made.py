"""Snapshots of the arguments and edges that PyG's loaders read only once, in their constructors."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np

from ._contents import edge_index_of
from ._output import Place, store_at


def snapshot(argument: Any) -> Any:
    """An argument with its own copy of each array, such as a mask of seeds."""
    if type(argument) in (list, tuple):
        return type(argument)(map(snapshot, argument))
    if isinstance(argument, np.ndarray):
        return argument.copy()
    return argument.detach().clone() if hasattr(argument, "detach") else argument


class FirstEdges:
    """The edges that a graph had when its loader was made.

    A script may put the test edges into the same object for its next loader, and the first must not see them.
    """

    def __init__(self, data: Any) -> None:
        self._edges = {store._key: _edges_in(store) for store in _with_edges(data)}

    def put_into(self, data: Any) -> Any:
        """The data itself if it still has them, and else a shallow copy that does."""
        now = {store._key: store for store in _with_edges(data)}
        replaced: list[Place] = []
        for place, store in now.items():
            first = self._edges.setdefault(place, {"edge_index": store["edge_index"][:, :0]})
            if first["edge_index"] is store["edge_index"] or np.array_equal(
                edge_index_of(first), edge_index_of(store)
            ):
                self._edges[place] = _edges_in(store)
            else:
                replaced.append(place)
        replaced += [place for place in self._edges if place not in now]
        seen = copy.copy(data) if replaced else data
        for place in replaced:
            store = store_at(seen, place)
            for name in _edges_in(now[place]) if place in now else ():
                del store[name]
            store.update(self._edges[place])
        return seen


def _with_edges(data: Any) -> list[Any]:
    return [store for store in data.edge_stores if "edge_index" in store]


def _edges_in(store: Any) -> dict[str, Any]:
    """Its edge_index, and the attributes that have a row for each of those edges."""
    return {name: value for name, value in store.items() if name == "edge_index" or store.is_edge_attr(name)}
