"""The command, and the life of a local worker."""

import os
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

import numpy as np
import psutil
import pytest

from graphflux import _command
from graphflux._errors import GraphFluxError
from graphflux._local import LocalWorker

SOURCES = Path(__file__).resolve().parents[1] / "src"


@pytest.fixture(scope="module")
def store(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    np.savez(folder / "graph.npz", edge_index=np.array([[0, 1, 2], [1, 2, 0]]))
    cli("import", folder / "graph.npz", folder / "störe")
    return folder / "störe"


def status(address, token):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    request = urllib.request.Request(f"http://{address}/v1/graph", headers=headers)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


def ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def python(program, *args, **variables):
    return subprocess.Popen(
        [sys.executable, "-c", program, *args],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": str(SOURCES)} | variables,
        start_new_session=True,
    )


def test_a_worker_answers_only_to_its_secret_and_ends_when_closed(store):
    with LocalWorker(store, threads=1) as worker:
        assert status(worker.address, worker.token) == 200
        assert status(worker.address, None) == 401
        assert worker.token not in " ".join(psutil.Process(worker.pid).cmdline())
    assert ended(worker.pid)
    worker.close()


def test_a_worker_survives_ctrl_c_and_forks_but_not_the_kill_of_its_owner(store):
    program = """
import os, signal, sys, time
from graphflux._local import LocalWorker
worker = LocalWorker(sys.argv[1])
if os.fork() == 0:
    worker.close()
    sys.exit()
os.wait()
try:
    os.killpg(0, signal.SIGINT)
    time.sleep(60)
except KeyboardInterrupt:
    time.sleep(0.5)
if child := os.fork():
    print(worker.pid, worker.address, worker.token, child, flush=True)
sys.stdin.read()
"""
    with python(program, store) as owner:
        pid, address, token, child = owner.stdout.readline().split()
        assert status(address, token) == 200
        owner.send_signal(signal.SIGKILL)
        assert eventually(lambda: ended(int(pid)))
        assert not ended(int(child))


def test_scratch_files_are_private_and_go_when_their_owner_is_killed(tmp_path):
    program = """
import sys
from graphflux._store import scratch
with scratch() as room:
    (room.folder / "secret").write_text("x")
    print(room.folder, flush=True)
    sys.stdin.read()
"""
    with python(program, TMPDIR=str(tmp_path)) as owner:
        folder = Path(owner.stdout.readline().strip())
        assert folder.parent == tmp_path and folder.stat().st_mode & 0o777 == 0o700
        os.killpg(owner.pid, signal.SIGKILL)
        assert eventually(lambda: not folder.exists())


def test_a_worker_that_cannot_start_gives_the_commands_cause(store, tmp_path):
    with pytest.raises(GraphFluxError, match=r"^There is no store at .*graphflux import\.$"):
        LocalWorker(tmp_path / "absent")
    with pytest.raises(ValueError, match="threads.* not 0"):
        LocalWorker(store, threads=0)


def test_a_jvm_that_cannot_start_is_quoted_in_one_line(store, monkeypatch):
    monkeypatch.setenv("GRAPHFLUX_JAVA_OPTS", "-Xmx1k")
    with pytest.raises(GraphFluxError, match="^The graphflux command ended with status 1: .*heap"):
        LocalWorker(store)


def fake_java(home, version, monkeypatch):
    """A java that tells this version, and otherwise prints its arguments."""
    java = home / "bin/java"
    java.parent.mkdir()
    java.write_text(
        f'#!/bin/sh\n[ "$1" = -fullversion ] && echo \'java full version "{version}"\' >&2 || echo "$@"\n'
    )
    java.chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(home))


@pytest.mark.parametrize(("version", "said"), [("1.8.0_402", "Java 8"), ("11.0.2", "Java 11")])
def test_an_old_java_is_named(version, said, tmp_path, monkeypatch):
    fake_java(tmp_path, version, monkeypatch)
    with pytest.raises(GraphFluxError, match=f"{said}, which is too old.*17 or later"):
        _command.command()


def test_a_java_home_without_java_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(GraphFluxError, match="no java in JAVA_HOME"):
        _command.command()


@pytest.mark.parametrize(("version", "options"), [(17, ""), (25, "-XX:+UseG1GC -Xmx1g")])
def test_the_wheels_jvm_flags_are_the_launchers(version, options, store, tmp_path, monkeypatch):
    fake_java(tmp_path, f"{version}.0.1", monkeypatch)
    monkeypatch.setenv("GRAPHFLUX_JAVA_OPTS", options)
    assert _command.run().split(" -jar ")[0].split() == _command._flags(version)
