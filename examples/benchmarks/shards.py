"""Measures `load` from four workers that each hold one shard, beside one worker with the whole store."""

import argparse
import socket
import subprocess
import sys
import urllib.request
from contextlib import ExitStack
from pathlib import Path

from measuring import GRAPHFLUX, Run, in_turn, median, output, row, spread

SHARDS = 4
PLAN = ("--fanout", "15,10,5", "--columns", "x,y", "--drop-last")
MIB = 1 << 20


def free_addresses(count: int) -> list[str]:
    with ExitStack() as stack:
        taken = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [f"127.0.0.1:{each.getsockname()[1]}" for each in taken]


def mapped_bytes(pid: int, store: Path) -> int:
    lines = [line for line in Path(f"/proc/{pid}/maps").read_text().splitlines() if f"{store}/" in line]
    ranges = [line.split()[0].split("-") for line in lines]
    return sum(int(end, 16) - int(start, 16) for start, end in ranges)


def anonymous_bytes(pid: int) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) << 10 for line in lines if line.startswith("RssAnon:"))


def total(addresses: list[str], metric: str) -> float:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    pages = [direct.open(f"http://{address}/metrics").read().decode() for address in addresses]
    name = f"graphflux_worker_{metric}_total{{"
    return sum(
        float(line.split()[-1]) for page in pages for line in page.splitlines() if line.startswith(name)
    )


def measure(store: Path, workers: int, seconds: float) -> Run:
    addresses = free_addresses(workers)
    with ExitStack() as stack:
        processes = []
        for number, address in enumerate(addresses):
            command = [
                str(GRAPHFLUX),
                "serve",
                str(store),
                "--port",
                address.split(":")[1],
                "--exit-with-stdin",
            ]
            if workers > 1:
                command += ["--shard", str(number), "--peers", ",".join(addresses)]
            started = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
            processes.append(stack.enter_context(started))
        for process in processes:
            if process.stdout is None or not process.stdout.readline():
                sys.exit(f"A worker on {store} did not start.")
        timing = ("--warm-up", str(seconds), "--seconds", str(seconds), "--json")
        run = output(GRAPHFLUX, "bench", "--workers", ",".join(addresses), *PLAN, *timing)
        batches = total(addresses, "batches")
        return run | {
            "mapped": max(mapped_bytes(process.pid, store) for process in processes),
            "anonymous": max(anonymous_bytes(process.pid) for process in processes),
            "requests": total(addresses, "shard_requests") / batches,
            "exchanged": total(addresses, "shard_bytes") / batches,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds graphs")
    parser.add_argument("--graph", default="products-like")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=10, help="of the warm-up, and again of the timing")
    args = parser.parse_args()
    source, stores = args.folder / "graphs" / args.graph, args.folder.resolve() / "stores"
    whole, sharded = stores / args.graph, stores / f"{args.graph}-shards"
    for store, flags in ((whole, []), (sharded, ["--shards", str(SHARDS)])):
        subprocess.run(
            [GRAPHFLUX, "import", source, store, "--overwrite", *flags], check=True, stdout=sys.stderr
        )

    runs = in_turn(
        args.rounds,
        {
            "One worker, whole": lambda: measure(whole, 1, args.seconds),
            f"{SHARDS} workers, a shard each": lambda: measure(sharded, SHARDS, args.seconds),
        },
    )
    all_mapped = median(runs["One worker, whole"], "mapped")
    heads = ("Batches/s", "A worker maps, MiB", "Its anonymous MiB", "Requests a batch", "MB between workers")
    print(row("Store", *heads), row("---", *["--:"] * len(heads)), sep="\n")
    for name, each in runs.items():
        mapped = median(each, "mapped")
        print(
            row(
                name,
                spread(each, "batches_per_s"),
                f"{mapped / MIB:,.0f} ({mapped / all_mapped:.1%})",
                f"{median(each, 'anonymous') / MIB:,.0f}",
                f"{median(each, 'requests'):.1f}",
                f"{median(each, 'exchanged') / 1e6:.0f}",
            )
        )


if __name__ == "__main__":
    main()
