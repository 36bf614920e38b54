"""PyG's data modules for Lightning, on GraphFlux's loaders. Their keywords may be ours too."""

from __future__ import annotations

import dataclasses
from typing import Any

from torch_geometric.data import lightning as _pyg

from ._graph_loader import DataLoader
from ._link_loader import LinkNeighborLoader
from ._node_loader import NeighborLoader

__all__ = ["LightningDataset", "LightningLinkData", "LightningNodeData"]


@dataclasses.dataclass
class _Neighbors:
    """Stands in for the sampler that PyG's modules make, which would sort the edges for nothing."""

    num_neighbors: Any
    subgraph_type: Any = "directional"
    replace: bool = False
    disjoint: bool = False
    temporal_strategy: str = "uniform"
    time_attr: str | None = None
    weight_attr: str | None = None
    is_sorted: bool = False
    directed: bool = True


def _with_stand_in(sampler: str, kwargs: dict[str, Any]) -> dict[str, Any]:
    """The keywords for PyG's module. They stay as they are for whole graphs, or a sampler of the user's."""
    is_usual = (
        kwargs.get("loader", "neighbor") in ("neighbor", "link_neighbor") and kwargs.get(sampler) is None
    )
    if not is_usual or "num_neighbors" not in kwargs or "sample_direction" in kwargs:
        return kwargs
    kwargs.pop("share_memory", None)
    own = {
        field.name: kwargs.pop(field.name) for field in dataclasses.fields(_Neighbors) if field.name in kwargs
    }
    return kwargs | {sampler: _Neighbors(**own)}


class LightningDataset(_pyg.LightningDataset):  # type: ignore[misc]
    """As torch_geometric.data.lightning.LightningDataset."""

    def dataloader(self, dataset: Any, **kwargs: Any) -> DataLoader:
        return DataLoader(dataset, **kwargs)


class LightningNodeData(_pyg.LightningNodeData):  # type: ignore[misc]
    """As torch_geometric.data.lightning.LightningNodeData."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **_with_stand_in("node_sampler", kwargs))

    def dataloader(
        self,
        input_nodes: Any,
        input_time: Any = None,
        input_id: Any = None,
        node_sampler: Any = None,
        **kwargs: Any,
    ) -> Any:
        if not isinstance(node_sampler, _Neighbors):
            return super().dataloader(input_nodes, input_time, input_id, node_sampler, **kwargs)
        seeds = {"input_nodes": input_nodes, "input_time": input_time, "input_id": input_id}
        return NeighborLoader(self.data, **vars(node_sampler), **seeds, **kwargs)


class LightningLinkData(_pyg.LightningLinkData):  # type: ignore[misc]
    """As torch_geometric.data.lightning.LightningLinkData."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **_with_stand_in("link_sampler", kwargs))

    def dataloader(
        self,
        input_edges: Any,
        input_labels: Any = None,
        input_time: Any = None,
        input_id: Any = None,
        link_sampler: Any = None,
        **kwargs: Any,
    ) -> Any:
        if not isinstance(link_sampler, _Neighbors):
            return super().dataloader(input_edges, input_labels, input_time, input_id, link_sampler, **kwargs)
        seeds = {"edge_label_index": input_edges, "edge_label": input_labels, "edge_label_time": input_time}
        return LinkNeighborLoader(self.data, **vars(link_sampler), **seeds, input_id=input_id, **kwargs)
