"""Each script runs with PyG's loaders and with ours, and must give the same."""

import copy
import pickle
import random
import warnings

import numpy as np
import pytest
import torch
import torch_geometric.loader as pyg
import torch_geometric.transforms as T
from both_ways import BUYS, NODES, collated, exactly, meaning, molecules, shop, town
from torch.utils.data import BatchSampler, DistributedSampler, Subset
from torch_geometric import EdgeIndex
from torch_geometric.data import Data, Dataset
from torch_geometric.nn import GraphSAGE
from torch_geometric.sampler import NegativeSampling, NeighborSampler
from torch_geometric.testing import MyFeatureStore, MyGraphStore

import graphflux.loader as ours
from graphflux import _pyg

pytestmark = pytest.mark.filterwarnings("ignore:.*runs PyG's own code", "ignore:.*worker processes")

ALL = [-1, -1]
PAIRS = torch.tensor([[0, 1, 2, 3, 4], [5, 6, 7, 8, 0]])
SCRIPTS = []


def script(uses_engine):
    """A script takes the module of loaders, and gives its loader and its results."""

    def add(function):
        SCRIPTS.append(pytest.param(function, uses_engine, id=function.__name__))
        return function

    return add


def meanings(loader):
    return [meaning(batch) for batch in loader]


def batches(loader):
    return [exactly(batch) for batch in loader]


@script(True)
def a_sampler_orders_the_seeds(loaders):
    sampler = DistributedSampler(range(20), 3, 1)
    loader = loaders.NeighborLoader(town(), ALL, torch.arange(10, 30), batch_size=3, sampler=sampler)
    first = meanings(loader)
    sampler.set_epoch(1)
    return loader, [len(loader), first, meanings(loader)]


@script(True)
def a_batch_sampler_cuts_the_links(loaders):
    loader = loaders.LinkNeighborLoader(shop(), ALL, (BUYS, PAIRS), batch_sampler=[[4], [0, -2, 1]])
    return loader, meanings(loader)


@script(True)
def a_sampler_may_be_endless(loaders):
    loader = loaders.NeighborLoader(town(), ALL, batch_sampler=iter(lambda: [1, 2], None))
    return loader, [meaning(batch) for batch, _ in zip(loader, range(3), strict=False)]


@script(True)
def samplers_of_graphs(loaders):
    graphs = molecules()
    loader = loaders.DataLoader(graphs, batch_sampler=loaders.DynamicBatchSampler(graphs, 9))
    drawn = loaders.DataLoader(graphs, 4, sampler=[3, 3, 9, 0, 3])
    return loader, [[exactly(batch) for batch in loader], batches(drawn)]


@script(True)
def a_loader_is_called(loaders):
    loader = loaders.NeighborLoader(town(), ALL, filter_per_worker=False, transform=T.NormalizeFeatures())
    called = [loader([3, 1]), loader(torch.tensor([7])), loader.filter_fn(loader.collate_fn([2]))]
    return loader, meanings(called)


@script(True)
def loaders_are_zipped_in_forked_workers(loaders):
    data = town()
    pair = [loaders.NeighborLoader(data, ALL, torch.arange(first, first + 6)) for first in (0, 20)]
    return pair[0], [meanings(each) for each in loaders.ZipLoader(pair, batch_size=4, num_workers=1)]


@script(True)
def loaders_are_pickled_and_copied(loaders):
    loader = loaders.NeighborLoader(town(), ALL, batch_size=20)
    graphs = pickle.loads(pickle.dumps(loaders.DataLoader(molecules(), 4)))
    copies = pickle.loads(pickle.dumps(loader)), copy.deepcopy(loader), copy.copy(loader)
    return copies[0], [batches(graphs), *map(meanings, copies)]


