"""PyG's other loaders on our samplers, beside PyG's own."""

import pytest
import torch
import torch_geometric.loader as pyg
from both_ways import NODES, exactly, meaning, shop, town
from torch_geometric.data import Data
from torch_geometric.utils import subgraph

import graphflux.loader as ours


def both(name, *arguments, **keywords):
    loader = getattr(ours, name)(*arguments, **keywords)
    assert loader.uses_engine
    return loader, getattr(pyg, name)(*arguments, **keywords)


@pytest.mark.parametrize("make", [town, shop])
def test_random_nodes_induce_pygs_subgraphs(make):
    data = make()
    for order in {}, {"sampler": torch.randperm(data.num_nodes).tolist()}:
        one, other = both("RandomNodeLoader", data, 4, **order)
        assert len(one) == len(other)
        assert list(map(meaning, one)) == list(map(meaning, other))


def test_shuffled_random_nodes_come_once_and_anew():
    loader = ours.RandomNodeLoader(town(), 4, shuffle=True)
    first, second = (torch.cat([batch.number for batch in loader]).tolist() for _ in range(2))
    assert first != second and sorted(first) == sorted(second) == list(range(NODES))


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_clusters_are_pygs(layout, monkeypatch):
    monkeypatch.setattr(pyg.ClusterData, "_metis", lambda self, edges, nodes: torch.arange(nodes) % 5)
    parts = ours.ClusterData(town(), 5, log=False, sparse_format=layout)
    for order in {}, {"sampler": [4, 0, 2]}:
        one, other = both("ClusterLoader", parts, batch_size=2, **order)
        assert list(map(exactly, one)) == list(map(exactly, other))
    parts.data.x.zero_()
    assert list(map(exactly, one)) == list(map(exactly, other))


@pytest.mark.parametrize("budget", [[50, 50], {"user": [50, 50], "item": [50, 50]}])
def test_hgt_with_room_for_all_takes_pygs_nodes_and_edges(budget):
    one, other = both("HGTLoader", shop(), budget, ("user", torch.tensor([3, 0, 7])), batch_size=2)
    assert list(map(meaning, one)) == list(map(meaning, other))


def test_hgt_keeps_each_types_budget():
    batch = next(iter(ours.HGTLoader(shop(), {"user": [0, 1], "item": [2, 0]}, "user", batch_size=5)))
    assert (batch["user"].num_nodes, batch["item"].num_nodes) == (6, 2)


def test_shadow_with_room_for_all_gives_pygs_subgraphs():
    def ordered(batch):
        order = (batch.edge_index[0] * len(batch.x) + batch.edge_index[1]).argsort()
        batch.edge_index, batch.edge_attr = batch.edge_index[:, order], batch.edge_attr[order]
        return type(batch).__name__, exactly(batch)

    one, other = both("ShaDowKHopSampler", town(), 2, NODES, torch.arange(NODES) % 4 == 1, batch_size=3)
    assert list(map(ordered, one)) == list(map(ordered, other))


def test_saint_walks_along_the_edges_and_induces_the_subgraph():
    data = town()
    one, other = both("GraphSAINTRandomWalkSampler", data, 4, 2, num_steps=5)
    assert len(one) == len(list(one)) == 5
    for batch in one:
        assert sorted(batch.keys()) == sorted(next(iter(other)).keys())
        edge_index, edge_attr = subgraph(batch.number, data.edge_index, data.edge_attr, relabel_nodes=True)
        whole = data.subgraph(batch.number.unique()).update(
            {"edge_index": edge_index, "edge_attr": edge_attr}
        )
        assert meaning(batch) == meaning(whole.update({"num_nodes": batch.num_nodes}))
    # From any other node the only step leads to the hub.
    star = Data(number=torch.arange(9), edge_index=torch.tensor([[*range(9)], [0] * 9]), num_nodes=9)
    assert all(0 in batch.number for batch in ours.GraphSAINTRandomWalkSampler(star, 1, 1, num_steps=20))


def test_saints_norms_are_near_pygs_and_are_saved(tmp_path):
    def means(loader):
        return loader.node_norm.mean().item(), loader.edge_norm.median().item()

    data = town()
    one, other = both("GraphSAINTRandomWalkSampler", data, 3, 2, num_steps=50, sample_coverage=100, log=False)
    assert means(one) == pytest.approx(means(other), rel=0.15)
    batch = next(iter(one))
    assert torch.equal(batch.node_norm, one.node_norm[batch.number])
    edge_ids = [data.edge_attr[:, 0].tolist().index(value) for value in batch.edge_attr[:, 0].tolist()]
    assert torch.equal(batch.edge_norm, one.edge_norm[edge_ids])

    saved, loaded = both("GraphSAINTRandomWalkSampler", data, 3, 2, sample_coverage=1, save_dir=tmp_path)
    assert torch.equal(saved.edge_norm, loaded.edge_norm)
