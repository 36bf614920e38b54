"""The life cycle that Stream, Follower and OnDemand share."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import Any, TypeVar

from ._errors import GraphFluxError
from ._window import finalize_elsewhere

_C = TypeVar("_C", bound="Closing")


class Closing:
    """Closes its `_parts` on close(), after a with block, or when it is garbage collected."""

    _closed = True

    def close(self) -> None:
        """Ends its threads and connections, and releases any worker that it started. Batches stay valid."""
        if not self._closed and self._pid == os.getpid():
            self._closed = True
            _close(self._parts())

    def __enter__(self: _C) -> _C:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def __del__(self) -> None:
        if not self._closed:
            self._elsewhere(functools.partial(_close, self._parts()))

    def __reduce__(self) -> str:
        raise TypeError(f"The {type(self).__name__} cannot be pickled or copied. Make one in each process.")

    def _mark_open(self) -> None:
        self._pid = os.getpid()
        self._closed = False

    def _check_open(self) -> None:
        if self._pid != os.getpid():
            name = type(self).__name__
            raise GraphFluxError(f"The {name} does not survive a fork. Make it in the process that uses it.")
        if self._closed:
            raise ValueError(f"The {type(self).__name__} is closed. Make a new one.")

    def _parts(self) -> list[Any]:
        """What has to be closed, in order."""
        raise NotImplementedError

    def _elsewhere(self, work: Callable[[], None]) -> None:
        if self._pid == os.getpid():
            finalize_elsewhere(work)


def _close(parts: list[Any]) -> None:
    for part in parts:
        part.close()