@script(True)
def the_next_pass_sees_changed_attributes(loaders):
    data = town()
    loader = loaders.NeighborLoader(data, ALL, batch_size=20)
    changes = [
        lambda: None,
        lambda: data.x.zero_(),
        lambda: data.x.add_(1),
        lambda: setattr(data, "y", data.y + 1),
        lambda: setattr(loader.data, "z", torch.arange(NODES)),
        lambda: setattr(data, "title", "a town"),
        lambda: delattr(data, "x"),
        lambda: np.negative(data.edge_attr.numpy(), out=data.edge_attr.numpy()),
        lambda: data.y.data.add_(5),
        lambda: setattr(loader, "data", town()),
    ]
    return loader, [(change(), meanings(loader))[1] for change in changes]


@script(True)
def a_call_sees_changed_attributes(loaders):
    data = town()
    loader = loaders.NeighborLoader(data, ALL)
    data.x.zero_()
    first = meaning(loader([0]))
    loader.data = town()
    return loader, [first, meaning(loader([0]))]


@script(True)
def a_pass_outlives_a_change(loaders):
    data = town()
    loader = loaders.NeighborLoader(data, ALL, batch_size=10)
    older = iter(loader)
    data.title = "a town"
    return loader, [meanings(loader), [batch.input_id.tolist() for batch in older]]


@script(True)
def the_next_pass_sees_changed_graphs(loaders):
    dataset = collated(molecules())
    graphs = molecules()
    both = loaders.DataLoader(dataset, 4), loaders.DataLoader(graphs, 4)
    dataset[2].x.numpy()[:] = 7
    graphs[3].y = torch.tensor([-1])
    return both[0], [*map(batches, both)]


@script(False)
def graphs_are_shuffled_between_epochs(loaders):
    graphs = molecules(face=lambda _, nodes: torch.randint(nodes, (3, 2)), name=lambda place, _: f"g{place}")
    loader, order = loaders.DataLoader(graphs, 4), random.Random(0)
    return loader, [(batches(loader), order.shuffle(graphs)) for _ in range(4)]


@script(False)
def a_dataset_gets_a_transform_later(loaders):
    dataset = collated(molecules())
    loader = loaders.DataLoader(dataset, 4)
    first = batches(loader)
    dataset.transform = lambda graph: graph.update({"x": graph.x * 2})
    return loader, [first, batches(loader)]


@script(False)
def each_graph_is_transformed_anew(loaders):
    dataset = collated(molecules(pos=lambda _, nodes: torch.randn(nodes, 3)), T.RandomRotate(90))
    loader = loaders.DataLoader(dataset, 4)
    random.seed(0)
    return loader, [batches(loader), batches(loader)]


@script(True)
def a_fixed_transform_and_parts_of_a_dataset(loaders):
    whole = collated(molecules(name=lambda place, _: f"g{place}", num_nodes=lambda _, nodes: nodes))
    parts = whole[torch.tensor([7, 2, 2])], Subset(whole[2:], [5, 0, 1]), Subset(molecules(), [4, 1])
    loader = loaders.DataLoader(
        collated(molecules(), T.Compose([T.NormalizeFeatures(), T.AddSelfLoops()])), 4
    )
    return loader, [batches(loader), *(batches(loaders.DataLoader(part, 2)) for part in parts)]


@script(True)
def a_dataset_remembers_other_graphs_than_its_tensors_hold(loaders):
    dataset = collated(molecules())
    assert dataset[1].y == 1
    dataset._data.y = dataset._data.y + 100
    loader = loaders.DataLoader(dataset, 4)
    return loader, batches(loader)


class Lazy(Dataset):
    reads = 0

    def len(self):
        return 8

    def get(self, place):
        self.reads += 1
        return molecules(8, name=lambda place, _: f"g{place}")[place]


@script(False)
def a_lazy_dataset_is_read_no_more(loaders):
    dataset = Lazy()
    loader = loaders.DataLoader(dataset, 4)
    return loader, [dataset.reads, batches(loader), dataset.reads]


