"""Write seeded synthetic benchmark graphs as .npy files, one folder a graph.

Sizes follow ogbn-arxiv, ogbn-products, ogbn-mag and ogbg-molhiv. Degrees have
a power-law tail, most edges stay inside a community, a node's label is its
community's class, and node ids are shuffled so that they carry no locality.
Row 0 of an edge index is the source and row 1 the destination. The large
graphs have no duplicate edges or self-loops and are sorted by destination.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

Meta = dict[str, Any]

INSIDE_COMMUNITY = 0.7  # share of edges drawn inside the source's community
TAIL_SHAPE = 2.2  # Pareto shape of the degree weights
SIGNAL = 2.0  # length of a class centre, against unit noise on each feature
CHUNK = 1 << 22


@dataclass
class Nodes:
    """One node type. A stub is an edge end: hubs own many, so are drawn often."""

    community: np.ndarray  # by node id
    stubs: np.ndarray  # node ids, grouped by community
    stub_ptr: np.ndarray  # where each community's stubs begin

    def __len__(self) -> int:
        return len(self.community)


def make_nodes(rng: Generator, count: int, communities: int) -> Nodes:
    community = rng.permutation(count) % communities
    weight = np.minimum(rng.pareto(TAIL_SHAPE, count), 400.0)
    owned = 1 + (16 * weight).astype(np.int64)
    order = np.argsort(community, kind="stable").astype(np.int32)
    sizes = np.bincount(community, weights=owned).astype(np.int64)
    return Nodes(community, np.repeat(order, owned[order]), np.r_[0, np.cumsum(sizes)])


def make_edges(rng: Generator, src: Nodes, dst: Nodes, draws: int, both_ways: bool = False) -> np.ndarray:
    parts = []
    for done in range(0, draws, CHUNK):
        size = min(CHUNK, draws - done)
        slots = np.sort(rng.integers(0, len(src.stubs), size))
        u = src.stubs[slots].astype(np.int64)
        home = src.community[u]
        inside = rng.random(size) < INSIDE_COMMUNITY
        low = np.where(inside, dst.stub_ptr[home], 0)
        high = np.where(inside, dst.stub_ptr[home + 1], len(dst.stubs))
        v = dst.stubs[rng.integers(low, high)].astype(np.int64)
        if src is dst:
            u, v = u[u != v], v[u != v]
        parts.append(v << 32 | u)
        if both_ways:
            parts.append(u << 32 | v)
    keys = np.concatenate(parts)
    parts.clear()
    return unpack(keys)


def unpack(keys: np.ndarray) -> np.ndarray:
    """Turn (destination << 32 | source) keys into a sorted, unique edge index."""
    keys.sort()
    keys = keys[np.r_[True, keys[1:] != keys[:-1]]]
    edges = np.empty((2, len(keys)), np.int64)
    np.bitwise_and(keys, 0xFFFFFFFF, out=edges[0])
    np.right_shift(keys, 32, out=edges[1])
    return edges


def make_features(rng: Generator, labels: np.ndarray, classes: int, width: int) -> np.ndarray:
    centres = rng.standard_normal((classes, width), np.float32)
    centres *= SIGNAL / np.linalg.norm(centres, axis=1, keepdims=True)
    x = rng.standard_normal((len(labels), width), np.float32)
    for start in range(0, len(labels), 1 << 16):
        rows = slice(start, start + (1 << 16))
        x[rows] += centres[labels[rows]]
    return x


def write_targets(rng: Generator, out: Path, labels: np.ndarray, train: int) -> None:
    np.save(out / "y.npy", labels)
    np.save(out / "train_idx.npy", np.sort(rng.permutation(len(labels))[:train]))


def homogeneous(
    rng: Generator, out: Path, count: int, draws: int, width: int, classes: int, train: int
) -> Meta:
    nodes = make_nodes(rng, count, classes * max(1, count // (classes * 4000)))
    edges = make_edges(rng, nodes, nodes, draws, both_ways=True)
    np.save(out / "edge_index.npy", edges)
    degree = np.bincount(edges[1], minlength=count)
    del edges
    labels = nodes.community % classes
    np.save(out / "x.npy", make_features(rng, labels, classes, width))
    write_targets(rng, out, labels, train)
    return {
        "kind": "homogeneous",
        "num_nodes": count,
        "num_edges": int(degree.sum()),
        "num_features": width,
        "num_classes": classes,
        "num_train": train,
        "median_degree": int(np.median(degree)),
        "max_degree": int(degree.max()),
    }


def mag_like(rng: Generator, out: Path) -> Meta:
    width, classes, train = 128, 349, 629_571
    counts = {"paper": 736_389, "author": 1_134_649, "institution": 8_740, "field_of_study": 59_965}
    relations = [
        ("author", "affiliated_with", "institution", 1_100_000),
        ("author", "writes", "paper", 7_260_000),
        ("paper", "cites", "paper", 5_530_000),
        ("paper", "has_topic", "field_of_study", 8_350_000),
    ]
    nodes = {name: make_nodes(rng, count, classes) for name, count in counts.items()}
    edge_types = []
    for src, name, dst, draws in relations:
        forward = make_edges(rng, nodes[src], nodes[dst], draws)
        backward = unpack(forward[0] << 32 | forward[1])
        for triple, edges in (((src, name, dst), forward), ((dst, f"rev_{name}", src), backward)):
            file = f"edge_index__{'__'.join(triple)}.npy"
            np.save(out / file, edges)
            edge_types.append({"type": triple, "file": file, "num_edges": edges.shape[1]})
    for name, group in nodes.items():
        np.save(out / f"x__{name}.npy", make_features(rng, group.community, classes, width))
    write_targets(rng, out, nodes["paper"].community, train)
    return {
        "kind": "heterogeneous",
        "num_nodes": counts,
        "edge_types": edge_types,
        "target": "paper",
        "num_features": width,
        "num_classes": classes,
        "num_train": train,
    }


def mol_like(rng: Generator, out: Path) -> Meta:
    """Small trees with a few ring closures. Edge ends count from 0 in each graph."""
    sizes = np.clip(rng.gamma(6.0, 4.25, 40_000).round().astype(np.int64), 8, 120)
    graphs = []
    for size in sizes:
        child = np.arange(1, size)
        parent = np.maximum(child - rng.integers(1, 4, size - 1), 0)
        ring = rng.permutation(size - 5)[: size // 8]
        u, v = np.r_[parent, ring], np.r_[child, ring + 5]
        graphs.append(unpack(np.r_[v << 32 | u, u << 32 | v]))
    node_ptr = np.r_[0, np.cumsum(sizes)]
    edge_ptr = np.r_[0, np.cumsum([graph.shape[1] for graph in graphs])]
    labels = rng.integers(0, 2, len(sizes))
    arrays = {
        "node_ptr": node_ptr,
        "edge_ptr": edge_ptr,
        "edge_index": np.concatenate(graphs, axis=1),
        "x": make_features(rng, np.repeat(labels, sizes), 2, 9),
        "edge_attr": rng.random((edge_ptr[-1], 3), np.float32),
        "y": labels,
    }
    for name, array in arrays.items():
        np.save(out / f"{name}.npy", array)
    return {
        "kind": "collection",
        "num_graphs": len(sizes),
        "num_nodes": int(node_ptr[-1]),
        "num_edges": int(edge_ptr[-1]),
        "num_features": 9,
        "num_edge_features": 3,
        "num_classes": 2,
    }


GRAPHS: dict[str, Callable[[Generator, Path], Meta]] = {
    "arxiv-like": lambda rng, out: homogeneous(rng, out, 169_343, 1_175_000, 128, 40, 90_941),
    "products-like": lambda rng, out: homogeneous(rng, out, 2_449_029, 64_400_000, 100, 47, 196_615),
    "mag-like": mag_like,
    "mol-like": mol_like,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="folder that receives one subfolder a graph")
    parser.add_argument("--only", nargs="+", choices=list(GRAPHS), default=list(GRAPHS))
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for name in args.only:
        out = args.root / name
        out.mkdir(parents=True, exist_ok=True)
        (out / "DONE").unlink(missing_ok=True)
        meta = {"name": name, "seed": args.seed, **GRAPHS[name](np.random.default_rng(args.seed), out)}
        (out / "meta.json").write_text(json.dumps(meta, indent=2) + "\n")
        (out / "DONE").touch()
        print(json.dumps(meta), flush=True)


if __name__ == "__main__":
    main()
