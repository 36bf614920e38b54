"""Writes a benchmark graph as a folder of .npy files, the same one each time.

Degrees have a power-law tail, most edges stay inside a community, and a node's label follows from its
community. Ids carry no locality. Edges go both ways, and are sorted by destination.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

INSIDE_COMMUNITY = 0.7
TAIL_SHAPE = 2.2
# The length of a class's centre, against unit noise on each feature.
SIGNAL = 2.0
VAL_NODES = 2048
CHUNK = 1 << 22


class Size(NamedTuple):
    nodes: int
    draws: int
    features: int
    classes: int
    train: int


SIZES = {
    "small": Size(20_000, 60_000, 32, 5, 6_144),
    "arxiv-like": Size(169_343, 1_175_000, 128, 40, 90_941),
    "products-like": Size(2_449_029, 64_400_000, 100, 47, 196_615),
}


def make_edges(random: Generator, community: NDArray[np.int64], draws: int) -> NDArray[np.int64]:
    # A stub is an edge's end. Hubs own many, and so are drawn often.
    owned = 1 + (16 * np.minimum(random.pareto(TAIL_SHAPE, len(community)), 400.0)).astype(np.int64)
    order = np.argsort(community, kind="stable").astype(np.int32)
    stubs = np.repeat(order, owned[order])
    starts = np.r_[0, np.cumsum(np.bincount(community, weights=owned).astype(np.int64))]
    parts = []
    for done in range(0, draws, CHUNK):
        count = min(CHUNK, draws - done)
        u = stubs[np.sort(random.integers(0, len(stubs), count))].astype(np.int64)
        inside = random.random(count) < INSIDE_COMMUNITY
        low = np.where(inside, starts[community[u]], 0)
        high = np.where(inside, starts[community[u] + 1], len(stubs))
        v = stubs[random.integers(low, high)].astype(np.int64)
        u, v = u[u != v], v[u != v]
        parts += [v << 32 | u, u << 32 | v]
    keys = np.concatenate(parts)
    parts.clear()
    keys.sort()
    keys = keys[np.r_[True, keys[1:] != keys[:-1]]]
    edges = np.empty((2, len(keys)), np.int64)
    np.bitwise_and(keys, 0xFFFFFFFF, out=edges[0])
    np.right_shift(keys, 32, out=edges[1])
    return edges


def write(size: Size, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    community = random.permutation(size.nodes) % (size.classes * max(1, size.nodes // (size.classes * 4000)))
    np.save(folder / "edge_index.npy", make_edges(random, community, size.draws))
    y = community % size.classes
    centres = random.standard_normal((size.classes, size.features), np.float32)
    centres *= SIGNAL / np.linalg.norm(centres, axis=1, keepdims=True)
    x = random.standard_normal((size.nodes, size.features), np.float32)
    x += centres[y]
    np.save(folder / "x.npy", x)
    np.save(folder / "y.npy", y)
    order = random.permutation(size.nodes)
    np.save(folder / "val_idx.npy", np.sort(order[-VAL_NODES:]))
    np.save(folder / "train_idx.npy", np.sort(order[: size.train]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", choices=SIZES)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    write(SIZES[arguments.graph], arguments.folder)
