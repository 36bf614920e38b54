"""Samplers that are chosen by name, and seeds that are drawn or of several types."""

import json
import subprocess
from pathlib import Path

import devices
import pytest
import torch
from streaming import Proxy, java, lines, path, store, stream, worker
from torch_geometric.data import HeteroData

from graphflux import (
    GraphFluxError,
    LinkNeighborLoader,
    NeighborLoader,
    OnDemand,
    SamplerLoader,
    Stream,
    Workers,
)
from graphflux._source import open_source

# The store renames the type "shop:item" and the attribute "batch".
USER, ITEM = "user", "shop:item"
BUYS, SOLD, LIKES = (USER, "buys", ITEM), (ITEM, "sold_to", USER), (USER, "likes", USER)
COUNTS = {USER: 30, ITEM: 20}
WALK = {"sampler": "walk", "sampler_options": {"walk_length": 3, "q": 0.5}, "batch_size": 500, "columns": []}


@pytest.fixture(scope="module")
def shop():
    torch.manual_seed(0)
    data = HeteroData()
    for name, count in COUNTS.items():
        ids = torch.arange(count)
        data[name].update({"x": torch.randn(count, 2), "batch": ids % 5, "time": ids, "odd": ids % 2})
        data[name].rare = (ids < 3).long()
    for relation in BUYS, SOLD, LIKES:
        ends = [torch.randint(COUNTS[end] - 1, (60,)) for end in relation[::2]]
        data[relation].edge_index, data[relation].often = torch.stack(ends), torch.arange(60) % 2
    data[BUYS].price, data[BUYS].wave = torch.randn(60), torch.randn(60, dtype=torch.complex64)
    with NeighborLoader(data, [1], USER):  # Keeps its worker running.
        yield data


def served(name="plain"):
    return Workers(worker(name).address, token=worker(name).token)


def assert_part_of(data, batch):
    for name in data.node_types:
        assert torch.equal(batch[name].x, data[name].x[batch[name].n_id])
    for relation in data.edge_types:
        edges = batch[relation]
        ends = [batch[end].n_id[index] for end, index in zip(relation[::2], edges.edge_index, strict=True)]
        assert torch.equal(torch.stack(ends), data[relation].edge_index[:, edges.e_id])
    assert torch.equal(batch[BUYS].price, data[BUYS].price[batch[BUYS].e_id])
    assert torch.equal(batch[BUYS].wave, data[BUYS].wave[batch[BUYS].e_id])


def pairs_of(data, relation):
    return set(map(tuple, data[relation].edge_index.T.tolist()))


def test_walks_are_the_commands_in_a_stream_and_in_a_loader():
    with stream(WALK) as batches:
        samples = list(batches)
    assert lines(samples) == java("plain", WALK)
    with SamplerLoader(
        served(), "walk", WALK["sampler_options"], batch_size=500, shuffle=True, seed=0
    ) as loader:
        for batch, sample in zip(loader, samples, strict=True):
            for name in "pos_rw", "neg_rw":
                assert batch[name].dtype == torch.int64 and batch[name].shape == (500, 4)
                assert batch[name].tolist() == sample.extras[name].tolist()


def test_saints_norms_are_the_commands():
    plan = {"sampler": "saint", "sampler_options": {"presamples": 9}, "batch_size": 500, "columns": ["y"]}
    with stream(plan) as batches:
        samples = list(batches)
    assert lines(samples) == java("plain", plan) and samples[0].extras == {}
    same = {"batch_size": 500, "columns": ["y"], "shuffle": True, "seed": 0}
    for batch, sample in zip(
        SamplerLoader(served(), "saint", {"presamples": 9}, **same), samples, strict=True
    ):
        assert batch.node_norm.tolist() == sample.nodes["node"]["node_norm"].tolist()
        assert batch.edge_norm.tolist() == sample.edges["node", "edge", "node"]["edge_norm"].tolist()
        assert "num_sampled_nodes" not in batch


@pytest.mark.parametrize(
    ("sampler", "options", "arguments"),
    [
        ("saint", None, {"weight_attr": "often"}),
        ("shadow", None, {"num_neighbors": [2, 2], "time_attr": "time"}),
        ("shadow", {"by": "ppr", "top": 4}, {}),
        ("hgt", {"budget": {USER: [3, 3], ITEM: [2, 0]}}, {}),
        ("parts", {"parts": 3}, {}),
        ("neighbor", None, {"num_neighbors": [2], "subgraph_type": "directional"}),
    ],
)
def test_batches_are_parts_of_the_data(shop, sampler, options, arguments):
    seeds = []
    for batch in SamplerLoader(
        shop, sampler, options, USER, batch_size=2 if sampler == "parts" else 8, **arguments
    ):
        assert_part_of(shop, batch)
        seeds += batch[USER].n_id[: batch[USER].batch_size].tolist()
        assert ("edge_norm" in batch[BUYS]) == (sampler == "saint")
        assert sampler != "hgt" or len(batch[ITEM].n_id) <= 2
    assert sorted(seeds) == list(range(30))


