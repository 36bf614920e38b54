"""Compares the loaders with what PyG's gave. The order within a hop is each loader's own."""

import functools
import json
from collections import Counter

import pytest
import torch
from torch_geometric.data import Batch, Data, HeteroData
from torch_geometric.utils import trim_to_layer

import graphflux

INDUCED_AND_DISJOINT = 45
NO_SEED_TIME = 94
OF_SEEDS = ("batch_size", "input_id", "seed_time", "edge_label_index", "edge_label", "edge_label_time")


@pytest.fixture(scope="module")
def golden(shared):
    recording = json.loads((shared / "golden" / "sampling.json").read_text())
    assert (len(recording["cases"]), len(recording["collation"])) == (95, 7)
    return recording


@pytest.fixture(scope="module")
def loader_of(golden):
    """Makes a case's loader. All stay open, so that those on one graph share its worker."""
    graph = functools.cache(lambda name: build(golden["graphs"][name]))
    loaders = []

    def make(number):
        case = golden["cases"][number]
        settings = dict(case["settings"])
        hops = settings.pop("num_neighbors")
        hops = {key(name): each for name, each in hops.items()} if isinstance(hops, dict) else hops
        settings = {name: tensor(name, value) for name, value in settings.items()}
        if "input_type" in settings:
            seeds = "edge_label_index" if "edge_label_index" in settings else "input_nodes"
            settings[seeds] = (key(settings.pop("input_type")), settings[seeds])
        loaders.append(getattr(graphflux, case["loader"])(graph(case["graph"]), hops, **settings))
        return loaders[-1]

    yield make
    for loader in loaders:
        loader.close()


def key(name):
    return tuple(name.split("__")) if "__" in name else name


def tensor(name, value):
    if not isinstance(value, list):
        return value
    values = torch.tensor(
        value, dtype=torch.float if name in ("x", "edge_attr", "edge_label") else torch.long
    )
    return values.reshape(-1, 2) if name == "x" else values


def stores(recorded):
    """By PyG's name of the type, or None for the one store of a homogeneous graph."""
    if "nodes" not in recorded:
        return {None: recorded}
    return {key(name): store for name, store in (recorded["nodes"] | recorded["edges"]).items()}


def build(recorded):
    data = HeteroData() if "nodes" in recorded else Data()
    for place, store in stores(recorded).items():
        for name, value in store.items():
            (data if place is None else data[place])[name] = tensor(name, value)
    return data


def plain(data):
    return {
        store._key: {
            name: value.tolist() if torch.is_tensor(value) else value for name, value in store.items()
        }
        for store in data.stores
        if len(store)
    }


def hops_of(counts, rows):
    return [hop for hop, count in enumerate(counts) for _ in range(count)] if counts else [-1] * rows


def nodes(store):
    """Each node as (seed's row, id, which copy of them, hop)."""
    ids, copies, found = store["n_id"], Counter(), []
    trees = store.get("batch", [0] * len(ids))
    for tree, node, hop in zip(trees, ids, hops_of(store.get("num_sampled_nodes"), len(ids)), strict=True):
        found.append((tree, node, copies[tree, node], hop))
        copies[tree, node] += 1
    return found


def edges(batch, place, with_ids):
    store = batch[place]
    sources, destinations = (nodes(batch[place and place[end]]) for end in (0, 2))
    count = len(store["edge_index"][0])
    ids = store["e_id"] if with_ids else [0] * count
    rows = zip(ids, *store["edge_index"], hops_of(store.get("num_sampled_edges"), count), strict=True)
    return sorted((edge, sources[one], destinations[other], hop) for edge, one, other, hop in rows)


def assert_edges_are_the_graphs(batch, graph, both_ways):
    """An oracle that does not depend on PyG's answer."""
    for place in (place for place, store in batch.items() if "edge_index" in store):
        for edge, (_, source, *_), (_, destination, *_), _ in edges(batch, place, True):
            if edge >= 0:
                assert [ends[edge] for ends in graph[place]["edge_index"]] == [source, destination]
                continue
            assert both_ways
            assert any(
                (destination, source) in zip(*store["edge_index"], strict=True)
                for other, store in graph.items()
                if place is None or (isinstance(other, tuple) and other[::-2] == place[::2])
            )


