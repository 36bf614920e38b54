"""The node and link loaders, beside PyG's own."""

import contextlib
import copy
import functools
import inspect
import json
import os
import subprocess
import sys

import pytest
import torch
import torch_geometric.loader as pyg
from torch_geometric.data import Data, HeteroData
from torch_geometric.sampler import NegativeSampling, NumNeighbors

import graphflux
from graphflux import LinkNeighborLoader, NeighborLoader
from graphflux._source import open_source

NODES, EDGES = 40, 150
RATES = ("user", "rates", "item")
RATED = ("item", "rev_rates", "user")
PAIRS = torch.tensor([[0, 1, 2, 3, 4, 5, 6], [9, 8, 7, 6, 5, 4, 3]])
TIMES = torch.tensor([30, 31, 32, 33, 34, 35, 36])


class Town(Data):
    pass


def held(data):
    """Keeps the data's worker running while the tests' loaders come and go."""
    with NeighborLoader(data, [1], "user" if isinstance(data, HeteroData) else None):
        yield data


@pytest.fixture(scope="module")
def graph():
    torch.manual_seed(0)
    yield from held(
        Town(
            x=torch.randn(NODES, 3),
            y=torch.arange(NODES),
            half=torch.randn(NODES, 2).bfloat16(),
            mask=torch.arange(NODES) % 3 == 1,
            time=torch.randperm(NODES),
            wave=torch.randn(NODES, dtype=torch.complex64),
            edge_index=torch.randint(NODES, (2, EDGES)),
            edge_weight=(torch.arange(EDGES) % 2).float(),
            edge_wave=torch.randn(EDGES, dtype=torch.complex64),
            name="a town",
            scale=torch.tensor([1.0, 2.0]),
        )
    )


@pytest.fixture(scope="module")
def typed():
    torch.manual_seed(1)
    data = HeteroData(name="a shop")
    data["user"].x, data["user"].time = torch.randn(12, 2), torch.arange(12)
    data["item"].num_nodes, data["item"].time = 10, torch.arange(10)
    data[RATES].edge_index = torch.stack([torch.randint(12, (30,)), torch.randint(10, (30,))])
    data[RATES].stars = torch.randint(5, (30,))
    data[RATED].edge_index = data[RATES].edge_index.flip(0)
    yield from held(data)


@pytest.fixture(scope="module")
def store(cli, tmp_path_factory):
    """A ring with splits, whose keys are numbers other than its ids."""
    folder = tmp_path_factory.mktemp("ring")
    (folder / "nodes.csv").write_text("id,size,time\n" + "".join(f"{9 - n},{n},{n}\n" for n in range(10)))
    (folder / "edges.csv").write_text(
        "src,dst,size\n" + "".join(f"{n},{(n + 1) % 10},{50 + n}\n" for n in range(10))
    )
    cli("import", "--edges", folder / "edges.csv", "--nodes", folder / "nodes.csv", folder / "ring")
    cli("split", folder / "ring", "--train", "0.6", "--val", "0.2")
    yield from held(folder / "ring")


def kinds(batch):
    return type(batch), {
        (store._key, name): (value.dtype, value.dim()) if torch.is_tensor(value) else type(value)
        for store in batch.stores
        for name, value in store.items()
    }


def ids_of(loader):
    return [batch.n_id.tolist() for batch in loader]


