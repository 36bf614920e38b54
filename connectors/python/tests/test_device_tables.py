"""Features that lie on the GPU."""

import functools
import itertools
import os
import struct
import subprocess
import sys
import threading

import numpy as np
import pyarrow as pa
import pytest
import torch
from devices import (
    NODES,
    X_BYTES,
    Rows,
    assert_epoch,
    assert_same,
    data,
    graphs,
    links,
    nodes,
    served,
    settle,
    tables,
    typed,
    warm,
    workers,
)
from streaming import Proxy, eventually
from torch_geometric.nn import GraphSAGE

from graphflux import GraphFluxError
from graphflux._features import Features
from graphflux._pool import lease_of

X = "node", "x"
KINDS = {
    "nodes": (nodes, "plain", 80_000),
    "typed": (typed, "typed", 11_000),
    "links": (links, "plain", 80_000),
    "graphs": (graphs, "graphs", 40_000),
}


@functools.cache
def on_the_cpu(kind):
    make, name, _ = KINDS[kind]
    with make(workers(name, shared_memory=False), columns=None) as loader:
        return list(loader)


def proxy(meddle=lambda answer: None):
    return Proxy(meddle, behind=served("plain"))


@pytest.mark.parametrize("shared_memory", [False, True], ids=["socket", "shared"])
@pytest.mark.parametrize("held", ["none", "partial", "whole"])
@pytest.mark.parametrize("kind", KINDS)
def test_batches_equal_the_cpus(cuda, kind, held, shared_memory, monkeypatch):
    make, name, partial = KINDS[kind]
    source, size = workers(name, shared_memory), {"none": 0, "partial": partial, "whole": "1MiB"}[held]
    expected, came, start = on_the_cpu(kind), [], Features.start

    def note(features, batch, fields):
        came.append((bool(lease_of(batch._message).buffer.name), bool(batch._missed)))
        return start(features, batch, fields)

    monkeypatch.setattr(Features, "start", note)
    with make(source, device="cuda", device_memory=size, columns=None) as loader:
        assert_epoch(warm(loader), expected)
        shares = tables(loader).values()
    assert (shared_memory, held != "none") in came
    assert {"none": not shares, "partial": 0 < min(shares, default=0) < 1, "whole": set(shares) == {1}}[held]


def bytes_of_an_epoch(stand_in, size):
    with nodes(device="cuda", device_memory=size) as loader:
        warm(loader)
        before = stand_in["host_to_device_bytes"], stand_in["host_to_device_copies"]
        steps = len(list(loader))
        assert steps <= stand_in["host_to_device_copies"] - before[1] <= steps + 4
        return (stand_in["host_to_device_bytes"] - before[0]) / (
            stand_in["host_to_device_copies"] - before[1]
        )


