"""Writes data in memory to a store, through the importer's NumPy layout."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _command, _contents
from ._contents import Contents
from ._errors import GraphFluxError

_GRAPHS_READ_TWICE = 32
_BYTES_HASHED_AT_ONCE = 1 << 24

# The process that makes a private folder also removes it, when all who hold its input have ended.
_JANITOR = """
import shutil, sys, tempfile
folder = tempfile.mkdtemp(prefix="graphflux-", dir=sys.argv[1])
try:
    print(folder.rpartition("graphflux-")[2], flush=True)
    sys.stdin.read()
finally:
    shutil.rmtree(folder, ignore_errors=True)
"""


class Scratch(NamedTuple):
    """A folder that lasts while any process holds the file descriptor `hold`."""

    folder: Path
    hold: int


def write_store(data: Any, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Writes a PyG `Data` or `HeteroData`, or a sequence of them, as a store, with PyG's ids.

    A warning names the node- and edge-level attributes that a store cannot hold, or must rename.
    """
    if not overwrite and os.path.exists(os.path.join(path, "graph.json")):
        raise ValueError(f"There is a store at {path} already. Pass overwrite=True to replace it.")
    contents = read(data)
    with scratch() as room:
        write(contents, Path(path), room, overwrite)
    parts = contents.parts.values()
    notes = [f"{name!r} is left out" for part in parts for name in part.kept] + [
        f"{column.attribute!r} is called {name!r}"
        for part in parts
        for name, column in part.columns.items()
        if name != column.attribute
    ]
    if notes:
        warnings.warn(f"In the store {path}, {', '.join(dict.fromkeys(notes))}.", stacklevel=2)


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


def fingerprint(contents: Contents) -> str:
    """A hash of all that would be stored. Only the bytes tell of a change made through numpy."""
    meta, arrays = _layout(contents)
    digest = hashlib.sha256(json.dumps(meta).encode())
    for array in arrays.values():
        digest.update(f"{array.dtype.str}{array.shape}".encode())
        rows = max(1, _BYTES_HASHED_AT_ONCE // max(1, array[:1].nbytes))
        for start in range(0, len(array), rows):
            digest.update(np.ascontiguousarray(array[start : start + rows]).reshape(-1).data)
    return digest.hexdigest()


def write(contents: Contents, store: Path, room: Scratch, overwrite: bool = False) -> None:
    meta, arrays = _layout(contents)
    folder = room.folder / "arrays"
    try:
        folder.mkdir()
        for name, array in arrays.items():
            np.save(folder / f"{name}.npy", array)
        (folder / "meta.json").write_text(json.dumps(meta))
    except OSError as error:
        raise GraphFluxError(
            f"Cannot write the graph to {room.folder}: {error}. Set TMPDIR to a folder that holds it twice."
        ) from None
    flags = ["--overwrite"] if overwrite else []
    try:
        _command.run("import", *flags, folder, store.absolute(), inherit=[room.hold])
    except GraphFluxError as error:
        # The importer blames files that the caller never saw.
        if str(error).startswith(str(folder)):
            cause = str(error).partition(": ")[2].removesuffix(" Mend it, or remove it.")
            raise ValueError(f"The graph cannot be stored: {cause}") from None
        raise
    shutil.rmtree(folder)


@contextlib.contextmanager
def scratch() -> Iterator[Scratch]:
    """A folder that only this user can open, and that is removed even if this process is killed."""
    parent = tempfile.gettempdir()
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _JANITOR, parent],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as janitor:
        assert janitor.stdin is not None and janitor.stdout is not None
        suffix = janitor.stdout.readline().strip()
        if not suffix:
            raise GraphFluxError(f"Cannot make a folder in {parent}. Set TMPDIR to another.")
        folder = Path(parent, f"graphflux-{suffix}")
        try:
            yield Scratch(folder, janitor.stdin.fileno())
        finally:
            # Not left to the janitor, whose input a child forked meanwhile would hold open.
            shutil.rmtree(folder, ignore_errors=True)
            janitor.kill()


def _layout(contents: Contents) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """The meta.json of `graphflux export --to npy`, and the arrays that it names."""
    arrays: dict[str, NDArray[Any]] = {}

    def add(array: NDArray[Any]) -> str:
        name = f"array{len(arrays)}"
        arrays[name] = array
        return name

    meta: dict[str, Any] = {"graphflux_npy": 1, "nodes": {}, "relations": {}}
    for owner, part in contents.parts.items():
        entry: dict[str, Any] = {"count": part.count, "splits": {}, "columns": {}}
        for name, (_, dtype, values) in part.columns.items():
            entry["columns"][name] = {"array": add(values), "dtype": dtype, "shape": values.shape[1:]}
        if owner == "":
            meta["graphs"] = entry | {"labels": {}}
            continue
        if part.ptr is not None:
            entry["ptr"] = add(part.ptr)
        if part.edge_index is None:
            meta["nodes"][owner] = entry
        else:
            meta["relations"][":".join(owner)] = entry | {"edge_index": add(part.edge_index)}
    return meta, arrays