@pytest.mark.parametrize("number", [n for n in range(NO_SEED_TIME) if n != INDUCED_AND_DISJOINT])
def test_batches_agree_with_pyg(golden, loader_of, number):
    case, loader = golden["cases"][number], loader_of(number)
    faults = " ".join(case["pyg_false"])
    both_ways = case["settings"].get("subgraph_type") == "bidirectional"
    assert len(loader) == len(case["batches"])
    for ours, theirs in zip(map(plain, list(loader)), map(stores, case["batches"]), strict=True):
        assert ours.keys() == theirs.keys()
        assert_edges_are_the_graphs(ours, stores(golden["graphs"][case["graph"]]), both_ways)
        for place, due in theirs.items():
            for name in (*OF_SEEDS, "num_sampled_nodes", "num_sampled_edges"):
                assert ours[place].get(name) == due.get(name), name
            if "n_id" in due:
                seeds = due.get("batch_size") or due.get("num_sampled_nodes", [0])[0]
                assert nodes(ours[place])[:seeds] == nodes(due)[:seeds]
                assert sorted(nodes(ours[place])) == sorted(nodes(due))
            if "edge_index" in due and "edge_not_in_graph" not in faults:
                with_ids = "e_id" in due and "e_id" not in faults
                assert edges(ours, place, with_ids) == edges(theirs, place, with_ids)


@pytest.mark.parametrize("number", range(52, 58))
def test_trimming_agrees_with_pyg(golden, loader_of, number):
    batch = next(iter(loader_of(number)))
    typed = isinstance(batch, HeteroData)
    names = ("n_id", "edge_index", "e_id")
    *arrays, node_counts, edge_counts = (
        batch.collect(name) if typed else batch[name]
        for name in (*names, "num_sampled_nodes", "num_sampled_edges")
    )

    def by_place(values):
        found = {}
        for name, value in zip(names, values, strict=True):
            for place, each in (value if typed else {None: value}).items():
                found.setdefault(place and key(place), {})[name] = torch.as_tensor(each).tolist()
        return found

    layers = golden["cases"][number]["batches"][0]["trim_to_layer"]
    assert len(layers) == 3
    for layer in layers:
        arrays = trim_to_layer(layer["layer"], node_counts, edge_counts, *arrays)
        ours, theirs = by_place(arrays), by_place([layer[name] for name in names])
        for place, due in theirs.items():
            assert sorted(ours[place].get("n_id", [])) == sorted(due.get("n_id", []))
            if "edge_index" in due:
                assert by_node_id(ours, place) == by_node_id(theirs, place)


def by_node_id(batch, place):
    return sorted(
        (edge, source[1], destination[1]) for edge, source, destination, _ in edges(batch, place, True)
    )


def test_a_disjoint_batch_can_be_induced_though_pyg_refuses(loader_of):
    assert sorted(next(iter(loader_of(INDUCED_AND_DISJOINT))).e_id.tolist()) == [0, 1, 2, 5, 12]


def test_seeds_with_no_time_are_refused(loader_of):
    with pytest.raises(ValueError, match="time_attr: The seeds have no time"):
        loader_of(NO_SEED_TIME)


@pytest.mark.parametrize("number", range(7))
def test_collation_agrees_with_pyg(golden, number):
    case = golden["collation"][number]
    graphs = [build(graph) for graph in case["graphs"]]
    with graphflux.DataLoader(graphs, batch_size=len(graphs)) as loader:
        (batch,) = loader
    assert isinstance(batch, Batch)
    ours = plain(batch)
    for place, due in stores(case["output"]).items():
        assert {name: ours[place][name] for name in due} == due
    assert list(map(plain, batch.to_data_list())) == list(map(plain, graphs))
