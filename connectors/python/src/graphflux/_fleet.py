"""Gets each batch from some worker, whatever the others do. Asking again is all the recovery there is."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import Any, Generic, NamedTuple

from ._batch import Batch
from ._errors import CLOSED, GraphFluxError
from ._held import NOTHING, Held
from ._http import Call, Connections, NotYet, Refusal
from ._member import Member
from ._pool import Lease, NoRoom, Pool
from ._service import Ask, P, Service, Terms
from ._workers import FAULTS, Workers, agree, connector, explain, look_up

TICK = 0.02

_LATENCIES_TO_STRAGGLE = 3
_SOONEST_HEDGE = 0.05
_HEDGE_UNMEASURED = 1.0
_LOOK_UP_EVERY = 5.0


class Attempt(NamedTuple):
    member: Member
    call: Call
    start: float
    load: int


class Fetch(Ask):
    """One batch on its way from whichever worker gives it first."""

    def __init__(self, epoch: int, number: int, detail: object = None) -> None:
        super().__init__(epoch, number, detail)
        self.own_held: Held | None = None  # In place of the fleet's.
        self.is_over = False
        self.attempts: dict[Member, Attempt] = {}
        self.failed_on: set[Member] = set()
        self.refused_by: dict[Member, str] = {}
        self.stuck_since: float | None = None


def spawn(name: str, target: Callable[..., object], *arguments: object) -> None:
    threading.Thread(target=target, args=arguments, name=f"graphflux-{name}", daemon=True).start()


def _difference(own: Terms, pinned: Terms) -> str:
    if own.named and pinned.named and own.named != pinned.named:
        return (
            f"it has version {own.named.version} of the sampler {own.named.name}, and the others have"
            f" version {pinned.named.version}. Give every worker the same jar"
        )
    return "it has another graph or release than the others"


class Fleet(Generic[P]):
    """The workers of one stream. It has no thread of its own while nothing is asked of it.

    Attributes:
        held: The rows that requests leave out from now on.
        seeds_only: What they name in its place, while a GPU draws the hops.
    """

    def __init__(self, workers: Workers, service: Service[P], pool: Pool, commit: int | None = None) -> None:
        self.held = NOTHING
        self.seeds_only: Held | None = None
        self._workers = workers
        self._service = service
        self._pool = pool
        self._connect = connector(workers)
        self._changed = threading.Condition(threading.Lock())
        self.is_closed = False
        listed = list(map(self._connect, look_up(workers)))
        self._next_look_up = time.monotonic() + _LOOK_UP_EVERY
        self._is_looking_up = False
        self._look_up_error: GraphFluxError | None = None
        try:
            self.pinned, outcomes = agree(
                listed, workers.patience, commit, service.open, lambda terms: terms.vote
            )
        except BaseException:
            for worker in listed:
                worker.close()
            raise
        self._members = [self._member(worker) for worker in listed]
        for member in self._members:
            outcome = outcomes.get(member.remote.worker)
            if isinstance(outcome, Exception):
                member.set_aside(outcome)
            elif outcome == self.pinned:
                member.joined(outcome.threads)
            elif outcome is not None:
                member.set_aside(Refusal(409, _difference(outcome, self.pinned)))

    @property
    def threads(self) -> int:
        """How many samples the workers that are ready make at once, and at least 1."""
        return max(1, sum(member.threads for member in self._members))

    def serve(self, fetch: Fetch) -> tuple[Batch, Lease] | None:
        """Asks until the batch comes. Gives None if it came to another thread, or was cancelled."""
        while attempt := self._place(fetch):
            if received := self.attempt(fetch, attempt):
                return received
        return None

    def fetch_now(self, asked: tuple[int, int, object], held: Held) -> Batch:
        """The batch of an epoch, number and detail, outside any window."""
        fetch = Fetch(*asked)
        fetch.is_first, fetch.own_held = True, held
        received = self.serve(fetch)
        if received is None:
            raise ValueError(CLOSED)
        return received[0]

    def only_remote(self) -> Any:
        """The way to a worker that was started for this stream's data."""
        return self._members[0].remote

    def hedge(self, fetch: Fetch) -> Attempt | None:
        """A further request, which the caller makes, for a batch that the trainer has long waited for."""
        with self._changed:
            now = time.monotonic()
            self._tend(now)
            waited = now - max((attempt.start for attempt in fetch.attempts.values()), default=now)
            member = self._fastest(fetch, now, fresh=False)
            if fetch.is_over or member is None or waited < _SOONEST_HEDGE:
                return None
            usual = _LATENCIES_TO_STRAGGLE * member.latency or _HEDGE_UNMEASURED
            return self._begin(fetch, member, now) if waited > usual else None

    def attempt(self, fetch: Fetch, attempt: Attempt) -> tuple[Batch, Lease] | None:
        member, call = attempt.member, attempt.call
        try:
            received = member.remote.fetch(call, fetch)
            with self._changed:
                return received if self._won(fetch, attempt) else None
        except FAULTS as fault:
            with self._changed:
                if not call.aborted:
                    self._failed(fetch, member, fault)
            return None
        except NoRoom:
            if fetch.is_first:  # It has become so meanwhile.
                return None
            raise
        finally:
            with self._changed:
                del fetch.attempts[member]
                member.calls.discard(call)
                self._changed.notify_all()

    def cancel(self, fetch: Fetch) -> None:
        with self._changed:
            self._finish(fetch)

    def close(self) -> None:
        with self._changed:
            self.is_closed = True
            for member in self._members:
                member.withdraw()
                member.remote.worker.close()
            self._changed.notify_all()

    def _member(self, worker: Connections) -> Member:
        return Member(self._service.route(worker, self.pinned, self._pool, self._workers.shared_memory))

    def _place(self, fetch: Fetch) -> Attempt | None:
        """A worker that has not failed on this batch comes first, and is worth asking however late it is."""
        with self._changed:
            while not fetch.is_over and not self.is_closed:
                now = time.monotonic()
                self._tend(now)
                if not fetch.attempts:
                    member = self._fastest(fetch, now, fresh=True)
                    if member is None:
                        self._bear(fetch, now)
                        member = self._fastest(fetch, now, fresh=False)
                    if member is not None:
                        return self._begin(fetch, member, now)
                self._changed.wait(TICK)
            return None

    def _bear(self, fetch: Fetch, now: float) -> None:
        if self._look_up_error is not None:
            raise GraphFluxError(*self._look_up_error.args)
        fetch.stuck_since = fetch.stuck_since or now
        if now - fetch.stuck_since >= self._workers.patience:
            raise GraphFluxError(
                " ".join(member.error for member in self._members)
                + f" No worker served batch {fetch.epoch}:{fetch.number}"
                + f" within {self._workers.patience:g} s (patience)."
            )

    def _fastest(self, fetch: Fetch, now: float, fresh: bool) -> Member | None:
        barred = fetch.failed_on if fresh else fetch.refused_by
        ready = (
            each
            for each in self._members
            if each.threads and now >= each.not_before and each not in barred and each not in fetch.attempts
        )
        return min(ready, key=lambda each: each.cost(now), default=None)

    def _begin(self, fetch: Fetch, member: Member, now: float) -> Attempt:
        attempt = fetch.attempts[member] = Attempt(member, Call(), now, len(member.calls) + 1)
        member.calls.add(attempt.call)
        member.last_used = now
        fetch.held = fetch.own_held or self.seeds_only or self.held
        return attempt

    def _won(self, fetch: Fetch, winner: Attempt) -> bool:
        if fetch.is_over:
            return False
        now = time.monotonic()
        winner.member.served()
        for attempt in fetch.attempts.values():
            if attempt.start <= winner.start:  # One that is still not done takes at least this long.
                attempt.member.took(now - attempt.start, attempt.load)
        self._finish(fetch)
        for member, cause in fetch.refused_by.items():
            if member.threads:  # The batch could be made, so the fault was theirs.
                member.set_aside(Refusal(500, cause))
        return True

    def _finish(self, fetch: Fetch) -> None:
        fetch.is_over = True
        for attempt in fetch.attempts.values():
            attempt.call.abort()

    def _failed(self, fetch: Fetch, member: Member, fault: Exception) -> None:
        fetch.failed_on.add(member)
        if isinstance(fault, NotYet):
            # Each is asked in turn, since one may have lost its writer.
            fetch.stuck_since = None
            if all(each in fetch.failed_on for each in self._members if each.threads):
                fetch.failed_on.clear()
        if not isinstance(fault, Refusal) or not (fault.recurs or fault.status in (410, 500, 503)):
            member.set_aside(fault)
            self._next_look_up = 0.0
            return
        if fault.status == 400:
            raise ValueError(str(fault)) from None
        member.pause(fault)
        if fault.status in (410, 500):
            fetch.refused_by[member] = str(fault)
        if fault.recurs or all(each.is_foreign or each in fetch.refused_by for each in self._members):
            raise GraphFluxError(explain(member.remote.worker, fault)) from None

    def _tend(self, now: float) -> None:
        """Sends the plan to each worker whose wait is over, and looks names up again."""
        for member in self._members:
            if not (member.threads or member.joining or self.is_closed) and now >= member.not_before:
                member.joining = Call()
                spawn("join", self._join, member, member.joining)
        if now >= self._next_look_up and not (self._is_looking_up or self.is_closed):
            self._next_look_up, self._is_looking_up = now + _LOOK_UP_EVERY, True
            spawn("look-up", self._look_up)

    def _join(self, member: Member, call: Call) -> None:
        try:
            threads = member.remote.join(call)
            with self._changed:
                member.joining = None
                member.joined(threads)
                self._changed.notify_all()
        except Exception as fault:
            with self._changed:
                member.joining = None
                if not call.aborted:
                    member.set_aside(fault)
                    self._next_look_up = 0.0

    def _look_up(self) -> None:
        known = {member.remote.worker.endpoint: member for member in self._members}
        error = None
        try:
            found = look_up(self._workers, list(known))
        except GraphFluxError as failure:
            found, error = list(known), failure
        with self._changed:
            self._members = [
                known.pop(each) if each in known else self._member(self._connect(each)) for each in found
            ]
            for gone in known.values():
                gone.withdraw()
                gone.remote.worker.close()
            self._is_looking_up, self._look_up_error = False, error
            self._changed.notify_all()
