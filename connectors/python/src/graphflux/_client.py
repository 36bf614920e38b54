"""What a follower and seeds on demand share: a source, a fleet on it, and their lifetime."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from ._as_sampled import AsSampled
from ._errors import LARGEST, GraphFluxError, in_range
from ._features import Given
from ._fleet import Fleet
from ._local import Jars
from ._pool import Pool
from ._service import P, Service
from ._source import open_source
from ._window import finalize_elsewhere

_C = TypeVar("_C", bound="Client[Any]")


class Client(Generic[P]):
    """One that is dropped closes itself."""

    _closed = True

    def __init__(
        self,
        data: Any,
        service: Service[P],
        memory: int,
        device: Any,
        pin_memory: bool,
        raw: bool,
        device_memory: int | str | None = 0,
        features: Given | None = None,
        sampler_jars: Jars | None = None,
    ) -> None:
        if hasattr(data, "stores"):
            raise TypeError(f"{type(self).__name__} takes workers or a store's path, and no graph in memory.")
        self._pool = Pool(in_range("memory", memory, 1, LARGEST))
        with contextlib.ExitStack() as opened:
            self._source = open_source(data, sampler_jars=sampler_jars)
            opened.callback(self._source.close)
            self._output = AsSampled(self._source, device, pin_memory, raw, device_memory, features)
            self._fleet = Fleet(self._source.workers, service, self._pool)
            opened.pop_all()
        self._pid = os.getpid()
        self._closed = False

    def _check_open(self) -> None:
        if self._pid != os.getpid():
            name = type(self).__name__
            raise GraphFluxError(f"The {name} does not survive a fork. Make it in the process that uses it.")
        if self._closed:
            raise ValueError(f"The {type(self).__name__} is closed. Make a new one.")

    def close(self) -> None:
        """Ends its connections, and lets go of a worker that was started. Batches stay valid."""
        if not self._closed and self._pid == os.getpid():
            self._closed = True
            _close(self._parts())

    def _parts(self) -> list[Any]:
        """What has to be closed, in order."""
        return [self._fleet, self._output.features, self._pool, self._source]

    def _elsewhere(self, work: Callable[[], None]) -> None:
        if self._pid == os.getpid():
            finalize_elsewhere(work)

    def __enter__(self: _C) -> _C:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def __del__(self) -> None:
        if not self._closed:
            self._elsewhere(functools.partial(_close, self._parts()))

    def __reduce__(self) -> str:
        raise TypeError(f"The {type(self).__name__} cannot be pickled or copied. Make one in each process.")


def _close(parts: list[Any]) -> None:
    for part in parts:
        part.close()
