"""Converts batches for Follower and OnDemand, which know a batch's fields but not its plan."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from ._batch import Batch
from ._errors import GraphFluxError
from ._features import Features, Given, allowance, own_sources
from ._names import Names
from ._output import Fields, Output, Place, has_pyg
from ._source import Source

_INDICES = frozenset(
    ("n_id", "e_id", "batch", "edge_index", "edge_label_index", "src_index", "dst_pos_index", "dst_neg_index")
)
_COUNTS_BY_HOP = ("num_sampled_nodes", "num_sampled_edges")
_OF_SEEDS = ("input_id", "seed_time", "negative_valid")


class AsSampled:
    """Gives each field the name that the loaders give it, or if `raw` leaves the batch as it is."""

    def __init__(
        self,
        source: Source,
        device: Any,
        pin_memory: bool,
        raw: bool,
        device_memory: int | str | None,
        features: Given | None,
    ) -> None:
        if raw and (device is not None or pin_memory or features):
            raise ValueError(
                "raw=True gives the worker's numpy views. Leave out device, pin_memory and features."
            )
        self._raw = raw
        self._typed = source.typed
        self._node_columns = {name for owner in source.node_types for name in source.columns[owner]}
        names, output = Names(source), Output(None if raw else self._template(), device, pin_memory)
        self.features = Features(
            names, own_sources(names, features), output, allowance(device, device_memory)
        )

    def _template(self) -> Any:
        if not has_pyg():
            return None
        from torch_geometric.data import Data, HeteroData

        return HeteroData() if self._typed else Data()

    def start(self, batch: Batch) -> Callable[[], Any]:
        """Does what a background thread can, and gives the rest for the trainer's thread to call."""
        if self._raw:
            return lambda: batch
        if not self._typed and max(len(batch.nodes), len(batch.edges)) > 1:
            raise GraphFluxError(
                "The graph now has several node types or relations, which a Data cannot hold."
                " Open it again, to get HeteroData."
            )
        fields = Fields()
        for node_type, arrays in batch.nodes.items():
            self._add(fields, batch, node_type, ("nodes", node_type), arrays)
            fields.value(node_type if self._typed else None, "num_nodes", len(arrays["n_id"]))
        for relation, arrays in batch.edges.items():
            self._add(fields, batch, relation, ("edges", ":".join(relation)), arrays)
        for name, array in batch.seeds.items():
            called = name if name in _OF_SEEDS else "seed_" + name
            fields.column(None, called, array, batch.dtypes["seeds", "", name])
        fields.extras(batch)
        fields.value(None, "number", batch.number)
        fields.value(None, "keep_chance", batch.keep_chance)
        fields.value(None, "graph_version", batch.graph_version)
        return self.features.start(batch, fields)

    def _add(
        self,
        fields: Fields,
        batch: Batch,
        place: Place,
        frame: tuple[str, str],
        arrays: dict[str, NDArray[Any]],
    ) -> None:
        place = place if self._typed else None
        for name, array in arrays.items():
            if name in _INDICES:
                fields.index(place, name, array)
            elif name == "batch_size":
                fields.value(place, name, int(array[0]))
            elif name in _COUNTS_BY_HOP:
                if batch.edge_order == "hop":
                    fields.value(place, name, array.tolist())
            else:
                clashes = not self._typed and frame[0] == "edges" and name in self._node_columns
                fields.column(place, "edge_" * clashes + name, array, batch.dtypes.get((*frame, name), ""))
