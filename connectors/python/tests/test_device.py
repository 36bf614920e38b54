"""The hand-off of a batch to a device."""

import gc
import io
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from devices import assert_epoch, assert_same, data, nodes, workers
from streaming import eventually

from graphflux import GraphFluxError, OnDemand, _contents, _pool
from graphflux._cuda import Event, PageLock
from graphflux._device import as_tensors, open_device
from graphflux._parcel import Parcel

HALVES = torch.tensor([1.5, -2.0, 3e30], dtype=torch.bfloat16)
ARRAYS = {
    "x": np.arange(6, dtype=np.float32).reshape(3, 2),
    "turned": np.arange(6, dtype=np.float64).reshape(3, 2).T,
    "ids": np.array([[0, 2**31 - 1], [-1, 5]], np.int32),
    "short": np.array([3, -4], np.int16),
    "none": np.empty((2, 0), np.int32),
    "count": np.array([7], np.int32),
    "mask": np.array([True, False]),
    "half": HALVES.view(torch.int16).numpy().view(np.uint16),
}
PARCEL = Parcel(ARRAYS, {"ids", "none", "short"}, {"half"}, {})
HAND_OFF_ONLY = {"device": "cuda", "device_memory": 0}


def parcel(array):
    return Parcel({0: array}, set(), set(), {})


def assert_arrived(tensors, kind):
    expected = {key: torch.tensor(array) for key, array in ARRAYS.items() if key != "half"}
    expected |= {key: expected[key].long() for key in PARCEL.widen} | {"half": HALVES}
    assert tensors.keys() == expected.keys()
    for key, tensor in tensors.items():
        assert tensor.device.type == kind
        assert (tensor.dtype, tensor.shape) == (expected[key].dtype, expected[key].shape)
        assert kind == "meta" or torch.equal(tensor.cpu(), expected[key])


@pytest.mark.parametrize("kind", ["cpu", "meta"])
def test_tensors_arrive_with_ids_widened_and_bfloat16_restored(kind):
    assert_arrived(as_tensors(PARCEL, torch.device(kind)), kind)


def test_tensors_arrive_on_a_gpu_from_another_thread(cuda):
    device, handoff = open_device("cuda")
    with ThreadPoolExecutor(1) as pool:
        tensors = handoff.tensors(pool.submit(handoff.upload, PARCEL).result())
    handoff.close()
    assert_arrived(tensors, device.type)


def test_a_cpu_tensor_views_its_array_and_keeps_it_alive():
    array = np.zeros(8, np.float32)
    row = as_tensors(parcel(array), torch.device("cpu"))[0][:2]
    assert row.data_ptr() == array.ctypes.data
    alive = weakref.ref(array)
    del array
    gc.collect()
    assert alive() is not None
    del row
    assert alive() is None


def test_a_write_to_a_tensor_never_reaches_a_read_only_array():
    array = np.frombuffer(bytes(8), np.float32)
    as_tensors(parcel(array), torch.device("cpu"))[0].add_(1)
    assert not array.any()


@pytest.mark.parametrize("device", ["gpu", "cuda:99"])
def test_a_device_that_is_not_there_is_refused_at_once(device):
    with pytest.raises(ValueError, match=f"device='{device}'"):
        open_device(device)


def test_a_driver_that_does_not_load_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("GRAPHFLUX_CUDA_DRIVER", str(tmp_path / "absent.so"))
    with pytest.raises(GraphFluxError, match="absent.so did not load.*GRAPHFLUX_CUDA_DRIVER"):
        open_device("cuda")


