"""Measures what tables on a GPU spare the host and the bus, on the stand-in. It needs numpy and pyarrow."""

import argparse
import functools
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pyarrow  # type: ignore[import-untyped, import-not-found, unused-ignore]
from measuring import GRAPHFLUX, Run, in_turn, median, output, row, spread

PLAN = ("--fanout", "15,10,5", "--drop-last")
SHARES = (0.1, 0.3)
# Epoch 0 has the batches that the rows were chosen by.
UNSEEN = ("--from", "1:0")
EPOCHS_FOR_BEST = 5


def bench(store: Path, *flags: str) -> Run:
    return output(GRAPHFLUX, "bench", store, *PLAN, *UNSEEN, *flags, "--json")


def hits_by_node(store: Path, nodes: int) -> np.ndarray:
    command = [str(GRAPHFLUX), "sample", str(store), *PLAN, *UNSEEN, "--columns", "none", "--format", "arrow"]
    hits = np.zeros(nodes, np.int64)
    with subprocess.Popen(
        [*command, "--epochs", str(1 + EPOCHS_FOR_BEST)], stdout=subprocess.PIPE
    ) as sampler:
        for batch in pyarrow.ipc.open_stream(sampler.stdout):
            hits += np.bincount(batch["nodes/node/n_id"].values.to_numpy(), minlength=nodes)
    return hits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path, help="a homogeneous graph whose x is float32")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    info = output(GRAPHFLUX, "info", args.store, "--json")
    nodes = int(info["nodes"])
    width = info["node_types"]["node"]["columns"]["x"]["shape"][0]  # type: ignore[index]

    on_gpu = ("--device", "gpu:0", "--sample-on", "cpu", "--device-memory")
    flags = {
        "`sample`: ids alone, with no device": ("--columns", "none"),
        "Nothing held": ("--columns", "x,y", *on_gpu, "0"),
        "`x` and `y` whole": ("--columns", "x,y", *on_gpu, "3GiB"),
    }
    for share in SHARES:
        flags[f"{share:.0%} of `x`"] = ("--columns", "x", *on_gpu, str(int(share * nodes * width * 4)))
    with tempfile.TemporaryDirectory() as folder:
        driver = Path(folder, "stand-in.so")
        subprocess.run([Path(__file__).parents[1] / "gpu" / "stand-in.sh", driver], check=True)
        os.environ |= {"GRAPHFLUX_CUDA_DRIVER": str(driver), "GRAPHFLUX_STAND_IN_IDLES": "8"}
        runs = in_turn(
            args.rounds, {name: functools.partial(bench, args.store, *each) for name, each in flags.items()}
        )

    ranked = np.sort(hits_by_node(args.store, nodes))[::-1]
    best = {f"{share:.0%} of `x`": ranked[: int(share * nodes)].sum() / ranked.sum() for share in SHARES}
    ids_alone, nothing_held, *_ = runs.values()
    print(
        row(
            "On the device",
            "Batches a second",
            "Of `sample`",
            "MB a batch",
            "Of all",
            "Hit share",
            "Best possible",
        )
    )
    print(row("---", *["--:"] * 6))
    for name, each in runs.items():
        cells = [name, spread(each, "batches_per_s")]
        cells.append(f"{median(each, 'batches_per_s') / median(ids_alone, 'batches_per_s'):.0%}")
        if each is not ids_alone:
            sent = median(each, "device_bytes_per_batch")
            cells += [f"{sent / 1e6:.1f}", f"{sent / median(nothing_held, 'device_bytes_per_batch'):.1%}"]
            cells += [f"{median(each, 'cache_hit_share'):.1%}", f"{best[name]:.1%}" if name in best else ""]
        print(row(*cells, *[""] * (7 - len(cells))))


if __name__ == "__main__":
    main()
