"""From the arguments that shape a neighbourhood to the keys of a plan."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ._errors import Unfit
from ._names import Names

RULES = (
    "inclusive",
    "time_window",
    "as_of",
    "visible",
    "labor",
    "labor_candidates",
    "known_at",
    "show_labels",
    "show_undated",
    "past_split_end",
)
"""The arguments of Sampling that PyG lacks."""


@dataclass(frozen=True)
class Sampling:
    """The arguments that the node and the link loaders share."""

    num_neighbors: Any = None
    replace: bool = False
    subgraph_type: Any = "directional"
    directed: bool = True
    disjoint: bool = False
    temporal_strategy: str = "uniform"
    time_attr: str | None = None
    weight_attr: str | None = None
    inclusive: bool = True
    time_window: int | str | None = None
    as_of: int | str | None = None
    visible: str | Sequence[str] | None = None
    labor: bool = False
    labor_candidates: int | None = None
    known_at: Mapping[str, str] | None = None
    show_labels: bool = True
    show_undated: bool | None = None
    past_split_end: bool = False
    sampler: str | None = None
    sampler_options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.subgraph not in ("directional", "induced", "bidirectional"):
            raise ValueError(
                f"subgraph_type is directional, induced or bidirectional, not {self.subgraph!r}."
            )
        if self.temporal_strategy not in ("uniform", "last"):
            raise ValueError(f"temporal_strategy is 'uniform' or 'last', not {self.temporal_strategy!r}.")
        if self.temporal_strategy == "last" and self.time_attr is None:
            raise Unfit("temporal_strategy='last' comes without time_attr", "Pass that too.")
        if self.temporal_strategy == "last" and (self.replace or self.weight_attr is not None):
            raise Unfit("temporal_strategy='last' comes with replace or weight_attr", "Leave those out.")
        if not self.inclusive and self.time_attr is None and self.as_of is None:
            raise ValueError("inclusive=False needs time_attr or as_of.")
        if self.known_at is not None and not isinstance(self.known_at, Mapping):
            raise TypeError("known_at is a dictionary, such as {'y': 'label_time'}.")
        if not self.show_labels and self.time_attr is None:
            raise ValueError("show_labels=False needs time_attr.")

    @property
    def subgraph(self) -> str:
        return str(getattr(self.subgraph_type, "value", self.subgraph_type)) if self.directed else "induced"

    @property
    def columns_needed(self) -> tuple[str, ...]:
        timed = (name for pair in (self.known_at or {}).items() for name in pair)
        names = (
            self.time_attr,
            self.weight_attr,
            None if self.show_labels else "y",
            self.sampler_options.get("column"),
            *timed,
        )
        return tuple(name for name in names if name is not None)

    @property
    def in_place(self) -> tuple[str, ...]:
        """Whose tensors can be gathered where they lie. Only the worker has rows for added edges."""
        return ("nodes",) if self.subgraph == "bidirectional" else ("nodes", "edges")

    def plan(self, names: Names) -> dict[str, Any]:
        is_temporal = self.time_attr is not None
        known_at = {
            names.column(name, "known_at"): names.column(time, "known_at")
            for name, time in (self.known_at or {}).items()
        }
        plan = {
            **self._fanouts(names),
            "sampler": self.sampler,
            "sampler_options": _options(names, self.sampler_options) or None,
            "replace": bool(self.replace),
            "subgraph": self.subgraph,
            "disjoint": bool(self.disjoint),
            "labor": bool(self.labor),
            "labor_candidates": self.labor_candidates and int(self.labor_candidates),
            "time": self.time_attr and names.column(self.time_attr, "time_attr"),
            "weight": self.weight_attr and names.column(self.weight_attr, "weight_attr"),
            "most_recent": self.temporal_strategy == "last",
            "inclusive": bool(self.inclusive) and (self.time_attr is not None or self.as_of is not None),
            "time_window": _time(self.time_window),
            "as_of": _time(self.as_of),
            "visible": [self.visible] if isinstance(self.visible, str) else self.visible,
            "known_at": known_at or None,
            "show_labels": bool(self.show_labels) and is_temporal,
            # PyG takes -1 for a time like any other.
            "show_undated": is_temporal if self.show_undated is None else bool(self.show_undated),
            "past_split_end": bool(self.past_split_end),
        }
        return {key: value for key, value in plan.items() if value is not None and value is not False}

    def _fanouts(self, names: Names) -> dict[str, Any]:
        given, default = self.num_neighbors, None
        if hasattr(given, "default"):  # PyG's NumNeighbors
            given, default = given.values, given.default
        if given is None and self.sampler is not None:
            return {}
        if not isinstance(given, Mapping):
            if self.sampler is None:
                return {"fanout": _hops(given)}
            # Spelt out by relation, even the default fanout is refused by a sampler that reads none.
            given, default = {}, given
        own = {names.relation(name, "num_neighbors"): _hops(hops) for name, hops in given.items()}
        for relation, name in names.source.edge_types.items():
            if relation not in own and default is not None:
                own[relation] = _hops(default)
            elif relation not in own and names.info(relation)["count"]:
                raise ValueError(f"num_neighbors has nothing for {name}. Give every edge type a list.")
        if len(lengths := set(map(len, own.values()))) > 1:
            raise ValueError(
                f"num_neighbors has lists of the lengths {sorted(lengths)}, and the hops must be the same"
                " across all edge types. Pad the shorter ones with 0."
            )
        return {
            "fanout": next(iter(own.values()), []),
            "fanouts": {":".join(relation): hops for relation, hops in own.items()},
        }


def _options(names: Names, given: Mapping[str, Any]) -> dict[str, Any]:
    """A sampler's options, with the store's names for attributes and types."""

    def spelt(value: Any) -> Any:
        if isinstance(value, tuple | list):
            return ":".join(names.relation(value, "sampler_options"))
        return value

    options: dict[str, Any] = {}
    for option, value in given.items():
        if option == "column":
            options[option] = names.column(value, "sampler_options")
        elif isinstance(value, Mapping):
            for node_type, own in value.items():
                options[f"{option}.{names.node_type(node_type, 'sampler_options')}"] = own
        elif isinstance(value, tuple | list) and not _is_edge_type(names, value):
            options[option] = [spelt(each) for each in value]
        else:
            options[option] = spelt(value)
    return options


def _is_edge_type(names: Names, value: Any) -> bool:
    return isinstance(value, tuple) and value in names.source.edge_types.values()


def _hops(given: Any) -> list[int]:
    try:
        return [operator.index(edges) for edges in given]
    except TypeError:
        raise TypeError(f"num_neighbors needs a whole number a hop, as in [10, 5], not {given!r}.") from None


def _time(given: int | str | None) -> int | str | None:
    return given if given is None or isinstance(given, str) else operator.index(given)