@pytest.mark.parametrize("name", ["NeighborLoader", "LinkNeighborLoader", "DataLoader"])
def test_positional_arguments_and_defaults_are_pygs(name):
    def positional(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [(each.name, each.default) for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]

    assert positional(graphflux) == positional(pyg)


@pytest.mark.parametrize(
    ("data", "arguments"),
    [
        ("graph", {}),
        ("graph", {"input_nodes": torch.arange(NODES) % 7 == 3, "disjoint": True}),
        ("graph", {"input_nodes": [5, 3, 8, 1], "drop_last": True}),
        ("graph", {"input_nodes": [5, 3, 8], "input_id": torch.tensor([70, 80, 90])}),
        ("graph", {"time_attr": "time"}),
        ("graph", {"input_time": torch.full((NODES,), 20), "time_attr": "time"}),
        ("typed", {"input_nodes": "item"}),
        ("typed", {"input_nodes": ("user", None), "disjoint": True}),
        ("typed", {"input_nodes": ("user", torch.arange(12) > 6)}),
    ],
)
def test_node_batches_have_pygs_fields(request, data, arguments):
    data = request.getfixturevalue(data)
    ours, theirs = (
        each.NeighborLoader(data, [-1, -1], batch_size=3, **arguments) for each in (graphflux, pyg)
    )
    assert (len(ours), len(ours.dataset)) == (len(theirs), len(theirs.dataset))
    for one, other in zip(ours, theirs, strict=True):
        assert kinds(one) == kinds(other)
        assert (one.num_nodes, one.num_edges, one.name) == (other.num_nodes, other.num_edges, other.name)
        for store in other.node_stores:
            mine = one[store._key] if store._key else one
            assert sorted(mine.n_id.tolist()) == sorted(store.n_id.tolist())
            if "input_id" in store:
                assert torch.equal(mine.input_id, store.input_id)


@pytest.mark.parametrize("data", ["graph", "typed"])
@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"edge_label": torch.arange(7)},
        {"neg_sampling": "binary"},
        {"neg_sampling": NegativeSampling("binary", 2), "edge_label": torch.arange(7)},
        {"neg_sampling": {"mode": "binary", "amount": 2}, "edge_label": torch.arange(7.0) + 1},
        {"neg_sampling": ("binary", 1), "edge_label": torch.eye(7)},
        {"neg_sampling_ratio": 0.5},
        {"neg_sampling_ratio": 2.5, "time_attr": "time", "edge_label_time": TIMES},
        {"neg_sampling": "triplet"},
        {"neg_sampling": NegativeSampling("triplet", 3), "time_attr": "time", "edge_label_time": TIMES},
    ],
)
def test_link_batches_have_pygs_fields_and_labels(request, data, arguments):
    data = request.getfixturevalue(data)
    is_typed = isinstance(data, HeteroData)
    ours, theirs = (
        each.LinkNeighborLoader(data, [2], (RATES, PAIRS) if is_typed else PAIRS, batch_size=3, **arguments)
        for each in (graphflux, pyg)
    )
    for one, other in zip(ours, theirs, strict=True):
        assert kinds(one) == kinds(other)
        for mine, due in zip(one.stores, other.stores, strict=True):
            for name in {"input_id", "edge_label", "edge_label_time", "seed_time"} & set(due):
                assert torch.equal(mine[name], due[name])
            for name in {"edge_label_index", "dst_neg_index"} & set(due):
                assert mine[name].shape == due[name].shape
        users, links, items = (one["user"], one[RATES], one["item"]) if is_typed else (one, one, one)
        ends = (
            links.edge_label_index if "edge_label_index" in links else (users.src_index, items.dst_pos_index)
        )
        found = torch.stack([users.n_id[ends[0]], items.n_id[ends[1]]])
        assert torch.equal(found[:, : len(links.input_id)], PAIRS[:, links.input_id])


def test_all_edges_of_a_type_are_the_default_links(typed):
    (batch,) = LinkNeighborLoader(typed, [1], ("user", "item"), typed[RATES].stars, batch_size=99)
    sources, destinations = batch[RATES].edge_label_index
    pairs = torch.stack([batch["user"].n_id[sources], batch["item"].n_id[destinations]])
    assert torch.equal(pairs, typed[RATES].edge_index)
    assert torch.equal(batch[RATES].edge_label, typed[RATES].stars)
    (named,) = LinkNeighborLoader(typed, [1], RATES, "stars", batch_size=99)
    assert torch.equal(named[RATES].edge_label, typed[RATES].stars)