def test_parts_are_an_attributes_values_and_their_seeds_are_of_each_type(shop):
    batches = list(SamplerLoader(shop, "parts", {"column": "batch"}, [ITEM, USER]))
    assert len(batches) == 5
    for part, batch in enumerate(batches):
        assert_part_of(shop, batch)
        for name, count in COUNTS.items():
            assert batch[name].n_id.tolist() == batch[name].input_id.tolist() == list(range(part, count, 5))
            assert batch[name].batch_size == count // 5


def test_a_metapath_takes_edge_types(shop):
    (batch,) = SamplerLoader(shop, "walk", {"metapath": [BUYS, SOLD], "walk_length": 2}, USER, batch_size=30)
    assert batch.pos_rw[:, 0].tolist() == list(range(30)) and batch.pos_rw[29].tolist() == [29, -1, -1]
    for user, item, other in batch.pos_rw.tolist():
        assert item == -1 or (user, item) in pairs_of(shop, BUYS)
        assert other == -1 or (item, other) in pairs_of(shop, SOLD)
    assert batch[ITEM, "rev_buys", USER].price.shape == (0,)
    (batch,) = SamplerLoader(shop, "walk", {"metapath": LIKES}, USER, batch_size=30)
    assert batch.pos_rw.shape == (30, 21)


@pytest.mark.parametrize("sampler", ["saint", "walk", "parts"])
def test_a_samplers_arrays_reach_the_device(cuda, sampler):
    same = {"batch_size": 400, "seed": 1, "columns": devices.LIGHT}
    options = {"saint": {"presamples": 4}, "parts": {"parts": 2000}}.get(sampler)
    expected = list(SamplerLoader(devices.workers(), sampler, options, **same))
    with SamplerLoader(devices.workers(), sampler, options, device="cuda", **same) as loader:
        devices.assert_epoch(devices.warm(loader), expected)
        assert devices.tables(loader)


def test_seeds_on_demand_name_a_sampler():
    with OnDemand(served(), WALK) as graph:
        batch = graph.sample(["né3", "né5"])
    assert batch.pos_rw.dtype == torch.int64 and batch.pos_rw[:, 0].tolist() == [3, 5]


def test_a_local_worker_takes_samplers_from_jars():
    jar = path("fire.jar")
    subprocess.run([Path(__file__).resolve().parents[3] / "examples/sampler.sh", jar], check=True)
    with SamplerLoader(
        store("plain"), "fire", {"hops": 1}, [4, 2], sampler_jars=[jar], batch_size=2
    ) as loader:
        assert next(iter(loader)).n_id[:2].tolist() == [4, 2]
        with pytest.raises(ValueError, match="fire takes no seeds on demand"):
            OnDemand(store("plain"), {"sampler": "fire"}, sampler_jars=jar)
    with pytest.raises(GraphFluxError, match=r"no sampler .fire"):
        SamplerLoader(served(), "fire")
    with pytest.raises(ValueError, match="for a local worker"):
        SamplerLoader(served(), "fire", sampler_jars=[jar])
    with pytest.raises(ValueError, match="there is no file"):
        open_source(store("plain"), sampler_jars=["absent.jar"])


def claim_version_2(answer):
    if answer.path.startswith("/v1/plans?") and answer.status == 200:
        answer.body = json.dumps(json.loads(answer.body) | {"sampler_version": 2}).encode()


@pytest.mark.parametrize("client", [Stream, OnDemand])
def test_a_worker_with_another_version_of_the_sampler_is_left_out(client, caplog):
    with (
        Proxy(claim_version_2) as odd,
        Proxy() as usual,
        client(usual.workers(worker().address, odd.address), WALK),
    ):
        assert f"{odd.address}: it has version 2 of the sampler walk" in caplog.text


@pytest.mark.parametrize("client", [Stream, OnDemand])
def test_a_plan_is_sent_again_with_the_first_receipts_version(client):
    def forget(answer):
        claim_version_2(answer)
        if answer.is_batch or "/samples?" in answer.path:
            answer.refuse(404, error="It has no such plan.")

    with (
        Proxy(forget) as proxy,
        client(proxy.workers(patience=0.2), WALK) as opened,
        pytest.raises(GraphFluxError, match="needs version 2 of the sampler walk"),
    ):
        list(opened) if client is Stream else opened.sample(["né3"])


@pytest.mark.parametrize("seeds", [None, torch.arange(30), torch.ones(30, dtype=torch.bool)])
@pytest.mark.parametrize("by_name", [True, False])
def test_nodes_are_drawn_by_weight_or_class(shop, seeds, by_name):
    def drawn(key, name):
        by = {key: name if by_name else shop[USER][name]}
        (batch,) = NeighborLoader(shop, [1], (USER, seeds), batch_size=30, **by)
        assert torch.equal(batch[USER].n_id[:30], batch[USER].input_id)
        return batch[USER][name][:30]

    assert drawn("seed_weight", "odd").all()
    assert drawn("balance", "rare").sum() == 15
    assert drawn("balance", "batch").bincount().tolist() == [6] * 5


