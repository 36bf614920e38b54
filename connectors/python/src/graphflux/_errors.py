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


class Erased(GraphFluxError):
    """The batch of this `number` would hold a node that was erased."""

    number = 0


def in_range(name: str, value: Any, least: int, most: int) -> int:
    with suppress(TypeError):
        if least <= operator.index(value) <= most:
            return operator.index(value)
    limit = f"at least {least}" if most == LARGEST else f"from {least} to {most}"
    raise ValueError(f"{name} must be a whole number, {limit}, not {value!r}.")


class Unfit(ValueError):
    """Data or an argument that needs the fallback to PyG. `reason` is a clause, and `advice` a sentence."""

    def __init__(self, reason: str, advice: str = "") -> None:
        super().__init__(f"GraphFlux's engine cannot take this, since {reason}. {advice}".strip())
        self.reason, self.advice = reason, advice


class NeedsEngine(ValueError, AttributeError):
    """Raised for a method that the fallback lacks. `hasattr` is then false, so Lightning skips it."""
