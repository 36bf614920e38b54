"""Load balancing, hedging and failover. Batches are deterministic, so recovery is only a retry."""

from __future__ import annotations

import threading
import time
import weakref
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from ._batch import Batch
from ._errors import CLOSED, Erased, GraphFluxError
from ._held import NOTHING, Held
from ._http import Call, Connections, NotYet, Refusal
from ._pool import Lease, NoRoom, Pool
from ._service import Ask, P, Service
from ._worker_state import WorkerState
from ._workers import FAULTS, Workers, connector, look_up, open_service

T = TypeVar("T")

TICK = 0.02

_LATENCIES_TO_STRAGGLE = 3
_SOONEST_HEDGE = 0.05
_HEDGE_UNMEASURED = 1.0
_LOOK_UP_EVERY = 5.0


class _Attempt(NamedTuple):
    member: WorkerState
    call: Call
    start: float
    load: int


class Fetch(Ask, Generic[T]):
    """One batch's request, across retries and hedges. The thread that receives the batch prepares it."""

    result: T
    lease: weakref.ref[Lease]
    seconds: float  # What the request that won took, with ``prepare``.

    def __init__(
        self, asked: tuple[int, int, object], prepare: Callable[[Batch], T], held: Held | None = None
    ):
        super().__init__(*asked)
        self.prepare = prepare
        self.own_held = held  # In place of the worker pool's.
        self.is_over = False  # No further request is made.
        self.ready = threading.Event()  # It has a result or an error.
        self.error: BaseException | None = None
        self.attempts: dict[WorkerState, _Attempt] = {}
        self.failed_on: set[WorkerState] = set()
        self.refused_by: dict[WorkerState, str] = {}
        self.stuck_since: float | None = None


def spawn(name: str, target: Callable[..., object], *arguments: object) -> None:
    threading.Thread(target=target, args=arguments, name=f"graphflux-{name}", daemon=True).start()


