"""What a seed must not see: nothing that PyG's arguments would show, until it is asked for."""

import functools

import pytest
import torch
from devices import Rows, assert_epoch, tables, warm
from torch_geometric.data import Data

from graphflux import NeighborLoader

# Edges from 1, 2 and 3 to 0. The first has the time that stands for a missing one.
STAR = Data(
    x=torch.arange(8.0).view(4, 2),
    y=torch.tensor([10, 11, 12, 13]),
    learnt=torch.tensor([30, 5, 20, -1]),
    edge_index=torch.tensor([[1, 2, 3], [0, 0, 0]]),
    time=torch.tensor([-1, 2, 3]),
)

centre = functools.partial(
    NeighborLoader,
    STAR,
    [-1],
    torch.tensor([0] * 5),
    torch.tensor([10, 19, 20, 21, 40]),
    time_attr="time",
    seed=1,
)


@pytest.fixture(scope="module")
def as_pyg():
    """It also keeps the worker that the other loaders share."""
    with centre() as loader:
        yield loader


def test_pygs_arguments_show_every_label_and_the_time_minus_one(as_pyg):
    assert next(iter(as_pyg)).y.tolist() == [10, 11, 12, 13]


def test_labels_and_undated_edges_are_hidden_on_request(as_pyg):
    with centre(show_labels=False, show_undated=False) as loader:
        (batch, *_) = loader
        assert (batch.n_id.tolist(), batch.y.tolist()) == ([0, 2, 3], [10, -1, -1])
        with pytest.raises(ValueError, match="before a correction.*missing time.*; .*only the seeds"):
            loader.load_state_dict(as_pyg.state_dict())


def test_a_value_is_seen_from_its_own_time_on(as_pyg):
    with centre(known_at={"y": "learnt"}) as loader:
        assert [batch.y.tolist() for batch in loader] == [[10, 11, -1, -1]] * 2 + [[10, 11, 12, -1]] * 3
    with pytest.raises(ValueError, match="no attribute 'when'"):
        centre(known_at={"y": "when"})
    with pytest.raises(ValueError, match="another name"):
        centre(known_at={"y": "learnt"}, features={"y": Rows(STAR.y)})


def test_a_column_that_depends_on_the_seed_lies_in_no_table(as_pyg, cuda):
    with centre(known_at={"y": "learnt"}) as loader:
        expected = list(loader)
    with centre(known_at={"y": "learnt"}, device="cuda", device_memory="1MiB") as loader:
        assert_epoch(warm(loader), expected)
        assert list(tables(loader)) == [("node", "x")]
