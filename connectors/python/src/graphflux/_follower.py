"""Follower: consumes the batches that a feeder records, at the trainer's own pace."""

from __future__ import annotations

import contextlib
import functools
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, cast

from ._as_sampled import AsSampled
from ._batch import Batch
from ._client import Client
from ._control import WindowControl
from ._errors import LARGEST, Erased, in_range
from ._features import Given
from ._feed import Choice, Feed, Recorded, Recording
from ._settings import Settings, SettingsPath
from ._window import Position, Window
from ._workers import connect, poll

_STATE_VERSION = 1
_COUNTS = ("number", "skipped_batches", "skipped_seeds")


class _Made(NamedTuple):
    """A converted batch and its counts, with no reference to its receive buffer."""

    finish: Callable[[], Any]
    number: int
    graph_version: str
    seeds_kept: int
    seeds_before: int
    seeds_after: int


class _FollowerSchedule(NamedTuple):
    """Prefetches only recorded batches. Only the batch that is needed next is requested earlier."""

    feed: Feed
    stop: int
    choice: Choice
    behind: int

    def ask(self, step: Position) -> tuple[int, int, object]:
        later = self.feed.recorded - 1 - step.number
        thinned = self.choice._replace(keep=self.behind / later) if later > self.behind else self.choice
        return 0, step.number, thinned

    def after(self, step: Position) -> Position:
        return Position(0, step.number + 1)

    def is_due(self, step: Position, epoch: int, ahead: int) -> bool:
        return step.number < self.stop and (not ahead or step.number < self.feed.recorded)


