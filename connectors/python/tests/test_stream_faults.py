"""Faults beyond the rows of test_fault_scenarios.py: wrong samples, seed tables, new addresses and TLS."""

import contextlib
import itertools
import random
import shutil
import subprocess
import time

import numpy as np
import pyarrow as pa
import pytest
from streaming import NODES, PLAN, SMALL, Proxy, calm, lines, path, store, stream, worker

from graphflux import Batch, GraphFluxError, Stream, Workers
from graphflux._command import command, environment


@contextlib.contextmanager
def another_worker(*flags):
    words = [*command(), "serve", store("plain"), "--port=0", "--exit-with-stdin", *flags]
    variables = environment() | {"GRAPHFLUX_TOKEN": worker().token}
    pipe = subprocess.PIPE
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, env=variables, text=True) as process:
        try:
            yield next(line for line in process.stdout if "listening on" in line).split()[-1]
        finally:
            process.kill()


def once(fault, at=3):
    """Strikes one batch's answer."""
    count = itertools.count()
    return lambda answer: answer.is_batch and next(count) == at and fault(answer)


def values(answer, title):
    """A writable view of one field in an answer."""
    whole = pa.py_buffer(answer.body)
    column = pa.ipc.open_stream(whole).read_next_batch().column(title).values
    return np.frombuffer(answer.body, np.int32, len(column), column.buffers()[1].address - whole.address)


