"""PyG's loaders, fed by GraphFlux workers. Importing this package needs neither torch nor PyG."""

from graphflux._batch import Batch
from graphflux._errors import GraphFluxError
from graphflux._follower import Follower
from graphflux._graph_loader import DataLoader
from graphflux._link_loader import LinkNeighborLoader
from graphflux._node_loader import NeighborLoader
from graphflux._on_demand import OnDemand
from graphflux._source import write_store
from graphflux._stream import Stream
from graphflux._workers import Workers

__all__ = [
    "Batch",
    "DataLoader",
    "Follower",
    "GraphFluxError",
    "LinkNeighborLoader",
    "NeighborLoader",
    "OnDemand",
    "Stream",
    "Workers",
    "write_store",
]
