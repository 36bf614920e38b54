"""Reads PyG's ways to ask for negatives."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Unfit


@dataclass(frozen=True)
class Negatives:
    """The arguments of PyG's NegativeSampling."""

    mode: str
    amount: float = 1
    src_weight: Any = None
    dst_weight: Any = None

    @staticmethod
    def of(given: Any, ratio: float | None) -> Negatives | None:
        if ratio:  # It wins, as in PyG.
            return Negatives("binary", ratio)
        if given is None:
            return None
        if hasattr(given, "amount"):
            given = [given.mode, given.amount, given.src_weight, given.dst_weight]
        if isinstance(given, Mapping):
            if "mode" not in given or given.keys() - {field.name for field in fields(Negatives)}:
                raise ValueError(f"neg_sampling needs a mode and may have an amount, unlike {list(given)}.")
            return Negatives(**given)
        return Negatives(*given) if isinstance(given, tuple | list) else Negatives(given)

    def __post_init__(self) -> None:
        object.__setattr__(self, "mode", getattr(self.mode, "value", self.mode))
        if self.mode not in ("binary", "triplet"):
            raise ValueError(f"neg_sampling's mode is 'binary' or 'triplet', not {self.mode!r}.")
        if not self.amount > 0 or (self.mode == "triplet" and self.amount != self.per_link):
            raise ValueError(
                f"neg_sampling's amount is above 0, and whole for triplets, unlike {self.amount}."
            )
        if self.src_weight is not None or self.dst_weight is not None:
            raise Unfit(
                "neg_sampling has src_weight or dst_weight",
                "Make the destinations' weights an attribute and name it as negative_weight=, or pass"
                " negatives_by_degree=True.",
            )

    @property
    def per_link(self) -> int:
        """How many the worker draws."""
        return math.ceil(self.amount)

    def order(self, links: int) -> NDArray[Any]:
        """The places, among the worker's, of a binary batch's negatives: each link's first, and so on."""
        by_link = np.arange(links * self.per_link).reshape(links, self.per_link)
        return by_link.T.ravel()[: math.ceil(links * self.amount)]
