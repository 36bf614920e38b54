"""Small batches of whole graphs need no worker, and are those that a worker makes."""

import pytest
from both_ways import collated, exactly, molecules

from graphflux import DataLoader, _in_process, _local


@pytest.mark.parametrize(("count", "seed"), [(1, 0), (10, -3), (256, 2**62), (257, 1), (1100, 7)])
def test_the_order_and_the_states_are_the_workers(count, seed, monkeypatch):
    graphs = molecules(count)
    arguments = {"batch_size": -(-count // 4), "shuffle": True, "seed": seed, "drop_last": count > 1}
    here = DataLoader(graphs, **arguments)
    monkeypatch.setattr(_in_process, "_MOST_BYTES", 0)
    there = DataLoader(graphs, **arguments)
    assert here._engine.opened.source.unserved and not there._engine.opened.source.unserved
    for _ in range(2):
        for one, other in zip(here, there, strict=True):
            assert exactly(one) == exactly(other)
            assert here.state_dict() == there.state_dict()
    rest = iter(there)
    next(rest)
    here.load_state_dict(there.state_dict())
    assert list(map(exactly, here)) == list(map(exactly, rest if count > 1 else there))


def test_small_batches_need_no_java(monkeypatch):
    monkeypatch.delattr(_local, "serve")
    loader = DataLoader(collated(molecules()), 4)
    assert loader.uses_engine and [len(batch) for batch in loader] == [4, 4, 2]
