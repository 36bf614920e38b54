"""A plan's batches, epoch after epoch."""

from __future__ import annotations

import warnings
import weakref
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic, TypeVar, cast, overload

from numpy.typing import NDArray

from . import _corrections
from ._batch import Batch
from ._chosen import Chosen, request
from ._closing import Closing
from ._control import WindowControl
from ._errors import LARGEST, in_range
from ._pool import Pool
from ._remote import PlanSender
from ._settings import Settings, SettingsPath
from ._window import Position, RankSchedule, Window
from ._worker_pool import WorkerPool
from ._workers import Workers

T = TypeVar("T")

_POSITION_VERSION = 2
_POSITION_KEYS = "epoch", "number", "plan", "reads", "sampler"


class EpochPosition:
    """Tracks the position after the last batch, and the position where the next iterator starts."""

    _position = _start = Position(0, 0)

    def set_epoch(self, epoch: int) -> None:
        """Makes the next iterator that of this epoch. A loaded position within this epoch stands."""
        epoch = in_range("epoch", epoch, 0, LARGEST)
        self._go_to(self._start if epoch == self._start.epoch else Position(epoch, 0))

    def _go_to(self, start: Position) -> None:
        self._position = self._start = start

    def _begin(self) -> Position:
        self._position, self._start = self._start, Position(self._start.epoch + 1, 0)
        return self._position


