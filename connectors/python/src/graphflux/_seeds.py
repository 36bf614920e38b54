"""Checks the seeds that a caller passes, and spells them as a seed table does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._names import Names, Owner
from ._stream import Stream

# More ids than this might not fit the 64 MiB of a plan.
MOST_IDS_IN_A_PLAN = 5_000_000


def as_array(values: Any) -> NDArray[Any]:
    """A copy, since the caller may go on to change a tensor."""
    return np.array(values.detach().cpu().numpy() if hasattr(values, "detach") else values)


def per_seed(values: Any, count: int, argument: str) -> NDArray[Any] | None:
    if values is None:
        return None
    array = as_array(values)
    if array.shape[:1] != (count,):
        raise ValueError(f"{argument} needs a row for each of {count} seeds, but has shape {array.shape}.")
    return array


def integers(array: NDArray[Any], argument: str) -> NDArray[np.int64]:
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise ValueError(f"{argument} must be a row of integers, not {array.dtype} of shape {array.shape}.")
    return array.astype(np.int64, copy=False)


def node_ids(names: Names, node_type: str, array: NDArray[Any], argument: str) -> NDArray[np.int64]:
    ids, count = integers(array, argument), names.info(node_type)["count"]
    wrong = ids[(ids < 0) | (ids >= count)]
    if wrong.size:
        raise ValueError(f"{argument} has the id {wrong[0]}, but ids run from 0 to {count - 1}.")
    return ids


def split_sizes(
    names: Names, asked: Sequence[tuple[Owner, Any]], argument: str
) -> tuple[str, dict[Owner, int]]:
    """The one split that these types are all given with, and its size in each."""
    splits = {"all" if split is None else split for _, split in asked if isinstance(split, str | None)}
    if len(splits) != 1 or not all(isinstance(split, str | None) for _, split in asked):
        raise ValueError(
            f"{argument}: seeds of several types are all of each type, or one split of each. Name the same"
            " split for every type, or make a loader for each."
        )
    split = splits.pop() or "all"
    sizes = {owner: names.split_size(owner, split, argument) for owner, _ in asked}
    if len(sizes) < len(asked):
        raise ValueError(f"{argument} names a type twice. Name each once.")
    return split, sizes


def by_type(sizes: dict[Owner, int], positions: NDArray[Any]) -> Iterator[tuple[Owner, Any, int]]:
    """Each type, its rows among a batch's seeds, and the position of its first seed in the list."""
    first = 0
    for owner, size in sizes.items():
        rows = slice(None) if len(sizes) == 1 else (positions >= first) & (positions < first + size)
        yield owner, rows, first
        first += size


def table_keys(names: Names, node_type: str, ids: NDArray[np.int64]) -> NDArray[Any]:
    """A seed table names nodes by key. Where a store has keys of its own, the worker tells them."""
    if "key" not in names.info(node_type)["columns"] or not ids.size:
        return ids.astype(np.int32)
    distinct, places = np.unique(ids, return_inverse=True)
    keys = []
    for first in range(0, len(distinct), MOST_IDS_IN_A_PLAN):
        plan = {
            "ids": distinct[first : first + MOST_IDS_IN_A_PLAN].tolist(),
            "node_type": node_type,
            "fanout": [0],
            "columns": ["key"],
            "batch_size": 1 << 16,
            "shuffle": False,
            "visible": ["all"],
        }
        stream: Stream[Any] = Stream(names.source.workers, plan, commit=names.source.version)
        try:
            keys += [np.array(batch.nodes[node_type]["key"]) for batch in stream]
        finally:
            stream.close()
    found: NDArray[Any] = np.concatenate(keys)[places]
    return found
