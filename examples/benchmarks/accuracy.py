"""Train GraphSAGE plainly, and on 16-bit features with LABOR, and print the test accuracy of both."""

import argparse
import statistics
import subprocess
import sys
from pathlib import Path

from measuring import GRAPHFLUX, output, row

WAYS = {"float32": (), "float16": ("--labor",)}


def quietly(*arguments: str | Path) -> None:
    subprocess.run([GRAPHFLUX, *arguments], check=True, stdout=sys.stderr)


def accuracies(store: Path, split: str, training: list[str], seeds: int) -> list[float]:
    """Each seed has a split of its own, which is the same for both ways."""
    found = []
    for seed in map(str, range(seeds)):
        quietly("split", store, *split.split(), "--seed", seed)
        run = output(GRAPHFLUX, "train", store, *training, "--seed", seed, "--json")
        found.append(100 * run["test_accuracy"])
    return found


def summary(values: list[float]) -> str:
    return f"{statistics.mean(values):.2f} ± {statistics.stdev(values):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cora", type=Path, help="holds cora.cites and cora.content")
    parser.add_argument("folder", type=Path, help="holds graphs")
    args = parser.parse_args()
    tables = ["--edges", args.cora / "cora.cites", "--nodes", args.cora / "cora.content"]
    cora = [*tables, "--features", "2..1434", "--label", "1435", "--undirected"]
    cora_split = "--per-class 20 --val-count 500 --test-count 1000"
    # Both ways are tested on whole neighbourhoods, so that only their training differs.
    tasks = {
        "Cora": (cora, cora_split, "--batch-size 64 --eval-fanout -1,-1", 10),
        "Cora, fanout 3, 3": (cora, cora_split, "--batch-size 64 --fanout 3,3 --eval-fanout -1,-1", 10),
        "arxiv-like": (
            [args.folder / "graphs/arxiv-like"],
            "--per-class 500 --val-count 2000 --test-count 10000",
            "--fanout 15,10,5 --eval-fanout -1,-1,-1 --hidden 64 --epochs 3",
            3,
        ),
    }
    print(
        row("Graph", "Seeds", "Plain, %", "16 bits and LABOR, %", "Difference"),
        row("---", *["--:"] * 4),
        sep="\n",
    )
    for name, (source, split, training, seeds) in tasks.items():
        scores = []
        for feature_type, flags in WAYS.items():
            store = args.folder / "stores" / "trained"
            quietly("import", *source, store, "--feature-type", feature_type, "--overwrite")
            scores.append(accuracies(store, split, [*training.split(), *flags], seeds))
        differences = [fast - plain for plain, fast in zip(*scores, strict=True)]
        print(row(name, str(seeds), *map(summary, [*scores, differences])), flush=True)


if __name__ == "__main__":
    main()
