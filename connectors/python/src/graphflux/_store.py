"""Writes data in memory to a store."""

from __future__ import annotations

import os
import warnings
from collections.abc import Collection
from typing import Any

from . import _contents, _host
from ._arrays import Arrays, fingerprint
from ._contents import Contents

_GRAPHS_READ_TWICE = 32


def write_store(data: Any, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Writes a PyG `Data` or `HeteroData`, or a sequence of them, as a store, with PyG's ids.

    A warning names the node- and edge-level attributes that a store cannot hold, or must rename.
    """
    if not overwrite and os.path.exists(os.path.join(path, "graph.json")):
        raise ValueError(f"There is a store at {path} already. Pass overwrite=True to replace it.")
    contents = read(data)
    write(contents, path, overwrite)
    parts = contents.parts.values()
    notes = [f"{name!r} is left out" for part in parts for name in part.kept] + [
        f"{column.attribute!r} is called {name!r}"
        for part in parts
        for name, column in part.columns.items()
        if name != column.attribute
    ]
    if notes:
        warnings.warn(f"In the store {path}, {', '.join(dict.fromkeys(notes))}.", stacklevel=2)


def write(contents: Contents, path: str | os.PathLike[str], overwrite: bool = False) -> None:
    arrays = Arrays(contents)
    request = {"write": os.path.abspath(path), "overwrite": overwrite, "graph": arrays.description}
    connection, _ = _host.ask(request, arrays.blocks)
    connection.close()


def read(data: Any, needed: Collection[str] = (), in_place: Collection[str] = ()) -> Contents:
    """The contents of one graph, or of a sequence or Dataset of graphs."""
    if _contents.is_graph(data):
        return _contents.of_graph(data, needed, in_place)
    if isinstance(data, bytes | str | dict) or not (
        hasattr(data, "__len__") and hasattr(data, "__getitem__")
    ):
        raise ValueError(
            f"Data of type {type(data).__name__} cannot be loaded. Pass workers, a store's path, a Data, "
            "a HeteroData or a sequence of graphs."
        )
    graphs = [data[place] for place in range(len(data))]
    contents = _contents.of_list(graphs)
    if not isinstance(data, list | tuple):
        first = graphs[:_GRAPHS_READ_TWICE]
        again = [data[place] for place in range(len(first))]
        if fingerprint(_contents.of_list(first)) != fingerprint(_contents.of_list(again)):
            raise ValueError(
                "The dataset gives other graphs each time, and a store would freeze them. "
                "Pass its random transform to the loader instead."
            )
    return contents
