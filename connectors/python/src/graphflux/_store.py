"""Writes data in memory to a store."""

from __future__ import annotations

import os
import warnings
from typing import Any

from . import _host
from ._arrays import Arrays
from ._contents import Contents, is_graph, of_graph
from ._graph_list import of_list


def write_store(data: Any, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Writes a PyG `Data` or `HeteroData`, or a sequence of them, as a store, with PyG's ids.

    A warning names the node- and edge-level attributes that a store cannot hold, or must rename.
    """
    if not overwrite and os.path.exists(os.path.join(path, "graph.json")):
        raise ValueError(f"There is a store at {path} already. Pass overwrite=True to replace it.")
    contents = of_graph(data) if is_graph(data) else of_list(data)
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
