"""Turns a batch of whole graphs into what PyG's Batch.from_data_list would return."""

from __future__ import annotations

import copy
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch
from ._names import Names, Owner
from ._output import Fields, Key, Place, all_attributes, has_pyg, store_at

# For each attribute, where each graph's rows start, and what was added to each graph's values.
Parts = dict[Key, tuple[NDArray[Any], NDArray[Any]]]


class Collation:
    """The worker concatenates the attributes that need nothing more, and PyG collates the rest."""

    def __init__(
        self,
        names: Names,
        followed: Collection[str],
        excluded: Collection[str],
        wanted: Collection[str] | None,
    ) -> None:
        self._names = names
        self._graphs = names.source.original
        self._first = None if self._graphs is None else self._graphs[0]
        self._followed = list(followed)
        given = {} if self._first is None else all_attributes(self._first)
        names.check_attributes(wanted or (), (name for _, name in given))
        self._excluded = set(excluded)
        if wanted is not None:
            self._excluded |= {name for _, name in given} - {*wanted, "edge_index", "num_nodes"}
        self._columns = {
            owner: {column: name for column, name in columns.items() if name not in self._excluded}
            for owner, columns in names.gathered(["", *names.types], wanted).items()
        }
        self._relations = [
            relation
            for relation in names.source.edge_types
            if "edge_index" not in self._excluded and self._joins_edges(names.place(relation), given)
        ]
        joined = {
            (names.place(owner), name) for owner, each in self._columns.items() for name in each.values()
        }
        joined |= {(names.place(relation), "edge_index") for relation in self._relations}
        self._counted = [place for place, name in given if name == "num_nodes" and name not in self._excluded]
        rest = {name for _, name in given.keys() - joined} - self._excluded - {"num_nodes"}
        self._not_for_pyg = list({name for _, name in given} - rest) if rest else None
        self.template: Any = self._template() if has_pyg() else None

    def columns(self) -> list[str]:
        """What the plan has to gather."""
        return sorted({"e_id"}.union(*self._columns.values()))

    def _joins_edges(self, place: Place, given: dict[Key, Any]) -> bool:
        """Whether PyG would shift and join this edge_index as the worker does."""
        if self._first is None or (place, "edge_index") not in given:
            return self._first is None
        import torch
        from torch_geometric.data import Data, HeteroData

        edge_index = given[place, "edge_index"]
        if type(edge_index) is not torch.Tensor or edge_index.dtype is not torch.int64:
            return False
        own, base = type(self._first), HeteroData if self._names.source.typed else Data
        for rule in ("__inc__", "__cat_dim__"):
            ours, usual = getattr(own, rule), getattr(base, rule)
            for graph in self._graphs if ours is not usual else ():
                store = store_at(graph, place)
                call = (graph, "edge_index", store["edge_index"], store)
                if not np.array_equal(ours(*call), usual(*call)):
                    return False
        return True

    def _template(self) -> Any:
        from torch_geometric.data import Batch, Data, HeteroData

        if self._first is None:
            return Batch(_base_cls=HeteroData if self._names.source.typed else Data)
        return Batch(_base_cls=type(self._first)).stores_as(self._first)

    def convert(self, batch: Batch) -> Fields:
        fields, names = Fields(), self._names
        graph_ids = batch.seeds["g_id"]
        zeros = np.zeros(len(graph_ids), np.int64)
        parts: Parts = {}
        for column, name in self._columns[""].items():
            fields.column(None, name, batch.seeds[column], batch.dtypes["seeds", "", column])
            parts[None, name] = np.arange(len(graph_ids) + 1), zeros
        if self._first is None:
            fields.index(None, "g_id", graph_ids)
        for node_type in names.source.node_types:
            nodes, place = batch.nodes[node_type], names.place(node_type)
            fields.index(place, "batch", nodes["batch"])
            fields.index(place, "ptr", nodes["ptr"])
            for column, name in self._columns[node_type].items():
                fields.column(place, name, nodes[column], batch.dtypes["nodes", node_type, column])
                parts[place, name] = nodes["ptr"], zeros
        for node_type, name in names.added:
            parts[names.place(node_type), name] = batch.nodes[node_type]["ptr"], zeros
        for relation in names.source.edge_types:
            self._add_edges(fields, parts, batch, relation)
        if self._first is None:
            self._note_shifts(parts, batch)
        for (place, name), (ptr, _) in parts.items():
            if name in self._followed:
                fields.index(place, f"{name}_batch", np.repeat(np.arange(len(graph_ids)), np.diff(ptr)))
                fields.index(place, f"{name}_ptr", ptr)
        if self.template is not None:
            fields.target = self._target(batch, parts)
        return fields

    def _note_shifts(self, parts: Parts, batch: Batch) -> None:
        """Records what the worker added to a store's index columns, so that to_data_list() takes it off."""
        for field in batch._schema.fields:
            if field.varies:
                scope, text = field.place
                owner: Owner = batch._schema.relations[text] if scope == "edges" else text
                counted = owner[0] if isinstance(owner, tuple) else owner or next(iter(batch.nodes))
                if field.name in self._columns[owner]:
                    key = self._names.place(owner) if owner else None, self._columns[owner][field.name]
                    parts[key] = parts[key][0], batch.nodes[counted]["ptr"][:-1]

    def _add_edges(self, fields: Fields, parts: Parts, batch: Batch, relation: Owner) -> None:
        edges, place = batch.edges[relation], self._names.place(relation)
        starts = [batch.nodes[end]["ptr"][:-1] for end in relation[::2]]
        if (ptr := edges.get("ptr")) is None:
            # A worker's edges come graph by graph, but within each by destination, and models may count on
            # their own order.
            ptr = np.searchsorted(edges["edge_index"][1], batch.nodes[relation[2]]["ptr"])
            order = _given_order(edges["e_id"], ptr)
            edges = {
                name: edges[name].take(order, int(name == "edge_index"))
                for name in ("edge_index", *self._columns[relation])
            }
        if relation in self._relations:
            fields.index(place, "edge_index", edges["edge_index"])
            parts[place, "edge_index"] = ptr, starts[0] if place is None else np.stack(starts, 1)[..., None]
        for column, name in self._columns[relation].items():
            fields.column(place, name, edges[column], batch.dtypes["edges", ":".join(relation), column])
            parts[place, name] = ptr, np.zeros(len(ptr) - 1, np.int64)

    def _target(self, batch: Batch, parts: Parts) -> Any:
        """A PyG Batch that lacks only the worker's arrays, and can be taken apart again."""
        import torch
        from torch_geometric.data import Batch

        graph_ids = batch.seeds["g_id"].tolist()
        if self._not_for_pyg is None:
            target = copy.copy(self.template)
            target._num_graphs, target._slice_dict, target._inc_dict = len(graph_ids), {}, {}
        else:
            graphs = [self._graphs[place] for place in graph_ids]
            target = Batch.from_data_list(graphs, self._followed, self._not_for_pyg)
        for node_type in self._names.source.node_types:
            place = self._names.place(node_type)
            if place in self._counted:
                store, ptr = store_at(target, place), batch.nodes[node_type]["ptr"]
                store._num_nodes, store.num_nodes = np.diff(ptr).tolist(), int(ptr[-1])
        for table, side in ((target._slice_dict, 0), (target._inc_dict, 1)):
            for owner in self._names.types:
                _entries(table, self._names.place(owner))
            for (place, name), part in parts.items():
                _entries(table, place)[name] = torch.from_numpy(part[side].astype(np.int64))
        return target


def _entries(table: dict[Any, Any], place: Place) -> Any:
    return table if place is None else table.setdefault(place, {})


def _given_order(edge_ids: NDArray[Any], ptr: NDArray[Any]) -> NDArray[Any]:
    """The order that sorts each graph's edges by id. A graph's ids have no gaps, so nothing is compared."""
    order = np.empty(len(edge_ids), np.int64)
    counts = np.diff(ptr)
    starts, counts = ptr[:-1][counts > 0], counts[counts > 0]
    if len(starts):
        shifts = starts - np.minimum.reduceat(edge_ids, starts)
        order[edge_ids + np.repeat(shifts, counts)] = np.arange(len(edge_ids))
    return order
