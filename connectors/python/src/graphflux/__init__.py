"""PyG's loaders, fed by GraphFlux workers. Importing this package needs neither torch nor PyG."""

from ._batch import Batch
from ._errors import GraphFluxError
from ._feature_source import FeatureSource
from ._follower import Follower
from ._graph_column import GraphColumn
from ._graph_loader import DataLoader
from ._link_loader import LinkNeighborLoader
from ._node_loader import NeighborLoader
from ._on_demand import OnDemand
from ._sampler_loader import SamplerLoader
from ._store import write_store
from ._stream import Stream
from ._workers import Workers

__version__ = "0.1.0.dev0"

__all__ = [
    "Batch",
    "DataLoader",
    "FeatureSource",
    "Follower",
    "GraphColumn",
    "GraphFluxError",
    "LinkNeighborLoader",
    "NeighborLoader",
    "OnDemand",
    "SamplerLoader",
    "Stream",
    "Workers",
    "write_store",
]
