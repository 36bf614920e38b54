"""Measures `load` of this checkout beside that of another, in process and from a worker over TCP."""

import argparse
import subprocess
import sys
from functools import partial
from pathlib import Path

from contenders import FLAGS, worker
from measuring import GRAPHFLUX, Run, in_turn, median, output, row, spread


def load(command: Path, store: Path, over_tcp: bool, seconds: float) -> Run:
    flags = (*FLAGS["load"].split(), "--drop-last", f"--warm-up={seconds}", f"--seconds={seconds}", "--json")
    if not over_tcp:
        return output(command, "bench", store, *flags)
    with worker(store, command) as address:
        return output(command, "bench", "--workers", address, "--no-shared-memory", *flags)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="another checkout")
    parser.add_argument("folder", type=Path, help="holds graphs")
    parser.add_argument("--graphs", nargs="+", default=["arxiv-like", "products-like"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=4, help="of the warm-up, and again of the timing")
    args = parser.parse_args()
    commands = {"other": args.other.resolve() / "graphflux", "this": GRAPHFLUX}

    print(row("Graph", "Route", "Other", "This", "Share"), row("---", "---", *["--:"] * 3), sep="\n")
    for graph in args.graphs:
        stores = {name: args.folder / "stores" / f"{graph}-{name}" for name in commands}
        for name, store in stores.items():
            source = args.folder / "graphs" / graph
            subprocess.run(
                [commands[name], "import", source, store, "--overwrite"], check=True, stdout=sys.stderr
            )
        for route, over_tcp in (("In process", False), ("TCP", True)):
            timed = {
                name: partial(load, commands[name], stores[name], over_tcp, args.seconds) for name in stores
            }
            other, this = in_turn(args.rounds, dict(timed)).values()
            share = median(this, "batches_per_s") / median(other, "batches_per_s")
            rates = spread(other, "batches_per_s"), spread(this, "batches_per_s")
            print(row(f"`{graph}`", route, *rates, f"{share:.0%}"), flush=True)


if __name__ == "__main__":
    main()
