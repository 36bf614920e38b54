"""Stores, workers and a meddling proxy for the tests of Stream. Each store and worker is made once."""

import functools
import gc
import http.client
import json
import random
import subprocess
import tempfile
import threading
import time
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

from graphflux import Stream, Workers, _class_archive
from graphflux._command import command, environment
from graphflux._local import serve

NODES = 1500
RATES = "user:rates:movie"
PLAN = {"seeds": "all", "batch_size": 150, "fanout": [4, 3]}  # Ten batches of about 400 KiB.
SMALL = PLAN | {"columns": ["y"]}

_folder = tempfile.TemporaryDirectory()


def path(name):
    return Path(_folder.name) / name


def run(*args):
    """Runs the command to its end, and gives its standard output."""
    words = [*_class_archive.apply(command()), *map(str, args)]
    done = subprocess.run(
        words, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", env=environment()
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def table(name, rows):
    path(name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return str(path(name))


@functools.cache
def store(name):
    draw = random.Random(1).randrange
    if name == "plain":
        nodes = [[f"né{i}", *(draw(1000) / 8 for _ in range(96)), "abc"[i % 3]] for i in range(NODES)]
        edges = [[f"né{draw(NODES)}", f"né{draw(NODES)}"] for _ in range(6 * NODES)]
        words = ["--nodes", table("nodes.csv", [["key", *(f"f{i}" for i in range(96)), "team"], *nodes])]
        words += ["--edges", table("edges.csv", [["src", "dst"], *edges]), "--features=2..97", "--label=team"]
    elif name == "typed":
        rated = [[f"u{draw(40)}", f"m{draw(30)}", draw(5) + 0.5, 10**9 + draw(10**5)] for _ in range(300)]
        words = ["--edges", f"{RATES}=" + table("rated.csv", [["src", "dst", "stars", "at"], *rated])]
        words += ["--time=at", "--undirected", f"--features={RATES}=stars", "--feature-type=bfloat16"]
    else:
        path("RINGS").mkdir()
        table(
            "RINGS/RINGS_A.txt",
            [[5 * g + i + 1, 5 * g + (i + 1) % 5 + 1] for g in range(9) for i in range(5)],
        )
        table("RINGS/RINGS_graph_indicator.txt", [[g + 1] for g in range(9) for _ in range(5)])
        table("RINGS/RINGS_graph_labels.txt", [[g % 2] for g in range(9)])
        words = [str(path("RINGS"))]
    run("import", *words, str(path(name)))
    return str(path(name))


def worker(name="plain"):
    return _worker(name)


@functools.cache
def _worker(name):
    return local_worker(store(name))


def local_worker(folder):
    lease = serve(Path(folder), threads=2)
    return SimpleNamespace(address=lease.workers.addresses[0], token=lease.workers.token, lease=lease)


def stream(plan=PLAN, name="plain", **options):
    return Stream(Workers(worker(name).address, token=worker(name).token), plan, **options)


def java(name, plan, *flags):
    """What the command prints for a plan, line by line."""
    return _java(name, json.dumps(plan), *flags)


@functools.cache
def _java(name, plan, *flags):
    path("plan.json").write_text(plan)
    return run(
        "sample", store(name), "--plan", str(path("plan.json")), "--format=digest", *flags
    ).splitlines()


def calm():
    """Three epochs of PLAN."""
    return java("plain", PLAN, "--epochs=3")


def lines(batches):
    return [f"{each.epoch}:{each.number} {each.digest()}" + " filler" * each.filler for each in batches]


def eventually(holds):
    deadline = time.monotonic() + 10
    while not holds():
        assert time.monotonic() < deadline
        gc.collect()
        time.sleep(0.05)


class Answer:
    """A worker's answer, which a test may change on its way. `raw` is sent in place of all else.

    What is changed gets a right checksum.
    """

    def __init__(self, request, response):
        self.method, self.path, self.asked = request.command, request.path, request.headers
        self.is_batch = "/batches/" in self.path
        self.status = response.status
        self.kind = response.getheader("Content-Type")
        self.held = response.getheader("GraphFlux-Held")
        self.body = bytearray(response.read()[:-4])
        self.length = self.raw = None

    def refuse(self, status, **keys):
        self.status, self.kind, self.body = status, "application/json", json.dumps(keys).encode()


class Proxy(ThreadingHTTPServer):
    """Stands before a real worker, and shows each answer to `meddle` before the client gets it."""

    def __init__(self, meddle=lambda answer: None, name="plain", behind=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.meddle = meddle
        self.behind = behind or worker(name)
        self.withheld = set()  # Headers of requests that the worker does not get.
        self.address = f"127.0.0.1:{self.server_port}"
        self.answers = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def workers(self, *others, **options):
        return Workers([self.address, *others], token=self.behind.token, **{"shared_memory": False} | options)

    def batches(self):
        return [answer for answer in self.answers if answer.is_batch]

    def handle_error(self, request, client_address):
        """A client may leave at any time."""

    def __exit__(self, *failure):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        onward = http.client.HTTPConnection(self.server.behind.address)
        headers = {name: value for name, value in self.headers.items() if name not in self.server.withheld}
        onward.request(self.command, self.path, body or None, headers)
        answer = Answer(self, onward.getresponse())
        onward.close()
        self.server.answers.append(answer)
        self.server.meddle(answer)
        head = f"HTTP/1.1 {answer.status} X\r\nContent-Type: {answer.kind}\r\n"
        head += f"GraphFlux-Held: {answer.held}\r\n" if answer.held else ""
        head += (
            f"GraphFlux-Checksum: crc32\r\nContent-Length: {(answer.length or len(answer.body)) + 4}\r\n\r\n"
        )
        asked = f"{self.command} {self.path}\n{zlib.crc32(body)}\n"
        covered = f"{asked}{answer.status}\n{answer.kind}\n\n\n\n{answer.held or ''}\n"
        sent = answer.body + zlib.crc32(covered.encode() + answer.body).to_bytes(4, "little")
        self.close_connection = bool(answer.raw or answer.length)
        with suppress(OSError):
            self.wfile.write(answer.raw or head.encode() + sent)

    do_POST = do_PUT = do_GET
