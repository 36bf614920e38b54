"""The life of the host, and of the workers that it runs."""

import os
import pickle
import secrets
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from streaming import eventually, lines, run

from graphflux import GraphFluxError, Stream, Workers, _arrays, _class_archive, _command, _host, _store
from graphflux._contents import EDGE, NODE, Column, Contents, Part
from graphflux._local import serve

TESTS = Path(__file__).resolve().parent
PLAN = {"seeds": "all", "batch_size": 10, "fanout": [2]}


def ring(nodes=100, width=2):
    ids = np.arange(nodes)
    x = Column("x", "float32", np.ones((nodes, width), np.float32))
    edges = np.stack([ids, np.roll(ids, 1)])
    return Contents(False, {NODE: Part(NODE, nodes, columns={"x": x}), EDGE: Part(EDGE, nodes, edges)})


def write(contents, store):
    _store.write(contents, store, overwrite=True)
    return store


def epoch(workers):
    with Stream(workers, PLAN) as stream:
        return lines(stream)


def ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def listens(address):
    host, port = address.split(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


def python(program, *args, **variables):
    """Runs a program that has this file's names, in a job of its own."""
    inherited = {name: value for name, value in os.environ.items() if name != "GRAPHFLUX_JOB"}
    return subprocess.Popen(
        [sys.executable, "-c", f"import test_local; globals().update(vars(test_local))\n{program}", *args],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=inherited | {"PYTHONPATH": f"{TESTS.parent / 'src'}:{TESTS}"} | variables,
        start_new_session=True,
    )


@pytest.fixture
def own_job(monkeypatch):
    """A host that the other tests do not use."""
    monkeypatch.setenv("GRAPHFLUX_JOB", secrets.token_hex(8))


def test_one_host_serves_every_graph_and_a_worker_ends_with_its_last_lease(tmp_path):
    first, again, other_threads = serve(ring()), serve(ring()), serve(ring(), threads=17)
    stored = serve(write(ring(), tmp_path / "störe"))
    assert first.pid == stored.pid == serve(ring(7)).pid
    (address,) = first.workers.addresses
    assert address.startswith("127.0.0.1:")
    assert again.workers.addresses == (address,) != other_threads.workers.addresses
    assert stored.workers.info() == first.workers.info()
    assert epoch(stored.workers) == epoch(first.workers) == epoch(pickle.loads(pickle.dumps(first.workers)))
    with pytest.raises(GraphFluxError, match="needs another token"):
        Workers(address, token="x" * 16).info()

    first.release()
    first.release()
    with pytest.raises(GraphFluxError, match="is closed"):
        first.workers.info()
    assert again.workers.info()["nodes"] == 100
    del again
    eventually(lambda: not listens(address))
    assert other_threads.workers.info()["nodes"] == 100


def test_a_graph_may_exceed_the_jvms_limits_and_its_memory_is_freed(own_job, monkeypatch):
    monkeypatch.setenv("GRAPHFLUX_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Xmx48m -Xshare:auto")
    lease = serve(ring(1000, 40_000))
    host = psutil.Process(lease.pid)
    holding = host.memory_info().rss
    lease.release()
    eventually(lambda: host.memory_info().rss < holding - 140e6)


def test_a_sharded_store_is_served(tmp_path):
    np.savez(tmp_path / "ring.npz", edge_index=ring().parts[EDGE].edge_index)
    run("import", tmp_path / "ring.npz", tmp_path / "store", "--shards=2")
    lease = serve(tmp_path / "store")
    assert len(epoch(lease.workers)) == 10


def test_arrays_arrive_whole_in_any_layout(monkeypatch):
    plain, odd = ring(50, 30), ring(50, 30)
    values = np.arange(1500, dtype=np.float32).reshape(50, 30)
    plain.parts[NODE].columns["x"] = Column("x", "float32", values)
    odd.parts[NODE].columns["x"] = Column("x", "float32", np.asfortranarray(values.astype(">f4")))
    odd.parts[EDGE].edge_index = np.asfortranarray(odd.parts[EDGE].edge_index.astype(np.uint8))
    expected, hashed = serve(plain), _arrays.digest(values)
    monkeypatch.setattr(_arrays, "_BLOCK_BYTES", 32)
    lease = serve(odd)
    assert lease.workers.info()["version"] == expected.workers.info()["version"]
    assert _arrays.digest(np.asfortranarray(values)) == hashed != _arrays.digest(values.reshape(30, 50))


def test_an_id_beyond_int32_is_refused_and_not_wrapped():
    graph = ring()
    graph.parts[EDGE].edge_index[1, 5] = 1 << 32
    with pytest.raises(ValueError, match="edge_index has node 4294967296"):
        serve(graph)
    lease = serve(ring())
    assert lease.workers.info()["nodes"] == 100


def test_the_ranks_of_a_job_share_a_host_that_ends_with_the_last_of_them():
    program = """
sent, blocks = [], _arrays.Arrays.blocks
_arrays.Arrays.blocks = lambda *args: sent.append(1) or blocks(*args)
lease = serve(ring())
print(lease.pid, bool(sent), flush=True)
input()
print(len(epoch(lease.workers)), lease.pid, flush=True)
lease.release()
input()
"""
    job = {"MASTER_ADDR": secrets.token_hex(8), "MASTER_PORT": "1"}
    with python(program, **job) as first, python(program, **job) as second:
        (pid, sent), (same, also_sent) = first.stdout.readline().split(), second.stdout.readline().split()
        assert pid == same and {sent, also_sent} == {"True", "False"}
        starter, other = (first, second) if psutil.Process(int(pid)).ppid() == first.pid else (second, first)
        os.killpg(starter.pid, signal.SIGKILL)
        starter.wait()
        print(file=other.stdin, flush=True)
        assert other.stdout.readline().split() == ["10", pid]
        assert not ended(int(pid))
        other.kill()
    eventually(lambda: ended(int(pid)))


def test_a_host_survives_ctrl_c_and_forks_but_not_the_kill_of_its_owner():
    program = """
lease = serve(ring())
calm = epoch(lease.workers)
if os.fork() == 0:
    own = serve(ring(20))
    works = epoch(lease.workers) == calm and len(epoch(own.workers)) == 2 and own.pid == lease.pid
    lease.release()
    os._exit(0 if works else 1)
assert os.wait()[1] == 0
try:
    os.killpg(0, signal.SIGINT)
    time.sleep(60)
except KeyboardInterrupt:
    pass
assert epoch(Workers(lease.workers.addresses, token=lease.workers.token)) == calm
if child := os.fork():
    print(lease.pid, child, flush=True)
sys.stdin.read()
"""
    with python(program) as owner:
        pid, child = map(int, owner.stdout.readline().split())
        owner.kill()
        eventually(lambda: ended(pid))
        assert not ended(child)


def test_a_killed_host_starts_again_unless_the_graph_has_changed(own_job, tmp_path):
    changing = ring(30)
    lease, changed, replaced = serve(ring()), serve(changing), serve(write(ring(40), tmp_path / "store"))
    calm, killed = epoch(lease.workers), lease.pid
    with Stream(lease.workers, PLAN, window=1) as stream, Stream(changed.workers, PLAN, window=1) as doomed:
        batches = iter(stream)
        before = [next(batches) for _ in range(3)]
        changing.parts[NODE].columns["x"].values[3] = 2
        write(ring(41), tmp_path / "store")
        os.kill(killed, signal.SIGKILL)
        assert lines([*before, *batches]) == calm
        assert lease.pid != killed
        with pytest.raises(GraphFluxError, match="the data has changed since the loader was made"):
            list(doomed)
    with pytest.raises(GraphFluxError, match="store has changed since the loader was made"):
        replaced.workers.info()


@pytest.mark.parametrize("holder", ["never listens", "is ending", "is another user"])
def test_a_name_whose_holder_does_not_serve_is_passed_over(holder, own_job, monkeypatch):
    if holder == "is another user" and os.geteuid() != 0:
        pytest.skip("only root can act as another user")
    program = """
holder, name = sys.argv[1:]
if holder == "is another user":
    os.setuid(65534)
with socket.socket(socket.AF_UNIX) as listener:
    listener.bind("\\0" + name)
    if holder != "never listens":
        listener.listen()
    print(flush=True)
    if holder == "is ending":
        listener.accept()
    else:
        sys.stdin.read()
"""
    monkeypatch.setattr(_host, "_SECONDS_TO_LISTEN", 0.1)
    with python(program, holder, _host._name(_command.command())) as other:
        other.stdout.readline()
        lease = serve(ring())
        assert psutil.Process(lease.pid).ppid() == os.getpid()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_a_host_hangs_up_on_another_user():
    program = """
os.setuid(65534)
with socket.socket(socket.AF_UNIX) as connection:
    connection.settimeout(10)
    connection.connect("\\0" + sys.argv[1])
    print(connection.recv(1))
"""
    lease = serve(ring())
    with python(program, _host._find().address[1:]) as other:
        assert other.stdout.read() == "b''\n"
    assert lease.workers.info()["nodes"] == 100


def test_without_abstract_sockets_the_host_is_private_and_leaves_no_file(tmp_path):
    program = """
_host._SHARES = False
lease = serve(ring())
print(lease.pid, oct(Path(_host._find().address).parent.stat().st_mode), len(epoch(lease.workers)))
"""
    with python(program, TMPDIR=str(tmp_path)) as owner:
        pid, *said = owner.stdout.read().split()
    assert said == ["0o40700", "10"] and not list(tmp_path.iterdir())
    eventually(lambda: ended(int(pid)))


def test_a_worker_that_cannot_start_gives_the_cause(tmp_path, monkeypatch):
    with pytest.raises(GraphFluxError, match=r"^There is no store at .*graphflux import\.$"):
        serve(tmp_path / "absent")
    with pytest.raises(ValueError, match="threads.* not 0"):
        serve(ring(), threads=0)
    monkeypatch.setenv("GRAPHFLUX_JAVA_OPTS", "-Xmx1k -Xshare:auto")
    with pytest.raises(GraphFluxError, match="^The graphflux command ended with status 1: .*heap"):
        serve(ring())
    monkeypatch.delattr(socket, "AF_UNIX")
    with pytest.raises(GraphFluxError, match="Run `graphflux serve STORE`"):
        serve(ring())


def test_a_class_archive_is_made_once_in_the_background_and_then_used(own_job, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("GRAPHFLUX_JAVA_OPTS", "-XX:TieredStopAtLevel=1")
    command = _command.command()
    archive = _class_archive.path_for(command)
    archive.parent.mkdir(parents=True)
    for number in range(6):
        archive.with_name(f"{number}.jsa").touch()
    assert _class_archive.apply(command) == _class_archive.apply(command) == command
    deadline = time.monotonic() + 300
    while len(list(archive.parent.iterdir())) != 5:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    lease = serve(ring())
    assert str(archive) in {each.path for each in psutil.Process(lease.pid).memory_maps()}


def test_a_jar_that_is_built_again_needs_another_class_archive(tmp_path):
    (tmp_path / "lib").mkdir()
    for name in "java", "main.jar", "lib/other.jar":
        (tmp_path / name).touch()
    command = [str(tmp_path / "java"), "-jar", str(tmp_path / "main.jar")]
    before = _class_archive.path_for(command)
    os.utime(tmp_path / "lib/other.jar", (1, 1))
    assert _class_archive.path_for(command) != before
