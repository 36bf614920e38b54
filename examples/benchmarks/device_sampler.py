"""Measures what is left for the host when a GPU samples, on the stand-in. It needs psutil and graphflux."""

import argparse
import functools
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil  # type: ignore[import-untyped, import-not-found, unused-ignore]
from measuring import GRAPHFLUX, Run, in_turn, median, output, row, spread

import graphflux

NODES = ("--fanout", "15,10,5", "--drop-last")
LINKS = ("--links", "node:edge:node", "--negatives", "1", "--fanout", "10,5", "--batch-size", "512")
PLANS = {
    "Nodes, ids alone": (*NODES, "--columns", "none"),
    "Nodes, `x` and `y` whole on the device": (*NODES, "--columns", "x,y"),
    "512 links with a checked negative each, fanout 10,5, `x` whole": (*LINKS, "--columns", "x"),
}
ON_DEVICE = ("--device", "gpu:0", "--device-memory", "3GiB")
MISSED_ROWS = 160_000
CALLS = 40


def bench(store: Path, plan: tuple[str, ...], where: str) -> Run:
    # The stand-in works until the tables are proved. Until then the host reads the ids that it draws.
    os.environ["GRAPHFLUX_STAND_IN_IDLES"] = "8" if where == "cpu" or "none" in plan else "200"
    # With no table nothing is launched, and the stand-in would go on copying the CPU's ids.
    flags = () if where == "cpu" and "none" in plan else ON_DEVICE
    return output(GRAPHFLUX, "bench", store, *plan, *flags, "--warm-up", "15", "--json", "--sample-on", where)


def core_milliseconds(call: Callable[[], object]) -> float:
    """For one call, in this process and its worker, after as many calls to warm up."""
    processes = [psutil.Process(), *psutil.Process().children()]
    used = []
    for _ in range(2):
        for _ in range(CALLS):
            call()
        used.append(sum(sum(each.cpu_times()[:2]) for each in processes))
    return float(used[1] - used[0]) * 1000 / CALLS


def compare_rows_in_python(store: Path, nodes: int) -> None:
    random = np.random.default_rng(0)
    with graphflux.GraphColumn(store, "x") as column:
        by_id = core_milliseconds(lambda: column.rows(random.integers(0, nodes, MISSED_ROWS)))
    with graphflux.NeighborLoader(store, [15, 10, 5], "train", batch_size=1024, columns=["x"]) as loader:
        whole = core_milliseconds(iter(loader).__next__)
    print(f"Python: {by_id:.0f} core-ms for {MISSED_ROWS:,} rows by id, and {whole:.0f} for a whole batch.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path, help="a homogeneous graph with x and y")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    contenders = {
        f"{name} {where}": functools.partial(bench, args.store, plan, where)
        for name, plan in PLANS.items()
        for where in ("cpu", "gpu")
    }
    with tempfile.TemporaryDirectory() as folder:
        driver = Path(folder, "stand-in.so")
        subprocess.run([Path(__file__).parents[1] / "gpu" / "stand-in.sh", driver], check=True)
        os.environ["GRAPHFLUX_CUDA_DRIVER"] = str(driver)
        runs = in_turn(args.rounds, dict(contenders))

    print(row("Batches a second", "`--sample-on cpu`", "`--sample-on gpu`", "Ratio"))
    print(row("---", *["--:"] * 3))
    for name in PLANS:
        cpu, gpu = runs[f"{name} cpu"], runs[f"{name} gpu"]
        ratio = median(gpu, "batches_per_s") / median(cpu, "batches_per_s")
        print(row(name, *(spread(each, "batches_per_s", digits=0) for each in (cpu, gpu)), f"{ratio:.1f}x"))
    compare_rows_in_python(args.store, int(output(GRAPHFLUX, "info", args.store, "--json")["nodes"]))


if __name__ == "__main__":
    main()
