"""PyG's loaders of induced subgraphs whose nodes need no order: ClusterLoader and RandomNodeLoader."""

from __future__ import annotations

import copy
import dataclasses
import math
from typing import Any

from ._batch import Batch
from ._contents import EDGE
from ._errors import Unfit
from ._loader import Loader, check_graph, named_arguments
from ._names import Names
from ._options import Options
from ._output import Fields
from ._pyg import pyg_loader
from ._recipe import Recipe, Request
from ._source import is_in_memory
from ._subgraphs import Subgraphs

# With "node" in its name, it also tells PyG the number of nodes where nothing else does.
_PART = "node_part_of_cluster_data"


class RandomNodeLoader(Loader, pyg_loader("RandomNodeLoader")):  # type: ignore[misc]
    """Gives the subgraphs of `num_parts` sets of nodes, as torch_geometric.loader.RandomNodeLoader does."""

    def __init__(self, data: Any, num_parts: int, **kwargs: Any) -> None:
        kwargs.pop("batch_size", None)
        self._start(named_arguments(locals()), kwargs)

    def _start_engine(self, given: dict[str, Any], is_made_anew: bool) -> None:
        _check_in_memory(given["data"])
        if given.get("batch_sampler") is None:
            given["batch_size"] = math.ceil(given["data"].num_nodes / given["num_parts"])
        super()._start_engine(given, is_made_anew)

    @staticmethod
    def _describe(data: Any, options: Options, *, num_parts: int) -> Request:
        def recipe_for(names: Names) -> Recipe:
            plan = {
                "node_type": [*names.source.node_types],
                "seeds": "all",
                "fanout": [0],
                "subgraph": "induced",
            }
            return _bare(Subgraphs(names, "induced", options.columns, is_bare=True), plan, data.num_nodes)

        return Request(data, recipe_for, in_place=("nodes", "edges"))


class ClusterLoader(Loader, pyg_loader("ClusterLoader")):  # type: ignore[misc]
    """Joins parts of a ClusterData, as torch_geometric.loader.ClusterLoader does."""

    def __init__(self, cluster_data: Any, **kwargs: Any) -> None:
        self._start(named_arguments(locals()), kwargs)

    @staticmethod
    def _describe(cluster_data: Any, options: Options) -> Request:
        import torch

        partition, data = cluster_data.partition, copy.copy(cluster_data.data)
        sizes = partition.partptr.diff()
        if not sizes.all():
            raise Unfit("a part is empty", "Make fewer parts.")
        if options.drawn_by:
            raise ValueError("ClusterLoader takes each part once. Leave out seed_weight and balance.")
        # A batch's edges come in the order of their second row, so that is the one that PyG sorts by.
        data.edge_index = torch.stack([partition.index, torch.repeat_interleave(partition.indptr.diff())])
        data[_PART] = torch.repeat_interleave(sizes)
        wanted = options.columns or [name for name, _ in data if _has_rows(data, name)]

        def recipe_for(names: Names) -> Recipe:
            subgraphs = Subgraphs(names, "induced", wanted, is_bare=True)
            plan = {"sampler": "parts", "sampler_options": {"column": _PART}, "seeds": "all"}

            def turned(batch: Batch) -> Fields:
                fields = subgraphs.convert(batch)
                fields.index(None, "edge_index", batch.edges[EDGE]["edge_index"][[1, 0]])
                return fields

            recipe = _bare(subgraphs, plan, len(sizes))
            return dataclasses.replace(recipe, convert=turned) if partition.sparse_format == "csr" else recipe

        return Request(data, recipe_for, [_PART], ("nodes", "edges"), watched=lambda parts: parts.data)


def _has_rows(data: Any, name: str) -> bool:
    return name not in (_PART, "edge_index") and bool(data.is_node_attr(name) or data.is_edge_attr(name))


def _bare(subgraphs: Subgraphs, plan: dict[str, Any], count: int) -> Recipe:
    plan = plan | {"columns": subgraphs.columns()}
    return Recipe(plan, subgraphs.convert, subgraphs.template, count, subgraphs.device())


def _check_in_memory(data: Any) -> None:
    if not is_in_memory(data):
        raise TypeError("RandomNodeLoader takes data in memory. For a store, use SamplerLoader with 'parts'.")
    check_graph(data)