def test_the_safer_rules_are_off_until_asked_for(graph):
    real = set(map(tuple, graph.edge_index.T.tolist()))

    def seen(**rules):
        (batch,) = LinkNeighborLoader(graph, [-1], neg_sampling_ratio=3, batch_size=EDGES, seed=0, **rules)
        pairs = batch.n_id[batch.edge_label_index]
        keep_sources = torch.equal(pairs[0, EDGES:], pairs[0, :EDGES].repeat(3))
        return batch.num_edges > 0, bool(real & set(map(tuple, pairs[:, EDGES:].T.tolist()))), keep_sources

    assert seen() == (True, True, False)
    assert seen(keep_supervision=False, unchecked_negatives=False, negative_pairs=False) == (
        False,
        False,
        True,
    )


def test_time_is_inclusive_unless_told_otherwise(graph):
    source, destination = graph.edge_index[:, 0].tolist()
    arguments = {"input_nodes": [destination], "input_time": graph.time[[source]], "time_attr": "time"}
    assert 0 in next(iter(NeighborLoader(graph, [-1], **arguments))).e_id
    assert 0 not in next(iter(NeighborLoader(graph, [-1], inclusive=False, **arguments))).e_id


def test_not_directed_means_induced(graph):
    batch = next(iter(NeighborLoader(graph, [2, 2], batch_size=4, directed=False)))
    inside = torch.isin(graph.edge_index, batch.n_id).all(0)
    assert sorted(batch.e_id.tolist()) == inside.nonzero().flatten().tolist()


def test_edges_of_no_weight_are_never_drawn(graph):
    (batch,) = NeighborLoader(graph, [2], batch_size=NODES, weight_attr="edge_weight")
    assert batch.num_edges and batch.edge_weight.eq(1).all()


def test_each_edge_type_may_have_its_own_fanout(typed):
    for fanout in ({RATES: [0], RATED: [-1]}, NumNeighbors({RATES: [0]}, default=[-1])):
        (batch,) = LinkNeighborLoader(typed, fanout, RATES, batch_size=99)
        assert (batch[RATES].num_edges, batch[RATED].num_edges) == (0, 30)
    with pytest.raises(ValueError, match="num_neighbors has nothing for .*rev_rates"):
        NeighborLoader(typed, {RATES: [1]}, "user")
    with pytest.raises(ValueError, match="input_nodes must name one node type"):
        NeighborLoader(typed, [1])


def test_batches_that_are_kept_stay_intact_with_all_attributes(graph):
    graph = copy.copy(graph)
    graph.title = [f"node {n}" for n in range(NODES)]
    with NeighborLoader(graph, [3, 3], batch_size=2, shuffle=True, window=2) as loader:
        batches = list(loader) + list(loader)
    assert len(batches) == NODES
    for batch in batches:
        assert torch.equal(batch.n_id[batch.edge_index], graph.edge_index[:, batch.e_id])
        for name in ("x", "y", "half", "mask", "wave"):
            assert torch.equal(batch[name], graph[name][batch.n_id])
        for name in ("edge_weight", "edge_wave"):
            assert torch.equal(batch[name], graph[name][batch.e_id])
        assert batch.title == [f"node {n}" for n in batch.n_id]
        assert torch.equal(batch.scale, graph.scale)


def test_an_attribute_that_is_learnt_is_read_when_the_batch_is_asked_for(graph):
    data = copy.copy(graph)
    data.learnt = torch.zeros(NODES, requires_grad=True)
    for step, batch in enumerate(NeighborLoader(data, [1], batch_size=4)):
        assert batch.learnt.requires_grad and batch.learnt.eq(step).all()
        data.learnt.data += 1


def test_columns_limit_what_is_gathered_and_transform_comes_last(graph):
    loader = NeighborLoader(graph, [1], columns=["y"], transform=lambda batch: set(batch.keys()))
    assert next(iter(loader)) & {"x", "y", "wave", "e_id", "n_id", "name"} == {"y", "n_id", "name"}


