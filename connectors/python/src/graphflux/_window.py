"""The prefetch window of one iterator, and the threads that receive its batches."""

from __future__ import annotations

import _thread
import atexit
import os
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from ._batch import Batch
from ._control import Timing, WindowControl
from ._errors import CLOSED
from ._pool import NoRoom, Pool
from ._worker_pool import Fetch, WorkerPool, spawn

T = TypeVar("T")

SECONDS_TO_END = 5.0
_LINGER = 1.0  # An idle thread ends, so that it keeps nothing alive that ``prepare`` refers to.


class Position(NamedTuple):
    """An epoch, and the first batch number that no rank has taken."""

    epoch: int
    number: int


class Schedule(Protocol):
    """Decides which batches a window requests, and when."""

    def ask(self, step: Position) -> tuple[int, int, object]:
        """The epoch, number and detail of a step's request."""

    def after(self, step: Position) -> Position: ...

    def is_due(self, step: Position, epoch: int, ahead: int) -> bool:
        """Whether to ask for a step now, while the trainer is in an epoch and so many are asked for."""


class RankSchedule(NamedTuple):
    """From number p, rank r of W takes p + r, p + r + W and so on. Later epochs start at 0."""

    batches: int
    rank: int
    world_size: int

    def ask(self, step: Position) -> tuple[int, int, object]:
        return step.epoch, step.number + self.rank, None

    def after(self, step: Position) -> Position:
        following = step.number + self.world_size
        return Position(step.epoch, following) if following < self.batches else Position(step.epoch + 1, 0)

    def is_due(self, step: Position, epoch: int, ahead: int) -> bool:
        return step.epoch <= epoch + 1

    def probes(self, number: int, count: int) -> list[tuple[int, int, object]]:
        """Batches from all over an epoch, or if it has too few from several epochs."""
        stride = max(1, self.batches // count)
        return [(*divmod(each * stride, self.batches), None) for each in range(count)]


class Window(Generic[T]):
    """One thread at a time takes batches; any may close it."""

    def __init__(
        self,
        worker_pool: WorkerPool[Any],
        pool: Pool,
        schedule: Schedule,
        start: Position,
        control: WindowControl,
        prepare: Callable[[Batch], T],
    ) -> None:
        self.position = start
        self._worker_pool = worker_pool
        self._pool = pool
        self._schedule = schedule
        self._control = control
        self._last_delivery: float | None = None
        self._prepare = prepare
        self._unasked = start
        self._slots: deque[Fetch[T]] = deque()
        self._work: SimpleQueue[Fetch[T] | None] = SimpleQueue()
        self._lack_room: set[Fetch[T]] = set()  # Each is asked for again when it is the first.
        self._lock = threading.Lock()
        self._threads = 0
        self._unfinished = 0
        self._closed = False
        self._error: BaseException | None = None
        close_at_exit(self)

    def has_failed(self) -> bool:
        with self._lock:
            return any(slot.error is not None for slot in self._slots)

    def fill(self, epoch: int) -> None:
        """Asks for as many batches as fit and are due."""
        size = self._control.size
        with self._lock:
            if not self._closed:
                self._pool.most_idle = size + 2
                self._start_threads()
            while not self._closed and len(self._slots) < size:
                if not self._schedule.is_due(self._unasked, epoch, len(self._slots)):
                    break
                if self._slots and not self._pool.fits(len(self._slots) + 2):
                    break
                slot = Fetch(self._schedule.ask(self._unasked), self._prepare)
                slot.is_first = not self._slots
                self._slots.append(slot)
                self._unasked = self._schedule.after(self._unasked)
                self._submit(slot)

    def take(self) -> T:
        """Waits for the batch at ``position``. After an interrupt it can be called again."""
        epoch, asked = self.position.epoch, time.monotonic()
        if not self._slots:
            self.fill(epoch)
        with self._lock:
            if self._closed:
                raise self._error or ValueError(CLOSED)
            slot = self._slots[0]
        try:
            result = self._worker_pool.take(slot)
        except BaseException as error:
            if error is not slot.error:  # An interrupt.
                raise
            self._error = error
            self.close()
            if isinstance(error, StopIteration):  # It would end the epoch in silence.
                self._error = RuntimeError("prepare raised StopIteration")
                raise self._error from error
            raise
        with self._lock:
            if self._closed:
                raise ValueError(CLOSED)
            self._slots.popleft()
            self.position = self._schedule.after(self.position)
            if self._slots:
                self._slots[0].is_first = True
                self._submit_again(self._slots[0])
        del slot.result  # A thread that lost the race for it may still have the slot.
        now = time.monotonic()
        if self._last_delivery is not None:
            step, timing = asked - self._last_delivery, Timing.of(slot.seconds, slot.server_timing)
            self._control.delivered(
                step, now - asked, timing, self._worker_pool.threads, self._pool.affordable()
            )
        self._last_delivery = now
        self.fill(epoch)
        return result

    def close(self) -> None:
        with self._lock:
            self._closed = True
            slots, self._slots = self._slots, deque()
            for _ in range(self._threads):
                self._work.put(None)
        for slot in slots:
            self._worker_pool.cancel(slot)

    def _submit(self, slot: Fetch[T]) -> None:
        self._unfinished += 1
        self._work.put(slot)
        self._start_threads()

    def _submit_again(self, slot: Fetch[T]) -> None:
        if slot.is_first and slot in self._lack_room:
            self._lack_room.remove(slot)
            self._submit(slot)

    def _start_threads(self) -> None:
        while self._threads < min(self._unfinished, self._control.most_in_flight(self._worker_pool.threads)):
            self._threads += 1
            spawn("fetch", self._run)

    def _run(self) -> None:
        while self._step():
            pass

    def _step(self) -> bool:
        try:
            slot = self._work.get(timeout=_LINGER)
        except Empty:
            with self._lock:
                needed = self._threads <= self._unfinished
                self._threads -= not needed
                return needed
        if slot is None:
            return False
        try:
            self._worker_pool.serve(slot)
        except NoRoom:
            with self._lock:
                self._lack_room.add(slot)
                self._submit_again(slot)
        with self._lock:
            self._unfinished -= 1
            needed = self._threads <= self._control.most_in_flight(self._worker_pool.threads)
            self._threads -= not needed
            return needed


_open: weakref.WeakSet[Any] = weakref.WeakSet()
_finalizers: set[threading.Event] = set()
_ending = threading.Event()


def close_at_exit(part: Any) -> None:
    _open.add(part)
    # Last to register is first to run, so local workers are still there when their windows close.
    atexit.unregister(_end_all)
    atexit.register(_end_all)


def finalize_elsewhere(work: Callable[[], None]) -> None:
    """The garbage collector may run on a thread that holds any lock, so a finalizer takes none."""
    if _ending.is_set() or sys.is_finalizing():
        return
    done, to_do = threading.Event(), [work]

    def run() -> None:
        try:
            to_do.pop()()  # Its last reference goes here, and with it perhaps tensors.
        finally:
            _finalizers.discard(done)
            done.set()

    _finalizers.add(done)
    try:
        _thread.start_new_thread(run, ())
    except RuntimeError:
        _finalizers.discard(done)


def _end_all() -> None:
    """A thread that is inside torch or Arrow when the interpreter ends would abort the process."""
    _ending.set()
    for part in list(_open):
        part.close()
    deadline = time.monotonic() + SECONDS_TO_END
    for done in list(_finalizers):
        done.wait(max(0.0, deadline - time.monotonic()))
    for thread in threading.enumerate():
        if thread.name == "graphflux-fetch" and thread.is_alive():
            thread.join(max(0.0, deadline - time.monotonic()))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_open.clear)
    os.register_at_fork(after_in_child=_finalizers.clear)
