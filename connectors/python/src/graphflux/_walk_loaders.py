"""PyG's GraphSAINTRandomWalkSampler and ShaDowKHopSampler.

Their batches have the nodes in the order of their ids. So the worker holds only the edges, and the rows of
attributes are gathered here, once the ids are in that order.
"""

from __future__ import annotations

import copy
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch
from ._contents import EDGE, NODE, is_graph, is_typed
from ._engine import Engine
from ._errors import Unfit
from ._loader import Collate, Loader, named_arguments
from ._names import Names
from ._node_seeds import NodeSeeds
from ._options import Options
from ._output import Fields, Late
from ._pyg import pyg_loader
from ._recipe import Recipe, Request

_LONGEST_WALK = 64
_LARGEST_EDGE_NORM = 1e4
_UNSEEN = 0.1


class GraphSAINTRandomWalkSampler(Loader, pyg_loader("GraphSAINTRandomWalkSampler")):  # type: ignore[misc]
    """Gives the subgraphs that random walks induce, as the class of this name in PyG does."""

    _KEEPS_EDGES = True

    def __init__(
        self,
        data: Any,
        batch_size: int,
        walk_length: int,
        num_steps: int = 1,
        sample_coverage: int = 0,
        save_dir: str | None = None,
        log: bool = True,
        **kwargs: Any,
    ) -> None:
        if isinstance(kwargs.get("collate_fn"), Collate):  # It is made anew, with torch's batch_size of 1.
            batch_size = kwargs["collate_fn"].engine.arguments["roots"]
        self._start(named_arguments(locals()), kwargs)

    def _start_engine(self, given: dict[str, Any], is_made_anew: bool) -> None:
        norms: dict[str, Any] = {}
        super()._start_engine(
            given | {"batch_size": 1, "roots": given["batch_size"], "norms": norms}, is_made_anew
        )
        assert self._engine is not None
        if self.sample_coverage > 0:
            import torch

            path = None if self.save_dir is None else Path(self.save_dir, self._filename)
            if path is not None and path.exists():
                node_norm, edge_norm = torch.load(path, weights_only=True)
            else:
                node_norm, edge_norm = _estimate_norms(self._engine, self.sample_coverage)
                if path is not None:
                    torch.save((node_norm, edge_norm), path)
            norms.update(node_norm=node_norm, edge_norm=edge_norm)

    def __getattr__(self, name: str) -> Any:
        norms = {} if self._engine is None else self._engine.arguments["norms"]
        return norms[name] if name in norms else super().__getattr__(name)

    @staticmethod
    def _describe(
        data: Any,
        options: Options,
        *,
        roots: int,
        walk_length: int,
        num_steps: int,
        sample_coverage: int,
        norms: dict[str, Any],
        **unused: Any,
    ) -> Request:
        edges = _edges_of(data, options)
        if not 1 <= walk_length <= _LONGEST_WALK:
            raise Unfit(f"walk_length is not from 1 to {_LONGEST_WALK}")
        if "node_norm" in data or "edge_norm" in data:
            raise ValueError("The data has a node_norm or edge_norm of its own. Rename it.")
        # The worker walks against the edges, and PyG along them.
        edges.edge_index = edges.edge_index.flip(0)
        count = edges.num_nodes

        def convert(batch: Batch) -> Fields:
            fields, nodes, edge_ids = _sorted(batch, batch.nodes[NODE]["n_id"], slice(None, None, -1))
            fields.value(None, "num_nodes", len(nodes))
            if sample_coverage > 0 and not norms:
                fields.index(None, "n_id", nodes)
                fields.index(None, "e_id", edge_ids)
                return fields
            _add_attributes(fields, data, lambda name: nodes, edge_ids)
            for (name, norm), ids in zip(norms.items(), (nodes, edge_ids), strict=False):
                fields.rows(None, name, Late(norm, 0, ids))
            return fields

        def roots_of(key: list[int], steps: NDArray[Any]) -> NDArray[Any]:
            entropy = [each % (1 << 64) for each in key] + steps.tolist()
            return np.unique(np.random.default_rng(entropy).integers(count, size=roots))

        walks = {"walk_length": walk_length, "presamples": 0}
        plan = {"sampler": "saint", "sampler_options": walks, "seeds": "all", "columns": ["e_id"]}
        recipe = Recipe(plan, convert, type(data)(), num_steps, None, seeds_of=roots_of)
        return Request(edges, lambda names: recipe)


