"""Gives a sampled neighbourhood the attributes that PyG's loaders give it."""

from __future__ import annotations

import copy
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch
from ._contents import EdgeType
from ._names import Names, Owner
from ._output import Fields, Late, Place, device_of, has_pyg, store_at


class Subgraphs:
    """Converts all of a batch but the fields of its seeds."""

    def __init__(
        self,
        names: Names,
        subgraph: str,
        wanted: Collection[str] | None,
        names_sampler: bool = False,
        *,
        is_bare: bool = False,
    ) -> None:
        """If `is_bare`, a batch has only the data's own attributes, as Data.subgraph gives them."""
        source = names.source
        self._is_bare = is_bare
        names.check_attributes(wanted or (), ("n_id", "e_id"))
        self._names = names
        self._names_sampler = names_sampler
        self._columns = names.gathered(names.types, wanted)
        self._kept = {
            owner: {
                name: (value, self._axis(owner, name, value))
                for name, value in source.kept.get(owner, {}).items()
                if wanted is None or name in wanted
            }
            for owner in names.types
        }
        of_edges = [name for relation in source.edge_types for name in self._kept[relation]]
        if of_edges and subgraph == "bidirectional":
            raise ValueError(
                f"The edge attribute {of_edges[0]!r} stays in Python, and so has no value for the edges that"
                " subgraph_type='bidirectional' adds. Make it a dense tensor, or leave it out with columns=."
            )
        self._has_edge_ids = bool(of_edges) or (not is_bare and (wanted is None or "e_id" in wanted))
        self.template = self._template() if has_pyg() else None
        self._edgeless = {
            relation
            for relation in source.edge_types
            if source.typed
            and source.original is not None
            and "edge_index" not in source.original[names.place(relation)]
        }
        self._counted = {
            node_type
            for node_type in source.node_types
            if self.template is not None and "num_nodes" in store_at(self.template, names.place(node_type))
        }

    def columns(self) -> list[str]:
        """What the plan has to gather."""
        return sorted(set().union(*self._columns.values(), ["e_id"] if self._has_edge_ids else []))

    def device(self) -> Any:
        """The GPU that a batch goes to if none is named: that of a tensor which had to be stored."""
        source = self._names.source
        if source.original is None:
            return None
        return device_of(
            store_at(source.original, self._names.place(owner)).get(name)
            for owner in self._names.types
            for name in ("edge_index", *source.columns[owner].values())
        )

    def _axis(self, owner: Owner, name: str, value: Any) -> int:
        original = self._names.source.original
        axis = original.__cat_dim__(name, value, store_at(original, self._names.place(owner)))
        return axis if isinstance(axis, int) else 0

    def _template(self) -> Any:
        """The data's own class, with only what belongs to neither nodes nor edges."""
        from torch_geometric.data import Data, HeteroData

        source = self._names.source
        if source.original is None:
            return HeteroData() if source.typed else Data()
        template = copy.copy(source.original)
        for owner in self._names.types:
            store = store_at(template, self._names.place(owner))
            for name in ("edge_index", *source.columns.get(owner, {}).values(), *source.kept.get(owner, {})):
                del store[name]
        return template

    def convert(self, batch: Batch) -> Fields:
        fields, source = Fields(), self._names.source
        has_hops = batch.edge_order == "hop"
        for node_type in source.node_types:
            nodes, place = batch.nodes[node_type], self._names.place(node_type)
            if not self._is_bare:
                fields.index(place, "n_id", nodes["n_id"])
            self._add_attributes(fields, batch, node_type, place, ("nodes", node_type), nodes)
            if node_type in self._counted:
                fields.value(place, "num_nodes", len(nodes["n_id"]))
            if "batch" in nodes:
                fields.index(place, "batch", nodes["batch"])
            elif place is None and not self._is_bare:
                fields.value(place, "batch", None)
            if has_hops:
                fields.value(place, "num_sampled_nodes", nodes["num_sampled_nodes"].tolist())
        is_turned = batch._schema.is_turned
        for relation, own in source.edge_types.items():
            arrived, called = (_turned(relation), _turned(own)) if is_turned else (relation, own)
            edges, place = batch.edges[arrived], called if source.typed else None
            if relation in self._edgeless:
                continue
            fields.index(place, "edge_index", edges["edge_index"])
            if self._has_edge_ids and not self._is_bare:
                fields.index(place, "e_id", edges["e_id"])
            self._add_attributes(fields, batch, relation, place, ("edges", ":".join(arrived)), edges)
            if has_hops:
                fields.value(place, "num_sampled_edges", edges["num_sampled_edges"].tolist())
        fields.extras(batch)
        return fields

    def _add_attributes(
        self,
        fields: Fields,
        batch: Batch,
        owner: Owner,
        place: Place,
        frame: tuple[str, str],
        arrays: dict[str, NDArray[Any]],
    ) -> None:
        """As in PyG, an n_id or e_id of the data's own takes the place of the sampler's."""
        ids: Any = arrays.get("n_id" if frame[0] == "nodes" else "e_id")
        for column, name in self._columns[owner].items():
            fields.column(place, name, arrays[column], batch.dtypes[(*frame, column)])
        for name, (value, axis) in self._kept[owner].items():
            if self._names_sampler and (np.asarray(ids) < 0).any():
                raise ValueError(
                    f"The edge attribute {name!r} stays in Python, and so has no value for the edges that the"
                    " sampler adds. Make it a dense tensor on the CPU, or leave it out with columns=."
                )
            fields.rows(place, name, Late(value, axis, ids))
        for field in batch._schema.fields if self._names_sampler else ():
            if field.place == frame and field.varies and field.name not in self._columns[owner]:
                fields.column(place, field.name, arrays[field.name], field.element)


def _turned(relation: EdgeType) -> EdgeType:
    """What a relation is called when its edges point the other way."""
    source, name, destination = relation
    if source == destination:
        return relation
    return destination, name[4:] if name.startswith("rev_") and name[4:] else "rev_" + name, source