@pytest.mark.parametrize("shared_memory", [False, True], ids=["socket", "shared"])
def test_a_batch_is_one_copy_from_a_block_that_was_locked_once(stand_in, shared_memory, monkeypatch):
    blocks, lend = set(), _pool.Lease.__init__
    with nodes(workers(shared_memory=False), columns=None) as plain:
        expected = [list(plain) for _ in range(3)]
    monkeypatch.setattr(_pool.Lease, "__init__", lambda *given: (blocks.add(given[2]), lend(*given))[1])
    names = "host_to_device_copies", "host_to_device_bytes", "pageable_copies", "locks", "allocations"
    before = {name: stand_in[name] for name in names}
    with nodes(workers(shared_memory=shared_memory), columns=None, **HAND_OFF_ONLY) as loader:
        for epoch in expected:
            assert_epoch(loader, epoch)
        eventually(lambda: stand_in["host_to_device_copies"] - before["host_to_device_copies"] >= 62)
    copies, sent, pageable, locks, allocations = (stand_in[name] - before[name] for name in names)
    assert (copies, pageable) == (60 + 2, 0)
    assert locks <= len(blocks) < 20 and allocations < 15
    assert any(block.name for block in blocks) == shared_memory
    size = sum(value.nbytes for _, value in expected[0][0] if torch.is_tensor(value))
    assert 0.8 * size < sent / copies < 1.2 * size


def test_the_trainers_thread_waits_for_nothing_but_the_stand_ins_last_step(stand_in):
    with nodes(**HAND_OFF_ONLY) as loader:
        before = stand_in["host_waits"]
        steps = sum(1 for _ in loader)
        assert stand_in["host_waits"] - before == steps


def test_the_trainers_stream_is_not_held_up_by_a_batch_that_is_still_to_come(stand_in):
    _, handoff = open_device("cuda")
    first, second = handoff.upload(PARCEL), handoff.upload(PARCEL)
    handoff.tensors(first)
    assert not second.sent[0].written.has_passed()
    handoff.close()


def test_without_the_wait_of_the_trainers_stream_batches_are_wrong(stand_in):
    stand_in["skip_default_stream_waits"] = 1
    with nodes(**HAND_OFF_ONLY) as loader, nodes() as plain, pytest.raises(AssertionError):
        assert_epoch(loader, plain)


@pytest.mark.parametrize("waits", [True, False])
def test_a_device_buffer_is_reused_only_behind_the_trainers_last_use(stand_in, waits):
    stand_in["skip_own_stream_waits"] = not waits
    _, handoff = open_device("cuda")
    gpu, seen = handoff.gpu, _pool.own_pages(4096)
    page_lock = PageLock(gpu, seen)
    tensor = handoff.tensors(handoff.upload(parcel(np.full(4096, 1, np.uint8))))[0]
    address = tensor.data_ptr()
    # The trainer's step is queued, and has not run when it lets go of the batch.
    gpu.call("cuMemcpyAsync", seen.ctypes.data, address, 4096, 0)
    del tensor
    following = handoff.upload(parcel(np.full(4096, 2, np.uint8)))
    Event(gpu, gpu.stream).wait()
    assert handoff.tensors(following)[0].data_ptr() == address
    assert set(seen.tolist()) == {1 if waits else 2}
    page_lock.release()
    handoff.close()


@pytest.mark.parametrize("waits", [True, False])
def test_a_host_block_is_reused_only_after_its_copy(stand_in, waits):
    stand_in["skip_event_synchronize"] = not waits
    _, handoff = open_device("cuda")
    waiting = [handoff.upload(parcel(np.full(4096, number, np.uint8))) for number in range(5)]
    stand_in["skip_event_synchronize"] = 0
    assert stand_in["locked_bytes"] < 5 * 8192
    arrived = [int(handoff.tensors(each)[0][0]) for each in waiting]
    assert (arrived == list(range(5))) == waits
    handoff.close()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_batches_stay_intact_under_a_slow_trainer_on_a_stream_of_its_own():
    with nodes() as plain:
        expected = [int(batch.n_id.sum()) for batch in plain]
    with nodes(**HAND_OFF_ONLY) as loader, torch.cuda.stream(torch.cuda.Stream()):
        sums = []
        for batch in loader:
            torch.cuda._sleep(20_000_000)
            sums.append(batch.n_id.sum())
        assert [int(total) for total in sums] == expected


def test_kept_batches_stay_intact_after_close_and_can_be_changed_and_saved(cuda):
    with nodes(**HAND_OFF_ONLY) as loader, nodes() as plain:
        kept, expected = list(loader) + list(loader), list(plain) + list(plain)
    assert_epoch(kept, expected)
    batch, file = kept[0], io.BytesIO()
    torch.save(batch, file)
    file.seek(0)
    assert_same(torch.load(file, weights_only=False), expected[0])
    weight = torch.ones(1, device=batch.x.device, requires_grad=True)
    loss = (batch.x * weight).sum()
    batch.y.add_(1)
    loss.backward()
    assert torch.allclose(weight.grad, batch.x.sum())


