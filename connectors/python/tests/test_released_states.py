"""States that an earlier release saved for data in memory, which it served from a temporary store."""

import json

import pytest
import torch
from torch_geometric.data import Data, HeteroData

from graphflux import DataLoader, LinkNeighborLoader, NeighborLoader


def edges(count, sources, destinations):
    ids = torch.arange(count)
    return torch.stack([(ids * ids + 3) % sources, ids * 7 % destinations])


def plain(nodes=40):
    ids = torch.arange(nodes)
    x = torch.stack([ids / 4, -ids], 1)
    return Data(x=x, edge_index=edges(3 * nodes, nodes, nodes), train_mask=ids % 3 > 0, y=ids % 5)


def typed():
    data = HeteroData()
    data["user"].x = torch.arange(20).bfloat16()
    data["item"].num_nodes = 9
    data["user", "buys", "item"].edge_index = edges(50, 20, 9)
    data["user", "buys", "item"].price = torch.arange(50).double()
    return data


LOADERS = {
    "nodes": lambda **rest: NeighborLoader(plain(), [2], input_nodes=plain().train_mask, **rest),
    "links": lambda **rest: LinkNeighborLoader(
        typed(), [2], edge_label_index=("user", "buys", "item"), neg_sampling="binary", **rest
    ),
    "graphs": lambda **rest: DataLoader([plain(nodes) for nodes in range(1, 7)], **rest),
}

# The state after one batch, and the features of the batch that came next.
SAVED = {
    "nodes": (
        '{"seed": 7, "position": {"version": 2, "epoch": 0, "number": 1, "plan": '
        '"6215942beefa3633c81c48dea77c7b96", "reads": "0009432988eece777671904e0ec4521a", "sampler": 1, '
        '"checksum": "f8c77336"}}',
        [7, -28, 4, -16, 4.75, -19, 6.75, -27],
    ),
    "links": (
        '{"seed": 7, "position": {"version": 2, "epoch": 0, "number": 1, "plan": '
        '"7eec705e87a20642e10085d19f51f5f7", "reads": "4d758405e935251047dbd5604c7d04ab", "sampler": 1, '
        '"checksum": "72aa834f"}}',
        [1, 8, 10, 12, 19, 3],
    ),
    "graphs": (
        '{"seed": 7, "position": {"version": 2, "epoch": 0, "number": 1, "plan": '
        '"93720321d2134e34a62d599a5341cb60", "reads": "d002472eab3d67f556279afc4711bd25", "sampler": 1, '
        '"checksum": "be599846"}}',
        [0, 0, 0.25, -1, 0.5, -2, 0, 0, 0.25, -1, 0.5, -2, 0.75, -3],
    ),
}


@pytest.mark.parametrize("kind", LOADERS)
def test_a_released_state_resumes_with_the_same_batch(kind):
    state, features = SAVED[kind]
    with LOADERS[kind](batch_size=2, shuffle=True) as loader:
        loader.load_state_dict(json.loads(state))
        batch = next(iter(loader))
    assert batch.node_stores[0].x.flatten().tolist() == features
