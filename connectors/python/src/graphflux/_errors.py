"""Failures. A wrong call is a ``ValueError``."""

import operator
from contextlib import suppress
from typing import Any

CLOSED = "The stream is closed."

LARGEST = 2**63 - 1


class GraphFluxError(RuntimeError):
    """A failure that is not the caller's mistake, such as that no worker answers."""


class Differs(GraphFluxError):
    """A GPU made another batch than the CPU."""


def in_range(name: str, value: Any, least: int, most: int) -> int:
    with suppress(TypeError):
        if least <= operator.index(value) <= most:
            return operator.index(value)
    limit = f"at least {least}" if most == LARGEST else f"from {least} to {most}"
    raise ValueError(f"{name} must be a whole number, {limit}, not {value!r}.")
