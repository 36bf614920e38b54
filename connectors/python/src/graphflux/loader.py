"""Every name of torch_geometric.loader. Those that GraphFlux cannot speed up are PyG's own."""

from __future__ import annotations

from typing import Any

import torch_geometric.loader as _pyg

from ._graph_loader import DataLoader as DataLoader
from ._link_loader import LinkNeighborLoader as LinkNeighborLoader
from ._node_loader import HGTLoader as HGTLoader
from ._node_loader import NeighborLoader as NeighborLoader
from ._subgraph_loaders import ClusterLoader as ClusterLoader
from ._subgraph_loaders import RandomNodeLoader as RandomNodeLoader
from ._walk_loaders import GraphSAINTRandomWalkSampler as GraphSAINTRandomWalkSampler
from ._walk_loaders import ShaDowKHopSampler as ShaDowKHopSampler

__all__ = list(_pyg.__all__)


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(_pyg, name)
