"""Tunes the prefetch window, by the same rule as the Java loader."""

from __future__ import annotations

import bisect
import heapq
import itertools
import re
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from ._errors import in_range

_LARGEST_TUNED = 64  # Each batch in flight has a thread.
_FIRST_SIZE = 2
_HISTORY = 512
_SPAN = 16  # Rates are taken over so many batches.
_TOLERANCE = 0.01  # The share of throughput that is given up for a smaller window.
_HUNGRY = 0.05  # A trainer that waits for more of its time under any window is faster than the source.
_EVIDENCE_TO_SHRINK = 8
_FIRST_BATCHES = 64  # It decides after each of these, and then once in a period.
_PERIOD = 0.5  # A decision takes some milliseconds of the trainer's thread.
_STAGE = re.compile(r"(queue|sample|gather);dur=([0-9]{1,9}(?:\.[0-9]+)?)")


class Timing(NamedTuple):
    """A batch's seconds on a worker's thread (`service`), and in transfer and ``prepare`` (`delay`)."""

    service: float
    delay: float

    @staticmethod
    def of(latency: float, server_timing: str) -> Timing:
        """Time in a worker's queue is neither, since the window itself causes it."""
        stages = {name: float(millis) / 1000 for name, millis in _STAGE.findall(server_timing)}
        return Timing(
            stages.get("sample", 0) + stages.get("gather", 0),
            max(0, latency - sum(stages.values())),
        )


class WindowControl:
    """Unless it is fixed, the smallest window under which the last batches would have flowed as fast.

    It reads no clock: time passes by the steps and waits that it is told of.
    """

    def __init__(self, fixed: int | None, waits_for_events: bool = False) -> None:
        self.size = _FIRST_SIZE if fixed is None else in_range("window", fixed, 1, 1024)
        self._fixed = fixed is not None
        self._waits_for_events = waits_for_events
        self._history: deque[tuple[float, float, float]] = deque(maxlen=_HISTORY)
        self._delivered = 0
        self._since_decision = 0.0
        self._cycles: deque[float] = deque(maxlen=_HISTORY)
        self._on_the_way = 0.0

    def most_in_flight(self, threads: int) -> int:
        """Two for each thread, and those that travel. More would only queue at the workers."""
        if self._fixed:
            return self.size
        return int(min(_LARGEST_TUNED, 2 * threads + self._on_the_way))

    def delivered(self, step: float, wait: float, timing: Timing, threads: int, affordable: int) -> None:
        """Tells of a delivery, after a step on the batch before and then a wait."""
        self._delivered += 1
        # The first batches pay for cold code and cold pages.
        if self._fixed or self._delivered < _FIRST_SIZE:
            return
        self._history.append((step, timing.service, 0.0 if self._waits_for_events else timing.delay))
        self._cycles.append(step + wait)
        self._since_decision += step + wait
        if self._delivered > _FIRST_BATCHES and self._since_decision < _PERIOD:
            return
        self._since_decision = 0.0
        history = list(self._history)
        _, services, delays = zip(*history, strict=True)
        # Longer delays may be due to the requests themselves, so it goes by the shortest, and by twice the
        # best rate that it has seen, which leaves room to find a better one.
        threads_rate = threads / max(1e-9, sum(services) / len(history))
        self._on_the_way = min(delays) * min(2 * _best_rate(self._cycles), threads_rate)
        largest = min(affordable, _LARGEST_TUNED)
        wanted = self._smallest_that_feeds(history, threads, min(largest, len(history)))
        self.size = min(
            largest,
            max(self.size, wanted) if len(history) < _EVIDENCE_TO_SHRINK else wanted,
        )

    def _smallest_that_feeds(
        self, history: Sequence[tuple[float, float, float]], threads: int, largest: int
    ) -> int:
        in_flight = self.most_in_flight(threads)
        best, waited = _replay(history, largest, threads, in_flight)
        smallest = 1 + bisect.bisect_left(
            range(1, largest),
            True,
            key=lambda size: _replay(history, size, threads, in_flight)[0] <= (1 + _TOLERANCE) * best,
        )
        # The replay knows nothing of the time that threads take to wake, so a hungry trainer's source
        # gets work to spare.
        return max(smallest, in_flight) if waited > _HUNGRY * best else smallest


def _best_rate(cycles: Sequence[float]) -> float:
    span = min(_SPAN, len(cycles))
    times = [0.0, *itertools.accumulate(cycles)]
    return span / max(1e-9, min(end - start for start, end in zip(times, times[span:], strict=False)))


def _replay(
    history: Sequence[tuple[float, float, float]], window: int, threads: int, in_flight: int
) -> tuple[float, float]:
    """The time from the first delivery to the last, and how much of it the trainer would wait.

    Each delivery asks for the batch one window on, once few enough are in flight. The first free
    thread makes it.
    """
    delivered: list[float] = []
    busy_until = [0.0] * min(threads, len(history))
    arrivals = [0.0] * in_flight
    waited = 0.0
    for i, (step, service, delay) in enumerate(history):
        made = max(delivered[i - window] if i >= window else 0.0, busy_until[0], arrivals[0]) + service
        heapq.heapreplace(busy_until, made)
        heapq.heapreplace(arrivals, made + delay)
        wanted = delivered[-1] + step if delivered else made + delay
        delivered.append(max(wanted, made + delay))
        waited += delivered[-1] - wanted
    return delivered[-1] - delivered[0], waited
