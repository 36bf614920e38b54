"""Graphs, loaders and comparisons for the tests of devices and features. Each worker is started once."""

import functools
import threading

import torch
from streaming import local_worker, path
from torch_geometric.data import Data, HeteroData

from graphflux import DataLoader, LinkNeighborLoader, NeighborLoader, Workers, write_store
from graphflux._cuda import driver

NODES, WIDTH = 2000, 24
X_BYTES = NODES * WIDTH * 4
# With edge_bulk too, a batch is large enough for shared memory even when no node's row is sent.
LIGHT = ["x", "y", "odd", "edge_attr", "e_id"]


@functools.cache
def data(name):
    draws = torch.Generator().manual_seed(3)

    def rows(*shape):
        return torch.randn(shape, generator=draws)

    def below(bound, *shape):
        return torch.randint(bound, shape, generator=draws)

    if name == "plain":
        # A few nodes are the sources of most edges, and a node's class shows in its row.
        y = below(3, NODES)
        sources = (torch.rand(12000, generator=draws) ** 4 * NODES).long() * 7 % NODES
        edges = torch.stack([sources, below(NODES, 12000)])
        x = rows(NODES, WIDTH) + 3 * torch.eye(3, WIDTH)[y]
        return Data(
            x=x, y=y, edge_index=edges, edge_attr=rows(12000, 2), odd=y == 1, edge_bulk=rows(12000, 96)
        )
    if name == "typed":
        typed = HeteroData()
        typed["user"].x, typed["user"].age = rows(900, 7).bfloat16(), below(99, 900, 3).to(torch.uint8)
        typed["item"].x, typed["tag"].x = rows(500, 2, 5).half(), rows(40, 3).double()
        typed["user", "buys", "item"].edge_index = torch.stack([below(900, 4000), below(500, 4000)])
        typed["item", "suits", "user"].edge_index = torch.stack([below(500, 4000), below(900, 4000)])
        typed["item", "suits", "user"].edge_bulk = rows(4000, 128)
        return typed
    sizes = (3 + below(9, 200)).tolist()
    return [
        Data(
            x=rows(size, 16),
            edge_index=below(size, 2, 3 * size),
            edge_bulk=rows(3 * size, 192),
            y=below(2, 1),
        )
        for size in sizes
    ]


@functools.cache
def served(name):
    write_store(data(name), path(f"device-{name}"))
    return local_worker(path(f"device-{name}"))


def workers(name="plain", shared_memory=True):
    return Workers(served(name).address, token=served(name).token, shared_memory=shared_memory)


def nodes(source=None, **options):
    options = {"batch_size": 100, "shuffle": True, "seed": 5, "window": 2, "columns": LIGHT} | options
    return NeighborLoader(workers() if source is None else source, [4, 3], **options)


def typed(source=None, columns=("x", "age"), **options):
    return nodes(source or workers("typed"), input_nodes="item", columns=columns, **options)


def links(source, **options):
    return LinkNeighborLoader(source, [3], neg_sampling="binary", batch_size=1000, seed=5, **options)


def graphs(source, **options):
    return DataLoader(source, batch_size=25, shuffle=True, seed=5, **options)


def assert_same(batch, expected):
    """Every attribute has the same type, shape and bits."""
    for store, other in zip(batch.stores, expected.stores, strict=True):
        assert set(store.keys()) == set(other.keys())
        for name, value in other.items():
            if torch.is_tensor(value):
                assert store[name].is_cuda == (torch.cuda.is_available() and not driver().is_stand_in), name
                assert store[name].dtype == value.dtype and torch.equal(store[name].cpu(), value), name
            else:
                assert store[name] == value, name


def assert_epoch(loader, expected):
    for batch, other in zip(loader, expected, strict=True):
        assert_same(batch, other)


def settle():
    """Waits until no table is being filled."""
    for thread in threading.enumerate():
        if thread.name == "graphflux-fill":
            thread.join(30)
            assert not thread.is_alive()


def warm(loader):
    """Has a loader's tables filled, and goes back to its first epoch."""
    for _ in zip(range(4), loader, strict=False):
        pass
    settle()
    loader.set_epoch(0)
    return loader


def tables(loader):
    """The share of its rows that each table holds."""
    features = loader._engine.opened.features if hasattr(loader, "_engine") else loader._output.features
    held = {} if features._cache is None else features._cache.tables
    return {name: table.rows / table.count for name, table in held.items()}


class Rows:
    """A user's source."""

    def __init__(self, values, version="1"):
        self.values, self.dtype, self.shape, self.version = values, values.dtype, values.shape[1:], version
        self.read = 0

    def rows(self, ids):
        self.read += len(ids)
        return self.values[ids]
