"""Tests and measures GraphFlux on the first GPU, and writes one report.

It needs Linux, and a Python with torch for CUDA, PyG and pyarrow. A clone also needs a JDK and Maven.
The exit status is 1 if a step failed. A missed target is reported, and is no failure.

--sources is needed where torch is not 2.7.1, or where there is no pyg-lib. g++ then builds them from a tar
file that holds:
  djl/engines/pytorch/pytorch-native/src/main/native/, djl/api/src/main/native/   from DJL 0.36.0
  djl/inc/                     the header that javac -h writes for DJL's PyTorchLibrary
  pyg/pyg_lib/csrc/            from pyg-lib, with its config.h
  pyg/parallel_hashmap/        the headers of parallel-hashmap
  pyg/package/                 a Python package that loads libpyg.so beside it, and has pyg-lib's sampler
"""

import argparse
import importlib.metadata
import importlib.util
import json
import os
import shutil
import signal
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import bundle
from check_report import Failed, Report

DRIVER = "GRAPHFLUX_CUDA_DRIVER"
BOUND_TORCH = "2.7.1"
OPEN_NIO = "--add-opens=java.base/java.nio=ALL-UNNAMED"
PARTS = ["tests", "digests", "sanitizer", "train", "benchmark", "threads"]
PLANS = {
    "nodes": ["--fanout", "15,10,5", "--batch-size", "256"],
    "links": ["--links", "node:edge:node", "--negatives", "1", "--fanout", "10,5", "--batch-size", "256"],
    "nodes with replacement": ["--fanout", "5,5", "--replace", "--batch-size", "1000"],
}
# Enough that most come after the device's memory has been filled.
DIGESTS = 200
ROUNDS = 3
LEAST_ACCURACY = 0.6
DESCRIBE_TORCH = "import torch; print('torch', torch.__version__, 'for CUDA', torch.version.cuda)"


