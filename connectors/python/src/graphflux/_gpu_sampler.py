"""Draws a loader's hops on its GPU. The worker then sends only each batch's seeds."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import threading
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ._batch import Batch
from ._cuda import OutOfMemory
from ._device_pool import DeviceLease, DevicePool
from ._errors import Differs, GraphFluxError
from ._graph_column import RowReader
from ._handoff import Handoff
from ._held import Held
from ._lanes import Edges, Lanes, Program, other_batch
from ._message import respell
from ._on_device import OnDevice
from ._pool import lease_of
from ._remote import Receipt
from ._schema import parse_relation
from ._service import LOG
from ._sizes import spell
from ._source import Source
from ._tables import tables_of
from ._worker_pool import WorkerPool


def refuse(reason: object) -> ValueError:
    return ValueError(f"sample_on='gpu': {reason} Pass sample_on='cpu', or leave it out.")


class GpuSampler:
    """Any number of threads may complete batches at once. `size` is None for the default allowance.

    Unless it `is_asked` for, the worker makes whole batches whenever the GPU cannot.
    """

    def __init__(
        self,
        source: Source,
        worker_pool: WorkerPool[Receipt],
        handoff: Handoff,
        size: int | None,
        is_asked: bool,
    ) -> None:
        self._worker_pool = worker_pool
        self._handoff = handoff
        self._gpu = handoff.gpu
        self._size = size
        self._is_asked = is_asked
        self._shared = tables_of(handoff.gpu)
        self._buffers = DevicePool(handoff.gpu)
        self._reader = RowReader(source.workers)
        self._fields = {(*field.place, field.name): field for field in worker_pool.pinned.schema.fields}
        stored = source.info["node_types"]
        self._columns = [
            field
            for (scope, owner, name), field in self._fields.items()
            if scope == "nodes" and name in stored[owner]["columns"]
        ]
        self._ids_only = Held({(field.place[1], field.name): None for field in self._columns})
        self._empty = {name for name in self._ids_only.columns if not stored[name[0]]["count"]}
        self._seeds_only = Held(self._ids_only.columns, draws_hops=True)
        self._lanes: Lanes | None = None
        self._has_tried = False
        self._closed = False
        self._drawing = 0
        self._changed = threading.Condition()

    def start(self) -> None:
        """Has the GPU sample from the next request on, or raises why it cannot."""
        with self._shared.filling:
            self._start()

    def follow_tables(self) -> None:
        """Unless it is asked for, the GPU samples only while it holds every node column whole.

        Rows that are asked for by id cost the host several times what the worker's own sampling does. The
        caller holds the filling lock.
        """
        if self._is_asked:
            return
        held = self._worker_pool.held.columns
        whole = {name for name, table in held.items() if table is None or table.bits is None}
        if whole >= self._ids_only.columns.keys() - self._empty:
            self._start()
        else:
            self._stop(self._lanes)

    def complete(self, batch: Batch) -> Batch:
        """The whole batch, as the worker would have sent it, of one that may have only its seeds."""
        while batch._request is not None:
            with self._use() as lanes:
                if lanes is not None and self._draw(lanes, batch):
                    self._add_rows(batch, self._worker_pool.held)
                    return batch
            self._stop(lanes)
            if not self._is_asked or self._closed:
                return self._worker_pool.fetch_now((batch.epoch, batch.number, None), self._worker_pool.held)
            self.start()
        return batch

    def close(self) -> None:
        self._closed = True
        self._reader.close()
        if self._gpu.is_usable():
            self._stop(self._lanes)
            self._shared.leave(self)  # This also stops a copy of the edges that is under way.
            self._buffers.most_idle = 0
            self._buffers.trim(0)

    def _start(self) -> None:
        """Copies the edges, and proves the GPU on the first batch."""
        if self._has_tried or not self._worker_pool.pinned.batches:
            return
        try:
            with contextlib.ExitStack() as opened:
                opened.callback(self._shared.leave, self)
                program = json.loads(bytes(self._worker_pool.only_remote().read_program("")))
                for field in self._columns:
                    if field.dtype is None:
                        raise ValueError(f"A GPU does not gather the text column {field.name!r}.")
                open_lanes = functools.partial(
                    Lanes, self._gpu, program, self._edges(program), self._is_asked
                )
                lanes = (
                    self._handoff.with_room(open_lanes, is_needed=True) if self._is_asked else open_lanes()
                )
                opened.callback(lanes.close)
                self._prove(lanes)
                with self._changed:
                    if not self._closed:
                        self._lanes, self._has_tried = lanes, True
                        self._worker_pool.seeds_only = self._seeds_only
                        opened.pop_all()
                        LOG.info("%s samples the batches, from %s.", self._gpu, lanes.edges.description)
        except Differs:
            raise
        except (ValueError, GraphFluxError) as error:
            if self._is_asked:
                raise refuse(respell(error.args[0])) from None
            self._has_tried = True
            is_expected = isinstance(error, ValueError) or self._closed
            (LOG.info if is_expected else LOG.warning)("The CPU samples. %s", error)

    def _edges(self, program: Program) -> Edges:
        """Those of another loader, or a new copy."""
        room = self._shared.room(self, self._size, settles=not self._is_asked)
        remote = self._worker_pool.only_remote()
        places = [False, True] if self._is_asked else [False]
        for is_on_host in places:
            if found := self._shared.share(self, (program["graph"], is_on_host), Edges):
                return found
        for is_on_host in places:
            if program["graph_bytes"] <= (_host_memory() if is_on_host else room):
                with contextlib.suppress(OutOfMemory):
                    edges = Edges(self._gpu, program, is_on_host)
                    self._shared.add(self, (program["graph"], is_on_host), edges)
                    edges.fill(
                        program, lambda index, into: remote.read_program(f"/pieces/{index}", into.data)
                    )
                    return edges
        raise ValueError(
            f"The edges take {spell(program['graph_bytes'])}, which does not fit device_memory"
            + (" or the host's memory." if self._is_asked else ".")
        )

    def _prove(self, lanes: Lanes) -> None:
        expected = self._worker_pool.fetch_now((0, 0, None), self._ids_only)
        drawn = self._worker_pool.fetch_now((0, 0, None), self._seeds_only)
        if drawn._request is None or not self._draw(lanes, drawn):
            raise ValueError(f"{self._gpu} has no room for the edges and a batch.")
        for each in *lanes.program["outputs"], *lanes.program["hop_counts"]:
            own, other = (np.asarray(_frame(batch, each)[each["name"]]) for batch in (drawn, expected))
            if own.tobytes() != other.tobytes():
                raise other_batch(self._gpu)

    def _draw(self, lanes: Lanes, batch: Batch) -> bool:
        """Puts the hops in a batch, unless the GPU has no room."""
        assert batch._request is not None
        origin = lease_of(batch._request)
        if origin is not None and not self._closed:
            self._buffers.most_idle = origin.pool.most_idle
        try:
            drawn = lanes.draw(batch._request, self._take)
        except OutOfMemory:
            if self._is_asked:
                raise
            return False
        if drawn is None:
            return False
        for each, offset in zip(lanes.program["outputs"], drawn.offsets, strict=True):
            field, count = (
                self._fields[each["scope"], each["owner"], each["name"]],
                int(drawn.cells[each["cell"]]),
            )
            assert field.dtype is not None
            shape = (2, count) if field.place[0] == "relation" else (count, *field.shape)
            _frame(batch, each)[field.name] = OnDevice(drawn.lease, offset, shape, field.dtype, origin)
        for each in lanes.program["hop_counts"]:
            _frame(batch, each)[each["name"]] = np.diff(drawn.cells[each["cells"]])
        batch._request, batch.sampled_on = None, "gpu"
        return True

    def _take(self, size: int, stream: int) -> DeviceLease:
        take = functools.partial(self._buffers.take, size, stream, reader=self._gpu.stream)
        return self._handoff.with_room(take, is_needed=self._is_asked)

    def _add_rows(self, batch: Batch, held: Held) -> None:
        """The host reads a type's ids only if it has to fetch rows that no table holds."""
        batch._held, batch._missed = held, {}
        for field in self._columns:
            name, nodes = (field.place[1], field.name), batch.nodes[field.place[1]]
            ids = nodes["n_id"]
            if name in held.columns:
                table = held.columns[name]
                missed = batch._missed[name] = np.empty(0, np.int32) if table is None else table.missed(ids)
                ids = np.asarray(ids)[missed] if len(missed) else missed
            nodes[field.name] = self._reader.read(*name, field.element, field.shape, batch.graph_version, ids)

    @contextlib.contextmanager
    def _use(self) -> Iterator[Lanes | None]:
        with self._changed:
            lanes = self._lanes
            self._drawing += 1
        try:
            yield lanes
        finally:
            with self._changed:
                self._drawing -= 1
                self._changed.notify_all()

    def _stop(self, lanes: Lanes | None) -> None:
        """The worker takes over. If the GPU is asked for, the next batch starts it again, with less room."""
        with self._changed:
            if lanes is None or lanes is not self._lanes:
                return
            self._lanes = None
            if not self._is_asked:
                self._worker_pool.seeds_only = None
            self._changed.wait_for(lambda: not self._drawing)
            lanes.close()
            self._shared.leave(self)
            self._has_tried = self._closed or not self._is_asked


def _frame(batch: Batch, field: Mapping[str, Any]) -> dict[str, Any]:
    owner = field["owner"]
    return (
        batch.nodes[owner] if field["scope"] in ("nodes", "node_type") else batch.edges[parse_relation(owner)]
    )


def _host_memory() -> int:
    """The most that is page-locked: half of the machine's memory, since the store needs its pages too."""
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