class ShaDowKHopSampler(Loader, pyg_loader("ShaDowKHopSampler")):  # type: ignore[misc]
    """Gives a shallow subgraph for each seed, as the class of this name in PyG does."""

    _KEEPS_EDGES = True

    def __init__(
        self,
        data: Any,
        depth: int,
        num_neighbors: int,
        node_idx: Any = None,
        replace: bool = False,
        **kwargs: Any,
    ) -> None:
        data = copy.copy(data)  # As in PyG, an attribute that is replaced later is not seen.
        self._start(named_arguments(locals()), kwargs)

    @staticmethod
    def _describe(
        data: Any, options: Options, *, depth: int, num_neighbors: int, node_idx: Any, replace: bool
    ) -> Request:
        from torch_geometric.data import Batch as Graphs

        edges = _edges_of(data, options)
        count = edges.num_nodes

        def convert(batch: Batch) -> Fields:
            arrived, roots = batch.nodes[NODE], len(batch.seeds["input_id"])
            keys = arrived["batch"].astype(np.int64) * count + arrived["n_id"]
            fields, ordered, edge_ids = _sorted(batch, keys, slice(None))
            subgraphs, nodes = np.divmod(ordered, count)
            fields.index(None, "batch", subgraphs)
            fields.index(None, "ptr", np.searchsorted(subgraphs, np.arange(roots + 1)))
            fields.index(None, "root_n_id", np.searchsorted(ordered, keys[:roots]))
            root_ids = arrived["n_id"][:roots].copy()
            _add_attributes(fields, data, lambda name: root_ids if name == "y" else nodes, edge_ids)
            return fields

        def recipe_for(names: Names) -> Recipe:
            seeds = NodeSeeds(names, node_idx, None, None, False)
            plan = {"sampler": "shadow", "fanout": [num_neighbors] * depth or [0], "replace": bool(replace)}
            return Recipe(
                plan | seeds.plan | {"columns": ["e_id"]}, convert, Graphs(), seeds.count, None, seeds.table
            )

        return Request(edges, recipe_for)


def _edges_of(data: Any, options: Options) -> Any:
    """A graph with nothing but the data's edges."""
    from torch_geometric.data import Data

    if not is_graph(data) or is_typed(data):
        raise TypeError(
            f"This loader takes a Data, not a {type(data).__name__}. Use graphflux.SamplerLoader."
        )
    if options.columns is not None or options.features or options.drawn_by:
        raise ValueError("This loader takes no columns, features, seed_weight or balance. Use SamplerLoader.")
    if data.edge_index is None:
        raise Unfit("the graph has no edge_index", "Give it one.")
    return Data(edge_index=data.edge_index, num_nodes=data.num_nodes)


def _sorted(batch: Batch, keys: NDArray[Any], ends: slice) -> tuple[Fields, NDArray[Any], NDArray[Any]]:
    """Fields with the edge_index of the nodes in the order of their keys; those keys; and the edges' ids."""
    order = np.argsort(keys)
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    fields, edges = Fields(), batch.edges[EDGE]
    fields.index(None, "edge_index", places[edges["edge_index"][ends]])
    return fields, keys[order], edges["e_id"]


def _add_attributes(
    fields: Fields, data: Any, nodes_for: Callable[[str], NDArray[Any]], edge_ids: NDArray[Any]
) -> None:
    """These two loaders of PyG go by a tensor's first size alone."""
    import torch

    ids_by_size = {data.num_edges: lambda name: edge_ids, data.num_nodes: nodes_for}
    for name, value in data:
        if name in ("edge_index", "num_nodes") or (None, name) in fields.arrays:
            continue
        if isinstance(value, torch.Tensor) and value.ndim and len(value) in ids_by_size:
            fields.rows(None, name, Late(value, 0, ids_by_size[len(value)](name)))
        else:
            fields.value(None, name, value)


def _estimate_norms(engine: Engine, coverage: int) -> tuple[Any, Any]:
    """GraphSAINT's weights as PyG defines them, from batches with `coverage` times the graph's nodes."""
    import torch

    data, steps = engine.data, engine.opened.recipe.count
    in_batches, with_edge = np.zeros(data.num_nodes, np.float32), np.zeros(data.num_edges, np.float32)
    batches = nodes = 0
    while nodes < coverage * data.num_nodes:
        for batch in engine.start_pass([step] for step in range(steps)):
            in_batches[batch.n_id.cpu().numpy()] += 1
            with_edge[batch.e_id.cpu().numpy()] += 1
            batches, nodes = batches + 1, nodes + batch.num_nodes
    by_node, by_edge = torch.from_numpy(in_batches), torch.from_numpy(with_edge)
    edge_norm = (
        (by_node[data.edge_index[0].cpu()] / by_edge).clamp(max=_LARGEST_EDGE_NORM).nan_to_num(_UNSEEN)
    )
    return batches / by_node.masked_fill(by_node == 0, _UNSEEN) / data.num_nodes, edge_norm
