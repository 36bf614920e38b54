"""What all loaders share: a source, a stream on it, and their lifetime."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch
from ._features import Features, allowance, own_sources
from ._local import Jars
from ._message import respell
from ._names import Names
from ._options import Options
from ._output import Fields, Output
from ._seeds import per_seed
from ._source import open_source, remote_workers
from ._stream import Stream

_L = TypeVar("_L", bound="Loader")


@dataclass(frozen=True)
class Recipe:
    """What to ask of the worker, and what to make of its answers. It must not refer to its loader."""

    plan: dict[str, Any]
    seed_table: dict[str, NDArray[Any]] | None
    convert: Callable[[Batch], Fields]
    template: Any
    dataset: Any
    device: Any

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
        rows = per_seed(by.double() if hasattr(by, "double") else by, len(self.dataset), key)
        self.plan[key], self.seed_table[key] = key, np.asarray(rows, np.float64)


class Loader:
    """An iterable of batches. Each pass is the next epoch. One that is dropped closes itself.

    Attributes:
        sampled_on: Where the batch that was yielded last was sampled: ``cpu`` or ``gpu``.
    """

    sampled_on: str | None = None

    def __init__(
        self,
        data: Any,
        options: Options,
        transform: Callable[[Any], Any] | None,
        recipe_for: Callable[[Names], Recipe],
        columns_needed: Sequence[str] = (),
        in_place: Sequence[str] = (),
        sampler_jars: Jars | None = None,
    ) -> None:
        self.batch_size = options.batch_size
        self.drop_last = options.drop_last
        self.num_workers = options.num_workers
        self.transform = transform
        self._options = options
        # Drawn before anything else uses torch's generator, as reading a dataset may.
        self._seed = options.first_seed()
        with contextlib.ExitStack() as opened:
            is_remote = remote_workers(data) is not None
            threads = options.num_workers or (None if is_remote else options.settings.threads)
            if threads and is_remote:
                raise ValueError(
                    "num_workers sets the threads of a worker that the loader starts. Leave it out, and give"
                    " your own workers --threads."
                )
            named = [by for by in options.drawn_by.values() if isinstance(by, str)]
            self._source = open_source(
                data,
                threads=threads,
                columns_needed=[*columns_needed, *named],
                in_place=in_place,
                commit=options.commit,
                sampler_jars=sampler_jars,
            )
            opened.callback(self._source.close)
            self.commit = self._source.commit
            self._names = Names(self._source)
            self._names.added = self._own = own_sources(self._names, options.features)
            self._recipe = recipe_for(self._names)
            for key, by in options.drawn_by.items():
                self._recipe.draw_by(self._names, key, by)
            self.dataset = self._recipe.dataset
            self._stream, self._features = self._open(self._seed)
            opened.pop_all()
        self._closed = False

    def _open(self, seed: int) -> tuple[Stream[tuple[str, Callable[[], Any]]], Features]:
        convert, options = self._recipe.convert, self._options
        has_ranks = options.world_size is not None
        device = self._recipe.device if options.device is None else options.device
        output = Output(self._recipe.template, device, options.pin_memory)
        features = Features(self._names, self._own, output, allowance(options.device, options.device_memory))

        def prepare(batch: Batch) -> tuple[str, Callable[[], Any]]:
            batch = features.with_hops(batch)
            fields = convert(batch)
            if has_ranks:
                fields.value(None, "filler", batch.filler)
            return batch.sampled_on, features.start(batch, fields)

        plan = {**self._recipe.plan, **self._options.plan(), "seed": seed}
        try:
            stream = Stream(
                self._source.workers,
                plan,
                seed_table=self._recipe.seed_table,
                commit=self.commit,
                prepare=prepare,
                **self._options.flow(),
            )
        except ValueError as refusal:
            refusal.args = tuple(respell(each) for each in refusal.args)
            raise
        stream._dependents.append(features)
        try:
            features.check_replaced(stream._fleet.pinned.schema)
            features.attach(stream._fleet, stream._course.probes, options.sample_on)
        except BaseException:
            stream.close()
            raise
        return stream, features

    def __len__(self) -> int:
        """The batches that this rank gets in an epoch."""
        return len(self._stream)

    def __iter__(self) -> Iterator[Any]:
        return self._finish(iter(self._stream))

    def _finish(self, started: Iterator[tuple[str, Callable[[], Any]]]) -> Iterator[Any]:
        for sampled_on, finish in started:
            self.sampled_on = sampled_on
            yield finish() if self.transform is None else self.transform(finish())

    @property
    def notices(self) -> list[str]:
        """What the worker's check of the plan found, such as types that time does not hide."""
        return [respell(notice) for notice in self._stream.notices]

    def set_epoch(self, epoch: int) -> None:
        """Makes the next pass this epoch."""
        self._stream.set_epoch(epoch)

    def state_dict(self) -> dict[str, Any]:
        """Where to go on after the batch that was yielded last. It is plain JSON, alike on all ranks."""
        state = {"seed": self._seed, "position": self._stream.state_dict(), **self._features.state()}
        return state if self.commit is None else state | {"commit": self.commit}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Makes the next pass go on from a state. A loader without seed= takes over the state's seed."""
        if "seed" not in state or "position" not in state:
            raise ValueError("This is not a loader's state. Pass what state_dict() returned.")
        if self._closed:
            raise ValueError("The loader is closed. Make a new one.")
        if self.commit is not None and state.get("commit", self.commit) != self.commit:
            raise ValueError(
                f"The state is of commit {state['commit']} of the live graph, and this loader of commit"
                f" {self.commit}. Pass commit={state['commit']}."
            )
        self._features.check(state)
        seed = int(state["seed"])
        if seed == self._seed:
            self._stream.load_state_dict(state["position"])
            return
        if self._options.seed is not None:
            raise ValueError(f"The state has seed={seed}, not {self._seed}. Pass that seed, or none.")
        stream, features = self._open(seed)
        try:
            stream.load_state_dict(state["position"])
        except BaseException:
            stream.close()
            raise
        self._stream.close()
        self._stream, self._features, self._seed = stream, features, seed

    def close(self) -> None:
        """Stops fetching, and lets go of a worker that was started. Batches stay valid."""
        self._closed = True
        self._stream.close()
        self._source.close()

    def __enter__(self: _L) -> _L:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise TypeError("A loader cannot be pickled or copied. Make one in each process; save state_dict().")

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"
