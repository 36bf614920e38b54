"""Clients of workers whose store is replaced while they run."""

import contextlib
import shutil
import subprocess

import pytest
from streaming import eventually

from graphflux import Follower, GraphFluxError, NeighborLoader, OnDemand, Workers, _command


@contextlib.contextmanager
def serving(store):
    words = [*_command.command(), "serve", str(store), "--port=0", "--exit-with-stdin"]
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=_command.environment()
    ) as process:
        try:
            yield process, next(line for line in process.stdout if "listening on" in line).split()[-1]
        finally:
            process.kill()


def swap(fresh, store):
    shutil.move(store, store.with_suffix(".old"))
    shutil.move(fresh, store)


def test_a_service_changes_over_with_its_workers_and_a_loader_keeps_its_version(tmp_path, cli):
    one, two, edges = tmp_path / "one", tmp_path / "two", tmp_path / "edges.csv"
    edges.write_text("src,dst\nb,a\n")
    cli("import", edges, one)
    shutil.copytree(one, two)
    with serving(one) as (first, here), serving(two) as (_, there):
        workers = Workers([here, there])
        with OnDemand(workers, {"fanout": [-1]}) as service:
            loader = NeighborLoader(workers, [-1], batch_size=8)
            edges.write_text("src,dst\nb,a\nc,a\n")
            cli("import", edges, one, "--overwrite")
            eventually(lambda: service.sample(["a"]).num_edges == 2)
            assert {service.sample(["a"]).num_edges for _ in range(20)} == {2}

            swap(shutil.copytree(one, tmp_path / "fresh"), two)
            first.terminate()
            assert first.wait() == 0
            assert service.sample(["a"]).num_edges == 2
            assert [batch.num_edges for batch in loader] == [1]
            other = NeighborLoader(workers, [-1], batch_size=8)
            assert [batch.num_edges for batch in other] == [2]

            cli("alter", two, "--add-relation", "node:likes:node")
            eventually(lambda: len(Workers(there).info()["edge_types"]) == 2)
            with pytest.raises(GraphFluxError, match="several node types or relations"):
                service.sample(["a"])


def test_a_follower_does_not_go_on_in_a_restored_store(tmp_path, cli):
    store, backup = tmp_path / "store", tmp_path / "backup"

    def feed(into, name, count):
        (tmp_path / f"{name}.csv").write_text("src,dst\n" + "".join(f"{name}{i},a\n" for i in range(count)))
        cli("feed", into, tmp_path / f"{name}.csv", "--links=edge", "--batch-size=1")

    feed(store, "early", 1)
    shutil.copytree(store, backup)
    with serving(store) as (_, address), Follower(Workers(address, patience=0.1), raw=True) as follower:
        feed(store, "lost", 3)
        feed(backup, "anew", 5)
        batches = iter(follower)
        assert [next(batches).number for _ in range(4)] == [0, 1, 2, 3]
        swap(backup, store)
        with pytest.raises(GraphFluxError, match="replaced by one with other commits"):
            next(batches)
