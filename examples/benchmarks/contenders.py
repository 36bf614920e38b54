"""The runs that peers.py compares. Each function prepares its inputs, and gives the run to be timed."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from measuring import GRAPHFLUX, Run, output

Timed = Callable[[], Run]

HERE = Path(__file__).resolve().parent
TENTH = "products-tenth"
FLAGS = {
    "sample": "--fanout 15,10,5 --columns none",
    "load": "--fanout 15,10,5 --columns x,y",
    "hetero": "--node-type paper --fanout 10,10 --columns x,y",
    "link": "--links edge --negatives 1 --negative-mode triplet --fanout 10,5 --columns x",
    "graphs": "--seeds all --batch-size 128 --columns x,edge_attr,y",
}

# A peer's Python runs these two, so that the peers' own code picks the positives and makes the graph.
WRITE_POSITIVES = """
import numpy as np
from workloads import link_positives
edges = np.load(sys.argv[2])
pairs = edges[:, link_positives(edges.shape[1]).numpy()].T
np.savetxt(sys.argv[3], pairs, fmt="%d", delimiter=",", header="src,dst", comments="")
"""
WRITE_TENTH = """
from pathlib import Path
import numpy as np
from make_graphs import homogeneous
Path(sys.argv[2]).mkdir(exist_ok=True)
homogeneous(np.random.default_rng(0), Path(sys.argv[2]), 244_903, 6_440_000, 100, 47, 19_661)
"""


@dataclass(frozen=True)
class Setting:
    folder: Path
    seconds: float
    warm_up: float


def with_peers_code(setting: Setting, program: str, *arguments: Path) -> None:
    whole = f"import sys\nsys.path.insert(0, sys.argv[1])\n{program}"
    python = setting.folder / "pyg/bin/python"
    subprocess.run([python, "-B", "-c", whole, HERE, *arguments], check=True)


@cache
def write_tenth(setting: Setting) -> None:
    with_peers_code(setting, WRITE_TENTH, setting.folder / "graphs" / TENTH)


@cache
def store(folder: Path, graph: str, feature_type: str) -> Path:
    source = folder / "graphs" / graph
    target = folder / "stores" / (graph if feature_type == "float32" else f"{graph}-{feature_type}")
    flags = ("--feature-type", feature_type, "--overwrite")
    subprocess.run([GRAPHFLUX, "import", source, target, *flags], check=True, stdout=sys.stderr)
    return target


@cache
def positives(setting: Setting, graph: str) -> Path:
    target = setting.folder / "stores" / f"{graph}-links.csv"
    with_peers_code(setting, WRITE_POSITIVES, setting.folder / "graphs" / graph / "edge_index.npy", target)
    return target


@contextmanager
def worker(served: Path, graphflux: Path = GRAPHFLUX) -> Iterator[str]:
    command: list[str | Path] = [graphflux, "serve", served, "--port", "0", "--exit-with-stdin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        yield process.stdout.readline().split()[-1]


def bench(setting: Setting, workload: str, *more: str | Path) -> Run:
    plan = [*FLAGS[workload].split(), "--drop-last", "--warm-up", str(setting.warm_up)]
    return output(GRAPHFLUX, "bench", *more, *plan, "--seconds", str(setting.seconds), "--json")


def local(setting: Setting, workload: str, graph: str, *flags: str, feature_type: str = "float32") -> Timed:
    inputs: list[str | Path] = [store(setting.folder, graph, feature_type)]
    if workload == "link":
        inputs += ["--seed-table", positives(setting, graph)]
    return lambda: bench(setting, workload, *inputs, *flags)


def remote(setting: Setting, workload: str, graph: str, *flags: str) -> Timed:
    served = store(setting.folder, graph, "float32")

    def run() -> Run:
        with worker(served) as address:
            return bench(setting, workload, "--workers", address, *flags)

    return run


def peer(setting: Setting, name: str, workload: str, graph: str, one_epoch: bool = False) -> Timed:
    os.environ["DGLBACKEND"] = "pytorch"
    script = (setting.folder / name / "bin/python", "-B", HERE / f"bench_{name}.py")
    timing = (
        ["--one-epoch"] if one_epoch else [f"--warm-up={setting.warm_up}", f"--seconds={setting.seconds}"]
    )
    return lambda: output(*script, setting.folder / "graphs" / graph, workload, *timing)


def whole_process(run: Callable[[], object]) -> Timed:
    def timed() -> Run:
        start = time.perf_counter()
        run()
        return {"seconds": time.perf_counter() - start}

    return timed


def first_batch(setting: Setting, workload: str, graph: str) -> Timed:
    flags = (*FLAGS[workload].split(), "--limit", "1", "--format", "arrow")
    command: list[str | Path] = [GRAPHFLUX, "sample", store(setting.folder, graph, "float32"), *flags]
    return whole_process(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))


def from_python(setting: Setting, graph: str) -> Timed:
    call = (setting.folder / "pyg/bin/python", "-B", HERE / "python_load.py")
    return lambda: output(*call, setting.folder / "graphs" / graph, "--seconds", str(setting.seconds))


def blocks_read() -> int:
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_inblock


def scaling(setting: Setting, graph: str, mode: str, cold: bool = False) -> Timed:
    opened = store(setting.folder, graph, "float32")

    def run() -> Run:
        for path in filter(Path.is_file, opened.rglob("*")):
            with path.open("rb") as file:
                if cold:
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
                else:
                    while file.read(1 << 24):
                        pass
        before = blocks_read()
        figures = output(HERE.parent / "run", "benchmarks/Scaling", opened, mode)
        return {**figures, "bytes_from_disk": 512 * (blocks_read() - before)}

    return run


def prepare(setting: Setting, contender: str, workload: str, graph: str) -> Timed:
    if graph == TENTH:
        write_tenth(setting)
    on = (setting, workload, graph)
    like_peers = ("--keep-supervision", "--unchecked-negatives") if workload == "link" else ()
    makers: dict[str, Callable[[], Timed]] = {
        "ours": lambda: local(*on, *like_peers),
        "pyg": lambda: peer(setting, "pyg", workload, graph),
        "dgl": lambda: peer(setting, "dgl", workload, graph),
        "safe": lambda: local(*on),
        "one thread": lambda: local(*on, "--threads", "1"),
        "16-bit": lambda: local(*on, feature_type="float16"),
        "16-bit LABOR": lambda: local(*on, "--labor", feature_type="float16"),
        "shared": lambda: remote(*on),
        "tcp": lambda: remote(*on, "--no-shared-memory"),
        "python": lambda: from_python(setting, graph),
        "first batch": lambda: first_batch(*on),
        "first seconds": lambda: local(replace(setting, warm_up=0, seconds=3), workload, graph),
        "steady": lambda: local(replace(setting, warm_up=10), workload, graph),
        "our epoch": lambda: whole_process(local(*on, "--one-epoch")),
        "pyg's epoch": lambda: whole_process(peer(setting, "pyg", workload, graph, one_epoch=True)),
        "dgl's epoch": lambda: whole_process(peer(setting, "dgl", workload, graph, one_epoch=True)),
        "socket": lambda: lambda: output(sys.executable, HERE / "loopback.py"),
        "scratch": lambda: scaling(setting, graph, "scratch"),
        "cached": lambda: scaling(setting, graph, "epoch"),
        "on disk": lambda: scaling(setting, graph, "epoch", cold=True),
    }
    return makers[contender]()
