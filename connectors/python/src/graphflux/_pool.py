"""The buffers of one stream, within its budget."""

from __future__ import annotations

import mmap
import os
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_forks = 0


def _count_fork() -> None:
    global _forks
    _forks += 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_count_fork)


class NoRoom(Exception):
    """A batch must wait until the trainer has taken those before it."""


@dataclass(eq=False)
class Buffer:
    """Private memory, or else a segment that is shared with the worker that is its ``owner``."""

    memory: NDArray[np.uint8]
    owner: object = None
    name: str = ""
    ticket: str = ""
    page_lock: object = None  # Set by the first copy to a GPU.


def own_pages(size: int) -> NDArray[np.uint8]:
    """Memory that shares no page with any other, since a GPU's driver locks whole pages."""
    memory = np.empty(size + 2 * mmap.PAGESIZE, np.uint8)
    return memory[-memory.ctypes.data % mmap.PAGESIZE :][:size]


class Lease:
    """One use of a buffer. It is the base of every view, so it ends with the last array or tensor."""

    def __init__(self, pool: Pool, buffer: Buffer) -> None:
        self.buffer = buffer
        self.counted = len(buffer.memory)
        self.__array_interface__ = buffer.memory.__array_interface__
        self.pool = pool
        self.end = 0  # Where the bytes in use end.
        self._forks = _forks
        pool.lent.add(buffer)

    def bytes(self, start: int, length: int) -> NDArray[np.uint8]:
        self.end = max(self.end, start + length)
        return np.asarray(self)[start : start + length]

    def __del__(self) -> None:
        if self._forks != _forks:
            self.buffer.ticket = ""  # A forked child sees the same segment, and may still read it.
        self.pool.give_back(self.buffer, self.counted)


def lease_of(array: NDArray[Any]) -> Lease | None:
    """The lease whose buffer an array views, if any."""
    base: object = array
    while isinstance(base, np.ndarray):
        base = base.base
    return base if isinstance(base, Lease) else None


class Pool:
    """Counts buffers that are idle or prefetched. Those that the trainer has are its own.

    The batch that an iterator needs first always gets a buffer, and the others leave room for it.
    """

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.most_idle = 2
        self.held = 0
        # Or the collector would finalize a buffer's page lock along with a lease that it finds in a cycle.
        self.lent: set[Buffer] = set()
        self._largest = 0
        self._idle: list[Buffer] = []
        self._returned: deque[tuple[Buffer, int]] = deque()
        self._lock = threading.Lock()

    def fits(self, batches: int) -> bool:
        """Whether so many batches are likely to fit at once."""
        return batches * self._largest <= self.budget

    def affordable(self) -> int:
        """The largest window that fits beside the trainer's batch, at the largest size seen."""
        return max(1, self.budget // max(1, self._largest) - 1)

    def expect(self, size: int) -> None:
        """Tells of a batch that takes so many bytes somewhere else."""
        self._largest = max(self._largest, size)

    def private(self, length: int, first: bool) -> Lease:
        with self._locked():
            fitting = [each for each in self._idle if each.owner is None and len(each.memory) >= length]
            if fitting:
                self._idle.remove(fitting[-1])
                return Lease(self, fitting[-1])
            # An eighth more, so that the next batches fit too.
            size = max(length, min(length + length // 8, self.budget))
            self._make_room(size, first)
            buffer = Buffer(own_pages(size))
            self.held += size
            return Lease(self, buffer)

    def adopt(self, segment: Buffer, first: bool) -> Lease:
        with self._locked():
            self._make_room(len(segment.memory), first)
            self.held += len(segment.memory)
            return Lease(self, segment)

    def segment(self, owner: object) -> Lease | None:
        """An idle segment of one worker's, if there is any."""
        with self._locked():
            for buffer in reversed(self._idle):
                if buffer.owner is owner:
                    self._idle.remove(buffer)
                    return Lease(self, buffer)
            return None

    def hand_over(self, lease: Lease) -> None:
        with self._locked():
            self.held -= lease.counted
            lease.counted = 0

    def give_back(self, buffer: Buffer, counted: int) -> None:
        """Never waits: the garbage collector may call it on a thread that has the lock."""
        self.lent.discard(buffer)
        self._returned.append((buffer, counted))
        self._settle()

    def close(self) -> None:
        with self._locked():
            self.most_idle = 0
            self._trim(0)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        finally:
            self._settle()

    def _settle(self) -> None:
        while self._returned and self._lock.acquire(blocking=False):
            try:
                while self._returned:
                    buffer, counted = self._returned.popleft()
                    self.held -= counted
                    if buffer.owner is None or buffer.ticket:
                        self._idle.append(buffer)
                        self.held += len(buffer.memory)
                        self._trim(0)
            finally:
                self._lock.release()

    def _make_room(self, size: int, first: bool) -> None:
        self._largest = max(self._largest, size)
        in_use = self.held - sum(len(each.memory) for each in self._idle)
        if not first and in_use + size + self._largest > self.budget:
            raise NoRoom
        self._trim(size)

    def _trim(self, room: int) -> None:
        while self._idle and (self.held + room > self.budget or len(self._idle) > self.most_idle):
            self.held -= len(self._idle.pop(0).memory)
