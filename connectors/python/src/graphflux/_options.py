"""The keyword arguments that all loaders share: torch's, and ours."""

from __future__ import annotations

import difflib
import operator
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from ._errors import LARGEST, in_range
from ._feature_source import FeatureSource
from ._output import has_pyg
from ._settings import Settings
from ._source import remote_workers

OF_TORCH = frozenset(
    "batch_size shuffle sampler batch_sampler num_workers pin_memory drop_last timeout worker_init_fn "  # noqa: SIM905
    "multiprocessing_context generator prefetch_factor persistent_workers pin_memory_device in_order".split()
)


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
    has_sampler: bool = False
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
    def takes(name: str) -> bool:
        return name in OF_TORCH or name in _KEYWORDS

    @staticmethod
    def of(arguments: Mapping[str, Any], is_made_anew: bool) -> Options:
        given = {name: value for name, value in arguments.items() if name in _KEYWORDS}
        settings = given["settings"] = Settings.read(given.get("settings"))
        if given.get("batch_size") is None or given["batch_size"] is DEFAULT_BATCH_SIZE:
            given["batch_size"] = settings.batch_size or 1
        options, sampler = Options(**given), arguments.get("sampler")
        if sampler is None and arguments.get("batch_sampler") is None:
            return options
        if is_made_anew and options.drawn_by and hasattr(sampler, "num_replicas"):
            # Lightning has added its DistributedSampler, which cannot draw.
            return replace(options, rank=sampler.rank, world_size=sampler.num_replicas)  # type: ignore[union-attr]
        options.check_no_order("A sampler")
        if options.sample_on == "gpu":
            raise ValueError(
                "A GPU samples only seeds that the engine orders. Leave out sample_on or the sampler."
            )
        return replace(options, has_sampler=True, sample_on="cpu")

    def check_no_order(self, chooser: str) -> None:
        for name in [*self.drawn_by, *(() if self.rank is None else ("rank",))]:
            raise ValueError(f"{chooser} and {name}= both choose a batch's seeds. Use one of them.")

    def for_torch(self, given: Mapping[str, Any], dataset: Any) -> dict[str, Any]:
        """The arguments of torch's DataLoader. Frameworks read from it how the batches are cut."""
        own = {"num_workers": 0, **given}
        if given.get("batch_sampler") is None:
            own["batch_size"] = self.batch_size
        if not self.num_workers:
            own |= {"prefetch_factor": None, "persistent_workers": False}
        if not len(dataset):
            own["shuffle"] = False
        if self.world_size is not None and has_pyg():
            from torch.utils.data import DistributedSampler

            # Lightning does not divide again what has such a sampler.
            own |= {"sampler": DistributedSampler(dataset, self.world_size, self.rank), "shuffle": False}
        return own

    def threads_for(self, data: Any) -> int | None:
        """Those of a worker that the loader starts."""
        if remote_workers(data) is None:
            return self.num_workers or self.settings.threads
        if self.num_workers:
            raise ValueError(
                "num_workers sets the threads of a worker that the loader starts. Leave it out, and give"
                " your own workers --threads."
            )
        return None

    def num_neighbors(self, given: Any) -> Any:
        if given is None and self.settings.fanout is None:
            raise ValueError("num_neighbors may be None only with settings= that have a fanout.")
        return self.settings.fanout if given is None else given

    def __post_init__(self) -> None:
        in_range("batch_size", self.batch_size, 1, LARGEST)
        in_range("num_workers", self.num_workers, 0, LARGEST)
        if self.prefetch_factor is not None:
            in_range("prefetch_factor", self.prefetch_factor, 1, LARGEST)
        if (self.rank is None) != (self.world_size is None):
            raise ValueError("rank and world_size go together. Pass both, or neither.")
        if self.seed is not None and self.generator is not None:
            raise ValueError("seed and generator set the same thing. Pass one of them.")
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
        if self.prefetch_factor is not None and self.window is None:
            window = self.prefetch_factor * max(self.num_workers, 1)
        memory = self.settings.memory_unless(self.memory)
        flow = {"window": window, "memory": memory, "rank": self.rank, "world_size": self.world_size}
        return {name: value for name, value in flow.items() if value is not None}


_KEYWORDS = {field.name for field in fields(Options)} - {"has_sampler"}


def check_keywords(loader: str, given: Iterable[str], own: Collection[str]) -> None:
    known = {*_KEYWORDS, *OF_TORCH, *own}
    for name in given:
        if name not in known:
            guesses = difflib.get_close_matches(name, known, 1)
            advice = f"Did you mean {guesses[0]}?" if guesses else "Leave it out."
            raise TypeError(f"{loader} has no argument {name!r}. {advice}")
