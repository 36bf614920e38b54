"""Translates between PyG's names of types and attributes, and the store's."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from ._contents import EdgeType
from ._output import Place
from ._source import Source

# A node type or a relation as the store names it, or "" for the graphs of a list.
Owner = Any


class Names:
    """The names of one source."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.added: Collection[tuple[str, str]] = ()  # The node types and attributes of features=.
        self.types: dict[Owner, Any] = dict([*source.node_types.items(), *source.edge_types.items()])

    def place(self, owner: Owner) -> Place:
        return self.types[owner] if self.source.typed and owner else None

    def info(self, owner: Owner) -> dict[str, Any]:
        """The manifest's count, columns and splits."""
        info = self.source.info
        if isinstance(owner, tuple):
            return dict(info["edge_types"][":".join(owner)])
        return dict(info["node_types"][owner] if owner else info.get("graph_list", {}))

    def node_type(self, name: Any, argument: str) -> str:
        return str(self._find(self.source.node_types, lambda each: each == name, name, argument, "node"))

    def node_attribute(self, name: Any, argument: str) -> tuple[str, str]:
        """Takes an attribute, or a node type and an attribute."""
        node_type, attribute = name if isinstance(name, tuple) and len(name) == 2 else (None, name)
        if not isinstance(attribute, str) or (node_type is None and self.source.typed):
            example = ("paper", "x") if self.source.typed else "x"
            raise ValueError(f"{argument} must name a node attribute, such as {example!r}, unlike {name!r}.")
        return self.node_type(node_type, argument), attribute

    def numeric_column(self, node_type: str, attribute: str) -> str | None:
        """The column of numbers that holds a node attribute, if the workers have one."""
        described = self.info(node_type)["columns"]
        columns = [column for column, name in self.source.columns[node_type].items() if name == attribute]
        return next((column for column in columns if described[column]["dtype"] != "text"), None)

    def relation(self, name: Any, argument: str) -> EdgeType:
        """Takes what PyG does: a triple, its two ends, its middle, or all three joined by "__"."""
        parts = tuple(name.split("__")) if isinstance(name, str) else tuple(name or ())

        def fits(each: EdgeType) -> bool:
            return parts in (tuple(each), (each[0], each[2]), (each[1],)) or name == each[1]

        source, middle, destination = self._find(self.source.edge_types, fits, name, argument, "edge")
        return source, middle, destination

    def _find(self, types: dict[Any, Any], fits: Any, name: Any, argument: str, kind: str) -> Owner:
        if name is None and not self.source.typed and len(types) == 1:
            return next(iter(types))
        found = [owner for owner, each in types.items() if name is not None and fits(each)]
        if len(found) != 1:
            wrong = "" if name is None else f", unlike {name!r}"
            raise ValueError(f"{argument} must name one {kind} type{wrong}. There are: {[*types.values()]}.")
        return found[0]

    def column(self, attribute: str, argument: str) -> str:
        """The column that holds an attribute which the worker has to read."""
        for columns in self.source.columns.values():
            for column, name in columns.items():
                if name == attribute:
                    return column
        raise ValueError(
            f"{argument}: {attribute!r} is not a node, edge or graph attribute that the worker has."
        )

    def gathered(
        self, owners: Iterable[Owner], wanted: Collection[str] | None
    ) -> dict[Owner, dict[str, str]]:
        """For each owner, the columns of the wanted attributes; by default all but text."""

        def is_wanted(owner: Owner, column: str, name: str) -> bool:
            if wanted is not None or self.source.original is not None:
                return wanted is None or name in wanted
            info = self.info(owner)
            described = {**info.get("labels", {}), **info["columns"]}[column]
            # A list's labels may have any number of rows, and only a row for each graph can be gathered.
            return bool(
                described["dtype"] != "text" and described.get("count", info["count"]) == info["count"]
            )

        return {
            owner: {
                column: self._apart(owner, name)
                for column, name in self.source.columns.get(owner, {}).items()
                if is_wanted(owner, column, name)
            }
            for owner in owners
        }

    def _apart(self, owner: Owner, name: str) -> str:
        """A Data has one set of names, but a store's nodes, edges and graphs may each use the same."""
        source = self.source
        if source.typed or source.original is not None or owner in source.node_types:
            return name
        before = source.node_types if owner else self.types
        if not any(name in source.columns[other] for other in before):
            return name
        while any(name in columns for columns in source.columns.values()):
            name = ("edge_" if owner else "graph_") + name
        return name

    def check_attributes(self, wanted: Iterable[str], others: Iterable[str]) -> None:
        known = {name for columns in self.source.columns.values() for name in columns.values()}
        known.update(others, (name for _, name in self.added), *self.source.kept.values())
        for name in wanted:
            if name not in known:
                raise ValueError(f"columns: there is no attribute {name!r}. There are: {sorted(known)}.")

    def split_size(self, owner: Owner, split: str, argument: str) -> int:
        info = self.info(owner)
        sizes = {"all": info["count"], **info.get("splits", {})}
        for name in sorted(sizes, key=lambda each: each != split):
            if name.lower() == split.lower():
                return int(sizes[name]["count"] if isinstance(sizes[name], dict) else sizes[name])
        raise ValueError(f"{argument}: there is no split {split!r}. There are: {list(sizes)}.")
