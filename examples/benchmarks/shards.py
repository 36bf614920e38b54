"""Measures `load` from four sharded workers beside one whole worker, and models 8 and 64 machines.

The model's CPU time is a fixed part, a part for each request and a part for each byte. Three runs fit
it, and two others check it. Linux only.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from measuring import GRAPHFLUX, Run, in_turn, median, row, spread

PLAN = ("--fanout", "15,10,5", "--columns", "x,y", "--drop-last")
HOPS = 3
WORKERS = 4
CORES_A_MACHINE = 16
LINK_BYTES_A_SECOND = 25e9 / 8


@dataclass(frozen=True)
class Case:
    shards: int
    cached: bool = True
    knows_all: bool = True
    over_tcp: bool = False

    def __str__(self) -> str:
        if not self.shards:
            return f"One whole worker, {'over TCP' if self.over_tcp else 'through shared memory'}"
        route = "" if self.knows_all else ", through one worker"
        return f"{self.shards} shards{'' if self.cached else ', no cache'}{route}"


WHOLE, BASE, UNCACHED, FINE = Case(0), Case(4), Case(4, cached=False), Case(32)
CHECKS = (Case(8, cached=False), Case(64))
CASES = (WHOLE, Case(0, over_tcp=True), BASE, UNCACHED, Case(4, knows_all=False), FINE, *CHECKS)


def free_addresses(count: int) -> list[str]:
    with ExitStack() as stack:
        taken = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [f"127.0.0.1:{each.getsockname()[1]}" for each in taken]


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def totals(addresses: list[str], workers: list[int], trainer: int) -> Run:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    pages = "".join(direct.open(f"http://{address}/metrics").read().decode() for address in addresses)
    counts = {
        name: sum(
            float(line.split()[-1])
            for line in pages.splitlines()
            if line.startswith(f"graphflux_worker_{name}_total{{")
        )
        for name in ("batches", "bytes", "shard_requests", "shard_bytes")
    }
    return counts | {"workers_cpu": sum(map(cpu_seconds, workers)), "trainer_cpu": cpu_seconds(trainer)}


def start_workers(stack: ExitStack, store: Path, case: Case, addresses: list[str]) -> list[int]:
    processes = []
    for number, address in enumerate(addresses):
        command = [str(GRAPHFLUX), "serve", str(store), "--port", address.split(":")[1], "--exit-with-stdin"]
        if case.shards:
            held = ",".join(map(str, range(number, case.shards, WORKERS)))
            command += ["--shard", held, "--peers", ",".join(addresses)]
        pipe = subprocess.PIPE
        started = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        processes.append(stack.enter_context(started))
    if not all(process.stdout and process.stdout.readline() for process in processes):
        sys.exit(f"A worker on {store} did not start.")
    return [process.pid for process in processes]


def measure(store: Path, case: Case, warm_up: float, seconds: float) -> Run:
    """The rate, and for each batch the workers' counters and both sides' CPU time."""
    addresses = free_addresses(WORKERS if case.shards else 1)
    with ExitStack() as stack:
        workers = start_workers(stack, store, case, addresses)
        known = ",".join(addresses if case.knows_all else addresses[:1])
        flags = ["--warm-up", str(warm_up), "--seconds", str(seconds), "--json"]
        flags += [] if case.cached else ["--row-cache", "0"]
        flags += ["--no-shared-memory"] if case.over_tcp else []
        command = [str(GRAPHFLUX), "bench", "--workers", known, *PLAN, *flags]
        trainer = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        while trainer.poll() is None and totals(addresses, workers, trainer.pid)["batches"] == 0:
            time.sleep(0.2)
        time.sleep(warm_up)
        before = totals(addresses, workers, trainer.pid)
        time.sleep(seconds - 1)
        after = totals(addresses, workers, trainer.pid)
        rate = json.loads(trainer.communicate()[0])["batches_per_s"]
    batches = after["batches"] - before["batches"]
    return {key: (after[key] - before[key]) / batches for key in after} | {"batches_per_s": rate}


@dataclass(frozen=True)
class Model:
    """A batch's cost with any number of shards and workers, from the medians of three runs."""

    base: Run
    uncached: Run
    fine: Run

    def wire_bytes(self, cached: bool) -> float:
        run = self.base if cached else self.uncached
        return run["bytes"] + run["shard_bytes"]

    def cpu(self, side: str, shards: int, workers: int, cached: bool) -> float:
        def requests(shards: int, workers: int) -> float:
            """A worker asks the others' shards for each hop, and the trainer asks all for rows."""
            return shards + (HOPS * shards * (1 - 1 / workers) if side == "workers_cpu" else 0)

        known = requests(BASE.shards, WORKERS)
        each = (self.fine[side] - self.base[side]) / (requests(FINE.shards, WORKERS) - known)
        return (self.base if cached else self.uncached)[side] + each * (requests(shards, workers) - known)

    def rate_here(self, case: Case) -> float:
        """All processes share this machine's cores, and keep them as busy as in the first run."""
        sides = ("workers_cpu", "trainer_cpu")
        cores = self.base["batches_per_s"] * sum(self.base[side] for side in sides)
        return cores / sum(self.cpu(side, case.shards, WORKERS, case.cached) for side in sides)

    def rates(self, machines: int, cached: bool) -> tuple[float, float]:
        """What one trainer can take, and what all workers can give: the lower of cores and link."""
        link = LINK_BYTES_A_SECOND / self.wire_bytes(cached)
        trainer, worker = (
            min(link, CORES_A_MACHINE / self.cpu(side, machines, machines, cached))
            for side in ("trainer_cpu", "workers_cpu")
        )
        return trainer, machines * worker