FAULTS = {
    "not a whole Arrow stream": lambda answer: answer.body.extend(b"12345678"),
    "'n_id'": lambda answer: values(answer, "nodes/node/n_id").fill(NODES),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_answer_is_named_and_the_batch_asked_for_again(cause, caplog):
    with Proxy(once(FAULTS[cause])) as proxy, Stream(proxy.workers(), PLAN) as batches:
        assert lines(batches) == calm()[:10]
    assert cause in caplog.text


@pytest.mark.parametrize(
    ("name", "plan", "titles"),
    [
        (
            "plain",
            SMALL,
            ["nodes/node/n_id", "node_type/node/batch_size", "node_type/node/num_sampled_nodes"],
        ),
        ("plain", SMALL, ["relation/node:edge:node/edge_index", "relation/node:edge:node/num_sampled_edges"]),
        ("plain", SMALL | {"subgraph": "induced"}, ["relation/node:edge:node/edge_index"]),
        ("plain", SMALL | {"disjoint": True}, ["nodes/node/batch"]),
        ("plain", SMALL | {"links": "edge"}, ["relation/node:edge:node/edge_label_index"]),
        (
            "plain",
            SMALL | {"links": "edge", "negatives": 1, "negative_mode": "triplet"},
            ["node_type/node/src_index", "node_type/node/dst_pos_index"],
        ),
        ("list", {"graphs": True, "seeds": "all"}, ["nodes/node/batch", "node_type/node/ptr"]),
    ],
)
def test_an_index_out_of_range_never_passes(name, plan, titles):
    with Proxy(name=name) as proxy, Stream(proxy.workers(), plan, window=1) as batches:
        next(iter(batches))
        answer, schema = proxy.batches()[0], batches._worker_pool.pinned.schema
    message = np.frombuffer(answer.body, np.uint8)[len(schema.message) : -8]
    for title in titles:
        index = values(answer, title)
        for at, wrong in itertools.product([0, len(index) // 2, -1], [-1, NODES * 10]):
            right, index[at] = index[at], wrong
            with pytest.raises(ValueError, match="wrong length, order or index"):
                Batch(schema, message, batches.graph, 0, 0, 99)
            index[at] = right
    Batch(schema, message, batches.graph, 0, 0, 99)


def test_a_damaged_header_is_a_value_error_or_harmless():
    with stream(PLAN | {"columns": ["x", "key"]}) as batches:
        batch = next(iter(batches))
    draw = random.Random(7).randrange
    refused = 0
    for _ in range(1000):
        at = draw(batch._layout.body)
        right, batch._message[at] = batch._message[at], draw(256)
        try:
            made = Batch(batch._schema, batch._message, batches.graph, 0, 0, 10)
            assert made.nodes["node"]["x"].shape == batch.nodes["node"]["x"].shape
        except ValueError:
            refused += 1
        batch._message[at] = right
    assert refused > 300


def test_a_forgotten_plan_and_table_are_sent_again(caplog):
    forgotten = []

    def forget(answer):
        if answer.method == "PUT":
            forgotten.clear()
        elif forgotten:
            answer.refuse(404, cause="unknown")

    keys = {"key": np.array([f"né{i}" for i in range(40)])}
    with Proxy(forget) as proxy, Stream(proxy.workers(), {"batch_size": 4}, seed_table=keys) as batches:
        forgotten.append(True)
        with stream({"batch_size": 4}, seed_table=keys) as direct:
            assert lines(batches) == lines(direct)
    assert not forgotten and not caplog.text


def test_an_overloaded_worker_is_left_alone_for_as_long_as_it_asks(caplog):
    busy = once(lambda answer: answer.refuse(503, cause="busy", retry_after_ms=400), at=0)
    with Proxy(busy) as proxy, Stream(proxy.workers(), PLAN, window=1) as batches:
        start = time.monotonic()
        assert lines([next(iter(batches))]) == calm()[:1]
        assert time.monotonic() - start >= 0.4 and not caplog.text


def test_a_length_past_the_limit_is_refused_and_another_worker_serves(caplog):
    with Proxy(lambda answer: answer.is_batch and setattr(answer, "length", 1 << 50)) as proxy:
        with Stream(proxy.workers(worker().address), PLAN, memory=1 << 60) as batches:
            assert lines(batches) == calm()[:10]
        assert "past the budget of 2,147,483,648" in caplog.text


def test_a_stream_that_has_failed_can_go_on():
    broken = once(lambda answer: answer.refuse(500, cause="broken"))
    with Proxy(broken) as proxy, Stream(proxy.workers(), PLAN, window=1) as batches:
        with pytest.raises(GraphFluxError, match="broken"):
            list(batches)
        batches.load_state_dict(batches.state_dict())
        assert lines(batches) == calm()[3:10]


def test_workers_are_located_again_as_soon_as_one_fails_and_an_error_of_that_ends_the_wait(monkeypatch):
    def locate(workers):
        if not places:
            raise GraphFluxError("It cannot be started.")
        return [places[0].address]

    def move_on(answer):
        if "/batches/5" in answer.path:
            places[:] = [second]
            fail(answer)

    def fail(answer):
        answer.raw = b"gone\r\n\r\n"

    monkeypatch.setattr("graphflux._worker_pool._LOOK_UP_EVERY", 3600)
    monkeypatch.setattr(Workers, "_locate", locate)
    with Proxy(move_on) as first, Proxy() as second:
        places = [first]
        with Stream(first.workers(), PLAN, window=1) as batches:
            assert lines(batches) == calm()[:10]
            places.clear()
            second.meddle = fail
            with pytest.raises(GraphFluxError, match="cannot be started"):
                list(batches)


def test_a_stream_moves_to_the_new_address_of_a_name(monkeypatch):
    with stream() as batches:
        endpoint = batches._worker_pool._members[0].remote.worker.endpoint
        found = [endpoint._replace(ip="localhost")]
        monkeypatch.setattr("graphflux._worker_pool.look_up", lambda workers, known: found)
        batches._worker_pool._next_look_up = 0
        assert lines(batches) + lines(batches) == calm()[:20]
        assert [member.remote.worker.endpoint for member in batches._worker_pool._members] == found


@pytest.mark.skipif(not shutil.which("openssl"), reason="there is no openssl")
def test_tls_needs_a_trusted_certificate_that_names_the_host():
    pem, key = str(path("worker.pem")), str(path("worker.key"))
    words = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=worker -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*words.split(), "-out", pem, "-keyout", key], check=True, capture_output=True)
    token = worker().token
    with another_worker("--tls-cert", pem, "--tls-key", key) as address:
        with Stream(Workers(address, token=token, tls=pem, shared_memory=False), PLAN) as batches:
            assert lines(batches) == calm()[:10]
        for where, tls in (address, True), (address.replace("127.0.0.1", "localhost"), pem), (address, False):
            with pytest.raises(GraphFluxError, match="certificate verify failed" if tls else "Worker"):
                Workers(where, token=token, tls=tls).info()


@pytest.mark.parametrize("key", ["epoch", "number", "sampler"])
def test_a_position_whose_digit_was_changed_is_refused_and_one_of_version_1_resumes(key):
    with Proxy() as proxy, Stream(proxy.workers(), PLAN) as stream:
        state = stream.state_dict()
        with pytest.raises(ValueError, match="changed or damaged"):
            stream.load_state_dict(state | {key: state[key] + 1})
        del state["checksum"]
        stream.load_state_dict(state | {"version": 1, "number": 8})
        assert lines(stream) == calm()[8:10]
