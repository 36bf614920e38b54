"""Time the `load` workload through graphflux.NeighborLoader, from a PyG Data to PyG batches."""

import argparse
import itertools
import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from measuring import take, watch_others
from torch_geometric.data import Data

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "connectors/python/src"))

from graphflux import NeighborLoader

WARM_UP_SECONDS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path, help="a folder with edge_index, x, y and train_idx as .npy")
    parser.add_argument("--seconds", type=float, default=5)
    args = parser.parse_args()

    arrays = {
        name: torch.from_numpy(np.load(args.graph / f"{name}.npy")) for name in ("edge_index", "x", "y")
    }
    seeds = torch.from_numpy(np.load(args.graph / "train_idx.npy"))
    others, start = watch_others(), time.perf_counter()
    with NeighborLoader(
        Data(**arrays), [15, 10, 5], seeds, batch_size=1024, shuffle=True, drop_last=True
    ) as loader:
        sizes = ((batch.num_nodes, batch.num_edges) for _ in itertools.count() for batch in loader)
        next(sizes)
        first_batch = time.perf_counter() - start
        take(sizes, WARM_UP_SECONDS)
        run = take(sizes, args.seconds)
    print(json.dumps({**run, "cores_used_by_others": others(), "first_batch_s": first_batch}))


if __name__ == "__main__":
    main()