@script(False)
def items_that_are_no_graphs(loaders):
    lists = [], ["a", "b"], [(1, 2.0)], [{"x": torch.ones(2)}]
    pairs = loaders.DataLoader(list(zip(molecules(), molecules(), strict=True)), 10)
    return pairs, [
        [*map(exactly, next(iter(pairs)))],
        [repr(list(loaders.DataLoader(each, 2))) for each in lists],
    ]


@script(True)
def an_edge_index_keeps_its_class(loaders):
    graphs = molecules()
    for graph in graphs:
        graph.edge_index = EdgeIndex(graph.edge_index, sparse_size=(len(graph.x),) * 2)
    loader, data = loaders.DataLoader(graphs, 4), town()
    data.edge_index = EdgeIndex(data.edge_index)
    sizes = [batch.edge_index.sparse_size() for batch in loader]
    return loader, [sizes, batches(loader), meanings(loaders.NeighborLoader(data, ALL, batch_size=20))]


@script(True)
def an_iterator_has_a_length(loaders):
    loader = loaders.NeighborLoader(town(), ALL, batch_size=7, drop_last=True)
    return loader, [len(iter(loader)), isinstance(loader, pyg.NodeLoader), len(loader.sampler), repr(loader)]


@script(True)
def links_of_a_type_that_has_no_edges(loaders):
    hops = {relation: ALL for relation in shop().edge_types}
    loader = loaders.LinkNeighborLoader(shop(), hops, (("user", "likes", "item"), PAIRS), batch_size=3)
    return loader, meanings(loader)


@script(True)
def seeding_torch_repeats_a_pass(loaders):
    def order(loader, seed):
        torch.manual_seed(seed)
        return [batch.n_id.tolist() for batch in loader]

    one, other = (loaders.NeighborLoader(town(), [2], batch_size=8, shuffle=True) for _ in range(2))
    state = torch.get_rng_state()
    passes = [[batch.n_id.tolist() for batch in one] for _ in range(2)]
    torch.set_rng_state(state)
    return one, [
        passes[0] != passes[1],
        passes[0] == [batch.n_id.tolist() for batch in one],
        order(one, 1) == order(one, 1) == order(other, 1),
        order(one, 0) == order(other, 0) != order(one, 2),
    ]


@script(False)
def objects_of_pygs_samplers(loaders):
    def mark(out):
        out.node = out.node.flip(0)
        return out

    data = town()
    shared = loaders.NeighborLoader(data, [], neighbor_sampler=NeighborSampler(data, ALL), batch_size=20)
    return shared, [
        batches(shared),
        batches(loaders.NeighborLoader(data, ALL, transform_sampler_output=mark)),
    ]


@script(False)
def weighted_negatives(loaders):
    only = torch.eye(NODES)
    negatives = NegativeSampling("binary", 1, only[4], only[9])
    loader = loaders.LinkNeighborLoader(town(), ALL, PAIRS, neg_sampling=negatives, batch_size=5)
    return loader, meanings(loader)


@script(False)
def a_feature_store_and_a_graph_store(loaders):
    class Own(Data):
        pass

    data, features, edges = town(), MyFeatureStore(), MyGraphStore()
    features.put_tensor(data.x, group_name=None, attr_name="x", index=None)
    edges.put_edge_index(data.edge_index, edge_type=None, layout="coo", size=(NODES, NODES))
    loader = loaders.NeighborLoader((features, edges), ALL, torch.arange(4), batch_size=4, custom_cls=Own)
    return loader, [batches(loader), type(next(iter(loader))).__name__]


@script(False)
def a_sparse_adjacency(loaders):
    loader = loaders.NeighborLoader(T.ToSparseTensor()(town()), ALL, batch_size=20)
    return loader, [batch.adj_t.to_dense().tolist() for batch in loader]


@script(False)
def a_subclass_has_its_own_hook(loaders):
    class Own(loaders.NeighborLoader):
        def filter_fn(self, out):
            return len(out.node)

    loader = Own(town(), ALL)
    return loader, list(loader)


@script(False)
def pygs_inference_looks_into_the_loader(loaders):
    loader = loaders.NeighborLoader(town(), [-1], batch_size=8)
    torch.manual_seed(0)
    return loader, GraphSAGE(3, 4, 2).eval().inference(loader).tolist()


