"""Completes a batch with the node columns that did not come whole from its worker."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

from . import _sizes
from ._batch import Batch
from ._cache import Cache, Probes, Seen
from ._feature_source import CheckedSource, FeatureSource
from ._gpu_sampler import GpuSampler, refuse
from ._graph_column import RowReader
from ._held import Held, NodeColumn
from ._names import Names
from ._node_column import Column
from ._output import Fields, Output
from ._schema import Schema
from ._worker_pool import WorkerPool

Given = Mapping[Any, FeatureSource]
"""A user's sources, by attribute or by node type and attribute."""

_OF_THE_SAMPLER = ("n_id", "e_id", "edge_index", "batch", "ptr", "input_id", "batch_size", "num_nodes")


def own_sources(names: Names, given: Given | None) -> dict[NodeColumn, CheckedSource]:
    """The sources by node type and attribute."""
    if given is not None and not isinstance(given, Mapping):
        raise TypeError("features is a dictionary, such as {'x': source} or {('paper', 'x'): source}.")
    own = {}
    for name, source in (given or {}).items():
        node_type, attribute = names.node_attribute(name, "features")
        if attribute in _OF_THE_SAMPLER:
            raise ValueError(f"features: {attribute!r} is a field of every batch. Choose another name.")
        own[node_type, attribute] = CheckedSource(source, repr(name))
    return own


def allowance(device: Any, device_memory: int | str | None) -> int | None:
    """The bytes of features that may lie on the GPU, or None for the default."""
    size = None if device_memory is None else _sizes.parse("device_memory", device_memory)
    if size and device is None:
        raise ValueError("device_memory needs the GPU to be named. Pass device='cuda' too.")
    return 0 if device is None else size


class Features:
    """The last steps of one stream's batches: a user's sources, the tables on a GPU, and the output."""

    def __init__(
        self, names: Names, own: Mapping[NodeColumn, CheckedSource], output: Output, size: int | None
    ) -> None:
        self._names = names
        self._own = own
        self._output = output
        self._size = 0 if output.handoff is None else size
        self._replaced = {
            (node_type, column): None
            for node_type, attribute in own
            if (column := names.numeric_column(node_type, attribute)) is not None
        }
        self._reader = RowReader(names.source.workers) if self._size != 0 else None
        self._cache: Cache | None = None
        self._sampler: GpuSampler | None = None

    def attach(self, worker_pool: WorkerPool[Any], probes: Probes, sample_on: str = "cpu") -> None:
        """To be called before the first batch is asked for."""
        worker_pool.held = Held(self._replaced)
        source, handoff, is_asked = self._names.source, self._output.handoff, sample_on == "gpu"
        if is_asked and handoff is None:
            raise refuse("The batches do not go to a CUDA GPU, which device= chooses.")
        if is_asked and not source.is_local:
            raise refuse("A GPU samples only data in memory or a store's path, and not workers' graphs.")
        if handoff is None:
            return
        if is_asked or (sample_on == "auto" and source.is_local and self._size != 0):
            self._sampler = GpuSampler(source, worker_pool, handoff, self._size, is_asked)
            if is_asked:
                self._sampler.start()
        if self._size != 0:
            self._cache = Cache(source, worker_pool, probes, handoff, self._size, self._sampler)

    def with_hops(self, batch: Batch) -> Batch:
        """The batch, with its hops drawn on the GPU if the worker has left them out."""
        return batch if self._sampler is None else self._sampler.complete(batch)

    def check_replaced(self, schema: Schema) -> None:
        for field in schema.fields:
            if field.varies and field.place[0] == "nodes" and (field.place[1], field.name) in self._replaced:
                raise ValueError(
                    f"features: the plan hides or shifts rows of {field.name!r}, which it cannot do to those"
                    " of your source. Give your attribute another name."
                )

    def start(self, batch: Batch, fields: Fields) -> Callable[[], Any]:
        """Does what a background thread can, and gives the rest for the trainer's thread to call."""
        if self._replaced:
            # A follower learns its schema only from its batches.
            self.check_replaced(batch._schema)
        cache = self._cache
        if cache is None:
            for (node_type, attribute), source in self._own.items():
                rows = source.read(batch.nodes[node_type]["n_id"])
                fields.column(self._names.place(node_type), attribute, rows, source.element)
            return self._output.start(fields)
        columns = self._columns(batch)
        for column in columns:
            self._complete(batch, fields, column, cache)
        finish, seen = self._output.start(fields), Seen.of(batch, columns)

        def hand_over() -> Any:
            cache.delivered(seen)
            return finish()

        return hand_over

    def state(self) -> dict[str, Any]:
        """What a loader's state says of the user's sources."""
        versions = {"/".join(column): source.version for column, source in sorted(self._own.items())}
        return {"features": versions} if versions else {}

    def check(self, state: Mapping[str, Any]) -> None:
        saved, own = state.get("features", {}), self.state().get("features", {})
        if saved != own:
            raise ValueError(
                f"The state was saved with features of the versions {saved}, and these have {own}. Pass"
                " features= with the same rows, or start from the beginning."
            )

    def close(self) -> None:
        if self._reader is not None:
            self._reader.close()
        if self._sampler is not None:
            self._sampler.close()
        if self._cache is not None:
            self._cache.close()
        self._output.close()

    def _columns(self, batch: Batch) -> list[Column]:
        """The batch's node columns that a table could hold."""
        assert self._reader is not None
        columns = [
            Column(
                *name, (name[0], id(source.source), source.version), None, source.row_bytes, source.read_at
            )
            for name, source in self._own.items()
        ]
        for field in batch._schema.fields:
            (scope, node_type), version = field.place, batch.graph_version
            attribute = self._names.source.columns[node_type].get(field.name) if scope == "nodes" else None
            # An index's rows are checked against their bound, which only the host can do.
            if attribute is None or (node_type, attribute) in self._own or field.dim_size >= 0:
                continue
            if field.row_bytes and not field.varies:
                name = node_type, field.name
                read = functools.partial(self._reader.read, *name, field.element, field.shape)
                columns.append(Column(*name, name, version, field.row_bytes, read))
        return columns

    def _complete(self, batch: Batch, fields: Fields, column: Column, cache: Cache) -> None:
        place, nodes = self._names.place(column.node_type), batch.nodes[column.node_type]
        if column.version is None:
            source, table = self._own[column.node_type, column.name], cache.tables.get(column.identity)
            if table is None or table.is_dropped:
                fields.column(place, column.name, source.read(nodes["n_id"]), source.element)
            else:
                fields.gather(place, column.name, column.own_gather(table, nodes["n_id"]), source.element)
        elif (gather := column.sent_gather(batch)) is not None:
            attribute = self._names.source.columns[column.node_type][column.name]
            # Another field may have taken the attribute's name.
            if fields.arrays.get((place, attribute)) is gather.rows:
                fields.gather(place, attribute, gather, batch.dtypes["nodes", column.node_type, column.name])
