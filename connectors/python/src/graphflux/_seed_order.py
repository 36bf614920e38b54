"""The order of an epoch's seeds, as SeedOrder.java gives it. It is the same in all releases."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

_ROUNDS = 12
_FEWEST_BITS = 8
_ALL_BITS = (1 << 64) - 1


def _mix(key: Any, index: Any) -> Any:
    """Of Python's integers, or of arrays of uint64."""
    value = (key + (index + 1) * 0x9E3779B97F4A7C15) & _ALL_BITS
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 & _ALL_BITS
    value = (value ^ value >> 27) * 0x94D049BB133111EB & _ALL_BITS
    return value ^ value >> 31


def seed_order(count: int, seed: int, epoch: int) -> NDArray[np.int64]:
    """A Feistel network permutes a power of four, and is applied again to a number that is too large."""
    key = 0
    for part in len(name := b"seed order"), *name, seed, epoch:
        key = _mix(key, part)
    half = (max(_FEWEST_BITS, (count - 1).bit_length()) + 1) // 2
    mask = (1 << half) - 1
    round_keys = np.array([[_mix(key, each)] for each in range(_ROUNDS)], np.uint64)
    left, right = np.divmod(np.arange(1 << 2 * half), mask + 1)
    for table in (_mix(round_keys, np.arange(mask + 1, dtype=np.uint64)) & mask).astype(np.int64):
        left, right = right, left ^ table[right]
    permuted: NDArray[np.int64] = left << half | right
    order = permuted[:count].copy()
    walking = np.flatnonzero(order >= count)
    while len(walking):
        order[walking] = permuted[order[walking]]
        walking = walking[order[walking] >= count]
    return order
