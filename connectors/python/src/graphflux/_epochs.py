"""Which epoch each pass over a loader is."""

from __future__ import annotations

import operator
import random
from collections.abc import Mapping
from typing import Any

from ._options import Options
from ._output import has_pyg

# So many bits survive any JSON reader that a state passes through, and leave room to count on.
_BITS = 52
_MOST_REMEMBERED = 1 << 16


class Epochs:
    """Passes count up from `first`. Without seed=, torch's generator chooses that, as it shuffles in PyG.

    Each pass draws one number. If the generator has been seeded anew, that number becomes `first`; if it
    was drawn before, that pass is repeated; and otherwise the count goes on, so that a state decides all
    later passes. The plan keeps the seed 0, and so no worker has to check it again.

    Attributes:
        is_set: Whether the next pass has been named, by set_epoch or a state.
    """

    def __init__(self, options: Options) -> None:
        self._generator = options.generator
        self._seed_was_given = options.seed is not None
        # Ranks must shuffle alike, and scripts often seed torch differently on each.
        ranks_agree = options.generator is None and (options.world_size or 1) > 1
        is_free = options.seed is None and not ranks_agree
        self._follows_torch = is_free and has_pyg()
        is_random = is_free and not self._follows_torch
        self.seed = random.getrandbits(_BITS) if is_random else operator.index(options.seed or 0)
        self.first = self.draw()
        self.is_set = False
        self._torch_seed = _seed_of(self._generator) if self._follows_torch else None
        self._passes: dict[int, tuple[int, int]] = {}

    def draw(self) -> int:
        """A number from torch's generator if that decides, and else 0."""
        return _draw(self._generator) if self._follows_torch else 0

    def begin(self, following: int) -> int:
        """The epoch of a pass that starts now, where `following` is the one that is next by count."""
        if not self._follows_torch:
            return following
        import torch

        drawn, torch_seed = self.draw(), _seed_of(self._generator)
        is_reseeded = torch_seed != self._torch_seed or drawn == _draw(
            torch.Generator().manual_seed(torch_seed)
        )
        if not self.is_set:
            self.first, following = self._passes.get(
                drawn, (drawn, drawn) if is_reseeded else (self.first, following)
            )
            if len(self._passes) < _MOST_REMEMBERED:
                self._passes[drawn] = self.first, following
        self.is_set, self._torch_seed = False, torch_seed
        return following

    def state(self) -> dict[str, int]:
        return {"seed": self.seed} | ({"first_epoch": self.first} if self.first else {})

    def seed_in(self, state: Mapping[str, Any]) -> int:
        seed = int(state["seed"])
        if self._seed_was_given and seed != self.seed:
            raise ValueError(f"The state has seed={seed}, not {self.seed}. Pass that seed, or none.")
        return seed

    def load(self, state: Mapping[str, Any]) -> None:
        self.seed, self.first, self.is_set = self.seed_in(state), int(state.get("first_epoch", 0)), True
        self._passes.clear()


def _draw(generator: Any) -> int:
    import torch

    return int(torch.randint(1 << _BITS, (), generator=generator, device="cpu"))


def _seed_of(generator: Any) -> int:
    import torch

    return int((generator or torch).initial_seed())
