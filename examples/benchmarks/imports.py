"""Time `graphflux import` beside PyG and pandas, at two sizes, and print its peak anonymous memory.

Linux only. docs/performance.md says how to prepare the folder.
"""

import argparse
import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from measuring import GRAPHFLUX, Run, in_turn, median, output, row, spread

# These two run in the peers' environment, which has NumPy and pandas.
MAKE_INPUTS = """
import json, shutil, sys
from pathlib import Path
import numpy as np

source, folder = map(Path, sys.argv[1:])
rng = np.random.default_rng(0)
edges = np.load(source / "edge_index.npy")
edges = np.ascontiguousarray(edges[:, rng.permutation(edges.shape[1])])
for share in (10, 1):
    out = folder / f"shuffled-{share}"
    out.mkdir(parents=True, exist_ok=True)
    meta = json.loads((source / "meta.json").read_text())
    nodes = meta["num_nodes"] = meta["num_nodes"] // share
    np.save(out / "edge_index.npy", edges[:, : edges.shape[1] // share] % nodes)
    for name in ("x.npy", "y.npy"):
        np.save(out / name, np.load(source / name, mmap_mode="r")[:nodes])
    np.save(out / "train_idx.npy", np.unique(np.load(source / "train_idx.npy") % nodes))
    (out / "meta.json").write_text(json.dumps(meta))
    with open(folder / f"edges-{share}.csv", "w") as table:
        table.write("src,dst\\n")
        for part in np.array_split(edges[:, : 20_000_000 // share] % nodes, 40, axis=1):
            table.writelines(f"user{u},user{v}\\n" for u, v in part.T.tolist())
"""
PANDAS = """
import json, sys, time
import pandas as pd

start = time.perf_counter()
table = pd.read_csv(sys.argv[1], engine=sys.argv[2])
pd.factorize(pd.concat([table["src"], table["dst"]]))
print(json.dumps({"seconds": time.perf_counter() - start}))
"""


def run_import(source: Path, store: Path) -> Run:
    """The whole process, from the JVM's start to the synced store."""
    shutil.rmtree(store, ignore_errors=True)
    os.sync()
    start, peak = time.perf_counter(), 0
    with subprocess.Popen([GRAPHFLUX, "import", source, store], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            anonymous = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = max(peak, int(anonymous[1]) if anonymous else 0)
            time.sleep(0.02)
    if process.returncode:
        raise SystemExit(process.returncode)
    return {"seconds": time.perf_counter() - start, "mib": peak / 1024}


def compare(
    args: argparse.Namespace, name: str, inputs: list[Path], peers: dict[str, Callable[[], Run]]
) -> str:
    store = args.folder / "stores" / "imported"
    ours = {"whole": lambda: run_import(inputs[0], store), "tenth": lambda: run_import(inputs[1], store)}
    bare = {"edges alone": lambda: run_import(inputs[2], store)} if len(inputs) > 2 else {}
    runs = in_turn(args.rounds, bare | ours | peers)
    times = spread(runs["whole"], "seconds") + "".join(f"; {n} {spread(runs[n], 'seconds')}" for n in bare)
    others = "; ".join(f"{peer} {spread(runs[peer], 'seconds')}" for peer in peers)
    growth = median(runs["whole"], "seconds") / median(runs["tenth"], "seconds")
    memory = " / ".join(f"{max(run['mib'] for run in runs[size]):,.0f}" for size in ours)
    return row(name, times, others, f"{growth:.1f}×", memory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the environment pyg, and graphs")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    python, inputs = args.folder / "pyg/bin/python", args.folder / "inputs"
    arrays = [inputs / f"shuffled-{share}" for share in (1, 10)]
    tables = [inputs / f"edges-{share}.csv" for share in (1, 10)]
    if not tables[0].exists():
        subprocess.run([python, "-c", MAKE_INPUTS, args.folder / "graphs/products-like", inputs], check=True)
    arrays.append(inputs / "edges-alone")
    if not arrays[2].exists():
        arrays[2].mkdir()
        (arrays[2] / "edge_index.npy").hardlink_to(arrays[0] / "edge_index.npy")
        shutil.copy(arrays[0] / "meta.json", arrays[2])
    subprocess.run([GRAPHFLUX, "--version"], check=True, stdout=subprocess.DEVNULL)

    def pyg() -> Run:
        run = output(
            python,
            "-B",
            Path(__file__).with_name("bench_pyg.py"),
            arrays[0],
            "sample",
            "--stock",
            "--seconds=.1",
            "--warm-up=.1",
        )
        return {"seconds": run["load_build_s"]}

    def pandas(engine: str) -> Callable[[], Run]:
        return lambda: output(python, "-c", PANDAS, tables[0], engine)

    print(row("Input", "GraphFlux, s", "Peer, s", "Whole ÷ tenth", "MiB, whole / tenth"))
    print(row("---", "--:", "---", "--:", "--:"))
    print(compare(args, "`products-like`, shuffled", arrays, {"PyG": pyg}), flush=True)
    engines = {"pandas": pandas("c"), "with its pyarrow engine": pandas("pyarrow")}
    print(compare(args, "CSV, 20 million lines", tables, engines))


if __name__ == "__main__":
    main()
