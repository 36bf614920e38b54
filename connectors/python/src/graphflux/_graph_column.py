"""The graph's own columns, read from workers by node id."""

from __future__ import annotations

import contextlib
import itertools
import math
import threading
import time
import weakref
from typing import Any
from urllib.parse import urlencode

import numpy as np
from numpy.typing import NDArray

from ._errors import GraphFluxError
from ._http import Call, Connections, Refusal
from ._names import Names
from ._schema import ELEMENTS
from ._source import open_source
from ._workers import FAULTS, Workers, connector, explain, look_up

_LARGEST_REQUEST = 16 << 20
_PAUSE = 0.1


class RowReader:
    """Asks the workers in turn, and another if one fails. Any thread may use it."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._connect = connector(workers)
        self._connections: dict[object, Connections] = {}
        self._turns = itertools.count()
        self._calls: set[Call] = set()
        self._closed = threading.Event()
        self._listed: list[Connections] = []
        weakref.finalize(self, _close, self._connections)

    def read(
        self, node_type: str, column: str, element: str, shape: tuple[int, ...], version: str, ids: Any
    ) -> NDArray[Any]:
        target = "POST /v1/rows?" + urlencode({"graph": version, "type": node_type, "column": column})
        wanted = np.ascontiguousarray(ids, "<i8")
        rows = np.empty((len(wanted), *shape), ELEMENTS[element])
        most = max(1, _LARGEST_REQUEST // max(8, rows.itemsize * math.prod(shape)))
        for start in range(0, len(wanted), most):
            self._fetch(target, _bytes(wanted[start : start + most]), _bytes(rows[start : start + most]))
        return rows

    def close(self) -> None:
        self._closed.set()
        for call in list(self._calls):
            call.abort()
        _close(self._connections)

    def _fetch(self, target: str, ids: memoryview, into: memoryview) -> None:
        give_up = time.monotonic() + self._workers.patience
        while True:
            listed, faults = self._listed or self._look_up(), {}
            turn = next(self._turns) % len(listed)
            for worker in listed[turn:] + listed[:turn]:
                try:
                    return self._ask(worker, target, ids, into)
                except FAULTS as fault:
                    faults[worker] = fault
                if self._closed.is_set():
                    raise ValueError("Rows cannot be read after close().")
            refusals = [each for each in faults.values() if isinstance(each, Refusal) and each.status < 500]
            if any(each.status == 400 for each in refusals):
                raise ValueError(str(next(each for each in refusals if each.status == 400)))
            if len(refusals) == len(faults) or time.monotonic() > give_up:
                raise GraphFluxError(" ".join(explain(*each) for each in faults.items()))
            self._closed.wait(_PAUSE)
            self._look_up()

    def _ask(self, worker: Connections, target: str, ids: memoryview, into: memoryview) -> None:
        call = Call()
        self._calls.add(call)
        try:
            if self._closed.is_set():
                raise ConnectionAbortedError
            with worker.request(call, target, ids) as response:
                if response.length != len(into):
                    raise ValueError("it has not as many bytes as the rows that were asked for")
                response.read_into(into)
        finally:
            self._calls.discard(call)

    def _look_up(self) -> list[Connections]:
        found = look_up(self._workers, [each.endpoint for each in self._listed])
        self._listed = [self._connections.setdefault(each, self._connect(each)) for each in found]
        return self._listed


def _bytes(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _close(connections: dict[object, Connections]) -> None:
    for worker in list(connections.values()):
        worker.close()


class GraphColumn:
    """A node column of the graph as a ``FeatureSource``, for a source of your own to wrap.

    Args:
        data: What a loader takes: a graph, a store's path, workers' addresses, or Workers.
        name: The attribute, or for a typed graph its node type and the attribute.
        commit: The version of a live graph; by default the latest.
    """

    def __init__(self, data: Any, name: str | tuple[str, str], *, commit: int | None = None) -> None:
        with contextlib.ExitStack() as opened:
            self._source = open_source(data, commit=commit)
            opened.callback(self._source.close)
            names = Names(self._source)
            node_type, attribute = names.node_attribute(name, "GraphColumn")
            column = names.numeric_column(node_type, attribute)
            if column is None:
                raise ValueError(f"GraphColumn: the workers have no node column of numbers called {name!r}.")
            opened.pop_all()
        described = names.info(node_type)["columns"][column]
        self.dtype: Any = described["dtype"]
        self.shape: tuple[int, ...] = tuple(described.get("shape", ()))
        self.version: str = self._source.info["version"]
        self._column = node_type, column
        self._reader = RowReader(self._source.workers)

    def rows(self, ids: Any) -> NDArray[Any]:
        """A row for each node id. bfloat16 comes as the uint16 of its bits."""
        wanted = np.asarray(ids)
        if wanted.ndim != 1 or (wanted.size and wanted.dtype.kind not in "iu"):
            raise ValueError(f"ids must be a row of integers, not {wanted.dtype} of shape {wanted.shape}.")
        return self._reader.read(*self._column, self.dtype, self.shape, self.version, wanted)

    def close(self) -> None:
        """Ends its connections, and lets go of a worker that was started."""
        self._reader.close()
        self._source.close()

    def __enter__(self) -> GraphColumn:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()
