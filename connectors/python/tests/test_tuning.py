"""The window that tunes itself, on virtual time and on a worker, and settings files."""

import itertools
import json
import random
import time

import pytest
from streaming import PLAN, SMALL, Proxy, java, lines, store, stream

import graphflux
from graphflux import GraphFluxError, Stream
from graphflux._control import Timing, WindowControl


def simulate(control, steps, service, delay=0.0, threads=4, affordable=1000):
    """Gives the batches a second of the second half, and the window at each delivery."""
    free, arrivals, times, sizes, now = [0.0] * threads, [], [], [], 0.0
    for number, step in enumerate(steps):
        while len(arrivals) < number + control.size:
            turn = len(arrivals) - control.most_in_flight(threads)
            asked = max(now, arrivals[turn][0] if turn >= 0 else 0)
            timing = Timing(service(len(arrivals)), delay)
            thread = free.index(min(free))
            free[thread] = max(free[thread], asked) + timing.service
            arrivals.append((free[thread] + delay, timing))
        ready, timing = arrivals[number]
        wait = max(0.0, ready - now - step)
        now += step + wait
        control.delivered(step, wait, timing, threads, affordable)
        times.append(now)
        sizes.append(control.size)
    half = len(times) // 2
    return (len(times) - 1 - half) / (times[-1] - times[half]), sizes


def steady(number):
    return 0.01


@pytest.mark.parametrize(
    ("steps", "service", "delay"),
    [
        ([0.1], steady, 0),
        ([0.0], steady, 0),
        ([0.005], steady, 0.08),
        ([0.0] * 11 + [0.2], steady, 0),
        ([0.01], lambda number: 0.15 if number % 20 == 0 else 0.005, 0),
        ([0.004], lambda number: random.Random(number).expovariate(100), 0.002),
    ],
    ids=["slow trainer", "fast trainer", "long link", "bursts", "straggler", "noise"],
)
def test_it_is_about_as_fast_as_the_best_fixed_window_and_not_much_larger(steps, service, delay):
    steps = list(itertools.islice(itertools.cycle(steps), 960))
    fixed = {size: simulate(WindowControl(size), steps, service, delay)[0] for size in range(1, 41)}
    best = max(fixed.values())
    rate, sizes = simulate(WindowControl(None), steps, service, delay)
    assert rate >= 0.95 * best
    assert sizes[-1] <= 2 * min(size for size in fixed if fixed[size] >= 0.99 * best)


def test_it_shrinks_when_the_trainer_slows_and_keeps_to_the_budget():
    _, sizes = simulate(WindowControl(None), [0.002] * 300 + [0.2] * 600, steady, 0.05)
    assert sizes[299] > 16
    assert sizes[-1] == 1
    assert max(simulate(WindowControl(None), [0.002] * 300, steady, 0.05, affordable=5)[1]) == 5
    assert max(simulate(WindowControl(None), [0.0] * 300, steady, 5)[1]) == 64
    assert set(simulate(WindowControl(3), [0.002] * 300, steady, 0.05)[1]) == {3}


def test_a_stream_widens_for_a_slow_link_and_its_batches_stay_the_same():
    with (
        Proxy(lambda answer: time.sleep(0.05)) as proxy,
        Stream(proxy.workers(), SMALL) as batches,
    ):
        seen = [line for _ in range(3) for line in lines(batches)]
        assert batches._control.size > 4
    assert seen == java("plain", SMALL, "--epochs=3")


def test_a_trip_leaves_out_the_workers_queue():
    assert Timing.of(0.1, "queue;dur=50.000, sample;dur=10.5, gather;dur=9.5") == pytest.approx((0.02, 0.03))
    with stream(PLAN) as batches:
        lines(batches)
        assert all(service > 0 for _, service, _ in batches._control._history)


def written(folder, **keys):
    (folder / "settings.json").write_text(json.dumps({"version": 1} | keys))
    return folder / "settings.json"


def test_arguments_win_over_settings(tmp_path):
    file = written(tmp_path, threads=1, window=5, memory=1000, batch_size=500, fanout=[4, 3])
    with (
        stream({"seeds": "all"}, settings=file) as batches,
        pytest.raises(GraphFluxError, match="1,000"),
    ):
        assert (len(batches), batches._control.size) == (3, 5)
        list(batches)
    plan = {key: value for key, value in SMALL.items() if key != "fanout"}
    with stream(plan, settings=file, memory=1 << 20, window=2) as batches:
        assert batches._control.size == 2
        assert lines(batches) == java("plain", SMALL, "--epochs=3")[:10]


def test_a_loader_takes_its_threads_batch_size_and_fanout_from_settings(tmp_path):
    pytest.importorskip("torch_geometric")
    file = written(tmp_path, threads=3, batch_size=500, fanout=[1, 1, 1])
    with graphflux.NeighborLoader(store("plain"), None, settings=file) as loader:
        batch = next(iter(loader))
        assert (
            batch.batch_size,
            len(batch.num_sampled_edges),
            loader._engine.opened.stream._worker_pool.threads,
        ) == (500, 3, 3)
        with graphflux.NeighborLoader(store("plain"), [2], batch_size=1, settings=file) as other:
            batch = next(iter(other))
            assert (batch.batch_size, len(batch.num_sampled_edges)) == (1, 1)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"version": 2}, "format version 2"),
        ({"windw": 2}, "windw"),
        ({"window": 0}, "window"),
        ({"threads": True}, "threads"),
        ({"fanout": 3}, "fanout"),
    ],
)
def test_bad_settings_are_named(tmp_path, keys, cause):
    with pytest.raises(ValueError, match=f"settings.json: .*{cause}"):
        stream(settings=written(tmp_path, **keys))