class Follower(Client[Recording]):
    """Iterates without end over the batches that a feeder records, in order of their numbers.

    It waits for the next batch as long as any worker answers, and fails over as a loader does. A new loop
    continues where the last one stopped. A batch that would hold an erased node is skipped. It has no ranks.

    A batch is a Data or HeteroData. The plan decides its fields, which have the loaders' names, but links
    keep the worker's order. The seeds' fields are on the batch itself, also in a HeteroData: input_id,
    seed_time, negative_valid, and each other seed column as seed_NAME, such as seed_y. So are the sampler's
    extras, number, graph_version, and keep_chance, the chance with which it was thinned. Batches always come
    over the socket, never through shared memory.

    Args:
        data: Workers that serve a live graph, their addresses, or a live store's path.
        start: The number of the first batch.
        lag: What to do when the trainer falls behind. ``every`` takes each batch whole, and raises
            GraphFluxError for one that is no longer retained. ``latest`` takes the newest batch each time,
            and prefetches nothing. ``thin`` takes each batch, but if b > ``behind`` later ones exist, it
            keeps each seed with the chance ``behind / b``.
        behind: For ``thin``, how many batches it may lag before it thins.
        spare: For ``thin``, a column and its values whose seeds are always kept, as in ``("y", [1])``.
        device: Where the tensors arrive.
        device_memory: How much of a GPU that `device` names may cache features, as for a loader.
        features: Your own sources for node columns, as for a loader.
        pin_memory: As in torch.
        raw: Whether to yield the ``Batch`` that Stream yields, with its ``digest()``, instead of PyG's
            objects.
        window: How many batches to prefetch; by default the fewest that keep the trainer busy, up to 64.
        memory: The limit in bytes for prefetched batches and idle buffers; 2 GiB by default.
        settings: A file that ``graphflux tune`` wrote. Arguments override it.

    Attributes:
        skipped_batches: How many batches were skipped. It is part of ``state_dict()``.
        skipped_seeds: How many seeds were skipped or thinned away. It is part of ``state_dict()``.
    """

    def __init__(
        self,
        data: Any,
        start: int = 0,
        *,
        lag: str = "every",
        behind: int | None = None,
        spare: tuple[str, Sequence[int]] | None = None,
        device: Any = None,
        device_memory: int | str | None = None,
        features: Given | None = None,
        pin_memory: bool = False,
        raw: bool = False,
        window: int | None = None,
        memory: int | None = None,
        settings: SettingsPath | None = None,
    ) -> None:
        if lag not in ("every", "latest", "thin"):
            raise ValueError(f"lag is 'every', 'latest' or 'thin', not {lag!r}.")
        if lag != "thin" and (behind is not None or spare is not None):
            raise ValueError("behind and spare are for lag='thin'. Pass that, or leave them out.")
        self._behind = in_range("behind", behind, 1, LARGEST) if lag == "thin" else LARGEST
        self._choice = Choice(spare=_spared(spare), latest=lag == "latest")
        tuned = Settings.read(settings)
        self._control = WindowControl(tuned.window_unless(window), waits_for_events=True)
        self._next = in_range("start", start, 0, LARGEST - 1)
        self._seeds_before: int | None = None if self._next else 0
        self._feed = Feed()
        self._windows: weakref.WeakSet[Window[_Made]] = weakref.WeakSet()
        self._window: Window[_Made] | None = None
        self.skipped_batches = self.skipped_seeds = 0
        super().__init__(
            data, self._feed, tuned.memory_unless(memory), device, pin_memory, raw, device_memory, features
        )
        self._output.features.attach(self._worker_pool, self._feed.probes)
        self._since = self._worker_pool.pinned.since
        self._feed.heard(self._worker_pool.pinned.batches, self._worker_pool.pinned.oldest)

    def __iter__(self) -> Iterator[Any]:
        self._check_open()
        if self._behind != LARGEST:
            self.retained()
        return self

    def __next__(self) -> Any:
        self._check_open()
        made = self._not_erased()
        before = made.seeds_before if self._seeds_before is None else self._seeds_before
        self.skipped_batches += made.number - self._next
        self.skipped_seeds += made.seeds_after - before - made.seeds_kept
        self._next, self._seeds_before, self._since = made.number + 1, made.seeds_after, made.graph_version
        return made.finish()

    def replay(
        self, start: int, stop: int, *, keep: float = 1.0, spare: tuple[str, Sequence[int]] | None = None
    ) -> Iterator[Any]:
        """The batches from ``start`` up to, and not including, ``stop``. It does not move the follower.

        It passes over those that would hold an erased node, and fails if all would.
        With a thinned batch's ``keep_chance`` as ``keep``, and the same ``spare``, that batch is made again.
        """
        self._check_open()
        start = in_range("start", start, 0, LARGEST - 1)
        stop = in_range("stop", stop, start, LARGEST)
        if not 0 < keep <= 1:
            raise ValueError(f"keep must be above 0 and at most 1, not {keep!r}.")
        return self._replay(
            start, _FollowerSchedule(self._feed, stop, Choice(float(keep), _spared(spare)), LARGEST)
        )

    def retained(self) -> range:
        """Asks the workers for the numbers of the batches that are recorded and still retained."""
        return self._recorded(self._worker_pool.pinned.since)

    def state_dict(self) -> dict[str, Any]:
        """Where to go on after the batch that was yielded last, with the counts. It is plain JSON."""
        counts = zip(_COUNTS, (self._next, self.skipped_batches, self.skipped_seeds), strict=True)
        return {
            "version": _STATE_VERSION,
            "graph": self._since,
            **dict(counts),
            **self._output.features.state(),
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Goes on from a state, with any workers of the same graph."""
        if state.get("version") != _STATE_VERSION or not state.keys() >= {"graph", *_COUNTS}:
            raise ValueError("This is not a follower's state of this release. Pass a whole state_dict().")
        counts = [in_range(f"The state's {key}", state[key], 0, LARGEST - 1) for key in _COUNTS]
        self._output.features.check(state)
        self._recorded(str(state["graph"]))
        self._drop_window()
        self._next, self.skipped_batches, self.skipped_seeds = counts
        self._since, self._seeds_before = str(state["graph"]), None

    def _recorded(self, since: str) -> range:
        self._check_open()
        workers = self._source.workers
        with connect(workers) as listed:
            ask = functools.partial(Recording.read, since=since)
            outcomes = poll(listed, workers.patience, ask, lambda each: each.vote)[1].values()
        furthest = max(
            (each for each in outcomes if isinstance(each, Recording)), key=lambda each: each.batches
        )
        self._feed.heard(furthest.batches, furthest.oldest)
        return range(furthest.oldest, furthest.batches)

    def _not_erased(self) -> _Made:
        while True:
            try:
                return self._latest() if self._choice.latest else self._following()
            except Erased as erased:
                self.skipped_batches += erased.number + 1 - self._next
                self._next = erased.number + 1

    def _latest(self) -> _Made:
        """Nothing is made ahead, since it would be stale."""
        if self._seeds_before is None:
            # Only a batch itself tells how many seeds came before it. Those that are gone cannot.
            retained = self.retained()
            first = max(self._next, retained.start)
            with contextlib.suppress(Erased):
                self._seeds_before = cast(
                    Recorded, self._worker_pool.fetch_now((0, first, Choice()))
                ).seeds_before
        return _prepare(self._output, self._worker_pool.fetch_now((0, self._next, self._choice)))

    def _following(self) -> _Made:
        if self._window is None:
            self._window = self._open(
                self._next, _FollowerSchedule(self._feed, LARGEST, self._choice, self._behind)
            )
        try:
            return self._window.take()
        except Exception:
            self._drop_window()
            raise

    def _replay(self, start: int, schedule: _FollowerSchedule) -> Iterator[Any]:
        window, given = self._open(start, schedule), 0
        try:
            for number in range(start, schedule.stop):
                self._check_open()
                try:
                    made = window.take()
                except Erased:
                    if number + 1 == schedule.stop and not given:
                        raise
                    self.skipped_batches += 1
                    window = self._open(number + 1, schedule)
                else:
                    given += 1
                    yield made.finish()
        finally:
            self._elsewhere(window.close)

    def _open(self, start: int, schedule: _FollowerSchedule) -> Window[_Made]:
        prepare = functools.partial(_prepare, self._output)
        window = Window(self._worker_pool, self._pool, schedule, Position(0, start), self._control, prepare)
        self._windows.add(window)
        return window

    def _drop_window(self) -> None:
        window, self._window = self._window, None
        if window is not None:
            window.close()

    def _parts(self) -> list[Any]:
        return [*self._windows, *super()._parts()]


def _prepare(output: AsSampled, batch: Batch) -> _Made:
    before, recorded = cast(Recorded, batch).seeds_before, cast(Recorded, batch).seeds_recorded
    kept = len(batch.seeds["input_id"])
    return _Made(output.start(batch), batch.number, batch.graph_version, kept, before, before + recorded)


def _spared(spare: tuple[str, Sequence[int]] | None) -> tuple[str, tuple[int, ...]] | None:
    if spare is None:
        return None
    with contextlib.suppress(TypeError, ValueError):
        column, values = spare
        if isinstance(column, str) and len(values):
            return column, tuple(in_range("spare", value, -LARGEST, LARGEST) for value in values)
    raise ValueError(f"spare is a column and some whole numbers, as in ('y', [1]), not {spare!r}.")