def test_torch_governs_the_seed_and_each_epoch_is_new(graph):
    make = functools.partial(NeighborLoader, graph, [2], batch_size=8, shuffle=True)
    torch.manual_seed(5)
    first, second = make(), make()
    torch.manual_seed(5)
    again = make()
    epochs = [ids_of(first), ids_of(first)]
    assert epochs[0] != epochs[1] and epochs[0] != ids_of(second)
    again.set_epoch(1)
    assert ids_of(again) == epochs[1]
    assert ids_of(make(generator=torch.Generator().manual_seed(5))) == epochs[0]


def test_a_state_resumes_a_loader_that_drew_another_seed(graph):
    make = functools.partial(NeighborLoader, graph, [2], batch_size=8, shuffle=True)
    loader, resumed = make(), make()
    batches = iter(loader)
    next(batches), next(batches)
    state = json.loads(json.dumps(loader.state_dict()))
    resumed.load_state_dict(state)
    assert [ids_of(resumed), ids_of(resumed)] == [ids_of(batches), ids_of(loader)]
    with pytest.raises(ValueError, match="The state has seed="):
        make(seed=1).load_state_dict(state)
    with pytest.raises(ValueError, match="another plan"):
        make(batch_size=4).load_state_dict(state)


def test_ranks_agree_whatever_their_torch_seeds_and_mark_filler(graph):
    batches = []
    for rank in range(3):
        torch.manual_seed(rank)
        loader = NeighborLoader(graph, [1], batch_size=10, shuffle=True, rank=rank, world_size=3)
        assert len(loader) == 2
        batches += loader
    assert [batch.filler for batch in batches] == [False, False, False, True, False, True]
    seeds = torch.cat([batch.input_id for batch in batches if not batch.filler])
    assert sorted(seeds.tolist()) == list(range(NODES))


def test_what_a_tuned_script_passes_changes_no_batch(graph):
    tuned = {"num_workers": 2, "persistent_workers": True, "pin_memory": True, "prefetch_factor": 3}
    loader = NeighborLoader(graph, [2], seed=1, is_sorted=True, filter_per_worker=True, sampler=None, **tuned)
    assert ids_of(loader) == ids_of(NeighborLoader(graph, [2], seed=1))


def test_tensors_go_to_the_device(graph):
    batch = next(iter(NeighborLoader(graph, [1], device="meta")))
    assert {value.device.type for _, value in batch if torch.is_tensor(value)} == {"meta"}


def test_a_closed_loader_says_so(graph):
    loader = NeighborLoader(graph, [1])
    loader.close()
    loader.close()
    with pytest.raises(ValueError, match="closed"):
        iter(loader)


def test_no_seeds_give_no_batches(graph):
    assert list(NeighborLoader(graph, [1], torch.zeros(NODES, dtype=torch.bool))) == []
    assert list(LinkNeighborLoader(graph, [1], PAIRS[:, :0])) == []


