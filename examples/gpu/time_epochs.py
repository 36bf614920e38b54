"""Times PyG's GraphSAGE as one loader feeds it, and prints a line of JSON for each figure.

The model has three layers of width 256, and is trimmed by layer. A batch has 1,024 seeds and fanout
15, 10, 5. Every figure is the median of three rounds, after one round that warms up.
"""

import argparse
import itertools
import json
import os
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch_geometric as pyg

FANOUT = [15, 10, 5]
BATCH_SIZE = 1024
WARM_UP, ROUNDS = 1, 3
KEPT_BATCHES = 8
COPIES = 20


class Benchmark:
    def __init__(self, graph: Path, device: torch.device) -> None:
        x, y, edges, seeds = (
            torch.from_numpy(np.load(graph / f"{name}.npy")) for name in ("x", "y", "edge_index", "train_idx")
        )
        self.device = device
        self.data = pyg.data.Data(x=x, y=y, edge_index=edges)
        self.plan: dict[str, Any] = {
            "input_nodes": seeds,
            "batch_size": BATCH_SIZE,
            "shuffle": True,
            "drop_last": True,
        }

    def seconds(self, work: Callable[[], object]) -> float:
        marks = []
        for _ in range(WARM_UP + ROUNDS):
            work()
            if self.device.type == "cuda":
                torch.cuda.synchronize()
            marks.append(time.perf_counter())
        return statistics.median(end - start for start, end in itertools.pairwise(marks[WARM_UP - 1 :]))

    def epoch_seconds(self, batches: Iterable[Any]) -> float:
        torch.manual_seed(0)
        classes = int(self.data.y.max()) + 1
        model = pyg.nn.GraphSAGE(self.data.num_features, 256, len(FANOUT), classes).to(self.device)
        adam = torch.optim.Adam(model.parameters(), lr=0.003)

        def epoch() -> None:
            for batch in batches:
                batch = batch.to(self.device, non_blocking=True)
                adam.zero_grad()
                scores = model(
                    batch.x,
                    batch.edge_index,
                    num_sampled_nodes_per_hop=batch.num_sampled_nodes,
                    num_sampled_edges_per_hop=batch.num_sampled_edges,
                )
                torch.nn.functional.cross_entropy(scores[:BATCH_SIZE], batch.y[:BATCH_SIZE]).backward()
                adam.step()

        return self.seconds(epoch)

    def graphflux_loader(self, **settings: Any) -> Any:
        import graphflux

        return graphflux.NeighborLoader(self.data, FANOUT, device="cuda", **self.plan, **settings)

    def time_graphflux(self, figure: str = "epoch_s", **settings: Any) -> None:
        with self.graphflux_loader(**settings) as loader:
            show(f"graphflux_{figure}", self.epoch_seconds(loader))
            print("It was sampled on the", loader.sampled_on, flush=True)
            kept = [batch.clone() for batch in itertools.islice(loader, KEPT_BATCHES)]
            on_device = list(itertools.islice(itertools.cycle(kept), len(loader)))
        show(f"on_device_{figure}", self.epoch_seconds(on_device))

    def time_copies(self) -> None:
        sizes: list[int] = []
        with self.graphflux_loader(device_memory=0) as loader:
            seconds = self.seconds(lambda: sizes.extend(map(sent_bytes, loader)))
        show("graphflux_bytes_per_s", sum(sizes) / (WARM_UP + ROUNDS) / seconds)
        host = torch.ones(sum(sizes) // len(sizes), dtype=torch.uint8, pin_memory=self.device.type == "cuda")
        target = torch.empty_like(host, device=self.device)
        seconds = self.seconds(lambda: [target.copy_(host, non_blocking=True) for _ in range(COPIES)])
        show("bare_copy_bytes_per_s", COPIES * host.nbytes / seconds)

    def time_pyg(self, features: str) -> None:
        if features == "device":
            self.data = self.data.to(self.device, "x", "y")
        cores = len(os.sched_getaffinity(0))
        for workers in sorted({cores // 4, cores // 2, cores - 1}):
            loader = pyg.loader.NeighborLoader(
                self.data,
                FANOUT,
                is_sorted=True,
                num_workers=workers,
                persistent_workers=workers > 0,
                filter_per_worker=features == "host",
                pin_memory=features == "host" and self.device.type == "cuda",
                **self.plan,
            )
            show(f"pyg_epoch_s with x on the {features}, num_workers={workers}", self.epoch_seconds(loader))
            del loader


def sent_bytes(batch: Any) -> int:
    """Ids cross as 32 bits, and are widened on the device."""
    ids = sum(batch[name].numel() for name in ("n_id", "e_id", "edge_index") if name in batch)
    return int(batch.x.nbytes + batch.y.nbytes + 4 * ids)


def hold_to_cores(count: int) -> None:
    """For all threads of this process, and so for the worker that it starts."""
    cores = sorted(os.sched_getaffinity(0))[:count]
    for thread in Path("/proc/self/task").iterdir():
        os.sched_setaffinity(int(thread.name), cores)
    torch.set_num_threads(count)


def show(figure: str, value: float) -> None:
    print(json.dumps({figure: value}), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path, help="a folder of make_graph.py")
    parser.add_argument(
        "what",
        choices=["graphflux", "two-cores", "copies", "pyg-host", "pyg-device"],
        help="for PyG, with where x lies",
    )
    parser.add_argument("--stand-in", action="store_true", help="keep the model on the CPU")
    arguments = parser.parse_args()
    benchmark = Benchmark(arguments.graph, torch.device("cpu" if arguments.stand_in else "cuda"))
    if arguments.what == "graphflux":
        benchmark.time_graphflux()
    elif arguments.what == "two-cores":
        hold_to_cores(2)
        benchmark.time_graphflux("epoch_s on two cores", sample_on="gpu")
    elif arguments.what == "copies":
        benchmark.time_copies()
    else:
        benchmark.time_pyg(arguments.what.removeprefix("pyg-"))
