"""Features on the GPU while the graph changes."""

import itertools
import json

import numpy as np
import pytest
import torch
from devices import Rows, assert_epoch, assert_same, settle, tables

from graphflux import Follower
from graphflux._local import serve

X = "node", "x"


@pytest.fixture(scope="module")
def recording(tmp_path_factory, cli):
    """60 batches. Each updates a row and adds a node, and the 25th updates all rows."""
    folder, draws = tmp_path_factory.mktemp("changing"), np.random.default_rng(2)

    def node(key):
        return {"key": f"n{key}", "x": draws.integers(99, size=8).astype(float).tolist()}

    events = [node(key) for key in range(200)]
    for number in range(60):
        events += map(node, range(200) if number == 25 else [draws.integers(200), 200 + number])
        ends = draws.integers(200 + number * (number != 25), size=(20, 2)).tolist()
        events += [{"src": f"n{src}", "dst": f"n{dst}"} for src, dst in ends]
    (folder / "events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
    plan = ["--links=edge", "--negatives=1", "--batch-size=20", "--fanout=4,3", "--linger=600"]
    cli("feed", folder / "store", folder / "events.jsonl", *plan)
    lease = serve(folder / "store", threads=2)
    yield lease.workers
    lease.release()


@pytest.mark.parametrize("size", [0, 3000, "1MiB"])
def test_a_follower_never_gets_a_stale_row_and_fills_again(cuda, recording, size):
    versions = set()
    with Follower(recording, 1, device="cuda", device_memory=size, window=2) as follower:
        with Follower(recording, 1) as plain:
            for batch, expected in itertools.islice(zip(follower, plain, strict=True), 59):
                assert_same(batch, expected)
                assert batch.x.shape[1] == 8
                settle()
                if size:
                    versions.add(follower._output.features._cache.tables[X].version)
            assert_epoch(follower.replay(0, 30), plain.replay(0, 30))
        assert len(versions) == (2 if size else 0)
        assert not size or (tables(follower)[X] == 1) == (size == "1MiB")


def test_a_follower_takes_a_users_source_for_nodes_that_come_after_its_table(cuda, recording):
    own = torch.arange(600.0).reshape(300, 2)
    options = {"features": {"x": Rows(own)}, "device": "cuda", "device_memory": "1MiB"}
    with Follower(recording, 1, **options) as follower:
        for batch in itertools.islice(follower, 40):
            assert torch.equal(batch.x.cpu(), own[batch.n_id.cpu()])
            settle()
        (table,) = follower._output.features._cache.tables.values()
        assert batch.n_id.max() >= table.count
        state = follower.state_dict()
    with Follower(recording) as other, pytest.raises(ValueError, match="same rows"):
        other.load_state_dict(state)
