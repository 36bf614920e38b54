"""One sample, as numpy arrays."""

from __future__ import annotations

import hashlib
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._check import check
from ._held import NOTHING, Held
from ._schema import Schema, raw


class Batch:
    """A sample whose arrays are writable views of one buffer, which is reused once nothing refers to it.

    Attributes:
        epoch: The epoch, from 0.
        number: The batch's number in its epoch, from 0.
        filler: Whether it only repeats a batch, so that all ranks take equally many steps.
        keep_chance: The chance with which a follower that thins kept each seed, and otherwise 1.
        graph_version: The version of the graph that it was sampled from.
        seeds: The arrays with a row for each seed.
        nodes: The arrays of each node type.
        edges: The arrays of each relation. ``edge_index`` and ``edge_label_index`` have the shape (2, n).
        extras: The sampler's own arrays, such as the walks of ``walk``.
        dtypes: The element type of each (scope, owner, name), which tells bfloat16 from its uint16.
        edge_order: ``hop`` if edges lie hop by hop and by destination, else ``destination`` or ``given``.
    """

    keep_chance = 1.0
    sampled_on = "cpu"

    def __init__(
        self,
        schema: Schema,
        message: NDArray[np.uint8],
        graph: Mapping[str, Any],
        epoch: int,
        number: int,
        count: int,
        held: Held = NOTHING,
    ) -> None:
        self._schema = schema
        self._message = message
        self._layout = schema.layout(message)
        frames = schema.view(message, self._layout)
        # Of a held column, the sample has only the rows at these local indices.
        self._held = held
        self._missed = {
            (owner, name): indices
            for (scope, owner), frame in frames.items()
            if scope == "missed"
            for name, indices in frame.items()
        }
        # If it has one, the sample has only its seeds.
        self._request = frames.get(("device", ""), {}).get("request")
        check(schema, frames, graph, epoch, number % count, held)
        self.epoch = epoch
        self.number = number
        self.filler = number >= count
        self.graph_version: str = graph["version"]
        self.dtypes: Mapping[tuple[str, str, str], str] = schema.dtypes
        self.edge_order: str = schema.edge_order
        self.seeds: dict[str, NDArray[Any]] = frames["seeds", ""]
        self.extras: dict[str, NDArray[Any]] = frames.get(("extras", ""), {})
        self.nodes: dict[str, dict[str, NDArray[Any]]] = {
            name: frames["nodes", name] | frames["node_type", name] for name in schema.types
        }
        self.edges: dict[tuple[str, str, str], dict[str, NDArray[Any]]] = {}
        for owner, relation in schema.relations.items():
            whole = frames["relation", owner]
            for name in "edge_index", "edge_label_index":
                if name in whole:
                    whole[name] = whole[name].reshape(2, len(whole[name]) // 2)
            self.edges[relation] = frames.get(("edges", owner), {}) | whole

    def digest(self) -> str:
        """A hash of names, types and values, as ``graphflux sample --format digest`` prints it."""
        digest = hashlib.sha256()
        for field in self._schema.fields:
            if field.place[0] != "position":
                digest.update(field.label + struct.pack("<q", self._layout.arrays[field.rows_at]))
                places = [field.values_at - 2, field.values_at] if field.dtype is None else [field.values_at]
                for buffer in raw(self._message, self._layout, *places):
                    digest.update(buffer)
        return digest.hexdigest()[:32]

    def __repr__(self) -> str:
        nodes = sum(len(arrays.get("n_id", ())) for arrays in self.nodes.values())
        return f"Batch(epoch={self.epoch}, number={self.number}, nodes={nodes})"
