"""Time one PyG loader on one graph and print one JSON line."""

import argparse
from argparse import Namespace
from typing import Any

import torch_geometric
from torch_geometric.data import Data, HeteroData
from torch_geometric.loader import DataLoader, LinkNeighborLoader, NeighborLoader
from torch_geometric.sampler import NegativeSampling, NeighborSampler
from workloads import CORES, Job, Settings, link_positives, load, load_ids, measure, parse, small_graphs

STOCK: Settings = {"gather": "main", "edges": "unsorted"}


def fastest(graph: str, workload: str) -> Settings:
    # Small graphs collate faster than a worker can send them. With several threads,
    # pyg-lib's typed sampler returns fewer nodes, so `hetero` would not be the same work.
    workers = 0 if workload == "graphs" else CORES
    if (graph, workload) == ("products-like", "load"):
        workers += 1
    return {"workers": workers, "threads": 1, "ids": "int32", "malloc": "keep", "edges": "sorted"}


def batching(args: Namespace) -> dict[str, Any]:
    return {
        "batch_size": args.batch_size,
        "shuffle": True,
        "drop_last": True,
        "num_workers": args.workers,
        "persistent_workers": args.workers > 0,
    }


def sampling(args: Namespace, data: Data | HeteroData) -> dict[str, Any]:
    # Forked workers already share the graph; our own sampler spares PyG's copy into shared memory.
    fanout = list(args.fanout)
    sampler = NeighborSampler(
        data, fanout, replace=False, is_sorted=args.edges == "sorted", share_memory=False
    )
    return {
        "num_neighbors": fanout,
        "neighbor_sampler": sampler,
        "filter_per_worker": args.gather == "worker",
    }


def count(batch: Data | HeteroData) -> tuple[int, int]:
    return batch.num_nodes, batch.num_edges


def homogeneous(args: Namespace) -> Data:
    return Data(edge_index=load_ids(args, "edge_index.npy"), num_nodes=args.meta["num_nodes"])


def nodes(args: Namespace) -> Job:
    data = homogeneous(args)
    if args.workload == "load":
        data.x, data.y = load(args, "x.npy"), load(args, "y.npy")
    seeds = load(args, "train_idx.npy")
    return Job(NeighborLoader(data, input_nodes=seeds, **sampling(args, data), **batching(args)), count)


def hetero(args: Namespace) -> Job:
    data, target = HeteroData(), args.meta["target"]
    for name in args.meta["num_nodes"]:
        data[name].x = load(args, f"x__{name}.npy")
    for relation in args.meta["edge_types"]:
        data[tuple(relation["type"])].edge_index = load_ids(args, relation["file"])
    data[target].y = load(args, "y.npy")
    seeds = (target, load(args, "train_idx.npy"))
    return Job(NeighborLoader(data, input_nodes=seeds, **sampling(args, data), **batching(args)), count)


def link(args: Namespace) -> Job:
    data = homogeneous(args)
    data.x = load(args, "x.npy")
    positives = data.edge_index[:, link_positives(data.num_edges)].long()
    negatives = NegativeSampling("triplet", amount=1)  # replaces the destination only, as DGL does
    options = sampling(args, data) | batching(args)
    return Job(LinkNeighborLoader(data, edge_label_index=positives, neg_sampling=negatives, **options), count)


def graphs(args: Namespace) -> Job:
    dataset = [
        Data(x, edge_index.contiguous(), edge_attr, y.view(1))
        for x, edge_index, edge_attr, y in small_graphs(args)
    ]
    return Job(DataLoader(dataset, **batching(args)), count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gather", choices=["main", "worker"], help="the process that gathers features")
    parser.add_argument(
        "--edges", choices=["sorted", "unsorted"], help="unsorted: PyG sorts them (is_sorted=False)"
    )
    args = parse(parser, STOCK, fastest)
    if not torch_geometric.typing.WITH_PYG_LIB:
        parser.error("pyg-lib is missing, and PyG is no fair baseline without it")
    builders = {"sample": nodes, "load": nodes, "hetero": hetero, "link": link, "graphs": graphs}
    measure(args, builders[args.workload])


if __name__ == "__main__":
    main()