def test_keeping_the_labels_of_a_batch_keeps_none_of_its_features(stand_in):
    _, handoff = open_device("cuda")
    arrays = {"x": np.ones((1000, 100), np.float32), "y": np.arange(1000)}
    labels = handoff.tensors(handoff.upload(Parcel(arrays, set(), set(), {})))["y"]
    handoff.close()
    eventually(lambda: stand_in["device_bytes"] == 0)
    assert labels.tolist() == list(range(1000))


def test_what_the_garbage_collector_finds_in_a_cycle_is_released_in_order(stand_in):
    _, handoff = open_device("cuda")
    pool, before = _pool.Pool(1 << 20), stand_in["pageable_copies"]
    for _ in range(3):
        array = pool.private(4096, True).bytes(0, 4096)
        handoff.tensors(handoff.upload(parcel(array)))
        cycle = [array, handoff.upload(parcel(array))]
        cycle.append(cycle)
        handoff.tensors(handoff.upload(PARCEL))
        del array, cycle
        gc.collect()
    assert stand_in["pageable_copies"] == before
    handoff.close()
    cycle = [nodes(**HAND_OFF_ONLY)]
    cycle += [cycle, list(cycle[0])[-1]]
    eventually(lambda: all(slot.ready.is_set() for slot in cycle[0]._engine.opened.stream._ahead._slots))
    cycle.append(iter(cycle[0]))
    eventually(lambda: not any(each.name == "graphflux-fetch" for each in threading.enumerate()))
    cycle = None
    eventually(lambda: stand_in.held() == (0, 0))


def test_a_refusal_to_lock_falls_back_to_pageable_copies_with_one_notice(stand_in, caplog):
    stand_in["refuse_locks"], before = 1, stand_in["pageable_copies"]
    with nodes(**HAND_OFF_ONLY) as loader, nodes() as plain:
        assert_epoch(loader, plain)
    assert stand_in["pageable_copies"] - before >= 20
    assert caplog.text.count("refuses to page-lock") == 1


def test_with_room_for_two_batches_none_is_copied_ahead_and_with_less_it_is_an_error(stand_in, caplog):
    with nodes() as plain:
        expected = list(plain)
    size = max(sum(value.nbytes for _, value in batch if torch.is_tensor(value)) for batch in expected)
    stand_in["capacity"] = int(2.9 * size)
    with nodes(window=8, **HAND_OFF_ONLY) as loader:
        assert_epoch(loader, expected)
        assert caplog.text.count("no longer copied there ahead") == 1
        with pytest.raises(GraphFluxError, match="no room for a batch"):
            list(loader)


def test_seeds_on_demand_arrive_on_the_gpu(cuda):
    plan = {"fanout": [3, 3]}
    with OnDemand(workers(), plan, device="cuda") as graph, OnDemand(workers(), plan) as plain:
        for keys in [1, 2, 3], list(range(300)), [7]:
            assert_same(graph.sample(keys), plain.sample(keys))


def test_tensors_that_lie_on_the_gpu_are_gathered_in_place(cuda, monkeypatch):
    graph = data("plain").clone()
    del graph.edge_bulk
    with nodes() as plain:
        expected = list(plain)
    if torch.cuda.is_available():
        graph = graph.to("cuda", "x", "edge_attr")
    else:
        monkeypatch.setattr(
            _contents, "is_on_gpu", lambda value: value is graph.x or value is graph.edge_attr
        )
    with nodes(graph, device="cuda") as loader, nodes(graph) as as_in_pyg:
        info = loader._engine.opened.source.info
        assert set(info["node_types"]["node"]["columns"]) == {"y", "odd"}
        assert not info["edge_types"]["node:edge:node"]["columns"]
        assert_epoch(loader, expected)
        graph.x.neg_()
        batch = next(iter(as_in_pyg))
    assert torch.equal(batch.x.cpu(), -expected[0].x) and batch.x.device == graph.x.device
    assert {batch[name].device.type for name in ("n_id", "edge_index", "y")} == {"cpu"}
