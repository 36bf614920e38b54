"""Measures one of PyG's samplers on a graph's edges alone, and prints JSON. samplers.py runs it."""

import argparse
import itertools
import json
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch_geometric import loader
from torch_geometric.data import Data, HeteroData
from torch_geometric.nn import MetaPath2Vec, Node2Vec

RELATION = ("node", "edge", "node")
WALKS = {"embedding_dim": 1, "walk_length": 21, "context_size": 21, "walks_per_node": 10}


def clusters(data: Data, parts: torch.Tensor) -> Any:
    """ClusterData with given parts in place of those of METIS."""
    given = type("Given", (loader.ClusterData,), {"_metis": lambda *_: parts})
    return given(data, int(parts.max()) + 1, log=False)


def loaders(folder: Path, **shared: Any) -> dict[str, Callable[[], Iterable[Any]]]:
    edges, y = (torch.from_numpy(np.load(folder / f"{name}.npy")).long() for name in ("edge_index", "y"))
    count = len(y)
    data = Data(edge_index=edges, num_nodes=count)
    typed = HeteroData({"node": {"num_nodes": count}, RELATION: {"edge_index": edges}})
    seeds = {"batch_size": 1024, "shuffle": True, "drop_last": True, **shared}
    return {
        "saint": lambda: loader.GraphSAINTRandomWalkSampler(
            data, 1024, 2, num_steps=count // 1024, sample_coverage=1, log=False, **shared
        ),
        "shadow": lambda: loader.ShaDowKHopSampler(data, 2, 10, **seeds),
        "hgt": lambda: loader.HGTLoader(typed, [1024] * 4, "node", **seeds),
        "parts": lambda: loader.ClusterLoader(clusters(data, y), batch_size=2, shuffle=True, **shared),
        "random parts": lambda: loader.RandomNodeLoader(data, 20, shuffle=True, **shared),
        "walk": lambda: Node2Vec(edges, **WALKS).loader(**seeds),
        "biased walk": lambda: Node2Vec(edges, p=0.5, q=2, **WALKS).loader(**seeds),
        "metapath walk": lambda: MetaPath2Vec(
            {RELATION: edges}, metapath=[RELATION] * 2, **(WALKS | {"walk_length": 20})
        ).loader(**seeds),
    }


def take(batches: Iterator[Any], seconds: float) -> dict[str, float]:
    start, sizes = time.perf_counter(), []
    while (elapsed := time.perf_counter() - start) < seconds:
        batch = next(batches)
        sizes.append(0 if isinstance(batch, tuple | list) else batch.num_edges)
    return {"batches_per_s": len(sizes) / elapsed, "edges_per_batch": sum(sizes) / len(sizes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path, help="a folder with edge_index and y as .npy")
    parser.add_argument("sampler")
    parser.add_argument("--workers", type=int, nargs="+", default=[0], help="the fastest of these counts")
    parser.add_argument("--warm-up", type=float, default=1)
    parser.add_argument("--seconds", type=float, default=2)
    args = parser.parse_args()

    runs = []
    for workers in args.workers:
        made = loaders(args.graph, num_workers=workers, persistent_workers=workers > 0)[args.sampler]()
        batches = itertools.chain.from_iterable(itertools.repeat(made))
        next(batches)
        take(batches, args.warm_up)
        runs.append(take(batches, args.seconds) | {"workers": workers})
        del batches, made
    print(json.dumps(max(runs, key=lambda run: run["batches_per_s"])))


if __name__ == "__main__":
    main()
