"""The loader of whole graphs, beside PyG's own."""

import pytest
import torch
import torch_geometric.loader as pyg
from torch_geometric.data import Data, HeteroData

from graphflux import DataLoader, NeighborLoader, _in_process, write_store
from graphflux._arrays import Arrays
from graphflux._graph_list import of_list

IN = ("atom", "in", "ring")


class Molecule(Data):
    def __inc__(self, key, value, *args, **kwargs):
        if key == "edge_index":
            return self.num_nodes + 100
        return self.num_edges if key == "bond" else super().__inc__(key, value, *args, **kwargs)


def dense(nodes):
    return Data(
        x=torch.randn(nodes, 2),
        edge_index=torch.randint(nodes, (2, 2 * nodes - 2)),
        edge_attr=torch.randn(2 * nodes - 2, 3),
        y=torch.randn(1, 4),
        weight=nodes / 2,
    )


def unusual(nodes):
    return Molecule(
        **dense(nodes).to_dict(),
        face=torch.randint(nodes, (3, 2)),
        root_index=torch.tensor([0]),
        bond=torch.zeros(nodes, dtype=torch.long),
        targets=torch.randn(3),
        smiles="C" * nodes,
    )


def typed(nodes):
    data = HeteroData(y=torch.tensor([nodes]))
    data["atom"].x = torch.randn(nodes, 2)
    data["ring"].num_nodes, data["ring"].area = 2, torch.randn(2)
    data["atom", "in", "ring"].edge_index = torch.stack([torch.arange(nodes), torch.randint(2, (nodes,))])
    data["atom", "in", "ring"].edge_attr = torch.randn(nodes)
    return data


def graphs_of(kind):
    torch.manual_seed(0)
    return [kind(nodes) for nodes in (3, 1, 6, 4, 5, 1, 2)]


@pytest.fixture(scope="module", params=[dense, unusual, typed])
def graphs(request):
    return graphs_of(request.param)


@pytest.fixture(autouse=True, params=["in process", "on a worker"])
def place(request, monkeypatch):
    if request.param == "on a worker":
        monkeypatch.setattr(_in_process, "_MOST_BYTES", 0)


def contents(data):
    return type(data), {
        (store._key, name): (value.dtype, value.shape, value.tolist()) if torch.is_tensor(value) else value
        for store in data.stores
        for name, value in store.items()
    }


@pytest.mark.parametrize(
    "arguments",
    [{}, {"follow_batch": ["x", "y", "edge_attr", "targets"]}, {"exclude_keys": ["edge_attr", "smiles"]}],
)
def test_batches_equal_pygs_and_come_apart_alike(graphs, arguments):
    ours, theirs = DataLoader(graphs, 3, **arguments), pyg.DataLoader(graphs, 3, **arguments)
    assert (len(ours), len(ours.dataset)) == (3, 7)
    for one, other in zip(list(ours), theirs, strict=True):
        assert contents(one) == contents(other)
        assert list(map(contents, one.to_data_list())) == list(map(contents, other.to_data_list()))


def test_a_shuffled_epoch_has_each_graph_once(graphs):
    def epoch(loader):
        return [
            sorted(map(repr, contents(graph)[1].items()))
            for batch in loader
            for graph in batch.to_data_list()
        ]

    loader = DataLoader(graphs, 3, shuffle=True, seed=0)
    first, second = epoch(loader), epoch(loader)
    assert first != second
    assert sorted(first) == sorted(second) == sorted(epoch(pyg.DataLoader(graphs, 3)))


def test_a_store_gives_the_same_batches_and_each_graphs_place(tmp_path):
    graphs = graphs_of(dense)
    write_store(graphs, tmp_path / "list")
    for one, other in zip(DataLoader(tmp_path / "list", 7), pyg.DataLoader(graphs, 7), strict=True):
        assert one.pop("g_id").tolist() == list(range(7))
        assert contents(one) == contents(other)


def test_a_type_that_a_graph_lacks_has_no_rows(tmp_path):
    padded = graphs_of(typed)
    for place, graph in enumerate(padded):
        graph["ring"].names = ["a", "b"]
        if place in (0, 3, 4, 5):
            graph[IN].edge_index, graph[IN].edge_attr = torch.empty(2, 0).long(), torch.empty(0)
        if place in (0, 3, 5):
            graph["ring"].num_nodes, graph["ring"].area, graph["ring"].names = 0, torch.empty(0), []
    lacking = [graph.clone() for graph in padded]
    for place in 0, 3, 4, 5:
        del lacking[place][IN]
    for place in 0, 3, 5:
        del lacking[place]["ring"]

    followed = {"follow_batch": ["area", "edge_attr"]}
    for one, other in zip(
        DataLoader(lacking, 3, **followed), pyg.DataLoader(padded, 3, **followed), strict=True
    ):
        assert contents(one) == contents(other)
        assert list(map(contents, one.to_data_list())) == list(map(contents, other.to_data_list()))
    assert lacking[0].metadata() == (["atom"], [])
    assert Arrays(of_list(lacking)).fingerprint() == Arrays(of_list(padded)).fingerprint()

    lacking[1]["ring"].title = "no rows"
    with pytest.raises(ValueError, match="graph 0 lacks the type 'ring', whose 'title'"):
        write_store(lacking, tmp_path / "list")


def test_seeds_are_drawn_by_an_attribute_of_the_graphs(graphs):
    key, name = ("balance", "y") if isinstance(graphs[0], HeteroData) else ("seed_weight", "weight")
    loader = DataLoader(graphs, 7, seed=0, **{key: name})
    values = torch.cat([batch[name] for _ in range(30) for batch in loader])
    small = (values == values.min()).sum()
    assert 5 < small < 45  # Two of the seven graphs have one node, and would come 60 times.
    with pytest.raises(ValueError, match="Name an attribute"):
        DataLoader(graphs, seed_weight=torch.ones(7))


def test_each_loader_points_to_the_other(graphs):
    with pytest.raises(TypeError, match="NeighborLoader"):
        DataLoader(graphs[0])
    with pytest.raises(TypeError, match="DataLoader"):
        NeighborLoader(graphs, [1])
