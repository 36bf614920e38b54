"""Buffers are reused within a budget, but never under an array. The same holds for shared memory."""

import json
import os
import sys
import time

import numpy as np
import pytest
from streaming import PLAN, Proxy, calm, eventually, lines, worker

from graphflux import GraphFluxError, Stream, Workers, _segment

linux = pytest.mark.skipif(sys.platform != "linux", reason="memory is shared only on Linux")


@pytest.fixture(params=[False, pytest.param(True, marks=linux)], ids=["socket", "shared"])
def workers(request):
    return Workers(worker().address, token=worker().token, shared_memory=request.param)


def features(batch):
    return batch.nodes["node"]["x"]


def segment_of(array):
    """The name of the shared segment that an array lies in, as the kernel tells it."""
    with open("/proc/self/maps") as maps:
        for line in maps:
            start, end = (int(bound, 16) for bound in line.split()[0].split("-"))
            if start <= array.ctypes.data < end:
                return line.partition("/memfd:graphflux-")[2][:32]


def notices(proxy):
    return [answer for answer in proxy.batches() if answer.status == 200 and "json" in answer.kind]


def test_kept_batches_stay_intact_past_the_budget_and_the_streams_end(workers):
    with Stream(workers, PLAN, memory=2 << 20) as batches:
        kept = list(batches) + list(batches) + list(batches)
    assert lines(kept) == calm()


def test_a_buffer_is_reused_but_not_under_a_slice_or_a_tensor(workers):
    torch = pytest.importorskip("torch")
    views = [lambda x: x[5:9].T, lambda x: torch.from_numpy(x)[3], lambda x: memoryview(x[1])]
    kept, buffers = [], []
    with Stream(workers, PLAN, window=2) as batches:
        for batch in (batch for _ in range(4) for batch in batches):
            buffers.append(batch._message.base.base.buffer)
            if len(kept) < len(views):
                view = views[len(kept)](features(batch))
                kept.append((view, view.tolist()))
    assert all(view.tolist() == values for view, values in kept)
    assert len(set(buffers)) <= 14


def test_what_is_prefetched_or_idle_stays_within_the_budget(workers):
    budget = 3 << 20
    with Stream(workers, PLAN, window=64, memory=budget) as batches:
        held, seen = [], []
        for batch in batches:
            time.sleep(0.02)
            held.append(batches._pool.held)
            seen += lines([batch])
        assert seen == calm()[:10]
        assert 2 * features(batch).nbytes < max(held) <= budget
    del batch
    eventually(lambda: batches._pool.held == 0)


def test_a_budget_for_one_batch_is_enough_and_less_is_an_error(workers):
    with Stream(workers, PLAN) as batches:
        largest = max(len(batch._message) for batch in batches)
    with Stream(workers, PLAN, memory=largest) as batches:
        assert lines(batches) == calm()[:10]
    with Stream(workers, PLAN, memory=100_000) as batches, pytest.raises(GraphFluxError, match="memory="):
        list(batches)


def test_a_trainer_that_waits_has_only_a_window_made_for_it():
    with Proxy() as proxy, Stream(proxy.workers(), PLAN, window=3) as batches:
        epoch = iter(batches)
        for _ in range(10):
            next(epoch)
        eventually(lambda: len(proxy.batches()) == 13)
        time.sleep(0.1)
        assert len(proxy.batches()) == 13
        assert lines(batches) == calm()[10:20]
        assert len({answer.path for answer in proxy.batches()}) == len(proxy.batches())


@linux
def test_batches_lie_in_shared_memory_only_if_that_is_allowed(workers):
    with Stream(workers, PLAN) as batches:
        for batch, expected in zip(batches, calm(), strict=False):
            assert bool(segment_of(features(batch))) == workers.shared_memory
            assert lines([batch]) == [expected]
            features(batch).fill(np.nan)


@linux
@pytest.mark.parametrize("wrong", [{"pid": os.getpid()}, {"segment": "0" * 32}, {"capacity": 1 << 30}])
def test_a_segment_out_of_reach_falls_back_to_the_socket_with_no_failure(wrong, caplog):
    def mislead(answer):
        if answer.is_batch and "json" in answer.kind:
            answer.refuse(200, **json.loads(answer.body) | wrong)

    with Proxy(mislead) as proxy, Stream(proxy.workers(shared_memory=True), PLAN, window=1) as batches:
        assert lines(batches) == calm()[:10]
    assert len(notices(proxy)) == 1 and not caplog.text


@linux
def test_a_segment_whose_request_failed_is_never_used_again():
    lost = []

    def lose(answer):
        if not lost and answer.asked.get("GraphFlux-Share", "new") != "new":
            lost.append(json.loads(answer.body)["segment"])
            answer.raw = b"rubbish\r\n\r\n"

    with Proxy(lose) as proxy, Stream(proxy.workers(shared_memory=True), PLAN, window=1) as batches:
        for batch, expected in zip(batches, calm(), strict=False):
            assert lines([batch]) == [expected]
            assert not lost or batch.number < 5 or segment_of(features(batch)) != lost[0]
    tickets = [answer.asked["GraphFlux-Share"] for answer in proxy.batches()]
    assert lost and all(tickets.count(ticket) == 1 for ticket in set(tickets) - {"new"})


@linux
def test_past_so_many_segments_batches_come_over_the_socket(monkeypatch):
    monkeypatch.setattr(_segment, "_mapped", type(_segment._mapped)())
    monkeypatch.setattr(_segment, "_MOST_SEGMENTS", 3)
    with Stream(Workers(worker().address, token=worker().token), PLAN, window=1) as batches:
        kept = list(batches)
    assert [bool(segment_of(features(batch))) for batch in kept] == [True] * 3 + [False] * 7
    assert lines(kept) == calm()[:10]