@script(True)
def torchs_settings_for_its_processes(loaders):
    settings = {"num_workers": 1, "timeout": 60, "worker_init_fn": abs, "persistent_workers": True}
    loader = loaders.DataLoader(
        molecules(), collate_fn=len, batch_sampler=BatchSampler(range(7), 3, True), **settings
    )
    return loader, batches(loader)


@script(True)
def seeds_stay_as_they_were_given(loaders):
    data, pairs = town(), PAIRS.clone()
    data.mask = data.number < 5
    nodes, handed_over = (loaders.NeighborLoader(data, ALL, data.mask, batch_size=20) for _ in range(2))
    links = loaders.LinkNeighborLoader(data, ALL, pairs, batch_size=5)
    data.mask.logical_not_()
    pairs.add_(10)
    return nodes, [meanings(nodes), meanings(links), handed_over.input_data.node.tolist()]


@script(True)
def the_test_edges_come_after_the_training_loaders(loaders):
    data, whole = town(), town().edge_index
    del data.edge_attr
    data.edge_index = torch.cat([whole[:, :60], torch.arange(NODES).repeat(2, 1)], 1)
    nodes, handed_over = (loaders.NeighborLoader(data, ALL, batch_size=20) for _ in range(2))
    links = loaders.LinkNeighborLoader(data, ALL, batch_size=50)
    walks = loaders.GraphSAINTRandomWalkSampler(data, 2000, 1)
    shadows = loaders.ShaDowKHopSampler(data, 1, NODES, batch_size=NODES)
    data.edge_index, data.y = whole, data.y + 1
    return nodes, [
        *map(meanings, [nodes, links, pickle.loads(pickle.dumps(nodes))]),
        [(batch.num_edges, batch.y.tolist()) for batch in [*walks, *shadows]],
        len(handed_over.node_sampler.row),
    ]


@script(True)
def an_edge_type_comes_after_the_loader(loaders):
    data = shop()
    loader = loaders.NeighborLoader(data, ALL, "item", batch_size=5)
    data["user", "will_buy", "item"].edge_index = PAIRS
    return loader, [
        {name: edges.size(1) for name, edges in batch.edge_index_dict.items()} for batch in loader
    ]


@script(True)
def a_list_grows(loaders):
    graphs = molecules(4)
    loader = loaders.DataLoader(graphs, 2)
    graphs += molecules(5)
    return loader, [len(loader), batches(loader)]


@script(True)
def labels_are_scaled_after_the_loaders_are_made(loaders):
    results = []
    for transform in None, T.NormalizeFeatures():
        dataset = collated(molecules(), transform)
        assert dataset.num_features == 2
        loader = loaders.DataLoader(dataset[4:], 3)
        dataset._data.y = dataset._data.y + 100
        results.append(batches(loader))
    return loader, results


@script(True)
def tensors_of_graphs_get_another_shape_or_a_gradient(loaders):
    results = []
    for change in lambda graph: graph.y.unsqueeze_(0), lambda graph: graph.x.requires_grad_():
        graphs = molecules()
        loader = loaders.DataLoader(graphs, 4)
        for graph in graphs:
            change(graph)
        results += [(batch.y.shape, batch.x.requires_grad) for batch in loader]
    return loader, results


@script(False)
def a_molecule_without_bonds_has_a_flat_edge_index(loaders):
    graphs = molecules()
    graphs[1].edge_index = torch.tensor([], dtype=torch.long).t()
    loader = loaders.DataLoader(graphs, 4)
    return loader, batches(loader)


@script(False)
def bipartite_graphs_shift_their_own_edges(loaders):
    class Bipartite(Data):
        def __inc__(self, key, *others):
            return torch.tensor([[len(self.x)], [9]]) if key == "edge_index" else 0

    loader = loaders.DataLoader([Bipartite(torch.zeros(5, 1 << 15), PAIRS)] * 4, 2)
    return loader, [batch.edge_index.tolist() for batch in loader]


