"""One worker's health, backoff and latency. The pool's lock guards it. Times are ``time.monotonic``'s."""

from __future__ import annotations

import random
import time

from ._http import Call, Refusal
from ._service import LOG, Route
from ._workers import explain

_FIRST_BACKOFF = 0.1
_LONGEST_BACKOFF = 2.0
_HALF_LIFE = 2.0  # For each such time without a request, a slow worker counts as twice as fast.
_NEWEST_WEIGHT = 0.25
_JITTER = random.SystemRandom()  # It leaves the trainer's seeded generator alone.


class WorkerState:
    def __init__(self, remote: Route) -> None:
        self.remote = remote
        self.threads = 0  # 0 until it has the plan.
        self.calls: set[Call] = set()  # Its requests for batches, or else the one that sends it the plan.
        self.not_before = self.last_used = time.monotonic()
        self.latency = 0.0
        self.error = f"Worker {remote.worker.endpoint}: it has not answered."
        self._service = 0.0
        self._status = 0  # 401 or 409 while it is set aside for its token or its graph.
        self._backoff = _FIRST_BACKOFF

    @property
    def is_foreign(self) -> bool:
        """Whether it has another graph or sampler, which says nothing about any batch."""
        return self._status == 409

    def call(self, now: float) -> Call:
        self.last_used = now
        self.calls.add(call := Call())
        return call

    def cost(self, now: float) -> float:
        """Its expected wait for one more request. One that is not yet known comes first."""
        fading: float = 1.0 if self.calls else 0.5 ** ((now - self.last_used) / _HALF_LIFE)
        return (len(self.calls) + 1) * (self._service * fading + 1e-9)

    def took(self, seconds: float, load: int) -> None:
        """A request took this long, or was given up after it, as one of so many."""
        weight = _NEWEST_WEIGHT if self.latency else 1.0
        self.latency += weight * (seconds - self.latency)
        self._service += weight * (seconds / load - self._service)

    def joined(self, outcome: int | Exception) -> None:
        """It took the plan and has so many threads, or it failed to."""
        if isinstance(outcome, Exception):
            self.set_aside(outcome)
        else:
            self.threads, self._status = max(1, outcome), 0

    def served(self) -> None:
        if self._backoff > _FIRST_BACKOFF:
            LOG.info("Worker %s serves batches again.", self.remote.worker.endpoint)
        self._backoff = _FIRST_BACKOFF

    def pause(self, refusal: Refusal) -> None:
        """It keeps the plan, but gets no request for a while."""
        self.error = explain(self.remote.worker, refusal)
        self.not_before = time.monotonic() + refusal.retry_after

    def set_aside(self, fault: Exception) -> None:
        """It must take the plan again, after a wait that grows until it serves a batch."""
        status = fault.status if isinstance(fault, Refusal) and fault.status in (401, 409) else 0
        self.error = explain(self.remote.worker, fault)
        if self._backoff == _FIRST_BACKOFF or status != self._status:
            LOG.warning("%s It is set aside, and tried again.", self.error)
        self._status = status
        self.not_before = time.monotonic() + self._backoff * _JITTER.uniform(0.5, 1)
        self._backoff = min(2 * self._backoff, _LONGEST_BACKOFF)
        self._withdraw()

    def close(self) -> None:
        self._withdraw()
        self.remote.worker.close()

    def _withdraw(self) -> None:
        self.threads = 0
        while self.calls:
            self.calls.pop().abort()
