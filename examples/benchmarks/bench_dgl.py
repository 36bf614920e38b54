"""Time one DGL loader on one graph and print one JSON line."""

import argparse
from argparse import Namespace
from collections.abc import Callable
from typing import Any

import dgl
import torch
from dgl import dataloading
from torch import Tensor
from workloads import CORES, Job, Settings, link_positives, load, load_ids, measure, parse, small_graphs

Ids = Tensor | dict[str, Tensor]
STOCK: Settings = {"fused": True}


def fastest(graph: str, workload: str) -> Settings:
    # GraphBolt was slower on every workload, and the fused sampler loses most nodes with int32 ids.
    # The samplers use all cores by themselves. Small graphs batch about three times faster with int64 ids.
    threads, ids = (1, "int64") if workload == "graphs" else (CORES, "int32")
    return {"fused": False, "workers": 0, "threads": threads, "ids": ids, "malloc": "keep"}


def workers(args: Namespace) -> dict[str, Any]:
    return {"num_workers": args.workers, "persistent_workers": args.workers > 0}


def batching(args: Namespace) -> dict[str, Any]:
    return {"batch_size": args.batch_size, "shuffle": True, "drop_last": True}


def features(args: Namespace) -> dict[str | None, Tensor]:
    """Feature tables by node type; the only type of a homogeneous graph is None."""
    if args.workload == "hetero":
        return {name: load(args, f"x__{name}.npy") for name in args.meta["num_nodes"]}
    return {} if args.workload == "sample" else {None: load(args, "x.npy")}


def by_type(value: Any) -> dict[str | None, Any]:
    return value if isinstance(value, dict) else {None: value}


def gatherer(tables: dict[str | None, Tensor]) -> Callable[[Ids], int]:
    """Return a function that gathers the input nodes' rows and counts those nodes."""

    def gather(input_nodes: Ids) -> int:
        ids = by_type(input_nodes)
        _rows = [table.index_select(0, ids[name]) for name, table in tables.items() if name in ids]
        return sum(map(len, ids.values()))

    return gather


def csc(args: Namespace, file: str, destinations: int) -> tuple[Tensor, Tensor]:
    """The files are sorted by destination, so the source row is the CSC index array."""
    dst = load_ids(args, file, 1)
    indptr = torch.searchsorted(dst, torch.arange(destinations + 1, dtype=dst.dtype)).to(dst.dtype)
    del dst
    return indptr, load_ids(args, file, 0)


def dgl_graph(args: Namespace) -> dgl.DGLGraph:
    sizes = args.meta["num_nodes"]

    def relation(file: str, destinations: int) -> tuple[str, tuple[Tensor, ...]]:
        indptr, indices = csc(args, file, destinations)
        return "csc", (indptr, indices, indices.new_empty(0))

    if args.workload == "hetero":
        relations = {
            tuple(r["type"]): relation(r["file"], sizes[r["type"][2]]) for r in args.meta["edge_types"]
        }
        return dgl.heterograph(relations, sizes)
    return dgl.graph(relation("edge_index.npy", sizes), num_nodes=sizes)


def sampled(args: Namespace) -> Job:
    graph = dgl_graph(args).formats(["csc", "coo"] if args.workload == "link" else ["csc"])
    gather = gatherer(features(args))
    labels = load(args, "y.npy") if args.workload in ("load", "hetero") else None
    target = args.meta.get("target")
    # DGL lists the first hop last.
    sampler = dataloading.NeighborSampler(args.fanout[::-1], replace=False, fused=args.fused)
    if args.workload == "link":
        graph.create_formats_()
        seeds = link_positives(graph.num_edges()).to(graph.idtype)
        negatives = dataloading.negative_sampler.Uniform(1)
        sampler = dataloading.as_edge_prediction_sampler(sampler, negative_sampler=negatives)
    else:
        seeds = load_ids(args, "train_idx.npy")

    def consume(batch: tuple[Any, ...]) -> tuple[int, int]:
        if labels is not None:
            labels.index_select(0, by_type(batch[1])[target])
        return gather(batch[0]), sum(block.num_edges() for block in batch[-1])

    typed = {target: seeds} if target else seeds
    return Job(dataloading.DataLoader(graph, typed, sampler, **batching(args), **workers(args)), consume)


def graphs(args: Namespace) -> Job:
    dataset = []
    for x, (src, dst), edge_attr, y in small_graphs(args):
        graph = dgl.graph((src, dst), num_nodes=len(x))
        graph.ndata["x"], graph.edata["edge_attr"] = x, edge_attr
        dataset.append((graph, y))
    loader = dataloading.GraphDataLoader(dataset, **batching(args), **workers(args))
    return Job(loader, lambda batch: (batch[0].num_nodes(), batch[0].num_edges()))


def main() -> None:
    args = parse(argparse.ArgumentParser(description=__doc__), STOCK, fastest)
    dgl.seed(0)
    dgl.utils.set_num_threads(args.threads)
    measure(args, graphs if args.workload == "graphs" else sampled)


if __name__ == "__main__":
    main()