@pytest.mark.parametrize(
    ("loader", "arguments", "message"),
    [
        (NeighborLoader, {"sampler": range(3), "balance": "y"}, "A sampler and balance= both choose"),
        (NeighborLoader, {"transform_sampler_output": print, "seed": 1}, "seed= needs GraphFlux's engine"),
        (NeighborLoader, {"shufle": True}, "Did you mean shuffle"),
        (NeighborLoader, {"batch_size": 0}, "batch_size must be a whole number"),
        (NeighborLoader, {"rank": 0}, "world_size"),
        (NeighborLoader, {"columns": ["z"]}, "no attribute 'z'"),
        (NeighborLoader, {"input_nodes": [NODES]}, "the id 40"),
        (NeighborLoader, {"input_nodes": [0.5]}, "integers"),
        (NeighborLoader, {"input_nodes": [True]}, "mask of shape"),
        (NeighborLoader, {"input_nodes": "train"}, "no split 'train'"),
        (NeighborLoader, {"input_time": TIMES}, "'time_attr' is not set"),
        (NeighborLoader, {"input_time": TIMES, "time_attr": "time"}, "a row for each of 40 seeds"),
        (NeighborLoader, {"temporal_strategy": "last", "seed": 1}, "without time_attr"),
        (NeighborLoader, {"subgraph_type": "bidirectional"}, "'edge_wave' stays in Python"),
        (NeighborLoader, {"labor": True, "replace": True}, "labor: It does not go with replace"),
        (NeighborLoader, {"labor_candidates": 8}, "labor_candidates: It needs labor"),
        (LinkNeighborLoader, {"neg_sampling": "triplet", "edge_label": torch.ones(EDGES)}, "no edge_label"),
        (LinkNeighborLoader, {"neg_sampling": ("triplet", 1.5)}, "whole for triplets"),
        (
            LinkNeighborLoader,
            {"neg_sampling": NegativeSampling("binary", 1, None, TIMES), "seed": 1},
            "negative_weight=",
        ),
        (LinkNeighborLoader, {"neg_sampling": {"mode": "binary", "amont": 2}}, "neg_sampling .*'amont'"),
        (LinkNeighborLoader, {"neg_sampling": {"amount": 2}}, "neg_sampling needs a mode"),
        (LinkNeighborLoader, {"unchecked_negatives": False}, "needs negatives"),
        (LinkNeighborLoader, {"edge_label_index": PAIRS.T}, "two rows"),
        (LinkNeighborLoader, {"edge_label_time": TIMES}, "'time_attr' is not set"),
        (LinkNeighborLoader, {"time_attr": "time"}, "'edge_label_time' is not set"),
    ],
)
def test_what_is_not_supported_is_an_error(graph, loader, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        loader(graph, [1], **arguments)


def test_a_stores_split_serves_as_seeds(store):
    loader = NeighborLoader(store, [1], "train", batch_size=4)
    assert (len(loader), len(loader.dataset)) == (2, 6)
    for batch in loader:
        assert type(batch) is Data and torch.equal(batch["size"].long(), batch.n_id)
        assert torch.equal(batch.edge_size.long(), batch.e_id + 50)


def test_running_workers_give_the_batches_of_their_store(store):
    with contextlib.closing(open_source(store)) as source:
        one, other = (NeighborLoader(data, [1], shuffle=True, seed=3) for data in (source.workers, store))
        assert ids_of(one) == ids_of(other)
        with pytest.raises(ValueError, match="num_workers .* --threads"):
            NeighborLoader(source.workers, [1], num_workers=2)


def test_seeds_are_ids_also_where_a_store_has_keys(store):
    (links,) = LinkNeighborLoader(store, [1], PAIRS, batch_size=7)
    assert torch.equal(links.n_id[links.edge_label_index], PAIRS)
    (nodes,) = NeighborLoader(store, [0], [2, 0, 2], [5, 6, 7], time_attr="time", batch_size=3)
    assert (nodes.n_id.tolist(), nodes.seed_time.tolist()) == ([2, 0, 2], [5, 6, 7])


def test_without_torch_batches_are_numpy_views(store):
    script = """
import sys
sys.modules["torch"] = sys.modules["torch_geometric"] = None
import graphflux
loader = graphflux.LinkNeighborLoader(sys.argv[1], [1], [[0], [4]], [0], neg_sampling="binary")
(batch,) = loader
assert not batch.n_id.flags.owndata and (batch["size"] == batch.n_id).all()
print(type(batch.edge_index).__name__, batch.n_id[batch.edge_label_index[:, 0]], batch.edge_label)
"""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(
        [sys.executable, "-c", script, store], env=environment, capture_output=True, text=True
    )
    assert done.stdout == "ndarray [0 4] [1 0]\n", done.stderr
