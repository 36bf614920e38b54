"""The base class of Follower and OnDemand."""

from __future__ import annotations

import contextlib
from typing import Any, Generic

from ._as_sampled import AsSampled
from ._closing import Closing
from ._errors import LARGEST, in_range
from ._features import Given
from ._local import Jars
from ._pool import Pool
from ._service import P, Service
from ._source import open_source
from ._worker_pool import WorkerPool


class Client(Closing, Generic[P]):
    """Owns a source of data, a worker pool on it, and the buffers for its batches."""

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
            raise TypeError(f"{type(self).__name__} takes workers or a store's path, not a graph in memory.")
        self._pool = Pool(in_range("memory", memory, 1, LARGEST))
        with contextlib.ExitStack() as opened:
            self._source = open_source(data, sampler_jars=sampler_jars)
            opened.callback(self._source.close)
            self._output = AsSampled(self._source, device, pin_memory, raw, device_memory, features)
            self._worker_pool = WorkerPool(self._source.workers, service, self._pool)
            opened.pop_all()
        self._mark_open()

    def _parts(self) -> list[Any]:
        return [self._worker_pool, self._output.features, self._pool, self._source]
