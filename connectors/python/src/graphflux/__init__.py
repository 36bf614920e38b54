"""PyG's loaders, fed by GraphFlux workers. Importing this package needs neither torch nor PyG.

help(graphflux.loader) describes the data, keywords and devices that all loaders take.

Without torch or PyG, loaders, Follower and OnDemand return dictionaries of numpy views whose keys are also
attributes, such as ``batch.x`` or ``batch["paper"].x``. Indices and node ids then stay int32, and bfloat16
comes as uint16.
"""

import importlib
from typing import TYPE_CHECKING, Any

from . import _versions  # noqa: F401 - It refuses an unsupported Python or pyarrow.
from ._batch import Batch
from ._errors import GraphFluxError
from ._feature_source import FeatureSource
from ._follower import Follower
from ._graph_column import GraphColumn
from ._on_demand import OnDemand
from ._store import write_store
from ._stream import Stream
from ._workers import Workers

if TYPE_CHECKING:
    from ._graph_loader import DataLoader
    from ._link_loader import LinkNeighborLoader
    from ._node_loader import NeighborLoader, SamplerLoader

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

# A loader's base classes are torch's and PyG's, which take seconds to import.
_LOADERS = {
    "DataLoader": "._graph_loader",
    "LinkNeighborLoader": "._link_loader",
    "NeighborLoader": "._node_loader",
    "SamplerLoader": "._node_loader",
}


def __getattr__(name: str) -> Any:
    if name in ("loader", "lightning"):
        return importlib.import_module(f".{name}", __name__)
    if name not in _LOADERS:
        raise AttributeError(f"graphflux has no {name!r}. PyG's other loaders are in graphflux.loader.")
    return getattr(importlib.import_module(_LOADERS[name], __name__), name)