class Check:
    def __init__(self, root: Path, work: Path, report: Report, stand_in: bool, sources: Path | None) -> None:
        self.root, self.work, self.report = root, work, report
        self.stand_in, self.sources = stand_in, sources
        self.here = root / "examples/gpu"
        self.small, self.large = ("small", "small") if stand_in else ("arxiv-like", "products-like")
        home = os.environ.get("JAVA_HOME")
        self.java = [f"{home}/bin/java" if home else "java", OPEN_NIO, "-XX:+UseParallelGC"]
        packages = [
            root / bundle.PYTHON / "src",
            work / "packages",
            *filter(None, [os.environ.get("PYTHONPATH")]),
        ]
        self.env = {name: value for name, value in os.environ.items() if name != DRIVER}
        self.env |= {"PYTHONPATH": os.pathsep.join(map(str, packages)), "PYTHONUNBUFFERED": "1"}
        # The tests build a stand-in of their own.
        self.gpu_env = self.env | ({DRIVER: str(work / "stand-in.so")} if stand_in else {})

    def machine(self) -> None:
        with self.report.step("The machine"):
            self.report.note(f"{len(os.sched_getaffinity(0))} cores, Python {sys.version.split()[0]}")
            self.report.run(self.java[0], "-version", env=self.env)
            self.report.run(sys.executable, "-c", DESCRIBE_TORCH, env=self.env)
            if self.stand_in:
                self.report.run(self.here / "stand-in.sh", self.gpu_env[DRIVER], env=self.env)
            else:
                fields = "--query-gpu=name,driver_version,memory.total,pcie.link.gen.max,pcie.link.width.max"
                self.report.run("nvidia-smi", fields, "--format=csv", env=self.env)
                # Python's tests for CUDA would otherwise pass by being skipped.
                self.report.run(sys.executable, "-c", "import torch; torch.ones(1).cuda()", env=self.env)

    def tests(self) -> None:
        with self.report.step("Java's tests"):
            self.java_tests()
        with self.report.step("Python's tests"):
            package, env = self.root / bundle.PYTHON, dict(self.env)
            if not importlib.util.find_spec("pytest"):
                env["PYTHONPATH"] += f"{os.pathsep}{self.root / bundle.SPARE_PACKAGES}"
            files = sorted(file.relative_to(package) for file in package.glob("tests/test_device*.py"))
            self.report.run(sys.executable, "-m", "pytest", "-q", *files, env=env, cwd=package)
        with self.report.step("The TorchScript text"):
            flags = ["--edges", "3000"] if self.stand_in else ["--device", "cuda:0"]
            self.report.run(sys.executable, self.here / "check_script.py", *flags, env=self.env)

    def java_tests(self) -> None:
        tests, jars = self.root / bundle.TESTS, self.root / bundle.JARS
        path = [tests / "classes", tests / "lib/*", jars / "graphflux.jar", jars / "lib/*"]
        properties = {
            "graphflux.device": "cpu" if self.stand_in else "gpu:0",
            "graphflux.checkout": self.root,
            "OPT_OUT_TRACKING": "true",
            "ai.djl.offline": "true",
            "org.slf4j.simpleLogger.defaultLogLevel": "warn",
            "junit.jupiter.execution.timeout.default": "3m",
        }
        (self.work / "junit").write_text(
            "".join(f"--select-class={name}\n" for name in (tests / "tagged").read_text().split())
        )
        libtorch = self.libtorch()
        self.report.note(
            "JUnit calls a test aborted if it was skipped for lack of data, such as PyG's outputs."
        )
        self.report.run(
            *self.java,
            *(f"-D{name}={value}" for name, value in properties.items()),
            *(
                "-cp",
                os.pathsep.join(map(str, path)),
                "org.junit.platform.console.ConsoleLauncher",
                "execute",
            ),
            *("--include-tag=device|gpu", "--fail-if-no-tests", "--details=summary", "--disable-banner"),
            *("--disable-ansi-colors", f"@{self.work / 'junit'}"),
            # As a variable, it also reaches the JVMs that tests start.
            env=self.env
            | preload(libtorch)
            | {"PYTORCH_LIBRARY_PATH": str(libtorch), "OMP_NUM_THREADS": "1"},
            cwd=self.root / "loader",
        )

    def digests(self) -> None:
        for name, plan in PLANS.items():
            with self.report.step(f"Digests of {name}"):
                self.compare_digests(plan)

    def compare_digests(self, plan: list[str]) -> None:
        sample = [
            "sample",
            self.store(self.small),
            *plan,
            "--format=digest",
            "--epochs=99",
            f"--limit={DIGESTS}",
        ]
        expected = self.graphflux(*sample, quiet=True).splitlines()
        if len(expected) != DIGESTS:
            raise Failed(f"the CPU gave {len(expected)} digests, not {DIGESTS}")
        column = (self.graph(self.small) / "x.npy").stat().st_size
        ways = {
            "the CPU sampling, and none of x on the device": ("cpu", 0),
            "the CPU sampling, and a part of x on the device": ("cpu", column // 3),
            "the CPU sampling, and all of x on the device": ("cpu", 2 * column),
            "the GPU sampling from host memory": ("gpu", 0),
            "the GPU sampling, and a part of x on the device": ("gpu", column),
            "the GPU sampling, and all of x on the device": ("gpu", 4 * column),
        }
        for way, (where, size) in ways.items():
            flags = "--device=gpu:0", f"--sample-on={where}", f"--device-memory={size}"
            found = self.graphflux(*sample, *flags, quiet=True).splitlines()
            if found != expected:
                equal = sum(map(str.__eq__, found, expected))
                raise Failed(f"with {way}, only {equal} of {DIGESTS} digests are the CPU's")
            self.report.note(f"With {way}, all {DIGESTS} digests are the CPU's.")

    def sanitizer(self) -> None:
        """The stand-in makes checks of its own, and runs no PTX."""
        for name, plan in ({} if self.stand_in else PLANS).items():
            with self.report.step(f"compute-sanitizer on {name}"):
                tool = shutil.which("compute-sanitizer") or shutil.which(
                    "/usr/local/cuda/bin/compute-sanitizer"
                )
                if tool is None:
                    raise Failed("there is no compute-sanitizer. Put the CUDA toolkit's bin on the PATH")
                flags = ["--format=digest", "--limit=8", "--device=gpu:0", "--sample-on=gpu"]
                for check in "memcheck", "initcheck":
                    under = [tool, f"--tool={check}", "--error-exitcode=1"]
                    self.graphflux("sample", self.store(self.small), *plan, *flags, under=under)

    def train(self) -> None:
        with self.report.step("Training in Java"):
            libtorch = self.libtorch()
            flags = ["--device=gpu:0", f"--libtorch={libtorch}", "--sample-on=gpu", "--epochs=3", "--json"]
            summary = self.graphflux("train", self.store(self.small), *flags, variables=preload(libtorch))
            accuracy = json.loads(summary)["val_accuracy"]
            if accuracy < LEAST_ACCURACY:
                raise Failed(f"the model has not learnt: its accuracy is {accuracy}")

    def benchmark(self) -> None:
        steps = {
            "graphflux": "Epochs from GraphFlux",
            "two-cores": "Epochs from GraphFlux on two cores, with the GPU sampling",
            "copies": "Copies in Python",
            "pyg-device": "Epochs from PyG, with x on the device",
            "pyg-host": "Epochs from PyG, with x on the host",
        }
        for what, name in steps.items():
            with self.report.step(name):
                if what.startswith("pyg") and not importlib.util.find_spec("pyg_lib"):
                    self.build(
                        "pyg", self.work / "packages/pyg_lib", "PyG's fastest sampler, pyg-lib, is missing"
                    )
                script = [sys.executable, self.here / "time_epochs.py", self.graph(self.large), what]
                output = self.report.run(*script, *["--stand-in"] * self.stand_in, env=self.gpu_env)
                for line in output.splitlines():
                    self.report.figures |= json.loads(line) if line.startswith("{") else {}
        timed = ["--fanout=15,10,5", "--drop-last", f"--seconds={1 if self.stand_in else 8}", "--json"]
        with self.report.step("Ids alone, on the CPU and on the GPU"):
            ids = ["bench", self.store(self.large), *timed, "--columns=none"]
            flags = {"cpu": [], "gpu": ["--device=gpu:0", "--sample-on=gpu"]}
            runs = [json.loads(self.graphflux(*ids, *each)) for _ in range(ROUNDS) for each in flags.values()]
            for where in flags:
                rates = [run["batches_per_s"] for run in runs if run["sampled_on"] == where]
                self.report.figures[f"sample_batches_per_s on the {where}"] = statistics.median(rates)
        with self.report.step("Batches in Java"):
            bench = ["bench", self.store(self.large), *timed, "--device=gpu:0"]
            copied = json.loads(self.graphflux(*bench, "--device-memory=0"))
            self.report.figures["java_bytes_per_s"] = (
                copied["device_bytes_per_batch"] * copied["batches_per_s"]
            )
            held = json.loads(self.graphflux(*bench))
            for figure in ("batches_per_s", "device_bytes_per_batch", "cache_hit_share"):
                self.report.figures[f"java_{figure} by default"] = held[figure]

    def threads(self) -> None:
        """The curve of examples/benchmarks/threads.py in one round, since few machines have so many cores."""
        cores = len(os.sched_getaffinity(0))
        seconds = 1 if self.stand_in else 4
        timed = ["--fanout=15,10,5", "--drop-last", f"--warm-up={seconds}", f"--seconds={seconds}", "--json"]
        for workload, flags in {"sample": ["--columns=none"], "load": []}.items():
            with self.report.step(f"`{workload}` from one thread to {cores}"):
                bench = ["bench", self.store(self.large), *timed, f"--memory={max(2048, 512 * cores)}MiB"]
                for count in sorted({cores, *(1 << power for power in range(cores.bit_length()))}):
                    run = json.loads(self.graphflux(*bench, *flags, f"--threads={count}"))
                    self.report.figures[f"{workload}_batches_per_s, threads {count}"] = run["batches_per_s"]

    def graphflux(
        self,
        *arguments: object,
        quiet: bool = False,
        variables: dict[str, str] | None = None,
        under: Sequence[str] = (),
    ) -> str:
        jar = self.root / bundle.JARS / "graphflux.jar"
        command = [*self.java, "-XX:+UseTransparentHugePages", "-Xlog:disable", "-jar", jar, *arguments]
        return self.report.run(*under, *command, env=self.gpu_env | (variables or {}), quiet=quiet)

    def graph(self, name: str) -> Path:
        folder = self.work / "graphs" / name
        if not (folder / "train_idx.npy").exists():
            self.report.run(sys.executable, self.here / "make_graph.py", name, folder, env=self.env)
        return folder

    def store(self, name: str) -> Path:
        store = self.work / name
        if not store.exists():
            self.graphflux("import", self.graph(name), store, quiet=True)
        return store

    def libtorch(self) -> Path:
        version = importlib.metadata.version("torch")
        if version.split("+")[0] == BOUND_TORCH:
            return torch_folder() / "lib"
        built = self.work / "libtorch"
        self.build("djl", built, f"DJL's binding fits torch {BOUND_TORCH}, and this is {version}")
        return built

    def build(self, what: str, out: Path, why: str) -> None:
        if out.exists():
            return
        if not self.sources:
            raise Failed(f"{why}. Pass --sources, which --help describes")
        self.report.run(self.here / "build_sources.sh", what, self.sources, torch_folder(), out, env=self.env)


def torch_folder() -> Path:
    return Path(str(importlib.metadata.distribution("torch").locate_file("torch")))


def preload(libtorch: Path) -> dict[str, str]:
    """Conda's torch needs conda's C++ library, and some JVMs would load the system's first."""
    library = (libtorch / "libtorch.so").resolve().with_name("libstdc++.so.6")
    return {"LD_PRELOAD": str(library)} if library.exists() else {}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "check", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "--report", type=Path, default="gpu-report.md", metavar="FILE", help="(gpu-report.md)"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run (all)")
    parser.add_argument("--stand-in", action="store_true", help="use the stand-in driver and a small graph")
    parser.add_argument("--sources", type=Path, metavar="FILE", help="see above; --pack takes it along")
    parser.add_argument("--pack", type=Path, metavar="OUT", help="write a folder for a machine with no Java")
    arguments = parser.parse_args()
    if arguments.sources and not arguments.sources.is_file():
        parser.error(f"--sources: there is no file {arguments.sources}")
    if not arguments.report.resolve().parent.is_dir():
        parser.error(f"--report: there is no folder {arguments.report.parent}")
    if arguments.pack and bundle.is_bundle(bundle.ROOT):
        parser.error("--pack works only in a clone")
    if not arguments.pack and not importlib.util.find_spec("torch"):
        parser.error(f"{sys.executable} has no torch. Activate an environment that has, or set PYTHON")
    return arguments


def main() -> int:
    arguments = parse()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with tempfile.TemporaryDirectory(prefix="graphflux-check-") as folder:
        work, root = Path(folder), bundle.ROOT
        if not bundle.is_bundle(root):
            root = work / "bundle"
            bundle.gather(root)
            # Some tests read public data from beside the clone, and are skipped without it.
            (work / "shared").symlink_to(bundle.ROOT.parent / "shared")
        if arguments.pack:
            bundle.pack(root, arguments.pack, arguments.sources)
            return 0
        sources = arguments.sources or root / bundle.SOURCES
        title = (
            "on the stand-in driver, whose figures say nothing of a GPU" if arguments.stand_in else "on a GPU"
        )
        report = Report(arguments.report, f"GraphFlux {title}")
        check = Check(root, work, report, arguments.stand_in, sources if sources.exists() else None)
        for part in ["machine", *arguments.only]:
            getattr(check, part)()
    print(f"{'Failed: ' + ', '.join(report.failed) if report.failed else 'All passed'}. See {report.file}.")
    return 1 if report.failed else 0


if __name__ == "__main__":
    sys.exit(main())
