"""Writes a graph of the benchmarks' generator as a folder of .npy files, with a split for validation."""

import argparse
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "benchmarks"))

from make_graphs import make_edges, make_features, make_nodes

VAL_NODES = 2048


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


def write(size: Size, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    nodes = make_nodes(random, size.nodes, size.classes * max(1, size.nodes // (size.classes * 4000)))
    np.save(folder / "edge_index.npy", make_edges(random, nodes, nodes, size.draws, both_ways=True))
    y = nodes.community % size.classes
    np.save(folder / "x.npy", make_features(random, y, size.classes, size.features))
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
