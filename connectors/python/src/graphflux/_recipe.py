"""How each loader class describes its plan and conversion to the engine. Nothing here holds the loader."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch
from ._local import Jars
from ._names import Names
from ._output import Fields
from ._seeds import per_seed


@dataclass(frozen=True)
class Recipe:
    """What to ask of the worker, and what to make of its answers.

    `count` is the length of the dataset that a sampler indexes. Its items are the plan's seeds, unless
    `seeds_of` turns a key for random numbers and some items into those.
    """

    plan: dict[str, Any]
    convert: Callable[[Batch], Fields]
    template: Any
    count: int
    device: Any
    seed_table: dict[str, NDArray[Any]] | None = None
    seeds_of: Callable[[list[int], NDArray[Any]], NDArray[Any]] | None = None

    def draw_by(self, names: Names, key: str, by: Any) -> None:
        """Sets seed_weight or balance: to an attribute's column, or to a new one of the seed table."""
        if isinstance(by, str):
            if self.seed_table is not None and "links" in self.plan:
                raise ValueError(
                    f"{key} can name an attribute only for stored links. Pass a row for each pair."
                )
            self.plan[key] = names.column(by, key)
            return
        if self.seed_table is None:
            raise ValueError(
                f"{key} can have a row for each seed only for node ids or pairs that you pass. Name an"
                " attribute of the seeds instead."
            )
        rows = per_seed(by.double() if hasattr(by, "double") else by, self.count, key)
        self.plan[key], self.seed_table[key] = key, np.asarray(rows, np.float64)


@dataclass(frozen=True)
class Request:
    """The data to serve, with the arguments of `open_source`, and the recipe for it once it is served.

    `watched` finds, in the loader's data, the graph or graphs whose changes a pass must see.
    """

    data: Any
    recipe_for: Callable[[Names], Recipe]
    columns_needed: Sequence[str] = ()
    in_place: Sequence[str] = ()
    sampler_jars: Jars | None = None
    watched: Callable[[Any], Any] = lambda data: data


Describe = Callable[..., Request]
"""Takes a loader's data, its Options, and its other arguments by name."""
