"""Runs each row of fault-scenarios.txt, which the Java client must pass too, behind the Java tests' proxy."""

import contextlib
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from streaming import lines, store

from graphflux import Follower, GraphFluxError, OnDemand, Stream, Workers

CHECKOUT = Path(__file__).resolve().parents[3]
JAVA_TESTS = CHECKOUT / "transport/src/test"
TOKEN, BATCHES = "a-token-for-the-tests", 6  # As in RealWorkers.java.
PLAN = {"seeds": "all", "batch_size": 3, "fanout": [3, 3]}
HOUR, LONGEST_ROW = 3600, 60


def rows():
    for line in (JAVA_TESTS / "resources/fault-scenarios.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            faults, kinds, limit, outcome = map(str.strip, line.split("|"))
            for kind in kinds.replace("all", "loader, follower, demand").split(", "):
                yield pytest.param(faults, kind, limit, outcome, id=f"{faults} ({kind})")


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    """Sends a line to the process of FaultyWorkers.java, and gives its answer."""
    store("plain")  # The command builds its jar when it first runs.
    folder = tmp_path_factory.mktemp("proxy")
    path = ["-cp", f"{CHECKOUT / 'cli/target/graphflux.jar'}{os.pathsep}{folder}"]
    javac = Path(os.environ["JAVA_HOME"], "bin/javac") if os.environ.get("JAVA_HOME") else "javac"
    sources = [
        "-sourcepath",
        JAVA_TESTS / "java",
        JAVA_TESTS / "java/io/graphflux/transport/FaultyWorkers.java",
    ]
    subprocess.run(
        [javac, "-J-XX:TieredStopAtLevel=1", "-proc:none", *path, "-d", folder, *sources], check=True
    )
    java = ["bash", "-c", 'source "$0" && exec "${jvm[@]}" "$@"', CHECKOUT / "distribution/jvm.sh"]
    words = [*java, *path, "io.graphflux.transport.FaultyWorkers", folder]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(line):
            print(line, file=process.stdin, flush=True)
            return line and process.stdout.readline().strip()

        yield ask
        process.kill()


@contextlib.contextmanager
def client(kind, workers):
    """Gives a function that asks for the same batches at each call, and gives their digests."""
    if kind == "loader":
        opened = Stream(workers, PLAN, memory=8 << 20)
    elif kind == "demand":
        opened = OnDemand(workers, PLAN, raw=True, memory=8 << 20)
    else:
        opened = Follower(workers, lag="latest" if kind == "latest" else "every", raw=True, memory=8 << 20)
    batches = {
        "loader": lambda: opened.set_epoch(0) or opened,
        "demand": lambda: (opened.sample(["n1"], draw=draw) for draw in range(BATCHES)),
        "follower": lambda: opened.replay(0, BATCHES),
        "latest": lambda: [next(opened)],
    }[kind]
    with ThreadPoolExecutor(1) as thread, opened:
        yield lambda: thread.submit(lambda: lines(batches())).result(LONGEST_ROW)


@pytest.fixture(scope="module")
def calm(proxy):
    digests, workers = {}, Workers(proxy("well"), token=TOKEN, shared_memory=False)
    for kind in "loader", "follower", "latest", "demand":
        with client(kind, workers) as run:
            digests[kind] = run()
    proxy("")
    return digests


@pytest.mark.parametrize(("faults", "kind", "limit", "outcome"), list(rows()))
def test_a_client_meets_the_outcome(faults, kind, limit, outcome, proxy, calm, caplog, request):
    def lacking(text):
        words = proxy(outcome).lower().partition(": ")[2].split("; ")
        return [each for each in words if each not in text.lower()]

    limits = {"timeout": HOUR, "patience": HOUR}
    if limit:
        limits[limit.split()[0]] = float(limit.split()[1])
    workers = Workers(proxy(faults), token=TOKEN, shared_memory=False, **limits)
    request.addfinalizer(lambda: proxy(""))
    if outcome.startswith("error"):
        with pytest.raises((GraphFluxError, ValueError)) as raised, client(kind, workers) as run:
            run()
        assert not lacking(str(raised.value)), raised.value
        return
    with client(kind, workers) as run:
        deadline = time.monotonic() + LONGEST_ROW
        assert run() == calm[kind]
        # On a busy machine a second worker may serve a batch before the first is seen to fail.
        while lacking(caplog.text):
            assert time.monotonic() < deadline, caplog.text
            assert run() == calm[kind]
