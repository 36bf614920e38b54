"""Finds the workers for whatever a loader is given as its data, and starts one if need be."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast

from . import _local
from ._contents import EDGE, NODE, Contents, EdgeType, Owner, is_graph, of_graph
from ._graph_list import of_list
from ._local import Jars, Lease
from ._schema import parse_relation
from ._workers import Version, Workers, commit_of

_ADDRESS = re.compile(r"\w+://.*|[^/\\]*:\d+")


@dataclass(eq=False)
class Source:
    """Workers, and how the names of their store map to PyG's.

    `columns` and `kept` have an entry for each of the store's node types and relations, and in a
    list of graphs for "".
    """

    workers: Workers
    info: dict[str, Any]
    original: Any
    typed: bool
    node_types: dict[str, str]
    edge_types: dict[EdgeType, EdgeType]
    columns: dict[Owner, dict[str, str]]
    kept: dict[Owner, dict[str, Any]]
    _lease: Lease | None = field(default=None, repr=False)
    unserved: Contents | None = None  # If it has no worker, and so no `info`.

    @property
    def commit(self) -> int | None:
        """The commit that `info` describes, if the graph is live."""
        return commit_of(self.info)

    @property
    def version(self) -> Version:
        """What `info` describes, for streams that must have just that graph."""
        return Version.of(self.info)

    @property
    def is_local(self) -> bool:
        """Whether its worker was started by this process."""
        return self._lease is not None

    def after_change(
        self, data: Any, changed: Collection[tuple[Any, str]], needed: Collection[str]
    ) -> Source | None:
        """The same worker for a graph whose changed node attributes now stay in Python, if that is enough."""
        if not is_graph(data) or any(name == "edge_index" or name in needed for _, name in changed):
            return None
        parts = of_graph(data, needed).parts
        counts = {**self.info["node_types"], **self.info["edge_types"]}
        if parts.keys() != self.columns.keys() or any(
            part.count != counts[owner if isinstance(owner, str) else ":".join(owner)]["count"]
            for owner, part in parts.items()
        ):
            return None
        columns, kept = {}, {}
        for owner, part in parts.items():
            store = data[part.name] if self.typed else data.stores[0]
            names = [*(column.attribute for column in part.columns.values()), *part.kept]
            own = {name for key, name in changed if key == store._key}
            if isinstance(owner, tuple) and own.intersection(names):
                return None
            columns[owner] = {column: name for column, name in self.columns[owner].items() if name not in own}
            served = set(columns[owner].values()) - self.kept[owner].keys()
            kept[owner] = {name: store[name] for name in names if name not in served}
        return replace(self, original=data, columns=columns, kept=kept)

    def close(self) -> None:
        """Ends a worker that was started for this data, unless another source still uses it."""
        lease, self._lease = self._lease, None
        if lease is not None:
            lease.release()


def open_source(
    data: Any,
    *,
    threads: int | None = None,
    columns_needed: Collection[str] = (),
    in_place: Collection[str] = (),
    commit: int | None = None,
    sampler_jars: Jars | None = None,
    stays: Callable[[Contents], bool] = lambda contents: False,
) -> Source:
    """Opens workers, addresses, a store's path, a PyG graph or a sequence of graphs.

    `threads` and `sampler_jars` are for a worker that is started here. `columns_needed` are the attributes
    of a graph in memory that sampling reads, and that therefore cannot stay in Python. Other tensors
    of its "nodes" or "edges" stay on their GPU, if `in_place` has that word. Data in memory gets no
    worker if it `stays`.
    """
    workers = remote_workers(data)
    if workers is not None:
        if sampler_jars:
            raise ValueError(
                "sampler_jars is for a local worker. Give yours --sampler-jars when you start them."
            )
        return _of_store(workers, None, commit)
    if isinstance(data, str | os.PathLike):
        lease = _local.serve(Path(data), threads, sampler_jars)
        return _of_store(lease.workers, lease, commit)
    if commit is not None:
        raise ValueError("commit is for a live graph, and data in memory is fixed. Leave it out.")
    contents = of_graph(data, columns_needed, in_place) if is_graph(data) else of_list(data)
    served = None if stays(contents) else _local.serve(contents, threads, sampler_jars)
    parts = contents.parts.items()
    return Source(
        cast(Workers, served and served.workers),
        served.workers.info() if served else {},
        data if contents.graphs is None else contents.graphs,
        contents.typed,
        {owner: part.name for owner, part in parts if isinstance(owner, str) and owner},
        {owner: part.name for owner, part in parts if isinstance(owner, tuple)},
        {owner: {name: column.attribute for name, column in part.columns.items()} for owner, part in parts},
        {owner: part.kept for owner, part in parts},
        served,
        None if served else contents,
    )


def is_in_memory(data: Any) -> bool:
    return not isinstance(data, str | os.PathLike) and remote_workers(data) is None


def remote_workers(data: Any) -> Workers | None:
    if isinstance(data, Workers):
        return data
    if isinstance(data, str) and not os.path.exists(data):
        addresses = [address.strip() for address in data.split(",")]
        return Workers(addresses) if all(map(_ADDRESS.fullmatch, addresses)) else None
    if isinstance(data, list | tuple) and data and all(isinstance(item, str) for item in data):
        return Workers(list(data)) if any(_ADDRESS.fullmatch(item.strip()) for item in data) else None
    return None


def _of_store(workers: Workers, lease: Lease | None, commit: int | None) -> Source:
    info = workers.info(commit)
    relations = {parse_relation(name): entry for name, entry in info["edge_types"].items()}
    entries: dict[Owner, Any] = dict([*info["node_types"].items(), *relations.items()])
    columns = {owner: {name: name for name in entry["columns"]} for owner, entry in entries.items()}
    if graphs := info.get("graph_list"):
        columns[""] = {name: name for name in [*graphs["columns"], *graphs.get("labels", ())]}
    return Source(
        workers,
        info,
        None,
        not entries.keys() <= {NODE, EDGE},
        {name: name for name in info["node_types"]},
        {relation: relation for relation in relations},
        columns,
        {owner: {} for owner in columns},
        lease,
    )
