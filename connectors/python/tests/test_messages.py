"""A worker's errors and notices name Python's arguments, and leave the user's text alone."""

import pytest
import torch
from streaming import worker
from test_stream_faults import another_worker
from torch_geometric.data import Data

from graphflux import GraphFluxError, NeighborLoader, SamplerLoader, Stream, Workers

STAR = Data(x=torch.zeros(3, 2), edge_index=torch.tensor([[1, 2], [0, 0]]), time=torch.tensor([-1, 2]))


@pytest.fixture(scope="module")
def loader():
    """It also keeps the worker that the other loaders share."""
    with NeighborLoader(
        STAR, [-1], torch.tensor([0]), torch.tensor([5]), time_attr="time", show_undated=False
    ) as opened:
        yield opened


def test_a_notice_names_an_argument(loader):
    assert any(notice.endswith("pass show_undated.") for notice in loader.notices)


def test_a_refusal_names_an_argument(loader):
    with pytest.raises(ValueError, match=r"The fanout \(num_neighbors\) has at most"):
        NeighborLoader(STAR, [1] * 65)


def test_a_stream_names_the_keys_of_its_plan(loader):
    with pytest.raises(ValueError, match=r"^most_recent: It needs time\.$"):
        Stream(loader._engine.opened.source.workers, {"most_recent": True})


def test_a_key_that_looks_like_a_flag_stays_as_it_is(loader):
    with pytest.raises(ValueError, match='"--fanout"'):
        Stream(loader._engine.opened.source.workers, {"keys": ["--fanout"]})


def test_a_loader_leaves_a_column_that_looks_like_a_flag(cli, tmp_path):
    (tmp_path / "edges.csv").write_text("src,dst\na,b\n")
    cli("import", "--edges", tmp_path / "edges.csv", tmp_path / "store")
    with pytest.raises(ValueError, match=r"^weight_attr.*--fanout"):
        NeighborLoader(tmp_path / "store", [1], weight_attr="--fanout")


def test_an_error_in_the_middle_of_a_pass_names_an_argument():
    with another_worker("--memory=1KiB") as address:
        workers = Workers(address, token=worker().token)
        small = NeighborLoader(workers, [5], batch_size=64)
        with small, pytest.raises(GraphFluxError, match="num_neighbors"):
            next(iter(small))


def test_a_bad_jar_names_the_argument(tmp_path):
    (tmp_path / "empty.jar").touch()
    with pytest.raises(ValueError, match="^sampler_jars: Cannot read"):
        SamplerLoader(STAR, "fire", sampler_jars=[tmp_path / "empty.jar"])