class Stream(Closing, EpochPosition, Generic[T]):
    """The batches of any plan as numpy views, each exactly once and in order. It needs no torch.

    Each ``iter()`` is the next epoch, and yields a ``Batch`` with ``seeds``, ``nodes``, ``edges`` and
    ``extras``, as in ``batch.nodes["node"]["x"]``. Indices and node ids are int32, and bfloat16 is uint16.

    Args:
        workers: Where the batches are made.
        plan: The plan's JSON.
        seed_table: The seeds, as columns of equally many rows.
        window: How many batches to prefetch; by default the fewest that keep the trainer busy, up to 64.
        memory: The limit in bytes for prefetched batches and idle buffers; 2 GiB by default.
        settings: A file that ``graphflux tune`` wrote. Arguments override it.
        rank: With ``world_size``, takes only this rank's share of each epoch, counted from 0.
        world_size: The number of ranks. All take equally many steps.
        commit: The commit of a live graph that all epochs see; by default the latest when it opens.
        prepare: Turns a batch into what is yielded. It runs ahead, on several background threads at once.

    Attributes:
        graph: What ``graphflux info --json`` prints.
        notices: What the workers' check of the plan found.
    """

    @overload
    def __init__(
        self: Stream[Batch],
        workers: Workers,
        plan: Mapping[str, Any],
        *,
        seed_table: Mapping[str, NDArray[Any]] | None = None,
        window: int | None = None,
        memory: int | None = None,
        settings: SettingsPath | None = None,
        rank: int | None = None,
        world_size: int | None = None,
        commit: int | None = None,
        prepare: None = None,
    ) -> None: ...

    @overload
    def __init__(
        self,
        workers: Workers,
        plan: Mapping[str, Any],
        *,
        seed_table: Mapping[str, NDArray[Any]] | None = None,
        window: int | None = None,
        memory: int | None = None,
        settings: SettingsPath | None = None,
        rank: int | None = None,
        world_size: int | None = None,
        commit: int | None = None,
        prepare: Callable[[Batch], T],
    ) -> None: ...

    def __init__(
        self,
        workers: Workers,
        plan: Mapping[str, Any],
        *,
        seed_table: Mapping[str, NDArray[Any]] | None = None,
        window: int | None = None,
        memory: int | None = None,
        settings: SettingsPath | None = None,
        rank: int | None = None,
        world_size: int | None = None,
        commit: int | None = None,
        prepare: Callable[[Batch], T] | None = None,
    ) -> None:
        if (rank is None) != (world_size is None):
            raise ValueError("Pass both rank and world_size, or neither.")
        world_size = 1 if world_size is None else in_range("world_size", world_size, 1, 1 << 20)
        rank = 0 if rank is None else in_range("rank", rank, 0, world_size - 1)
        tuned = Settings.read(settings)
        self._control = WindowControl(tuned.window_unless(window))
        self._pool = Pool(in_range("memory", tuned.memory_unless(memory), 1, LARGEST))
        self._worker_pool = WorkerPool(
            workers, PlanSender({**tuned.plan(), **plan}, seed_table), self._pool, commit
        )
        self._prepare: Callable[[Batch], T] = prepare or (lambda batch: cast(T, batch))
        self._schedule = RankSchedule(self._worker_pool.pinned.batches, rank, world_size)
        self._windows: weakref.WeakSet[Window[T]] = weakref.WeakSet()
        self._ahead: Window[T] | None = None  # What the last iterator prefetched of the next epoch.
        self._dependents: list[Any] = []  # What is closed with it.
        self._mark_open()
        self.graph: dict[str, Any] = self._worker_pool.pinned.graph
        self.notices: list[str] = list(self._worker_pool.pinned.notices)

    def __len__(self) -> int:
        """This rank's steps in a whole epoch."""
        return -(-self._schedule.batches // self._schedule.world_size)

    def __iter__(self) -> Iterator[T]:
        self._check_open()
        start = self._begin()
        if not self._schedule.batches:
            return iter(())
        window, self._ahead = self._ahead, None
        if window is None or window.position != start or window.has_failed():
            if window is not None:
                window.close()
            window = Window(
                self._worker_pool, self._pool, self._schedule, start, self._control, self._prepare
            )
            self._windows.add(window)
        return _Epoch(self, window)

    def _of_seeds(self, batches: Iterator[NDArray[Any]]) -> Iterator[T]:
        """The next epoch, in which each batch has the seeds at these places of the plan's list."""
        self._check_open()
        start, chosen = Position(self._begin().epoch, 0), Chosen(batches)
        window = Window(self._worker_pool, self._pool, chosen, start, self._control, self._prepare)
        self._windows.add(window)
        window.fill(start.epoch)
        return _ChosenEpoch(self, window, chosen)

    def _one(self, seeds: NDArray[Any], epoch: int) -> T:
        """The batch of the seeds at these places, outside any epoch's order."""
        return self._prepare(self._worker_pool.fetch_now(request(epoch, 0, seeds), self._worker_pool.held))

    def state_dict(self) -> dict[str, Any]:
        """The position after the last batch that was yielded, with the keys of the Java client's JSON."""
        plan = self._worker_pool.pinned
        state = {
            "version": _POSITION_VERSION,
            **self._position._asdict(),
            "plan": plan.id,
            "reads": plan.reads,
            "sampler": plan.sampler,
        }
        return state | {"checksum": _checksum(state)}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Makes the next iterator go on from a position, which fits any number of workers or ranks."""
        own = self.state_dict()
        if state.get("version", 1) not in range(1, _POSITION_VERSION + 1):
            raise ValueError(
                f"The position has version {state['version']!r}, and this release reads up to version"
                f" {_POSITION_VERSION}. Upgrade GraphFlux."
            )
        for key in "version", *_POSITION_KEYS:
            if key not in state:
                raise ValueError(f"The position cannot be read: it lacks {key!r}. Pass a whole state_dict().")
        # Version 1 had none.
        if (state["version"] > 1 or "checksum" in state) and state.get("checksum") != _checksum(state):
            raise ValueError("The position has been changed or damaged. Pass what state_dict() returned.")
        if state["plan"] != own["plan"]:
            if reason := _corrections.between(str(state["plan"]), own["plan"]):
                raise ValueError(
                    f"The position is from before a correction that changes this plan's batches: {reason}."
                    " Start from the beginning."
                )
            raise ValueError(
                "The position is of another plan. Resume with the same arguments; and if the graph has"
                " gained a column since, name the old ones."
            )
        if state["reads"] != own["reads"]:
            raise ValueError(
                "The position is of another graph: the edges, columns or splits that its plan reads have"
                " changed. Start from the beginning, or on a live graph pass the commit= that it had."
            )
        epoch = in_range("The position's epoch", state["epoch"], 0, LARGEST)
        number = in_range("The position's number", state["number"], 0, self._schedule.batches)
        if state["sampler"] != own["sampler"]:
            warnings.warn(
                f"The position is of sampler version {state['sampler']}, and this is {own['sampler']}."
                " The seeds go on in order, but with other draws.",
                stacklevel=2,
            )
        at_end = 0 < number == self._schedule.batches
        self._go_to(Position(epoch + 1, 0) if at_end else Position(epoch, number))

    def close(self) -> None:
        """Ends its threads and connections. Batches stay valid."""
        super().close()
        self._ahead = None

    def _parts(self) -> list[Any]:
        return [*self._windows, self._worker_pool, *self._dependents, self._pool]


class _Epoch(Generic[T]):
    def __init__(self, stream: Stream[T], window: Window[T]) -> None:
        self._stream = stream
        self._window: Window[T] | None = window
        window.fill(window.position.epoch)

    def __iter__(self) -> _Epoch[T]:
        return self

    def __next__(self) -> T:
        stream, window = self._stream, self._window
        if window is None:
            raise StopIteration
        stream._check_open()
        result = window.take()
        stream._position = window.position
        if window.position.number == 0:
            self._window = None
            replaced, stream._ahead = stream._ahead, window
            if replaced is not None:
                replaced.close()
        return result

    def __del__(self) -> None:
        if self._window is not None:
            self._stream._elsewhere(self._window.close)


class _ChosenEpoch(Generic[T]):
    def __init__(self, stream: Stream[T], window: Window[T], chosen: Chosen) -> None:
        self._stream, self._window, self._chosen = stream, window, chosen

    def __iter__(self) -> _ChosenEpoch[T]:
        return self

    def __next__(self) -> T:
        self._stream._check_open()
        if not self._chosen.has(self._window.position):
            raise StopIteration
        return self._window.take()

    def __del__(self) -> None:
        self._stream._elsewhere(self._window.close)


def _checksum(state: Mapping[str, Any]) -> str:
    text = " ".join(str(state[key]) for key in _POSITION_KEYS)
    return f"{zlib.crc32(text.encode()):08x}"