def test_links_and_their_negatives_are_drawn_by_weight(shop):
    drawn = {"seed_weight": "often", "neg_sampling": "binary", "negative_weight": "rare"}
    (batch,) = LinkNeighborLoader(shop, [1], BUYS, batch_size=60, **drawn)
    assert (batch[BUYS].input_id % 2).all()
    assert (batch[ITEM].n_id[batch[BUYS].edge_label_index[1, 60:]] < 3).all()
    labels = (torch.arange(60) < 4).long()
    (batch,) = LinkNeighborLoader(
        shop, [1], (BUYS, shop[BUYS].edge_index), labels, batch_size=60, balance=labels
    )
    assert batch[BUYS].edge_label.sum() == 30


@pytest.mark.parametrize("input_nodes", [[USER, ITEM], [(ITEM, "all"), (USER, "all")]])
def test_each_node_type_gets_its_own_seeds(shop, input_nodes):
    batches = list(NeighborLoader(shop, [2], input_nodes, batch_size=8, shuffle=True))
    assert [batch[USER].batch_size + batch[ITEM].batch_size for batch in batches] == [8] * 6 + [2]
    for name, count in COUNTS.items():
        for batch in batches:
            assert torch.equal(batch[name].n_id[: batch[name].batch_size], batch[name].input_id)
        assert sorted(torch.cat([batch[name].input_id for batch in batches]).tolist()) == list(range(count))
    assert_part_of(shop, batches[0])


@pytest.mark.parametrize(
    "arguments", [{"shuffle": True}, {"time_attr": "time", "future_negatives": True, "inclusive": False}]
)
def test_each_edge_type_gets_its_own_links(shop, arguments):
    labels, seen = torch.arange(1, 121), []
    types = [LIKES, (BUYS, "all")]
    for batch in LinkNeighborLoader(
        shop, [2], types, labels, neg_sampling=("binary", 2), batch_size=25, **arguments
    ):
        assert "edge_label_index" not in batch[SOLD]
        for first, relation in (0, LIKES), (60, BUYS):
            links, ids = batch[relation], batch[relation].input_id
            ends = [
                batch[end].n_id[index]
                for end, index in zip(relation[::2], links.edge_label_index, strict=True)
            ]
            assert torch.equal(torch.stack(ends)[:, : len(ids)], shop[relation].edge_index[:, ids])
            assert links.edge_label.tolist() == labels[first + ids].tolist() + [0] * 2 * len(ids)
            assert "time_attr" not in arguments or len(links.edge_label_time) == 3 * len(ids)
            seen += (first + ids).tolist()
    assert sorted(seen) == list(range(120))


@pytest.mark.parametrize(
    ("loader", "first", "arguments", "message"),
    [
        (SamplerLoader, "saint", {"num_neighbors": [10, 10]}, "num_neighbors: The sampler saint does not"),
        (SamplerLoader, "saint", {"subgraph_type": "directional"}, "subgraph_type: The sampler saint"),
        (SamplerLoader, "saint", {"replace": True}, "replace: The sampler saint"),
        (SamplerLoader, "saint", {"sampler_options": {"lenght": 2}}, "takes no option .lenght"),
        (SamplerLoader, "saint", {"sampler_options": [2]}, "is a dictionary"),
        (SamplerLoader, "parts", {"sampler_options": {"column": "part"}}, "no attribute 'part'"),
        (SamplerLoader, "parts", {"balance": "odd"}, "balance: The sampler parts picks its own"),
        (SamplerLoader, "walk", {"sampler_options": {"metapath": [(USER, "a", USER)]}}, "one edge type"),
        (SamplerLoader, range(3), {}, "sampler is a name"),
        (NeighborLoader, [1], {"seed_weight": "odd", "balance": "odd"}, "does not go with balance"),
        (NeighborLoader, [1], {"seed_weight": torch.ones(3)}, "a row for each of 30 seeds"),
        (NeighborLoader, [1], {"input_nodes": [USER, ITEM], "balance": torch.ones(50)}, "Name an attribute"),
        (NeighborLoader, [1], {"input_nodes": [(USER, [0]), (ITEM, [0])]}, "one split of each"),
        (NeighborLoader, [1], {"input_nodes": [(USER, "all"), (ITEM, "val")]}, "one split of each"),
        (NeighborLoader, [1], {"input_nodes": [USER, USER]}, "a type twice"),
        (LinkNeighborLoader, [1], {"negative_weight": "odd"}, "needs negatives"),
        (LinkNeighborLoader, [1], {"negative_weight": torch.ones(20)}, "name of an attribute"),
        (LinkNeighborLoader, [1], {"neg_sampling": "triplet"}, "seeds of one type"),
        (LinkNeighborLoader, [1], {"edge_label": "often"}, "links of one type"),
        (LinkNeighborLoader, [1], {"edge_label_index": (BUYS, [[0], [0]]), "balance": "often"}, "each pair"),
    ],
)
def test_what_does_not_apply_is_an_error(shop, loader, first, arguments, message):
    seeds = {"edge_label_index": [BUYS, LIKES]} if loader is LinkNeighborLoader else {"input_nodes": USER}
    with pytest.raises((TypeError, ValueError), match=message):
        loader(shop, first, **seeds | arguments)
