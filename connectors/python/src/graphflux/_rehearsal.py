"""Builds the JVM's class-data sharing archive, from the classes that serving a few small plans loads."""

from __future__ import annotations

import os
import secrets
import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from . import _class_archive, _command, _local, _store
from ._contents import EDGE, NODE, Column, Contents, Part
from ._stream import Stream
from ._workers import Workers

_ARCHIVES_KEPT = 4
_NODES = 64
_PATIENCE = 3600  # At its low priority, this process may get little of a busy machine.
_PLANS: list[dict[str, Any]] = [
    {"fanout": [2, 2], "columns": ["x"], "batch_size": 16, "shuffle": True},
    {"ids": [0, 1, 2], "fanout": [2], "disjoint": True, "subgraph": "induced"},
    {"links": "edge", "fanout": [2], "negatives": 1},
]


def make_archive(target: str) -> None:
    """For a process of its own, which holds the lock of the archives' folder."""
    archive, command = Path(target), _command.command()
    if archive.exists() or archive != _class_archive.path_for(command):
        return
    work = archive.with_name("work")
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    os.chdir(work)
    try:
        _dump(command, archive)
    except Exception:
        # An empty archive records the failure, so that it is not tried again at every start.
        archive.touch()
    shutil.rmtree(work)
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
    _store.write(graph, "store")
    for what in graph, Path("store"):
        lease = _local.serve(what)
        local = lease.workers
        workers = Workers(local.addresses, token=local.token, timeout=_PATIENCE, patience=_PATIENCE)
        workers.info()
        for plan in _PLANS:
            with Stream(workers, plan) as stream:
                list(stream)
        lease.release()
