"""Print a store's size and the peak memory of using it, with 100 and with 1,000 relations. Linux only."""

import os
import random
import subprocess
import tempfile
from pathlib import Path

from measuring import GRAPHFLUX, row

NODES, EDGES, MB = 100_000, 200_000, 1e6


def peak(*arguments: str | Path) -> float:
    """The most resident memory of a command, mapped files included, in MB."""
    with subprocess.Popen([GRAPHFLUX, *arguments], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(status)
    return usage.ru_maxrss * 1024 / MB


def measure(relations: int, folder: Path) -> list[float]:
    table, store, draw = folder / f"{relations}.csv", folder / str(relations), random.Random(0).randrange
    rows = (f"{edge % NODES},r{draw(relations)},{draw(NODES)}\n" for edge in range(EDGES))
    table.write_text("src,relation,dst\n" + "".join(rows))
    importing = peak("import", table, store)
    sampling = peak("bench", store, "--seeds", "all", "--fanout", "10,10", "--batch-size", "256")
    return [sum(file.stat().st_size for file in store.iterdir()) / MB, importing, sampling]


def main() -> None:
    peak("--version")
    with tempfile.TemporaryDirectory() as folder:
        few, many = (measure(relations, Path(folder)) for relations in (100, 1000))
    print(row("MB", "100 relations", "1,000 relations", "Ratio"))
    print(row("---", "--:", "--:", "--:"))
    for name, small, large in zip(("Store", "Peak of `import`", "Peak of `bench`"), few, many, strict=True):
        print(row(name, f"{small:,.1f}", f"{large:,.1f}", f"{large / small:.2f}×"))


if __name__ == "__main__":
    main()
