"""The ways in which PyG scripts spell their seeds."""

import torch
import torch_geometric.loader as pyg
from torch_geometric.data import Data

from graphflux import NeighborLoader


def test_a_column_of_ids_gives_pygs_batch():
    ring = Data(edge_index=torch.tensor([[0, 1, 2, 3], [1, 2, 3, 0]]), num_nodes=4)
    column = torch.tensor([False, True, False, True]).nonzero()
    (ours,), (theirs,) = (
        kind(ring, [1], column, batch_size=2) for kind in (NeighborLoader, pyg.NeighborLoader)
    )
    assert ours.n_id.tolist() == theirs.n_id.tolist() == [1, 3, 0, 2]
    assert ours.input_id.tolist() == theirs.input_id.tolist()
