"""A stream gives the Java client's batches, in its order and from its positions."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import weakref
import zlib

import numpy as np
import pyarrow as pa
import pytest
from streaming import (
    NODES,
    PLAN,
    RATES,
    SMALL,
    Proxy,
    calm,
    eventually,
    java,
    lines,
    path,
    store,
    stream,
    table,
    worker,
)

import graphflux
from graphflux import GraphFluxError, Stream, Workers


@pytest.mark.parametrize(
    ("name", "plan"),
    [
        ("plain", PLAN | {"columns": ["key", "y"], "subgraph": "induced"}),
        ("typed", {"seeds": "all", "node_type": "user", "batch_size": 16, "disjoint": True}),
        ("typed", {"seeds": "all", "links": RATES, "batch_size": 64, "negatives": 2, "time": "at"}),
        ("plain", SMALL | {"links": "edge", "batch_size": 4000, "negatives": 2, "negative_mode": "triplet"}),
        ("list", {"graphs": True, "seeds": "all", "batch_size": 4}),
    ],
)
def test_digests_are_those_of_the_command(name, plan):
    with stream(plan, name) as batches:
        assert lines(batches) == java(name, plan)
        assert len(batches) == len(java(name, plan)) > 1


@pytest.mark.parametrize("name", ["plain", "typed"])
def test_arrays_are_writable_and_hold_what_arrow_reads(name):
    plan = PLAN | {"columns": ["x", "key"]} if name == "plain" else {"seeds": "all", "node_type": "movie"}
    with Proxy(name=name) as proxy, Stream(proxy.workers(), plan, window=1) as batches:
        batch = next(iter(batches))
        sample = pa.ipc.open_stream(bytes(proxy.batches()[0].body)).read_next_batch()
    for title, column in zip(sample.schema.names[2:], sample.columns[2:], strict=True):
        scope, *owner, field = title.split("/")
        if scope == "seeds":
            array = batch.seeds[field]
        elif scope in ("nodes", "node_type"):
            array = batch.nodes[owner[0]][field]
        else:
            array = batch.edges[tuple(owner[0].split(":"))][field]
        expected = np.array(column.to_pylist()[0])
        assert np.array_equal(array, expected.reshape(2, -1) if field.endswith("_index") else expected), title
        assert array.flags.writeable
        assert array.dtype == object or not array.size or array.ctypes.data % 64 == 0
    if name == "typed":
        assert batch.dtypes["edges", RATES, "edge_attr"] == "bfloat16"
        assert batch.edges["user", "rates", "movie"]["edge_attr"].dtype == np.uint16


def test_a_seed_table_gives_the_commands_batches():
    keys, bought = ["né3", "né3", "né70"], [True, False, True]
    file = table("visits.csv", [["key", "bought"], *zip(keys, ["true", "false", "true"], strict=True)])
    with stream({"batch_size": 2}, seed_table={"key": np.array(keys), "bought": np.array(bought)}) as batches:
        assert lines(batches) == java("plain", {"batch_size": 2}, "--seed-table", file)


def test_every_kind_of_seed_column_comes_back():
    columns = {
        "key": np.array(["né1", "né2", "né1"], object),
        "tensor": np.arange(36, dtype=">f4").reshape(3, 4, 3).transpose(0, 2, 1),
        "flags": np.eye(3, dtype=bool),
        "half": np.arange(3, dtype=np.float16),
        "\uff21": np.arange(3, dtype=np.uint8),
        "\U00020000": np.array(["", "ü", "c"]),
        "seen": np.array([1, 2, 3], "datetime64[ms]"),
    }
    with stream({"shuffle": False}, seed_table=columns) as batches:
        (batch,) = batches
    for name in columns.keys() - {"key", "seen"}:
        assert np.array_equal(batch.seeds[name], columns[name]), name
    assert batch.seeds["seen"].tolist() == [1, 2, 3]
    assert batch.seeds["flags"].dtype == bool


def test_each_iterator_is_the_next_epoch_and_they_are_independent():
    with stream() as batches:
        for _ in batches:
            break
        first, second = iter(batches), iter(batches)
        pairs = list(zip(first, second, strict=True))
        assert lines(pair[0] for pair in pairs) + lines(pair[1] for pair in pairs) == calm()[10:]
        batches.set_epoch(0)
        assert lines(batches) + lines(batches) == calm()[:20]


def test_a_position_resumes_with_other_ranks_as_in_java():
    with stream() as batches:
        epoch = iter(batches)
        next(epoch), next(epoch)
        state = json.loads(json.dumps(batches.state_dict()))
    assert list(state) == ["version", "epoch", "number", "plan", "reads", "sampler", "checksum"]
    with stream(rank=2, world_size=3) as batches:
        batches.load_state_dict(state)
        batches.set_epoch(0)
        expected = java("plain", PLAN, "--from=0:2", "--epochs=2", "--rank=2", "--world-size=3")
        assert lines(batches) + lines(batches) == expected
        assert expected[-1].endswith("filler")
        assert len(batches) == 4
        assert batches.state_dict() == changed(state, epoch=2, number=0)
        batches.load_state_dict(changed(state, number=10))
        assert next(iter(batches)).epoch == 1


def changed(state, **keys):
    """With the checksum that a position of those values has."""
    state = state | keys
    text = "{epoch} {number} {plan} {reads} {sampler}".format(**state)
    return state | {"checksum": f"{zlib.crc32(text.encode()):08x}"}


def test_a_position_that_does_not_fit_is_refused():
    with stream() as batches, stream(SMALL) as other:
        state = batches.state_dict()
        for wrong, cause in [
            (other.state_dict(), "another plan"),
            (changed(state, reads="0"), "another graph"),
            (state | {"version": 3}, "Upgrade"),
            (changed(state, number=11), "from 0 to 10"),
            (changed(state, epoch="1"), "whole number"),
            ({"epoch": 1}, "lacks"),
        ]:
            with pytest.raises(ValueError, match=cause):
                batches.load_state_dict(wrong)
        with pytest.warns(UserWarning, match="other draws"):
            batches.load_state_dict(changed(state, sampler=99))


@pytest.mark.parametrize(
    ("plan", "options", "cause"),
    [
        ({"seeds": "nope"}, {}, "nope"),
        ({"seed_table": "0" * 32}, {}, "Give the table"),
        ({"ids": {1}}, {}, "hold a set"),
        (PLAN, {"rank": 1}, "both rank and world_size"),
        (PLAN, {"rank": 2, "world_size": 2}, "from 0 to 1"),
        (PLAN, {"window": 0}, "window"),
        ({}, {"seed_table": {"key": np.zeros(2, np.uint32)}}, "uint32"),
        ({}, {"seed_table": {"key": np.zeros(2), "y": np.zeros(3)}}, "one row"),
        ({}, {"seed_table": {"key": np.array(["a", None])}}, "one str"),
        ({}, {"seed_table": {"key": np.broadcast_to(0, 1 << 40)}}, "256 MiB"),
    ],
)
def test_a_wrong_call_is_a_value_error(plan, options, cause):
    with pytest.raises(ValueError, match=cause):
        stream(plan, **options)


def test_an_epoch_may_be_empty():
    with stream(SMALL | {"batch_size": NODES + 1, "drop_last": True}) as batches:
        assert (len(batches), list(batches)) == (0, [])


@pytest.mark.parametrize(("error", "seen"), [(KeyError, KeyError), (StopIteration, RuntimeError)])
def test_prepare_runs_in_the_background_and_fails_in_its_turn(error, seen):
    def prepare(batch):
        if batch.number == 1:
            raise error
        return threading.current_thread()

    with stream(SMALL, prepare=prepare) as batches:
        epoch = iter(batches)
        assert next(epoch) is not threading.current_thread()
        with pytest.raises(seen):
            next(epoch)
        assert batches.state_dict()["number"] == 1


def test_an_abandoned_stream_frees_its_threads_and_buffers_even_in_a_cycle():
    class Owner:
        def prepare(self, batch):
            return batch

    before = set(threading.enumerate())
    owner = Owner()
    owner.stream = stream(prepare=owner.prepare)
    list(owner.stream)
    owner.epoch = iter(owner.stream)
    next(owner.epoch)
    pool = weakref.ref(owner.stream._pool)
    del owner
    eventually(lambda: pool() is None and set(threading.enumerate()) <= before)


def test_ctrl_c_and_close_end_a_wait():
    go_on = threading.Event()
    with Proxy(lambda answer: answer.is_batch and go_on.wait()) as proxy:
        batches = Stream(proxy.workers(), PLAN)
        epoch = iter(batches)
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            next(epoch)
        threading.Timer(0.1, batches.close).start()
        start = time.monotonic()
        with pytest.raises(ValueError, match="closed"):
            next(epoch)
        assert time.monotonic() - start < 5
        go_on.set()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_is_told_so_and_harms_nothing():
    with stream() as batches:
        epoch = iter(batches)
        if (child := os.fork()) == 0:
            try:
                next(epoch)
            except GraphFluxError as error:
                batches.close()
                os._exit("fork" not in str(error))
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
        assert lines(epoch) == calm()[:10]


def outcome(script):
    source = os.path.dirname(graphflux.__path__[0])
    environment = os.environ | {"GRAPHFLUX_TOKEN": worker().token, "PYTHONPATH": source}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


def test_the_interpreter_ends_only_when_prepare_has_and_torch_is_never_imported():
    script = f"""
