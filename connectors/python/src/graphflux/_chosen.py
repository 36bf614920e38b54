"""Batches whose seeds a torch sampler, or the caller, chooses."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from ._window import Position


def positions(indices: Any, count: int) -> NDArray[np.int64]:
    """The places in a list of so many items that indexing a tensor with `indices` would take."""
    given = np.asarray(indices.cpu() if hasattr(indices, "cpu") else indices).reshape(-1)
    if given.dtype == bool and len(given) == count:
        return np.flatnonzero(given)
    if given.size and given.dtype.kind not in "iu":
        raise TypeError(f"The indices of a batch must be integers, not {given.dtype}.")
    if (wrong := given[(given < -count) | (given >= count)]).size:
        raise IndexError(f"A batch has the index {wrong[0]}, but the loader has {count} items.")
    return given.astype(np.int64) % max(count, 1)


def request(epoch: int, step: int, seeds: NDArray[Any]) -> tuple[int, int, bytes]:
    """The number keys the draws. It depends on the seeds, so that ranks in one step do not draw alike."""
    body = seeds.astype("<i8").tobytes()
    return epoch, xxhash.xxh3_64_intdigest(body, step) >> 12, body


class Chosen:
    """The Schedule of one pass over a torch sampler. It reads indices lazily, so a pass may be endless."""

    def __init__(self, batches: Iterator[NDArray[Any]]) -> None:
        self._batches = batches
        self._unasked: deque[NDArray[Any]] = deque()
        self._read = 0

    def has(self, step: Position) -> bool:
        if step.number == self._read and (seeds := next(self._batches, None)) is not None:
            self._unasked.append(seeds)
            self._read += 1
        return step.number < self._read

    def ask(self, step: Position) -> tuple[int, int, object]:
        return request(*step, self._unasked.popleft())

    def after(self, step: Position) -> Position:
        return Position(step.epoch, step.number + 1)

    def is_due(self, step: Position, epoch: int, ahead: int) -> bool:
        return self.has(step)
