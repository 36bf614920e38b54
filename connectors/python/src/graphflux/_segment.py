"""Maps the memory that a worker on this machine shares."""

from __future__ import annotations

import mmap
import os
import re
import sys
import weakref
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

START = 64
"""Where a segment's record batch starts. Its name comes before."""

_MOST_SEGMENTS = 128  # Each mapping keeps a file descriptor.
_NAME = re.compile("[0-9a-f]{32}")
_mapped: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()


def may_map() -> bool:
    return sys.platform == "linux" and len(_mapped) < _MOST_SEGMENTS


class Notice(NamedTuple):
    """A worker's response that says which shared-memory segment holds a batch."""

    segment: str
    ticket: str
    pid: int
    fd: int
    capacity: int
    length: int

    @staticmethod
    def read(json: Mapping[str, Any]) -> Notice:
        values: list[Any] = [json.get(key) for key in Notice._fields]
        notice = Notice(*values)
        if not (
            all(isinstance(name, str) and _NAME.fullmatch(name) for name in values[:2])
            and all(type(number) is int and number >= 0 for number in values[2:])
            and START + notice.length <= notice.capacity
        ):
            raise ValueError("it is not a notice of shared memory")
        return notice

    def map(self) -> NDArray[np.uint8]:
        """Raises ``OSError`` if the segment is out of reach, as that of another user or PID namespace is."""
        path = f"/proc/{self.pid}/fd/{self.fd}"
        expected = f"/memfd:graphflux-{self.segment} (deleted)"
        if os.readlink(path) != expected:
            raise OSError(f"{path} is not the segment")
        descriptor = os.open(path, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            # The worker's number may have come to mean another file meanwhile.
            same = os.readlink(f"/proc/self/fd/{descriptor}") == expected
            if not same or os.fstat(descriptor).st_size != self.capacity:
                raise OSError(f"{path} is not the segment")
            mapping = mmap.mmap(descriptor, self.capacity)
        finally:
            os.close(descriptor)
        if mapping[:32] != self.segment.encode():
            raise OSError(f"{path} does not bear the segment's name")
        _mapped.add(mapping)
        return np.frombuffer(mapping, np.uint8)