@script(True)
def labels_of_negatives_have_the_default_dtype(loaders):
    torch.set_default_dtype(torch.float64)
    try:
        loader = loaders.LinkNeighborLoader(town(), ALL, PAIRS, neg_sampling="binary", batch_size=5)
        return loader, [batch.edge_label.dtype for batch in loader]
    finally:
        torch.set_default_dtype(torch.float32)


@pytest.mark.parametrize(("function", "uses_engine"), SCRIPTS)
def test_both_ways(function, uses_engine):
    loader, results = function(ours)
    assert results == function(pyg)[1]
    assert loader.uses_engine == uses_engine


def test_every_name_of_pyg_is_there():
    assert ours.__all__ == pyg.__all__
    for name in [*pyg.__all__, "RandomNodeSampler"]:
        assert getattr(ours, name) is getattr(pyg, name) or issubclass(
            getattr(ours, name), getattr(pyg, name)
        )


def test_a_hand_over_is_said_once_and_what_needs_the_engine_is_an_error():
    _pyg.say_once.cache_clear()
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        loader, _ = ours.DataLoader(Lazy()), ours.DataLoader(Lazy())
    assert [str(each.message) for each in said] == [
        "DataLoader runs PyG's own code, at PyG's speed, since Lazy makes its items when they are asked for."
    ]
    assert not hasattr(loader, "state_dict")
    with pytest.raises(ValueError, match=r"state_dict needs GraphFlux's engine.* Pass list\(dataset\)"):
        loader.state_dict()
    with pytest.raises(ValueError, match=r"seed= needs GraphFlux's engine.* Pass list\(dataset\)"):
        ours.DataLoader(Lazy(), seed=1)
    with pytest.raises(ValueError, match="state_dict needs the engine to choose the seeds"):
        ours.DataLoader(molecules(), sampler=[0]).state_dict()


def test_a_given_seed_decides_whatever_torch_does():
    def passes(torch_seed):
        loader = ours.NeighborLoader(town(), [2], batch_size=8, sampler=range(NODES), seed=3)
        return [(torch.manual_seed(torch_seed), batches(loader))[1] for _ in range(2)]

    first, second = passes(1)
    assert first != second and [first, second] == passes(2)


def test_a_changed_node_attribute_is_not_sent_again_and_changes_no_draw():
    data = town()
    changed, calm = (
        ours.NeighborLoader(each, [2], batch_size=8, shuffle=True, seed=1) for each in (data, town())
    )
    lease = changed._engine.opened.source._lease
    assert batches(changed) == batches(calm)
    data.x = data.x.clone()
    assert batches(changed) == batches(calm)
    assert changed._engine.opened.source._lease is lease


def test_a_wrong_index_is_named():
    with pytest.raises(IndexError, match="the index 30, but the loader has 30 items"):
        list(ours.NeighborLoader(town(), [1], sampler=[0, NODES]))


def test_edge_attributes_go_with_the_edges_that_a_loader_keeps():
    data = town()
    loader = ours.NeighborLoader(data, ALL, batch_size=20)
    data.edge_index, data.edge_attr = data.edge_index.clone(), -data.edge_attr
    expected = meanings(pyg.NeighborLoader(data, ALL, batch_size=20))
    assert meanings(loader) == expected
    data.edge_index, data.edge_attr, data.edge_weight = PAIRS, torch.ones(5, 2), torch.ones(5)
    assert meanings(loader) == expected
    source = loader._engine.opened.source
    assert meanings(loader) == expected and loader._engine.opened.source is source


def test_a_change_within_a_dictionary_drops_the_batches_made_ahead():
    graphs = molecules(targets=lambda place, _: {"soft": [torch.zeros(1)]})
    engine = ours.DataLoader(graphs, 4)._engine
    assert not engine.follow(graphs)
    graphs[0].targets["soft"][0] = torch.ones(1)
    assert engine.follow(graphs)
