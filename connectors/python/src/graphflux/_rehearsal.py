"""Makes a class-data archive, of the classes that a host loads to serve a few small plans."""

from __future__ import annotations

import fcntl
import os
import secrets
import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from . import _class_archive, _command, _host, _local
from ._arrays import Arrays
from ._contents import EDGE, NODE, Column, Contents, Part
from ._stream import Stream

_ARCHIVES_KEPT = 4
_NODES = 64
_PLANS: list[dict[str, Any]] = [
    {"fanout": [2, 2], "columns": ["x"], "batch_size": 16, "shuffle": True},
    {"ids": [0, 1, 2], "fanout": [2], "disjoint": True, "subgraph": "induced"},
    {"links": "edge", "fanout": [2], "negatives": 1},
]


def make_archive(target: str) -> None:
    """Does nothing while another process makes an archive. It changes this process's environment."""
    archive, command = Path(target), _command.command()
    with open(archive.with_name("lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if archive.exists() or archive != _class_archive.path_for(command):
            return
        work = archive.with_name("work")
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        os.chdir(work)
        try:
            _dump(command, archive)
        finally:
            # An empty archive records a failure, so that it is not tried again at every start.
            archive.touch()
            shutil.rmtree(work, ignore_errors=True)
            by_use = sorted(archive.parent.glob("*.jsa"), key=lambda each: each.stat().st_atime)
            for old in by_use[:-_ARCHIVES_KEPT]:
                old.unlink()


def _dump(command: list[str], archive: Path) -> None:
    options = os.environ.get("GRAPHFLUX_JAVA_OPTS", "")
    os.environ["GRAPHFLUX_JAVA_OPTS"] = f"{options} -XX:DumpLoadedClassList=listed"
    os.environ["GRAPHFLUX_JOB"] = secrets.token_hex(16)
    _rehearse()
    # The host is still running, and may have written half a line.
    Path("classes").write_bytes(Path("listed").read_bytes().rpartition(b"\n")[0] + b"\n")
    flags = ["-Xshare:dump", "-XX:SharedClassListFile=classes", "-XX:SharedArchiveFile=archive"]
    subprocess.run([command[0], *flags, *command[1:]], check=True)
    # The JVM does not check an archive's contents, and one that a crash cut short would bring it down.
    with open("archive", "rb") as made:
        os.fsync(made.fileno())
    os.replace("archive", archive)


def _rehearse() -> None:
    ids = np.arange(_NODES)
    columns = {
        "x": Column("x", "float32", np.ones((_NODES, 4), np.float32)),
        "train_mask": Column("train_mask", "bool", ids % 2 == 0),
    }
    edges = np.stack([ids, ids[::-1]])
    graph = Contents(False, {NODE: Part(NODE, _NODES, columns=columns), EDGE: Part(EDGE, _NODES, edges)})
    arrays = Arrays(graph)
    request = {"write": os.path.abspath("store"), "overwrite": False, "graph": arrays.description}
    _host.ask(request, arrays.blocks)[0].close()
    for what in graph, Path("store"):
        lease = _local.serve(what)
        lease.workers.info()
        for plan in _PLANS:
            with Stream(lease.workers, plan) as stream:
                list(stream)
        lease.release()
