"""Data for scripts that run with PyG's loaders and with ours, and a form in which to compare batches."""

import torch
from torch_geometric.data import Data, HeteroData, InMemoryDataset

NODES, EDGES = 30, 120
BUYS, SOLD = ("user", "buys", "item"), ("item", "rev_buys", "user")


def distinct_edges(sources, destinations, count):
    pairs = torch.randperm(sources * destinations)[:count]
    return torch.stack([pairs // destinations, pairs % destinations])


def town():
    torch.manual_seed(0)
    return Data(
        x=torch.randn(NODES, 3),
        y=torch.arange(NODES) % 3,
        number=torch.arange(NODES),
        edge_index=distinct_edges(NODES, NODES, EDGES),
        edge_attr=torch.randn(EDGES, 2),
    )


def shop():
    torch.manual_seed(0)
    data = HeteroData()
    for name, count in ("user", 12), ("item", 9):
        data[name].x, data[name].number = torch.randn(count, 2), torch.arange(count)
    data[BUYS].edge_index, data[BUYS].edge_attr = distinct_edges(12, 9, 30), torch.randn(30)
    data[SOLD].edge_index = data[BUYS].edge_index.flip(0)
    return data


def molecules(count=10, **extras):
    """Each of `extras` makes an attribute from a graph's place and its number of nodes."""
    torch.manual_seed(0)
    return [
        Data(
            x=torch.randn(nodes, 2),
            edge_index=torch.randint(nodes, (2, 2 * nodes)),
            y=torch.tensor([place]),
            **{name: make(place, nodes) for name, make in extras.items()},
        )
        for place in range(count)
        for nodes in [3 + place % 4]
    ]


def collated(graphs, transform=None):
    dataset = InMemoryDataset(transform=transform)
    dataset.data, dataset.slices = dataset.collate(graphs)
    return dataset


def exactly(batch):
    """All of a batch, in its own order."""

    def plain(value):
        if not torch.is_tensor(value):
            return value
        return (
            type(value),
            value.dtype,
            value.shape,
            value.to_dense().tolist() if value.is_sparse else value.tolist(),
        )

    return {(store._key, name): plain(value) for store in batch.stores for name, value in store.items()}


def meaning(batch):
    """A sampled batch in the whole graph's numbers, so that the order of nodes and edges is no matter."""
    found = {}
    for store in batch.stores:
        found[store._key, "names"] = sorted(store.keys())
        for name, value in store.items():
            if name in ("edge_index", "edge_label_index"):
                value = in_graph(batch, store, value).T.tolist()
                found[store._key, name] = sorted(value) if name == "edge_index" else value
            elif name in ("input_id", "edge_label") or not torch.is_tensor(value):
                found[store._key, name] = value.tolist() if torch.is_tensor(value) else value
            elif name.startswith("e"):
                ends = in_graph(batch, store, store.edge_index).T.tolist()
                found[store._key, name] = sorted(zip(ends, value.tolist(), strict=True))
            else:
                found[store._key, name] = sorted(zip(store.number.tolist(), value.tolist(), strict=True))
    return found


def in_graph(batch, store, index):
    ends = [batch, batch] if store._key is None else [batch[store._key[0]], batch[store._key[2]]]
    return torch.stack([end.number[row] for end, row in zip(ends, index, strict=True)])
