"""A GPU samples the worker's own batches."""

import json
import threading

import numpy as np
import pytest
import torch
from devices import (
    NODES,
    X_BYTES,
    Rows,
    assert_epoch,
    assert_same,
    data,
    nodes,
    served,
    settle,
    tables,
    warm,
    workers,
)
from streaming import eventually, path

from graphflux import DataLoader, GraphFluxError, LinkNeighborLoader, NeighborLoader, _gpu_sampler
from graphflux._cuda import driver
from graphflux._remote import Remote
from graphflux._tables import tables_of

EDGE_BYTES = NODES * 8 + 12000 * (4 + 8 + 8)


@pytest.fixture(scope="module")
def stores():
    """The path of each graph. A loader on each keeps its worker running."""
    paths = {name: served(name) and path(f"device-{name}") for name in ("plain", "typed")}
    with nodes(paths["plain"]), NeighborLoader(paths["typed"], [1], input_nodes="item"):
        yield paths


def on_gpu(make, source, **options):
    return make(source, **{"device": "cuda", "sample_on": "gpu"} | options)


def linked(source, **options):
    options = {"neg_sampling": "binary", "keep_supervision": False, "unchecked_negatives": False} | options
    return LinkNeighborLoader(source, [3, 2], batch_size=2500, seed=5, columns=["x", "e_id"], **options)


def typed(source, **options):
    return NeighborLoader(
        source, [3, -1], input_nodes="item", replace=True, batch_size=200, seed=5, **options
    )


def repeated(source, **options):
    return nodes(source, input_nodes=torch.tensor([7, 0, 7, 7, 14] * 30), rank=1, world_size=3, **options)


@pytest.mark.parametrize("memory", [0, EDGE_BYTES + 60_000, "1GiB"])
@pytest.mark.parametrize(
    ("make", "graph"), [(nodes, "plain"), (linked, "plain"), (repeated, "plain"), (typed, "typed")]
)
def test_batches_are_the_workers_whatever_the_gpu_holds(cuda, stores, make, graph, memory):
    with make(stores[graph]) as expected, warm(on_gpu(make, stores[graph], device_memory=memory)) as loader:
        assert_epoch(loader, expected)
        assert (loader.sampled_on, expected.sampled_on) == ("gpu", "cpu")


