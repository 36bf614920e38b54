"""Time ten folds of a GIN on MUTAG, with our DataLoader and with PyG's, each run in a new process."""

import argparse
import functools
import json
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from measuring import Run, in_turn, output, row, spread, watch_others
from python_start import SIDES
from torch_geometric.datasets import TUDataset
from torch_geometric.nn import GIN, global_add_pool

FOLDS, WIDTH = 10, 32


def accuracy_of_fold(side: Any, dataset: Any, fold: int, epochs: int) -> float:
    is_tested = torch.arange(len(dataset)) % FOLDS == fold
    train = side.DataLoader(dataset[~is_tested], batch_size=128, shuffle=True)
    test = side.DataLoader(dataset[is_tested], batch_size=128)
    layers = GIN(dataset.num_features, WIDTH, num_layers=5, norm="batch_norm")
    head = torch.nn.Linear(WIDTH, dataset.num_classes)
    optimizer = torch.optim.Adam([*layers.parameters(), *head.parameters()], lr=0.01)

    def scores(batch: Any) -> Any:
        return head(global_add_pool(layers(batch.x, batch.edge_index), batch.batch, len(batch)))

    for _ in range(epochs):
        layers.train()
        for batch in train:
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(scores(batch), batch.y).backward()
            optimizer.step()
        layers.eval()
        with torch.no_grad():
            right = sum(int((scores(batch).argmax(1) == batch.y).sum()) for batch in test)
    return right / len(test.dataset)


def run_once(side: Any, files: Path, epochs: int) -> Run:
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as root:
        shutil.copytree(files, Path(root, "MUTAG/raw"))
        dataset = TUDataset(root, "MUTAG").shuffle()
    others, start = watch_others(), time.perf_counter()
    accuracy = sum(accuracy_of_fold(side, dataset, fold, epochs) for fold in range(FOLDS)) / FOLDS
    return {"seconds": time.perf_counter() - start, "accuracy": accuracy, "cores_used_by_others": others()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, help="the folder with MUTAG_A.txt")
    parser.add_argument("--epochs", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--once", choices=SIDES, help="time this side in this process, and print JSON")
    args = parser.parse_args()
    if args.once:
        print(json.dumps(run_once(SIDES[args.once], args.files, args.epochs)))
        return
    call = [sys.executable, "-B", __file__, args.files, f"--epochs={args.epochs}", "--once"]
    runs = in_turn(args.rounds, {side: functools.partial(output, *call, side) for side in SIDES})
    print(row("Ten folds", *SIDES), row("---", *["--:"] * len(SIDES)), sep="\n")
    for name, digits in ("seconds", 1), ("accuracy", 3):
        print(row(name, *(spread(runs[side], name, digits=digits) for side in SIDES)))


if __name__ == "__main__":
    main()
