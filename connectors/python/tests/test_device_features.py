"""A user's own sources of node columns."""

import json

import numpy as np
import pytest
import torch
from devices import NODES, Rows, data, graphs, nodes, served, tables, typed, warm, workers
from streaming import Proxy

from graphflux import GraphColumn

OWN = torch.arange(NODES * 5, dtype=torch.float32).reshape(NODES, 5)


def test_a_source_adds_a_column_or_replaces_one_that_then_crosses_no_wire():
    features = {"x": Rows(OWN.numpy()), "z": Rows(OWN.bfloat16())}
    with (
        Proxy(behind=served("plain")) as relay,
        nodes(relay.workers(), features=features, columns=["x", "y", "z"]) as loader,
    ):
        for batch in loader:
            assert torch.equal(batch.x, OWN[batch.n_id]) and torch.equal(batch.z, OWN.bfloat16()[batch.n_id])
            assert torch.equal(batch.y, data("plain").y[batch.n_id])
    assert max(len(answer.body) for answer in relay.batches()) < data("plain").x[batch.n_id].nbytes / 2


def test_a_source_replaces_the_column_of_one_type_only():
    with typed(features={("user", "x"): Rows(OWN)}) as loader:
        batch = next(iter(loader))
    assert torch.equal(batch["user"].x, OWN[batch["user"].n_id]) and len(batch["user"].x)
    assert torch.equal(batch["item"].x, data("typed")["item"].x[batch["item"].n_id])


def test_whole_graphs_with_a_source_can_be_taken_apart():
    with graphs(workers("graphs"), features={"z": Rows(OWN)}) as loader:
        batch = next(iter(loader))
    first = sum(each.num_nodes for each in data("graphs")[: batch.g_id[3]])
    assert torch.equal(batch.to_data_list()[3].z, OWN[first : first + batch[3].num_nodes])


def test_a_source_can_wrap_the_graphs_own_column():
    class Doubled:
        def __init__(self, inner):
            self.inner, self.dtype, self.shape, self.version = inner, inner.dtype, inner.shape, inner.version

        def rows(self, ids):
            return 2 * self.inner.rows(ids)

    with GraphColumn(workers(), "x") as column, nodes(features={"x": Doubled(column)}) as loader:
        for batch in loader:
            assert torch.equal(batch.x, 2 * data("plain").x[batch.n_id])
        with pytest.raises(ValueError, match=str(NODES)):
            column.rows([NODES])
    with (
        GraphColumn(workers("typed"), ("user", "x")) as column,
        typed(features={("user", "z"): column}) as loader,
    ):
        users = next(iter(loader))["user"]
        assert users.z.dtype == torch.bfloat16 and torch.equal(users.z, users.x)
    with pytest.raises(ValueError, match="no node column of numbers called 'z'"):
        GraphColumn(workers(), "z")


def test_many_rows_are_read_in_several_requests():
    ids = np.random.default_rng(1).integers(NODES, size=200_000)
    with GraphColumn(workers(), "x") as column:
        assert np.array_equal(column.rows(ids), data("plain").x.numpy()[ids])


@pytest.mark.parametrize("size, share", [(0, None), (35_000, "some"), ("1MiB", "all")])
def test_a_table_is_filled_from_a_users_source(cuda, size, share):
    source = Rows(OWN)
    with nodes(device="cuda", device_memory=size, features={"x": source}) as loader:
        warm(loader)
        source.read = needed = 0
        for batch in loader:
            assert torch.equal(batch.x.cpu(), OWN[batch.n_id.cpu()])
            needed += len(batch.n_id)
        assert len(tables(loader)) == (3 if size else 0)
    # A few batches were being made ahead all along.
    low, high = {None: (1, 1.4), "some": (0.2, 0.7), "all": (0, 0.15)}[share]
    assert low <= source.read / needed <= high


@pytest.mark.parametrize(
    "rows, error",
    [
        (lambda ids: OWN[ids].double(), "gave float64 of shape .* promise float32"),
        (lambda ids: OWN[ids][1:], r"features\['x'\] gave float32 of shape"),
        (lambda ids: OWN[ids].requires_grad_(), "in the step"),
        (lambda ids: OWN[ids].tolist(), "gave a list"),
    ],
)
def test_rows_that_are_not_as_declared_are_an_error(rows, error):
    source = Rows(OWN)
    source.rows = rows
    with nodes(features={"x": source}) as loader, pytest.raises((ValueError, TypeError), match=error):
        next(iter(loader))


@pytest.mark.parametrize(
    "make, features, error",
    [
        (nodes, {"x": OWN}, "FeatureSource"),
        (nodes, [Rows(OWN)], "a dictionary"),
        (nodes, {"n_id": Rows(OWN)}, "another name"),
        (nodes, {"x": Rows(OWN.to(torch.complex64))}, "dtype must be"),
        (nodes, {"x": Rows(OWN, version=1)}, "version must be text"),
        (typed, {"x": Rows(OWN)}, "'paper', 'x'"),
        (typed, {("paper", "x"): Rows(OWN)}, "one node type"),
    ],
)
def test_a_wrong_source_is_refused_at_once(make, features, error):
    with pytest.raises((ValueError, TypeError), match=error):
        make(features=features)


def test_a_state_resumes_only_with_the_same_versions_and_they_may_not_change():
    source = Rows(OWN)
    with nodes(features={"x": source}) as loader:
        batches = iter(loader)
        next(batches)
        state, expected = json.loads(json.dumps(loader.state_dict())), next(batches)
        source.version = "2"
        with pytest.raises(ValueError, match="from version '1' to '2'"):
            list(batches)
    for features in None, {"x": source}:
        with nodes(features=features) as other, pytest.raises(ValueError, match="same rows"):
            other.load_state_dict(state)
    with nodes(features={"x": Rows(OWN)}, seed=None) as resumed:
        resumed.load_state_dict(state)
        assert torch.equal(next(iter(resumed)).x, expected.x)