class WorkerPool(Generic[P]):
    """The workers of one stream. It has no thread of its own while nothing is asked of it.

    One thread gives a fetch to ``serve``, and the thread that needs the batch gives it to ``take``.

    Attributes:
        held: The rows that requests leave out from now on.
        seeds_only: What they name in its place, while a GPU draws the hops.
    """

    def __init__(self, workers: Workers, service: Service[P], pool: Pool, commit: int | None = None) -> None:
        self.held = NOTHING
        self.seeds_only: Held | None = None
        self.is_closed = False
        self._workers = workers
        self._service = service
        self._pool = pool
        self._connect = connector(workers)
        self._changed = threading.Condition(threading.Lock())
        listed = list(map(self._connect, look_up(workers)))
        self._next_look_up = time.monotonic() + _LOOK_UP_EVERY
        self._is_looking_up = False
        self._look_up_error: GraphFluxError | None = None
        try:
            self.pinned, outcomes = open_service(listed, workers.patience, commit, service)
        except BaseException:
            for worker in listed:
                worker.close()
            raise
        self._members = [self._member(worker) for worker in listed]
        for member in self._members:
            if (outcome := outcomes.get(member.remote.worker)) is not None:
                member.joined(outcome)

    @property
    def threads(self) -> int:
        """How many samples the workers that are ready make at once, and at least 1."""
        return max(1, sum(member.threads for member in self._members))

    def only_remote(self) -> Any:
        """The way to a worker that was started for this stream's data."""
        return self._members[0].remote

    def fetch_now(self, asked: tuple[int, int, object], held: Held | None = None) -> Batch:
        """The batch of an epoch, number and detail, outside any window."""
        fetch = Fetch(asked, lambda batch: batch, held)
        fetch.is_first = True
        try:
            if len(self._members) == 1:
                self.serve(fetch)
            else:  # This thread must stay free to ask a second worker.
                spawn("fetch", self.serve, fetch)
            return self.take(fetch)
        finally:
            self.cancel(fetch)

    def serve(self, fetch: Fetch[Any], hedge: _Attempt | None = None) -> None:
        """Asks one worker after another until the fetch is over, or makes only the request ``hedge``.

        Any failure becomes the fetch's error, except ``NoRoom``, after which it can be served again.
        """
        try:
            if hedge is not None:
                self._ask(fetch, hedge)
            while hedge is None and (attempt := self._place(fetch)):
                self._ask(fetch, attempt)
        except NoRoom:
            raise
        except BaseException as error:
            self.cancel(fetch, error)

    def take(self, fetch: Fetch[T]) -> T:
        """Waits for the result, and asks a further worker whenever that takes unusually long."""
        while not fetch.ready.wait(TICK):
            if attempt := self._hedge(fetch):
                spawn("fetch", self.serve, fetch, attempt)
        if fetch.error is not None:
            raise fetch.error
        if (lease := fetch.lease()) is not None:
            self._pool.hand_over(lease)
        return fetch.result

    def cancel(self, fetch: Fetch[Any], error: BaseException | None = None) -> None:
        """Ends a fetch with an error, unless it is ready."""
        with self._changed:
            self._finish(fetch)
            if not fetch.ready.is_set():
                fetch.error = error or ValueError(CLOSED)
                fetch.ready.set()

    def close(self) -> None:
        with self._changed:
            self.is_closed = True
            for member in self._members:
                member.close()
            self._changed.notify_all()

    def _member(self, worker: Connections) -> WorkerState:
        return WorkerState(self._service.route(worker, self.pinned, self._pool, self._workers.shared_memory))

    def _place(self, fetch: Fetch[Any]) -> _Attempt | None:
        """A worker that has not failed on this batch comes first, and is worth asking however late it is."""
        with self._changed:
            while not fetch.is_over:
                now = self._tend()
                if not fetch.attempts:
                    member = self._fastest(fetch, now, fresh=True)
                    if member is None:
                        self._check_patience(fetch, now)
                        member = self._fastest(fetch, now, fresh=False)
                    if member is not None:
                        return self._begin(fetch, member, now)
                self._changed.wait(TICK)
            return None

    def _hedge(self, fetch: Fetch[Any]) -> _Attempt | None:
        with self._changed:
            now = self._tend()
            waited = now - max((attempt.start for attempt in fetch.attempts.values()), default=now)
            member = self._fastest(fetch, now, fresh=False)
            if fetch.is_over or member is None or waited < _SOONEST_HEDGE:
                return None
            usual = _LATENCIES_TO_STRAGGLE * member.latency or _HEDGE_UNMEASURED
            return self._begin(fetch, member, now) if waited > usual else None

    def _check_patience(self, fetch: Fetch[Any], now: float) -> None:
        if self._look_up_error is not None:
            raise GraphFluxError(*self._look_up_error.args)
        fetch.stuck_since = fetch.stuck_since or now
        if now - fetch.stuck_since >= self._workers.patience:
            raise GraphFluxError(
                " ".join(member.error for member in self._members)
                + f" No worker served batch {fetch.epoch}:{fetch.number}"
                + f" within {self._workers.patience:g} s (patience)."
            )

    def _fastest(self, fetch: Fetch[Any], now: float, fresh: bool) -> WorkerState | None:
        barred = fetch.failed_on if fresh else fetch.refused_by
        ready = (
            each
            for each in self._members
            if each.threads and now >= each.not_before and each not in barred and each not in fetch.attempts
        )
        return min(ready, key=lambda each: each.cost(now), default=None)

    def _begin(self, fetch: Fetch[Any], member: WorkerState, now: float) -> _Attempt:
        attempt = fetch.attempts[member] = _Attempt(member, member.call(now), now, len(member.calls))
        fetch.held = fetch.own_held or self.seeds_only or self.held
        return attempt

    def _ask(self, fetch: Fetch[Any], attempt: _Attempt) -> None:
        member, call = attempt.member, attempt.call
        try:
            batch, lease = member.remote.fetch(call, fetch)
            with self._changed:
                if fetch.is_over:
                    return
                self._won(fetch, attempt)
        except FAULTS as fault:
            with self._changed:
                if not call.aborted:
                    self._failed(fetch, member, fault)
            return
        finally:
            with self._changed:
                del fetch.attempts[member]
                member.calls.discard(call)
                self._changed.notify_all()
        fetch.lease, fetch.result = weakref.ref(lease), fetch.prepare(batch)
        fetch.seconds = time.monotonic() - attempt.start
        del batch, lease  # Or this thread would keep the buffer from its next use.
        fetch.ready.set()

    def _won(self, fetch: Fetch[Any], winner: _Attempt) -> None:
        now = time.monotonic()
        winner.member.served()
        for attempt in fetch.attempts.values():
            if attempt.start <= winner.start:  # One that is still not done takes at least this long.
                attempt.member.took(now - attempt.start, attempt.load)
        self._finish(fetch)
        for member, cause in fetch.refused_by.items():
            if member.threads:  # The batch could be made, so the fault was theirs.
                member.set_aside(Refusal(500, cause))

    def _finish(self, fetch: Fetch[Any]) -> None:
        fetch.is_over = True
        for attempt in fetch.attempts.values():
            attempt.call.abort()

    def _failed(self, fetch: Fetch[Any], member: WorkerState, fault: Exception) -> None:
        fetch.failed_on.add(member)
        if not isinstance(fault, Refusal) or not (fault.recurs or fault.status in (410, 500, 503)):
            member.set_aside(fault)
            self._next_look_up = 0.0
            return
        if fault.status == 400:
            raise ValueError(*fault.args) from None
        if fault.status == 410 and fault.recurs:
            raise Erased(str(fault)) from None
        member.pause(fault)
        if isinstance(fault, NotYet):
            # Each is asked in turn, since one may have lost its writer.
            fetch.stuck_since = None
            if all(each in fetch.failed_on for each in self._members if each.threads):
                fetch.failed_on.clear()
        elif fault.status != 503:
            fetch.refused_by[member] = str(fault)
        if fault.recurs or all(each.is_foreign or each in fetch.refused_by for each in self._members):
            raise GraphFluxError(member.error) from None

    def _tend(self) -> float:
        """Sends the plan to each worker whose wait is over, and looks workers up again. Gives the time."""
        if self.is_closed:
            raise ValueError(CLOSED)
        now = time.monotonic()
        for member in self._members:
            if not member.threads and not member.calls and now >= member.not_before:
                spawn("join", self._join, member, member.call(now))
        if now >= self._next_look_up and not self._is_looking_up:
            self._next_look_up, self._is_looking_up = now + _LOOK_UP_EVERY, True
            spawn("look-up", self._look_up)
        return now

    def _join(self, member: WorkerState, call: Call) -> None:
        outcome: int | Exception
        try:
            outcome = member.remote.join(call)
        except Exception as fault:
            outcome, self._next_look_up = fault, 0.0
        with self._changed:
            member.calls.discard(call)
            if not call.aborted:
                member.joined(outcome)
            self._changed.notify_all()

    def _look_up(self) -> None:
        known = {member.remote.worker.endpoint: member for member in self._members}
        error = None
        try:
            found = look_up(self._workers, list(known))
        except GraphFluxError as failure:
            found, error = list(known), GraphFluxError(*failure.args)
        with self._changed:
            self._members = [
                known.pop(each) if each in known else self._member(self._connect(each)) for each in found
            ]
            for gone in known.values():
                gone.close()
            self._is_looking_up, self._look_up_error = False, error
            self._changed.notify_all()
