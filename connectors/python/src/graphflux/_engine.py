"""The engine behind a loader: it opens the data and a Stream on it, and follows changes of the data."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from . import _chosen, _local
from ._as_made import FirstEdges
from ._batch import Batch
from ._contents import Contents
from ._epochs import Epochs
from ._errors import LARGEST, in_range
from ._features import Features, allowance, own_sources
from ._in_process import InProcess, is_small
from ._message import respell, respelling
from ._names import Names
from ._options import Options
from ._output import Key, Output
from ._recipe import Describe, Recipe, Request
from ._source import Source, open_source
from ._stamp import stamp
from ._stream import Stream

Started = tuple[str, Callable[[], Any]]
"""Where a batch was sampled, and what is left for the trainer's thread to do to it."""


class Opened(NamedTuple):
    """All that a pass needs. It closes itself when the last pass on it is dropped."""

    source: Source
    recipe: Recipe
    stream: Any  # A Stream, or InProcess.
    features: Features
    changes: Callable[[Any, bool], set[Key]]


class Engine:
    """Makes the batches that `describe` asks for. A pickled or forked copy opens itself anew.

    Attributes:
        sampled_on: Where the batch that was yielded last was sampled: ``cpu`` or ``gpu``.
    """

    def __init__(
        self,
        describe: Describe,
        data: Any,
        options: Options,
        arguments: Mapping[str, Any],
        edges: FirstEdges | None,
    ) -> None:
        self.data, self.options, self.arguments = data, options, arguments
        self._edges = edges
        self.sampled_on: str | None = None
        self._describe = describe
        self._epochs = Epochs(options)
        self._closed = False
        self._pid = os.getpid()
        request = self._request()
        with contextlib.ExitStack() as undo:
            source = self._serve(request)
            undo.callback(source.close)
            self.opened = self._open(source, request, self._epochs.seed)
            undo.pop_all()
        self.commit = source.commit
        self.opened.stream.set_epoch(self._epochs.first)

    def seen(self, data: Any) -> Any:
        """The data as its batches show it."""
        return data if self._edges is None else self._edges.put_into(data)

    def _request(self) -> Request:
        return self._describe(self.seen(self.data), self.options, **self.arguments)

    def _needed(self, request: Request) -> list[str]:
        """The attributes that the worker reads to sample."""
        return [
            *request.columns_needed,
            *(by for by in self.options.drawn_by.values() if isinstance(by, str)),
        ]

    def _serve(self, request: Request) -> Source:
        return open_source(
            request.data,
            threads=self.options.threads_for(request.data),
            columns_needed=self._needed(request),
            in_place=request.in_place,
            commit=self.options.commit,
            sampler_jars=request.sampler_jars,
            stays=self._stays,
        )

    def _stays(self, contents: Contents) -> bool:
        """Whether it needs no worker, since its batches are small ones of whole graphs, in a plain order."""
        options = self.options
        needs_worker = (
            options.device is not None or options.features or options.drawn_by or options.world_size
        )
        return not (needs_worker or options.sample_on == "gpu") and is_small(contents, options.batch_size)

    def _open(self, source: Source, request: Request, seed: int) -> Opened:
        options, names = self.options, Names(source)
        names.added = own = own_sources(names, options.features)
        recipe = request.recipe_for(names)
        for key, by in options.drawn_by.items():
            recipe.draw_by(names, key, by)
        device = recipe.device if options.device is None else options.device
        output = Output(recipe.template, device, options.pin_memory)
        features = Features(names, own, output, allowance(options.device, options.device_memory))

        def prepare(batch: Batch) -> Started:
            batch = features.with_hops(batch)
            fields = recipe.convert(batch)
            if options.world_size is not None:
                fields.value(None, "filler", batch.filler)
            return batch.sampled_on, features.start(batch, fields)

        plan = {**options.plan(), **recipe.plan, "seed": seed}
        stream: Any
        if (contents := source.unserved) is not None:
            serve = functools.cache(lambda: _on_worker(contents, plan))
            stream = InProcess(contents, plan, prepare, serve)
        else:
            stream = _stream(source, plan, recipe, prepare, features, options)
        if source.original is None:
            return Opened(source, recipe, stream, features, lambda data, by_bytes: set())
        watched = request.watched
        changes = stamp(watched(self.seen(self.data)), names).changes
        return Opened(
            source, recipe, stream, features, lambda data, by_bytes: changes(watched(data), by_bytes)
        )

    def follow(self, data: Any, by_bytes: bool = True) -> bool:
        """Makes later batches those of the data as it is now, and tells whether that has changed."""
        if self._closed:
            raise ValueError("The loader is closed. Make a new one.")
        source, start = self.opened.source, self.opened.stream._start
        changed = self.opened.changes(self.seen(data), by_bytes)
        if changed or self._pid != os.getpid():
            self.data = data if changed else self.data
            request = self._request()
            if changed:
                source = source.after_change(request.data, changed, self._needed(request)) or self._serve(
                    request
                )
            self.opened, self._pid = self._open(source, request, self._epochs.seed), os.getpid()
            self.opened.stream._go_to(start)
        return bool(changed)

    def start_pass(self, batches: Iterable[Any] | None) -> Iterator[Any]:
        """The next epoch: in the plan's order, or with the indices of each of `batches`."""
        opened = self.opened
        epoch = self._epochs.begin(opened.stream._start.epoch)
        opened.stream.set_epoch(epoch)
        if batches is None:
            return self._finish(opened, iter(opened.stream))
        seeds = (self._seeds(opened.recipe, epoch, indices) for indices in batches)
        return self._finish(opened, opened.stream._of_seeds(seeds))

    def one(self, indices: Any) -> Any:
        """The batch of these indices, outside any pass."""
        stream = self.opened.stream
        epoch = self._epochs.draw() or stream._position.epoch
        self.sampled_on, finish = stream._one(self._seeds(self.opened.recipe, epoch, indices), epoch)
        return finish()

    def _seeds(self, recipe: Recipe, epoch: int, indices: Any) -> Any:
        positions = _chosen.positions(indices, recipe.count)
        return (
            positions if recipe.seeds_of is None else recipe.seeds_of([self._epochs.seed, epoch], positions)
        )

    def _finish(self, opened: Opened, started: Iterator[Started]) -> Iterator[Any]:
        """It holds `opened`, so that a change of the data does not end a pass that is under way."""
        with respelling():
            for self.sampled_on, finish in started:
                yield finish()

    @property
    def notices(self) -> list[str]:
        """What the worker's check of the plan found, such as types that time does not hide."""
        return [respell(notice) for notice in self.opened.stream.notices]

    def set_epoch(self, epoch: int) -> None:
        """Makes the next pass this epoch."""
        self.opened.stream.set_epoch(self._epochs.first + in_range("epoch", epoch, 0, LARGEST))
        self._epochs.is_set = True

    def state_dict(self) -> dict[str, Any]:
        """Where to go on after the batch that was yielded last. It is plain JSON, alike on all ranks."""
        stream, features = self.opened.stream, self.opened.features
        state = {**self._epochs.state(), "position": stream.state_dict(), **features.state()}
        return state if self.commit is None else state | {"commit": self.commit}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Makes the next pass go on from a state. A loader without seed= takes over the state's seed."""
        if "seed" not in state or "position" not in state:
            raise ValueError("This is not a loader's state. Pass what state_dict() returned.")
        self.follow(self.data)
        if self.commit is not None and state.get("commit", self.commit) != self.commit:
            raise ValueError(
                f"The state is of commit {state['commit']} of the live graph, and this loader of commit"
                f" {self.commit}. Pass commit={state['commit']}."
            )
        opened, seed = self.opened, self._epochs.seed_in(state)
        opened.features.check(state)
        if seed != self._epochs.seed:
            opened = self._open(opened.source, self._request(), seed)
        opened.stream.load_state_dict(state["position"])
        self.opened = opened
        self._epochs.load(state)

    def close(self) -> None:
        self._closed = True
        self.opened.stream.close()
        self.opened.source.close()

    def __reduce__(self) -> tuple[Any, ...]:
        options = dataclasses.replace(self.options, commit=self.commit)
        state = self._epochs, self.opened.stream._start
        return Engine, (self._describe, self.data, options, self.arguments, self._edges), state

    def __setstate__(self, state: tuple[Epochs, Any]) -> None:
        if state[0].seed != self._epochs.seed:
            self.opened = self._open(self.opened.source, self._request(), state[0].seed)
        self._epochs, start = state
        self.opened.stream._go_to(start)


def _stream(
    source: Source,
    plan: dict[str, Any],
    recipe: Recipe,
    prepare: Callable[[Batch], Started],
    features: Features,
    options: Options,
) -> Stream[Started]:
    with respelling():
        stream = Stream(
            source.workers,
            plan,
            seed_table=recipe.seed_table,
            commit=source.version,
            prepare=prepare,
            **options.flow(),
        )
    stream._dependents.append(features)
    try:
        features.check_replaced(stream._worker_pool.pinned.schema)
        features.attach(stream._worker_pool, stream._schedule.probes, options.sample_on)
    except BaseException:
        stream.close()
        raise
    return stream


def _on_worker(contents: Contents, plan: dict[str, Any]) -> Stream[Batch]:
    """A stream that knows the ids of the plan and the graph, which is all that a state needs."""
    lease = _local.serve(contents)
    try:
        with Stream(lease.workers, plan) as stream:
            return stream
    finally:
        lease.release()
