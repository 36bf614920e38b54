"""The keyword arguments that all loaders share: torch's, and ours."""

from __future__ import annotations

import difflib
import operator
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from ._feature_source import FeatureSource
from ._output import has_pyg
from ._settings import Settings

# For each argument that has no counterpart here: the values that ask for nothing, and the way out.
_UNSUPPORTED: dict[str, tuple[tuple[Any, ...], str]] = {
    "sampler": (
        (None,),
        "Pass the seeds in order, shuffle=, seed_weight=, balance=, or rank= and world_size=.",
    ),
    "batch_sampler": ((None,), "Pass the seeds in the order you want, and batch_size=."),
    "neighbor_sampler": ((None,), "Pass the sampler's arguments to the loader."),
    "collate_fn": ((None,), "Change each batch with transform=."),
    "custom_cls": ((None,), "Pass data of that class, or make one in transform=."),
    "transform_sampler_output": ((None,), "Change each batch with transform=."),
    "filter_per_worker": ((None, True), "The worker always gathers the features, so leave it out."),
    "worker_init_fn": ((None,), "No Python process is started, so leave it out. Draws follow seed=."),
    "multiprocessing_context": ((None,), "No Python process is started, so leave it out."),
    "timeout": ((0,), "Pass graphflux.Workers(addresses, timeout=..., patience=...) as the data."),
    "pin_memory_device": (("",), "Pass device=."),
    "in_order": ((True,), "Batches always come in order, so leave it out."),
}


class _Default(int):
    """A default argument that can be told from the same number passed."""


DEFAULT_BATCH_SIZE = _Default(1)


@dataclass(frozen=True)
class Options:
    """How batches are cut, and how they flow."""

    batch_size: int = 1
    shuffle: bool | None = False
    drop_last: bool = False
    num_workers: int = 0
    prefetch_factor: int | None = None
    # Always so: a worker lives as long as its loader.
    persistent_workers: bool = True
    pin_memory: bool = False
    generator: Any = None
    seed: int | None = None
    rank: int | None = None
    world_size: int | None = None
    device: Any = None
    device_memory: int | str | None = None
    sample_on: str = "auto"
    features: Mapping[Any, FeatureSource] | None = None
    columns: Sequence[str] | None = None
    window: int | None = None
    memory: int | None = None
    commit: int | None = None
    seed_weight: Any = None
    balance: Any = None
    settings: Settings = Settings()

    @staticmethod
    def of(loader: str, /, **given: Any) -> Options:
        known = [field.name for field in fields(Options)]
        for name, value in given.items():
            if name in _UNSUPPORTED:
                idle, advice = _UNSUPPORTED[name]
                if not any(value is each or (each is not None and value == each) for each in idle):
                    raise ValueError(f"{loader} does not support this value of {name}. {advice}")
            elif name not in known:
                guesses = difflib.get_close_matches(name, known, 1)
                advice = f"Did you mean {guesses[0]}?" if guesses else "Leave it out."
                raise TypeError(f"{loader} has no argument {name!r}. {advice}")
        settings = given["settings"] = Settings.read(given.get("settings"))
        if given.get("batch_size", DEFAULT_BATCH_SIZE) is DEFAULT_BATCH_SIZE:
            given["batch_size"] = settings.batch_size or 1
        return Options(**{name: value for name, value in given.items() if name in known})

    def num_neighbors(self, given: Any) -> Any:
        if given is None and self.settings.fanout is None:
            raise ValueError("num_neighbors may be None only with settings= that have a fanout.")
        return self.settings.fanout if given is None else given

    def __post_init__(self) -> None:
        _check_count("batch_size", self.batch_size, 1)
        _check_count("num_workers", self.num_workers, 0)
        if self.prefetch_factor is not None:
            _check_count("prefetch_factor", self.prefetch_factor, 1)
        if (self.rank is None) != (self.world_size is None):
            raise ValueError("rank and world_size go together. Pass both, or neither.")
        for one, other in (("seed", "generator"), ("window", "prefetch_factor")):
            if getattr(self, one) is not None and getattr(self, other) is not None:
                raise ValueError(f"{one} and {other} set the same thing. Pass one of them.")
        if self.sample_on not in ("auto", "cpu", "gpu"):
            raise ValueError(f"sample_on must be 'auto', 'cpu' or 'gpu', not {self.sample_on!r}.")
        if isinstance(self.columns, str):
            raise TypeError(f"columns is a list of names, such as [{self.columns!r}].")

    @property
    def drawn_by(self) -> dict[str, Any]:
        """What an epoch's seeds are drawn by, if anything: an attribute's name, or a row for each seed."""
        given = {"seed_weight": self.seed_weight, "balance": self.balance}
        return {key: value for key, value in given.items() if value is not None}

    def plan(self) -> dict[str, Any]:
        return {
            "batch_size": operator.index(self.batch_size),
            "shuffle": bool(self.shuffle),
            "drop_last": bool(self.drop_last),
        }

    def flow(self) -> dict[str, Any]:
        """The arguments of a stream, less those that keep its defaults."""
        window = self.settings.window_unless(self.window)
        if self.prefetch_factor is not None:
            window = self.prefetch_factor * max(self.num_workers, 1)
        memory = self.settings.memory_unless(self.memory)
        flow = {"window": window, "memory": memory, "rank": self.rank, "world_size": self.world_size}
        return {name: value for name, value in flow.items() if value is not None}

    def first_seed(self) -> int:
        if self.seed is not None:
            return operator.index(self.seed)
        if self.generator is None and (self.world_size or 1) > 1:
            # Ranks must shuffle alike, and scripts often seed torch differently on each.
            return 0
        if not has_pyg():
            return random.getrandbits(53)
        import torch

        # 53 bits survive any JSON reader that a state passes through.
        return int(torch.randint(1 << 53, (), generator=self.generator, device="cpu"))


def _check_count(name: str, value: Any, least: int) -> None:
    if not hasattr(value, "__index__") or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