def test_held_rows_do_not_cross_and_the_hottest_are_held(stand_in):
    none, whole = bytes_of_an_epoch(stand_in, 0), bytes_of_an_epoch(stand_in, "1MiB")
    quarter = bytes_of_an_epoch(stand_in, 9 * NODES + X_BYTES // 4)
    assert whole < 0.45 * none
    # A random quarter of the rows would save a quarter.
    assert (none - quarter) / (none - whole) > 0.45


def test_by_default_a_third_of_what_is_free_after_three_steps_is_held_with_one_notice(stand_in, caplog):
    with nodes(device="cuda") as loader:
        batches = iter(loader)
        for _ in range(3):
            next(batches)
        settle()
        assert not tables(loader)
        eventually(
            lambda: all(
                slot.ready.is_set() for each in loader._engine.opened.stream._windows for slot in each._slots
            )
        )
        stand_in["capacity"] = stand_in["device_bytes"] + 2 * X_BYTES
        next(batches)
        settle()
        assert 0.2 < tables(loader)[X] < 2 / 3
    (notice,) = caplog.messages
    assert "KiB of features lie on cuda:0: odd, y, x (" in notice and "device_memory=" in notice


def test_loaders_share_tables_and_one_allowance(stand_in, caplog):
    options = {"device": "cuda", "device_memory": 9 * NODES + X_BYTES + 3000}
    with nodes(**options) as one, nodes(seed=6, **options) as other, typed(**options) as third:
        for loader in one, other, third:
            warm(loader)
        assert (
            one._engine.opened.features._cache.tables == other._engine.opened.features._cache.tables
            and tables(other)[X] == 1
        )
        assert 0 < sum(table.size for table in third._engine.opened.features._cache.tables.values()) <= 3000
        assert len(caplog.messages) == 2
        one.close()
        with nodes(seed=6) as plain:
            assert_epoch(other, plain)
        assert tables(other)[X] == 1


@pytest.mark.parametrize(
    "options, error",
    [
        ({"device": "cuda", "device_memory": "much"}, "such as '512MiB'"),
        ({"device": "cuda", "device_memory": -1}, "device_memory must be"),
        ({"device_memory": "1GiB"}, "Pass device='cuda'"),
    ],
)
def test_a_wrong_allowance_is_refused(cuda, options, error):
    with pytest.raises(ValueError, match=error):
        nodes(**options)


def test_filling_delays_no_batch(cuda):
    go_on = threading.Event()
    with (
        proxy(lambda answer: "/rows" in answer.path and go_on.wait(30)) as slow,
        nodes(slow.workers(), device="cuda", device_memory="1MiB") as loader,
        nodes() as plain,
    ):
        assert_epoch(loader, plain)
        assert not tables(loader)
        go_on.set()
        settle()
        assert tables(loader)[X] == 1


def test_a_table_that_gives_wrong_rows_is_an_error_before_any_batch_uses_it(stand_in):
    stand_in["corrupt_gathers"] = 1
    with nodes(device="cuda", device_memory="1MiB") as loader, nodes() as plain:
        batches = zip(loader, plain, strict=True)
        with pytest.raises(GraphFluxError, match="differ.*device_memory=0"):
            for batch, expected in batches:
                assert_same(batch, expected)
                settle()


def test_a_worker_that_cannot_be_told_or_read_from_costs_only_speed(cuda, caplog):
    def older(answer):
        if "/rows" in answer.path or "/held/" in answer.path:
            answer.refuse(404, cause="There is no such route.")

    own = {"features": {"y": Rows(data("plain").y)}, "device_memory": "1MiB"}
    with proxy(older) as old, nodes(old.workers(), device="cuda", **own) as loader, nodes() as plain:
        assert_epoch(warm(loader), plain)
        assert not any("GraphFlux-Held" in answer.asked for answer in old.batches())
    assert caplog.text.count("No features lie on cuda:0") == 1


def test_a_worker_that_has_forgotten_what_is_held_is_told_again(cuda):
    with (
        proxy(lambda answer: answer.method == "PUT" and relay.withheld.clear()) as relay,
        nodes(relay.workers(), device="cuda", device_memory="1MiB") as loader,
        nodes() as plain,
    ):
        warm(loader)
        relay.withheld.add("GraphFlux-Held")
        told = len(relay.answers)
        assert_epoch(loader, plain)
    cut = [answer.held is not None for answer in relay.answers[told:] if answer.is_batch]
    assert not all(cut) and cut[-1]


@pytest.mark.parametrize("wrong", [2**30, -1, None], ids=["too large", "negative", "a gap"])
def test_missed_rows_are_checked_before_a_kernel_follows_them(stand_in, wrong):
    spoil = threading.Event()

    def meddle(answer):
        if spoil.is_set() and answer.is_batch and answer.held:
            missed = pa.ipc.open_stream(bytes(answer.body)).read_next_batch()["missed/node/x"][0].values
            indices = missed.to_numpy()
            place = int(np.flatnonzero(np.diff(indices) > 1)[0])
            at = answer.body.rindex(indices.tobytes()) + 4 * (place if wrong is None else len(indices) - 1)
            struct.pack_into("<i", answer.body, at, indices[place] + 1 if wrong is None else wrong)

    with (
        proxy(meddle) as bad,
        nodes(bad.workers(patience=0.3), device="cuda", device_memory=80_000) as loader,
    ):
        warm(loader)
        spoil.set()
        with pytest.raises(GraphFluxError, match="missed/node/x"):
            list(loader)


def test_a_table_that_does_not_fit_falls_back_to_less(stand_in, caplog):
    small = {"batch_size": 10, "input_nodes": torch.arange(200)}
    stand_in["capacity"] = X_BYTES + 9 * NODES
    with nodes(device="cuda", device_memory="1GiB", **small) as loader, nodes(**small) as plain:
        assert_epoch(warm(loader), plain)
        settle()
        assert 0 < tables(loader)[X] < 1
    assert "cuda:0 is out of memory" in caplog.text


def test_a_batch_that_does_not_fit_takes_the_tables_room_and_is_completed_on_the_host(stand_in, caplog):
    small = {"batch_size": 10, "input_nodes": torch.arange(200), "window": 4}
    with proxy() as relay, nodes(relay.workers(), device="cuda", device_memory="1MiB", **small) as loader:
        batches = iter(warm(loader))
        kept = [next(batches)]
        eventually(
            lambda: all(
                slot.ready.is_set() for each in loader._engine.opened.stream._windows for slot in each._slots
            )
        )
        stand_in["capacity"], told = stand_in["device_bytes"], len(relay.answers)
        kept += itertools.islice(batches, 9)
        with nodes(**small) as plain:
            assert_epoch(kept, itertools.islice(plain, 10))
    assert "cuda:0 is out of memory, so at most" in caplog.text
    assert any("/rows" in answer.path and "column=x" in answer.path for answer in relay.answers[told:])


@pytest.mark.parametrize("end", ["close", "abandon", "error", "while filling"])
def test_no_device_or_locked_memory_is_left(stand_in, end):
    source = Rows(data("plain").x)
    loader = nodes(device="cuda", device_memory=80_000, features={"z": source}, window=4)
    batches = iter(loader if end == "while filling" else warm(loader))
    next(batches)
    assert min(stand_in.held()) > 0
    if end == "error":
        source.values = source.values[:, :1]
        with pytest.raises(ValueError, match="shape") as failure:
            list(batches)
        assert failure.tb is not None
    if end == "abandon":
        del loader, batches
    else:
        loader.close()
    eventually(lambda: stand_in.held() == (0, 0))


def test_abandoned_iterators_do_not_add_up(stand_in):
    with nodes(device="cuda", device_memory=0) as loader:
        size = sum(value.nbytes for _, value in next(iter(loader)) if torch.is_tensor(value))
        for _ in range(30):
            next(iter(loader))
        eventually(lambda: max(stand_in.held()) < 8 * size)


def test_a_process_ends_cleanly_with_a_loader_that_is_filling(stand_in):
    script = (
        "import sys, graphflux\n"
        "loader = graphflux.NeighborLoader(sys.argv[1], [5], device='cuda', device_memory=9999)\n"
        "batches = iter(loader)\n"
        "print(next(batches).batch_size)"
    )
    settings = {"GRAPHFLUX_TOKEN": served("plain").token, "PYTHONPATH": os.pathsep.join(sys.path)}
    words = [sys.executable, "-Wignore", "-c", script, served("plain").address]
    done = subprocess.run(words, env=os.environ | settings, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, "1\n")
    assert all("features lie on cuda:0:" in line for line in done.stderr.splitlines())


def test_a_model_learns_through_tables(cuda):
    torch.manual_seed(0)
    with nodes(device="cuda", device_memory=80_000) as loader:
        device = next(iter(warm(loader))).x.device
        model = GraphSAGE(-1, 16, 2, 3).to(device)
        optimizer = torch.optim.Adam(model.parameters(), 0.02)
        right = []
        for batch in itertools.chain(loader, loader):
            optimizer.zero_grad()
            scores, y = model(batch.x, batch.edge_index)[:100], batch.y[:100]
            torch.nn.functional.cross_entropy(scores, y).backward()
            optimizer.step()
            right.append(float((scores.argmax(1) == y).float().mean()))
        assert 0 < tables(loader)[X] < 1
    assert right[0] < 0.6 and sum(right[-10:]) / 10 > 0.9
