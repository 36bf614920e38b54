"""A worker's errors and notices, whose settings each caller spells in its own way."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ._errors import GraphFluxError

# The keys of a plan whose argument of a loader is called otherwise.
_ARGUMENTS = {
    "fanout": "num_neighbors",
    "fanouts": "num_neighbors",
    "time": "time_attr",
    "weight": "weight_attr",
    "subgraph": "subgraph_type",
    "most_recent": "temporal_strategy='last'",
    "negatives": "neg_sampling",
    "negative_mode": "neg_sampling's mode",
    "links": "edge_label_index",
    "seed_table": "list of seeds",
}


class Message(str):
    """A text that names settings by their keys in a plan, and keeps its parts to spell them otherwise."""

    parts: list[dict[str, str]]


def read_message(text: Any, parts: Any = None) -> str:
    """A worker's text, made anew from its parts if it sent any."""
    if not parts:
        return _printable(str(text))
    message = Message(_spell(parts, {}))
    message.parts = parts
    return message


def respell(text: str) -> str:
    """The text with a loader's names for the keys of a plan."""
    return _spell(text.parts, _ARGUMENTS) if isinstance(text, Message) else text


@contextmanager
def respelling() -> Iterator[None]:
    """Gives the errors of a block a loader's names for the keys of a plan."""
    try:
        yield
    except (ValueError, GraphFluxError) as error:
        error.args = tuple(map(respell, error.args))
        raise


def _spell(parts: list[dict[str, str]], arguments: Mapping[str, str]) -> str:
    def spell(part: dict[str, str]) -> str:
        if "setting" not in part:
            return part["text"]
        name = arguments.get(part["setting"], part["setting"])
        return f"{name}={part['value']!r}" if "value" in part else name

    return _printable("".join(map(spell, parts)))


def _printable(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)
