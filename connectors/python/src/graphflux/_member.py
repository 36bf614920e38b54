"""What a stream knows of one worker. Its fleet's lock guards it. Times are ``time.monotonic``'s."""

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


class Member:
    def __init__(self, remote: Route) -> None:
        self.remote = remote
        self.threads = 0  # 0 until it has the plan.
        self.joining: Call | None = None
        self.calls: set[Call] = set()
        self.not_before = self.last_used = time.monotonic()
        self.latency = 0.0
        self.is_foreign = False
        self.error = f"Worker {remote.worker.endpoint}: it has not answered."
        self._service = 0.0
        self._backoff = _FIRST_BACKOFF

    def cost(self, now: float) -> float:
        """Its expected wait for one more request. One that is not yet known comes first."""
        fading: float = 1.0 if self.calls else 0.5 ** ((now - self.last_used) / _HALF_LIFE)
        return (len(self.calls) + 1) * (self._service * fading + 1e-9)

    def took(self, seconds: float, load: int) -> None:
        """A request took this long, or was given up after it, as one of so many."""
        weight = _NEWEST_WEIGHT if self.latency else 1.0
        self.latency += weight * (seconds - self.latency)
        self._service += weight * (seconds / load - self._service)

    def joined(self, threads: int) -> None:
        self.threads = max(1, threads)
        self.is_foreign = False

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
        is_foreign = isinstance(fault, Refusal) and fault.status == 409
        self.error = explain(self.remote.worker, fault)
        if self._backoff == _FIRST_BACKOFF or is_foreign != self.is_foreign:
            LOG.warning("%s It is set aside, and tried again.", self.error)
        self.is_foreign = is_foreign
        self.not_before = time.monotonic() + self._backoff * _JITTER.uniform(0.5, 1)
        self._backoff = min(2 * self._backoff, _LONGEST_BACKOFF)
        self.withdraw()

    def withdraw(self) -> None:
        """Takes back all that was asked of it."""
        self.threads = 0
        for call in self.calls:
            call.abort()
        if self.joining is not None:
            self.joining.abort()
