"""PyG's NeighborLoader, and what it shares with any loader of seed nodes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch
from ._loader import Loader, Recipe
from ._local import Jars
from ._names import Names
from ._options import Options
from ._output import Fields
from ._sampling import Sampling
from ._seeds import (
    MOST_IDS_IN_A_PLAN,
    as_array,
    by_type,
    integers,
    node_ids,
    per_seed,
    split_sizes,
    table_keys,
)
from ._subgraphs import Subgraphs


class NodeLoader(Loader):
    """Samples around seed nodes."""

    def __init__(
        self,
        data: Any,
        options: Options,
        transform: Callable[[Any], Any] | None,
        sampling: Sampling,
        input_nodes: Any,
        input_time: Any,
        input_id: Any,
        sampler_jars: Jars | None = None,
    ) -> None:
        if input_time is not None and sampling.time_attr is None:
            raise ValueError("input_time needs time_attr, the attribute that holds the graph's times.")
        self.data = data
        has_rows = any(not isinstance(by, str) for by in options.drawn_by.values())

        def recipe_for(names: Names) -> Recipe:
            subgraphs = Subgraphs(names, sampling.subgraph, options.columns, sampling.sampler is not None)
            seeds = _NodeSeeds(names, input_nodes, input_time, input_id, has_rows or input_time is not None)
            return Recipe(
                plan={**sampling.plan(names), **seeds.plan, "columns": subgraphs.columns()},
                seed_table=seeds.table,
                convert=lambda batch: seeds.add_to(subgraphs.convert(batch), batch),
                template=subgraphs.template,
                dataset=range(seeds.count),
                device=subgraphs.device(),
            )

        super().__init__(
            data, options, transform, recipe_for, sampling.columns_needed, sampling.in_place, sampler_jars
        )


class NeighborLoader(NodeLoader):
    """Samples the neighbourhoods of seed nodes, as torch_geometric.loader.NeighborLoader does.

    `data` is a Data or HeteroData, a store's path, workers' addresses, or Workers. The arguments up to
    `input_id` are PyG's, and on a store `input_nodes` may also name a split. It may be a list of node
    types too, or of such types with one split. The arguments after `input_id` are the keys of a plan.
    Further keywords are torch's (batch_size, shuffle, drop_last, num_workers and so on), and seed,
    seed_weight, balance, rank, world_size, device, device_memory, sample_on, features, columns, window,
    memory, settings and commit.
    """

    def __init__(
        self,
        data: Any,
        num_neighbors: Any,
        input_nodes: Any = None,
        input_time: Any = None,
        replace: bool = False,
        subgraph_type: Any = "directional",
        disjoint: bool = False,
        temporal_strategy: str = "uniform",
        time_attr: str | None = None,
        weight_attr: str | None = None,
        transform: Callable[[Any], Any] | None = None,
        transform_sampler_output: None = None,
        is_sorted: bool = False,  # A promise that spares PyG a sort. The store is sorted either way.
        filter_per_worker: bool | None = None,
        neighbor_sampler: None = None,
        directed: bool = True,
        *,
        input_id: Any = None,
        inclusive: bool = True,
        time_window: int | str | None = None,
        as_of: int | str | None = None,
        visible: str | Sequence[str] | None = None,
        labor: bool = False,
        known_at: Mapping[str, str] | None = None,
        show_labels: bool = True,
        show_undated: bool | None = None,
        past_split_end: bool = False,
        **kwargs: Any,
    ) -> None:
        options = Options.of(
            "NeighborLoader",
            transform_sampler_output=transform_sampler_output,
            filter_per_worker=filter_per_worker,
            neighbor_sampler=neighbor_sampler,
            **kwargs,
        )
        sampling = Sampling(
            num_neighbors=options.num_neighbors(num_neighbors),
            replace=replace,
            subgraph_type=subgraph_type,
            directed=directed,
            disjoint=disjoint,
            temporal_strategy=temporal_strategy,
            time_attr=time_attr,
            weight_attr=weight_attr,
            inclusive=inclusive,
            time_window=time_window,
            as_of=as_of,
            visible=visible,
            labor=labor,
            known_at=known_at,
            show_labels=show_labels,
            show_undated=show_undated,
            past_split_end=past_split_end,
        )
        super().__init__(data, options, transform, sampling, input_nodes, input_time, input_id)


class _NodeSeeds:
    """The seeds as a plan names them, and their fields in a batch."""

    def __init__(
        self, names: Names, input_nodes: Any, input_time: Any, input_id: Any, needs_table: bool
    ) -> None:
        given = input_nodes if _lists_types(names, input_nodes) else [input_nodes]
        parsed = (_type_and_nodes(names, each) for each in given)
        asked = [(names.node_type(name, "input_nodes"), nodes) for name, nodes in parsed]
        node_type, nodes = asked[0]
        self.plan: dict[str, Any] = {"node_type": [each for each, _ in asked]}
        self.table: dict[str, NDArray[Any]] | None = None
        self._names = names
        self._input_ids: NDArray[Any] | None = None
        self._has_times = input_time is not None
        if nodes is None and needs_table:
            nodes = np.arange(names.info(node_type)["count"])
        if len(asked) > 1 or nodes is None or isinstance(nodes, str):
            if input_time is not None:
                raise ValueError(
                    "input_time does not go with a split or several types. Pass ids as input_nodes."
                )
            self.plan["seeds"], self._sizes = split_sizes(names, asked, "input_nodes")
            self.count = sum(self._sizes.values())
        else:
            self._list(names, node_type, as_array(nodes), input_time, needs_table)
            self._sizes = {node_type: self.count}
        if input_id is not None:
            self._input_ids = per_seed(input_id, self.count, "input_id")

    def _list(
        self, names: Names, node_type: str, nodes: NDArray[Any], input_time: Any, needs_table: bool
    ) -> None:
        if nodes.dtype == bool:
            count = names.info(node_type)["count"]
            if nodes.shape != (count,):
                raise ValueError(
                    f"input_nodes is a mask of shape {nodes.shape}, but there are {count} nodes."
                )
            nodes = self._input_ids = np.flatnonzero(nodes)
        elif nodes.shape[1:] == (1,):  # What mask.nonzero() gives, and PyG takes.
            nodes = nodes[:, 0]
        ids = node_ids(names, node_type, nodes, "input_nodes")
        self.count = len(ids)
        times = per_seed(input_time, self.count, "input_time")
        if not needs_table and self.count <= MOST_IDS_IN_A_PLAN:
            self.plan["ids"] = ids.tolist()
            return
        self.table = {"key": table_keys(names, node_type, ids)}
        if times is not None:
            self.table["time"] = integers(times, "input_time")

    def add_to(self, fields: Fields, batch: Batch) -> Fields:
        for node_type, rows, first in by_type(self._sizes, batch.seeds["input_id"]):
            place, positions = self._names.place(node_type), batch.seeds["input_id"][rows]
            ids = positions - first if self._input_ids is None else self._input_ids[positions]
            fields.column(place, "input_id", ids)
            fields.value(place, "batch_size", len(positions))
            if self._has_times:
                fields.index(place, "seed_time", batch.seeds["seed_time"])
        return fields


def _lists_types(names: Names, given: Any) -> bool:
    """Whether it is a list of node types, each alone or with its seeds."""
    if not (names.source.typed and isinstance(given, list) and given):
        return False
    if (
        len(given) == 2 and isinstance(given[0], str) and not _is_pair(given[1])
    ):  # It may be a type and its seeds.
        return isinstance(given[1], str) and given[1] in names.source.node_types.values()
    return all(isinstance(each, str) or _is_pair(each) for each in given)


def _is_pair(given: Any) -> bool:
    return isinstance(given, tuple | list) and len(given) == 2 and isinstance(given[0], str)


def _type_and_nodes(names: Names, given: Any) -> tuple[str | None, Any]:
    if isinstance(given, str) and names.source.typed:
        return given, None
    if _is_pair(given):
        return given[0], given[1]
    return None, given