def report(runs: dict[str, list[Run]]) -> None:
    mid = {case: {key: median(runs[str(case)], key) for key in runs[str(case)][0]} for case in CASES}
    model = Model(mid[BASE], mid[UNCACHED], mid[FINE])
    heads = ("Batches/s", "Share", "MB", "Requests", "Workers' CPU, ms", "Trainer's CPU, ms", "The model")
    print(row("Store", *heads), row("---", *["--:"] * len(heads)), sep="\n")
    for case, run in mid.items():
        cells = (
            spread(runs[str(case)], "batches_per_s"),
            f"{run['batches_per_s'] / mid[WHOLE]['batches_per_s']:.0%}",
            f"{(run['bytes'] + run['shard_bytes']) / 1e6:.0f}",
            f"{run['shard_requests']:.0f}",
            *(f"{run[side] * 1e3:.0f}" for side in ("workers_cpu", "trainer_cpu")),
            f"{model.rate_here(case):.1f}" if case in CHECKS else "",
        )
        print(row(str(case), *cells))
    print("", row("Machines", "Cache", "One trainer", "All workers"), row(*["--:"] * 4), sep="\n")
    for machines in (8, 64):
        for cached in (True, False):
            rates = (f"{rate:,.0f}" for rate in model.rates(machines, cached))
            print(row(str(machines), "Default" if cached else "None", *rates))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds graphs, and gets 12 GB of stores")
    parser.add_argument("--graph", default="products-like")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--warm-up", type=float, default=20, help="five JVMs compile on the same cores")
    parser.add_argument("--seconds", type=float, default=6)
    args = parser.parse_args()
    contenders = {}
    for case in CASES:
        store = args.folder.resolve() / "stores" / (args.graph + (f"-{case.shards}" if case.shards else ""))
        if not store.exists():
            flags = ["--shards", str(case.shards)] if case.shards else []
            source = args.folder / "graphs" / args.graph
            subprocess.run([GRAPHFLUX, "import", source, store, *flags], check=True, stdout=sys.stderr)
        contenders[str(case)] = partial(measure, store, case, args.warm_up, args.seconds)
    report(in_turn(args.rounds, dict(contenders)))


if __name__ == "__main__":
    main()