def test_auto_moves_to_the_gpu_within_an_epoch_if_the_features_and_edges_fit(cuda, stores):
    for memory, places in (
        (None, ["cpu", "gpu"]),
        (X_BYTES // 2, ["cpu"]),
        (X_BYTES * 3 // 2, ["cpu"]),
        (0, ["cpu"]),
    ):
        seen = []
        with (
            nodes(stores["plain"]) as expected,
            nodes(stores["plain"], device="cuda", device_memory=memory) as loader,
        ):
            for batch, other in zip(loader, expected, strict=True):
                assert_same(batch, other)
                seen.append(loader.sampled_on)
                settle()
        assert list(dict.fromkeys(seen)) == places


def test_with_whole_tables_the_host_reads_only_the_counts(stand_in, stores):
    with warm(on_gpu(nodes, stores["plain"], window=1)) as loader:
        list(loader)
        read, launches = stand_in["device_to_host_bytes"], stand_in["graph_launches"]
        steps = len(list(loader))
        assert set(tables(loader).values()) == {1}
        assert abs(stand_in["graph_launches"] - launches - steps) <= 1
        assert stand_in["device_to_host_bytes"] - read < 64 * steps


def test_a_state_of_one_resumes_on_the_other(cuda, stores):
    with nodes(stores["plain"]) as whole:
        expected, state = iter(whole), None
        for where in "gpu", "cpu", "gpu":
            with on_gpu(nodes, stores["plain"], sample_on=where) as loader:
                if state is not None:
                    loader.load_state_dict(state)
                for _, batch in zip(range(6), loader, strict=False):
                    assert_same(batch, next(expected))
                assert loader.sampled_on == where
                state = json.loads(json.dumps(loader.state_dict()))


def test_attributes_that_stay_in_python_and_own_sources_follow_the_ids(cuda):
    graph = data("plain").clone()
    del graph.edge_bulk
    graph.name, graph.learnt = [f"n{i}" for i in range(NODES)], torch.randn(NODES, 2, requires_grad=True)
    graph.edge_learnt = torch.randn(12000, requires_grad=True)
    options = {
        "columns": None,
        "features": {"z": Rows(np.arange(3.0 * NODES).reshape(-1, 3))},
        "batch_size": 700,
    }
    with nodes(graph, **options) as expected:
        for memory in 0, "1GiB":
            expected.set_epoch(0)
            with warm(on_gpu(nodes, graph, device_memory=memory, **options)) as loader:
                assert_epoch(loader, expected)


def test_gpu_says_why_it_cannot_and_auto_takes_the_cpu(cuda, stores):
    for source, options, reason in [
        (stores["plain"], {"subgraph_type": "induced"}, "a plan with subgraph_type"),
        (stores["plain"], {"disjoint": True}, "a plan with disjoint"),
        (workers(), {}, "not workers' graphs"),
    ]:
        with pytest.raises(ValueError, match=f"sample_on='gpu': .*{reason}. Pass sample_on='cpu'"):
            on_gpu(nodes, source, **options)
        with warm(nodes(source, device="cuda", **options)) as loader:
            assert {loader.sampled_on for _ in loader} == {"cpu"}
    with pytest.raises(ValueError, match="do not go to a CUDA GPU"):
        nodes(stores["plain"], sample_on="gpu")
    with pytest.raises(ValueError, match="'auto', 'cpu' or 'gpu', not 'cuda'"):
        nodes(stores["plain"], sample_on="cuda")
    with pytest.raises(ValueError, match="whole graphs"):
        on_gpu(DataLoader, data("graphs")[:3])


def test_a_gpu_that_draws_wrongly_is_caught_before_any_batch_is_its_own(stand_in, stores):
    stand_in["corrupt_draws"] = 1
    with pytest.raises(GraphFluxError, match=r"differs from the CPU's. Pass sample_on='cpu'"):
        on_gpu(nodes, stores["plain"])
    with (
        nodes(stores["plain"], device="cuda") as loader,
        pytest.raises(GraphFluxError, match="sample_on='cpu'"),
    ):
        for _ in loader:
            assert loader.sampled_on == "cpu"
            settle()


@pytest.mark.parametrize("where", ["auto", "gpu"])
def test_the_edges_give_way_to_a_batch(stand_in, stores, where):
    options = {"columns": ["edge_bulk"], "batch_size": 20, "device_memory": "1GiB"}
    with nodes(stores["plain"], **options | {"device_memory": None}) as expected:
        with warm(on_gpu(nodes, stores["plain"], sample_on=where, **options)) as loader:
            stand_in["capacity"] = stand_in["device_bytes"]
            kept = [batch for _, batch in zip(range(20), loader, strict=False)]
            assert loader.sampled_on == ("gpu" if where == "gpu" else "cpu")
            assert bool(stand_in["shared_bytes"]) == (where == "gpu")
        for batch, other in zip(kept, expected, strict=False):
            assert_same(batch, other)


@pytest.mark.parametrize("where", ["auto", "gpu"])
def test_a_window_that_fills_the_device_ends_no_epoch(stand_in, stores, where):
    stand_in["capacity"] = 1_200_000
    with (
        nodes(stores["plain"]) as expected,
        warm(on_gpu(nodes, stores["plain"], sample_on=where, window=12, device_memory="1MB")) as loader,
    ):
        assert_epoch(loader, expected)


def test_closing_stops_the_copy_of_the_edges(stand_in, stores, monkeypatch):
    read_program, pieces, started = Remote.read_program, [], threading.Event()

    def held_up(remote, piece, into=None):
        body = read_program(remote, piece, into)
        if piece:
            pieces.append(piece)
            started.set()
            eventually(lambda: not tables_of(driver().gpu(0)).held())
        return body

    monkeypatch.setattr(Remote, "read_program", held_up)
    with nodes(stores["plain"], device="cuda", device_memory="1GiB") as loader:
        next(iter(loader))
        assert started.wait(30)
    settle()
    assert pieces == ["/pieces/0"]


def test_offsets_go_past_32_bits(stand_in, stores, monkeypatch):
    """The neighbours are moved behind 2^32 that no node owns, whose pages are never touched."""
    unowned, read_program = 2**32 + 64, Remote.read_program

    def moved(remote, piece, into=None):
        body = read_program(remote, piece, into)
        if piece == "/pieces/0":
            np.frombuffer(body, np.int64)[:] += unowned
        if piece:
            return body
        program = json.loads(bytes(body))
        _, neighbors = program["pieces"]
        neighbors["at"] += 4 * unowned
        program["graph_bytes"] += 4 * unowned
        return json.dumps(program).encode()

    def hiding(source, **options):
        return LinkNeighborLoader(
            source, [3, 2], batch_size=4000, seed=5, columns=[], keep_supervision=False, **options
        )

    monkeypatch.setattr(Remote, "read_program", moved)
    monkeypatch.setattr(_gpu_sampler, "_host_memory", lambda: 2**40)
    with hiding(stores["plain"]) as expected, on_gpu(hiding, stores["plain"]) as loader:
        assert stand_in["shared_bytes"] > 2**34
        assert_epoch(loader, expected)