import sys, threading, time
from graphflux import Stream, Workers
begun = threading.Event()
def prepare(batch):
    begun.set()
    time.sleep(0.3)
    print("torch" in sys.modules)
epoch = iter(Stream(Workers({worker().address!r}), {SMALL}, window=1, prepare=prepare))
begun.wait()
"""
    assert outcome(script) == (0, "False\n", "")


def test_workers_describe_their_graph_and_keep_their_token_secret(cli):
    workers = Workers(worker().address.replace("127.0.0.1", "localhost"), token=worker().token)
    assert workers.info() == json.loads(cli("info", "--json", store("plain")))
    assert worker().token not in repr(workers)
    with pytest.raises(GraphFluxError, match="GRAPHFLUX_TOKEN"):
        Workers(worker().address, token="x" * 16).info()
    with pytest.raises(GraphFluxError, match="PEM"):
        Workers(worker().address, tls=path("absent.pem")).info()
    for wrong in {"addresses": []}, {"addresses": "host"}, {"token": "short"}, {"timeout": 0}:
        with pytest.raises(ValueError):
            Workers(**{"addresses": worker().address} | wrong)


def test_the_interpreter_ends_only_when_a_dropped_iterator_has_let_go_of_its_batches():
    script = f"""
import time
from graphflux import Stream, Workers
class Tensor:
    def __del__(self):
        time.sleep(0.3)
        print("freed")
epoch = iter(Stream(Workers({worker().address!r}), {SMALL}, window=1, prepare=lambda batch: Tensor()))
time.sleep(1)
del epoch
time.sleep(0.1)
"""
    assert outcome(script) == (0, "freed\n", "")
