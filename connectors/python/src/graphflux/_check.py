"""Checks a sample before native code follows its indices: every length, index and claimed order."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._held import Held
from ._schema import Frames, Schema

_MOST_HOPS = 64
_MOST_NODES = 1 << 31
_INT32 = np.dtype(np.int32)


def check(
    schema: Schema, frames: Frames, graph: Mapping[str, Any], epoch: int, number: int, held: Held
) -> None:
    """Raises ``ValueError`` at the first fault. A graph that grows has no counts to bound the node ids."""
    try:
        position = frames["position", ""]
        if position["epoch"].tolist() != [epoch] or position["number"].tolist() != [number]:
            raise ValueError("it is another batch than was asked for")
        seeds = len(frames["seeds", ""]["input_id"])
        _rows(frames["seeds", ""], seeds)
        ends = {name: _ends(frames["node_type", name], "num_sampled_nodes") for name in schema.types}
        hops = len(ends[schema.types[0]]) - 1
        for name, by_hop in ends.items():
            _expect(len(by_hop) == hops + 1 > 0, "num_sampled_nodes")
            in_graph = graph["node_types"][name]["count"] if "node_types" in graph else _MOST_NODES
            rows = frames["nodes", name]
            if missed := frames.get(("missed", name)):
                _missed(name, rows, missed, held)
                rows = {column: array for column, array in rows.items() if column not in missed}
            _nodes(rows, frames["node_type", name], by_hop, seeds, in_graph)
        _expect(all(owner in ends for scope, owner in frames if scope == "missed"), "missed")
        for owner, (source, _, destination) in schema.relations.items():
            whole = frames["relation", owner]
            _rows(frames.get(("edges", owner), {}), len(whole["edge_index"]) // 2)
            _edges(whole, ends[source], ends[destination], schema.edge_order)
        for field in schema.indices:
            index = frames[field.place][field.name]
            _expect(not index.size or (index.min() >= -1 and index.max() < field.dim_size), field.name)
    except (KeyError, IndexError, TypeError) as error:
        raise ValueError(f"it lacks a field, or has one of a wrong type ({error})") from None


def _nodes(
    rows: Mapping[str, NDArray[Any]],
    whole: Mapping[str, NDArray[Any]],
    ends: list[int],
    seeds: int,
    in_graph: int,
) -> None:
    count = len(rows["n_id"])
    _rows(rows, count)
    _within(rows["n_id"], in_graph, "n_id")
    _expect(ends[-1] == count, "num_sampled_nodes")
    ptr = whole.get("ptr")
    _expect(whole["batch_size"].tolist() == [ends[0] if ptr is None else seeds], "batch_size")
    if ptr is not None:
        _expect(ptr.shape == (seeds + 1,) and ptr[0] == 0 and ptr[-1] == count and _ascends(ptr), "ptr")
        graphs = np.repeat(np.arange(seeds, dtype=_INT32), np.diff(ptr))
        _expect(np.array_equal(rows["batch"], graphs), "batch")
    elif "batch" in rows:
        _within(rows["batch"], seeds, "batch")
    for name in "src_index", "dst_pos_index", "dst_neg_index":
        if name in whole:
            _expect(len(whole[name]) == seeds, name)
            _within(whole[name], count, name)


def _missed(
    node_type: str, rows: Mapping[str, NDArray[Any]], missed: Mapping[str, NDArray[Any]], held: Held
) -> None:
    """Each node's row must be in the sample or in its table, since a kernel would leave a gap as it is."""
    ids = rows["n_id"]
    for column, indices in missed.items():
        name = f"missed/{node_type}/{column}"
        _expect((node_type, column) in held.columns, name)
        _expect(indices.shape == (len(rows[column]),) and (indices[1:] > indices[:-1]).all(), name)
        _within(indices, len(ids), name)
        if (table := held.columns[node_type, column]) is not None:
            covered = table.holds(ids)
            covered[indices] = True
            _expect(covered.all(), name)


def _edges(whole: Mapping[str, NDArray[Any]], sources: list[int], targets: list[int], order: str) -> None:
    starts, stops = _halves(whole, "edge_index")
    ends = _ends(whole, "num_sampled_edges")
    _expect(len(ends) == len(sources) - 1, "num_sampled_edges")
    _expect(ends[-1] == len(starts) if ends else not len(starts) or order != "hop", "num_sampled_edges")
    if order == "given":
        _within(stops, targets[-1], "edge_index")
    elif len(stops):
        _expect(_ascends(stops) and stops[0] >= 0 and stops[-1] < targets[-1], "edge_index")
    if order == "hop":
        for hop, end in enumerate(ends):
            _expect(end == 0 or stops[end - 1] < targets[hop], "edge_index")
            _within(starts[ends[hop - 1] if hop else 0 : end], sources[hop + 1], "edge_index")
    else:
        _within(starts, sources[-1], "edge_index")
    if "edge_label_index" in whole:
        starts, stops = _halves(whole, "edge_label_index")
        _within(starts, sources[-1], "edge_label_index")
        _within(stops, targets[-1], "edge_label_index")
        _expect(len(whole["edge_label"]) == len(starts), "edge_label")


def _halves(whole: Mapping[str, NDArray[Any]], name: str) -> tuple[NDArray[Any], NDArray[Any]]:
    index = whole[name]
    _expect(index.dtype == _INT32 and index.ndim == 1 and len(index) % 2 == 0, name)
    return index[: len(index) // 2], index[len(index) // 2 :]


def _rows(frame: Mapping[str, NDArray[Any]], count: int) -> None:
    for name, column in frame.items():
        _expect(len(column) == count, name)


def _ends(whole: Mapping[str, NDArray[Any]], name: str) -> list[int]:
    """The running totals of counts by hop."""
    _expect(whole[name].size <= _MOST_HOPS + 1, name)
    counts = whole[name].tolist()
    _expect(not counts or min(counts) >= 0, name)
    return list(accumulate(counts))


def _within(index: NDArray[Any], bound: int, name: str) -> None:
    # As unsigned, a negative index is too large, so one pass checks both ends.
    _expect(index.dtype == _INT32 and (not index.size or int(index.view(np.uint32).max()) < bound), name)


def _ascends(values: NDArray[Any]) -> bool:
    return not (values[1:] < values[:-1]).any()


def _expect(holds: object, name: str) -> None:
    if not holds:
        raise ValueError(f"its field {name!r} has a wrong length, order or index")
