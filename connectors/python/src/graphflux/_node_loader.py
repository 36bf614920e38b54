"""The loaders of seed nodes: PyG's NeighborLoader and HGTLoader, and one for any sampler."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ._loader import SeedLoader, check_graph, named_arguments
from ._local import Jars
from ._names import Names
from ._node_seeds import NodeSeeds
from ._options import Options
from ._pyg import pyg_loader
from ._recipe import Recipe, Request
from ._sampling import RULES, Sampling
from ._subgraphs import Subgraphs


def _around_nodes(
    data: Any,
    options: Options,
    sampling: Sampling,
    input_nodes: Any,
    input_time: Any = None,
    input_id: Any = None,
    sampler_jars: Jars | None = None,
) -> Request:
    check_graph(data)
    if input_time is not None and sampling.time_attr is None:
        raise ValueError(
            "'time_attr' is not set, and input_time needs it. Name the attribute with the graph's times."
        )
    has_rows = any(not isinstance(by, str) for by in options.drawn_by.values())

    def recipe_for(names: Names) -> Recipe:
        subgraphs = Subgraphs(names, sampling.subgraph, options.columns, sampling.sampler is not None)
        seeds = NodeSeeds(names, input_nodes, input_time, input_id, has_rows or input_time is not None)
        return Recipe(
            plan={**sampling.plan(names), **seeds.plan, "columns": subgraphs.columns()},
            seed_table=seeds.table,
            convert=lambda batch: seeds.add_to(subgraphs.convert(batch), batch),
            template=subgraphs.template,
            count=seeds.count,
            device=subgraphs.device(),
        )

    return Request(data, recipe_for, sampling.columns_needed, sampling.in_place, sampler_jars)


class NeighborLoader(SeedLoader, pyg_loader("NeighborLoader")):  # type: ignore[misc]
    """Samples the neighbourhoods of seed nodes, as torch_geometric.loader.NeighborLoader does.

    `data` may also be a store's path, workers' addresses, or Workers. On a store, `input_nodes` may name a
    split. It may also be a list of node types, or of types with one split. It takes these keywords:

    - torch's, such as batch_size, shuffle and sampler;
    - the plan's inclusive, time_window, as_of, visible, labor, labor_candidates, known_at, show_labels,
      show_undated and past_split_end;
    - seed, seed_weight, balance, rank, world_size, device, device_memory, sample_on, features, columns,
      window, memory, settings and commit. See help(graphflux.loader) and FeatureSource.
    """

    _KEYWORDS = RULES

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
        transform_sampler_output: Callable[[Any], Any] | None = None,
        is_sorted: bool = False,
        filter_per_worker: bool | None = None,
        neighbor_sampler: Any = None,
        directed: bool = True,
        **kwargs: Any,
    ) -> None:
        self._start(named_arguments(locals()), kwargs)

    @staticmethod
    def _describe(
        data: Any, options: Options, *, input_nodes: Any, input_time: Any, input_id: Any = None, **drawn: Any
    ) -> Request:
        drawn["num_neighbors"] = options.num_neighbors(drawn["num_neighbors"])
        return _around_nodes(data, options, Sampling(**drawn), input_nodes, input_time, input_id)


class HGTLoader(SeedLoader, pyg_loader("HGTLoader")):  # type: ignore[misc]
    """Draws a budget of nodes for each type and hop, as torch_geometric.loader.HGTLoader does.

    `data` and the keywords are as for NeighborLoader, without the keys of a plan.
    """

    def __init__(
        self,
        data: Any,
        num_samples: Any,
        input_nodes: Any,
        is_sorted: bool = False,
        transform: Callable[[Any], Any] | None = None,
        transform_sampler_output: Callable[[Any], Any] | None = None,
        filter_per_worker: bool | None = None,
        **kwargs: Any,
    ) -> None:
        self._start(named_arguments(locals()), kwargs)

    @staticmethod
    def _describe(
        data: Any, options: Options, *, num_samples: Any, input_nodes: Any, input_id: Any = None
    ) -> Request:
        budgets = {"budget": num_samples}
        if isinstance(num_samples, Mapping):
            hops = max(map(len, num_samples.values()), default=0)
            budgets = {"budget": [0] * hops} | {f"budget.{name}": own for name, own in num_samples.items()}
        sampling = Sampling(sampler="hgt", sampler_options=budgets)
        return _around_nodes(data, options, sampling, input_nodes, input_id=input_id)


class SamplerLoader(SeedLoader):
    """Samples around seed nodes with a named sampler: saint, shadow, hgt, parts, walk or your own.

    The data, seeds and keywords are those of NeighborLoader. A keyword that the sampler does not take is an
    error, as ``num_neighbors`` is for all but ``neighbor``, and ``shadow`` by hops. Only a directional
    subgraph has num_sampled_nodes and num_sampled_edges. A batch of each sampler has:

    - saint: node_norm and edge_norm.
    - shadow: a subgraph for each seed, numbered in ``batch``, whatever ``disjoint`` is.
    - hgt: a budget of nodes for each type and hop.
    - parts: ``batch_size`` parts. ``batch.batch_size`` counts its nodes that are in ``input_nodes``, which
      come first.
    - walk: pos_rw and neg_rw, with a row of node ids (not local indices) for each walk, and -1 after a dead
      end. There are no edges, and an edge type between two node types may arrive reversed.
    - your own: its fields on the nodes and edges, and its extras on the batch itself, with int32 widened to
      int64.

    The loader keeps the sampler version that most workers have when it opens, as Stream and OnDemand do. A
    worker with another version, or without the sampler, is left out with a warning.

    Args:
        sampler: The sampler's name.
        sampler_options: Numbers, texts or lists of them. ``{"column": "part"}`` names an attribute, a tuple
            names an edge type, and a dictionary such as ``{"budget": {"user": [512, 512]}}`` sets OPTION.TYPE
            for each node type.
        sampler_jars: Jars with your own samplers, for a worker that the loader starts. Give your own workers
            ``--sampler-jars``.
    """

    _KEYWORDS = (
        *RULES,
        *("num_neighbors", "sampler_jars", "input_time", "replace", "subgraph_type", "disjoint"),
        *("temporal_strategy", "time_attr", "weight_attr", "transform", "filter_per_worker"),
        "sampler_name",
    )

    def __init__(
        self,
        data: Any,
        sampler: Any = None,
        sampler_options: Mapping[str, Any] | None = None,
        input_nodes: Any = None,
        **kwargs: Any,
    ) -> None:
        # A framework that makes the loader anew passes a torch sampler, and collate_fn carries the name.
        kwargs["sampler_name" if "collate_fn" not in kwargs or isinstance(sampler, str) else "sampler"] = (
            sampler
        )
        self._start({"data": data, "sampler_options": sampler_options, "input_nodes": input_nodes}, kwargs)
        assert self._engine is not None
        # A plan cannot tell "directional" from its default, so the worker does not refuse it.
        is_directional = self._engine.opened.stream._worker_pool.pinned.schema.edge_order == "hop"
        asked = kwargs.get("subgraph_type")
        if getattr(asked, "value", asked) == "directional" and not is_directional:
            self.close()
            raise ValueError(f"subgraph_type: The sampler {sampler} does not take it. Leave it out.")

    @staticmethod
    def _describe(
        data: Any,
        options: Options,
        *,
        sampler_options: Any,
        input_nodes: Any,
        sampler_name: Any = None,
        input_time: Any = None,
        input_id: Any = None,
        sampler_jars: Jars | None = None,
        **drawn: Any,
    ) -> Request:
        if not isinstance(sampler_name, str):
            raise TypeError(f"sampler is a name, such as 'saint', not a {type(sampler_name).__name__}.")
        if not isinstance(sampler_options, Mapping | None):
            raise TypeError("sampler_options is a dictionary, such as {'walk_length': 4}.")
        drawn.setdefault("num_neighbors", options.settings.fanout)
        sampling = Sampling(sampler=sampler_name, sampler_options=sampler_options or {}, **drawn)
        return _around_nodes(data, options, sampling, input_nodes, input_time, input_id, sampler_jars)
