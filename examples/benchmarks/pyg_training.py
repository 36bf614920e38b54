"""Train PyG's GraphSAGE, trimmed by layer, on a benchmark graph, and print one line of JSON.

training.py runs it with PyG's own Python. The model and the settings are the defaults of graphflux train.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np  # type: ignore[import-not-found, unused-ignore]
import torch  # type: ignore[import-not-found, unused-ignore]
import torch_geometric as pyg  # type: ignore[import-not-found, unused-ignore]

FANOUT = [15, 10, 5]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path)
    parser.add_argument("--epochs", type=int, required=True)
    parser.add_argument("--workers", type=int, required=True)
    args = parser.parse_args()
    x, y, edges, seeds = (
        torch.from_numpy(np.load(args.graph / f"{name}.npy"))
        for name in ("x", "y", "edge_index", "train_idx")
    )
    loader = pyg.loader.NeighborLoader(
        pyg.data.Data(x=x, y=y, edge_index=edges),
        FANOUT,
        input_nodes=seeds,
        batch_size=1024,
        shuffle=True,
        is_sorted=True,
        num_workers=args.workers,
        persistent_workers=args.workers > 0,
        filter_per_worker=False,
    )
    model = pyg.nn.GraphSAGE(x.size(1), 64, len(FANOUT), int(y.max()) + 1, dropout=0.5)
    adam = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)

    start, stepping = time.perf_counter(), 0.0
    for _ in range(args.epochs):
        for batch in loader:
            step_start = time.perf_counter()
            adam.zero_grad()
            scores = model(
                batch.x,
                batch.edge_index,
                num_sampled_nodes_per_hop=batch.num_sampled_nodes,
                num_sampled_edges_per_hop=batch.num_sampled_edges,
            )
            torch.nn.functional.cross_entropy(
                scores[: batch.batch_size], batch.y[: batch.batch_size]
            ).backward()
            adam.step()
            stepping += time.perf_counter() - step_start
    seconds = time.perf_counter() - start
    print(json.dumps({"epoch_seconds": seconds / args.epochs, "loader_wait_share": 1 - stepping / seconds}))


if __name__ == "__main__":
    main()
