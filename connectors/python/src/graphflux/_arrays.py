"""The arrays of data in memory, as the host imports them, and their hashes."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from ._contents import Contents

# A block that is converted stays in the processor's cache until it is hashed or sent.
_BLOCK_BYTES = 1 << 19
_INT32 = np.iinfo(np.int32)


def digest(array: NDArray[Any]) -> bytes:
    """A hash of an array's dtype, shape and values, whatever its strides are."""
    hashed = xxhash.xxh3_128(f"{array.dtype.str}{array.shape}".encode())
    for block in _blocks(array):
        hashed.update(_bytes(block))
    return hashed.digest()


class Arrays:
    """Views of all that a store would hold. `description` is what SentArrays.java reads."""

    def __init__(self, contents: Contents) -> None:
        self._arrays: dict[str, tuple[NDArray[Any], np.dtype[Any]]] = {}
        meta: dict[str, Any] = {"graphflux_npy": 1, "nodes": {}, "relations": {}}
        self.description: dict[str, Any] = {"meta": meta, "arrays": {}}
        for owner, part in contents.parts.items():
            entry: dict[str, Any] = {"count": part.count, "splits": {}, "columns": {}}
            for name, (_, dtype, values) in part.columns.items():
                column = {"array": self._add(values), "dtype": dtype, "shape": values.shape[1:]}
                entry["columns"][name] = column
            if owner == "":
                meta["graphs"] = entry | {"labels": {}}
                continue
            if part.ptr is not None:
                entry["ptr"] = self._add(part.ptr)
            if part.edge_index is None:
                meta["nodes"][owner] = entry
            else:
                entry["edge_index"] = self._add(part.edge_index, np.dtype(np.int32))
                meta["relations"][":".join(owner)] = entry

    def fingerprint(self) -> str:
        """The hash of the values that the arrays have now."""
        hashed = xxhash.xxh3_128(json.dumps(self.description).encode())
        for array, _ in self._arrays.values():
            hashed.update(digest(array))
        return hashed.hexdigest()

    def blocks(self, name: str, offset: int, size: int) -> Iterator[memoryview]:
        """The bytes of some whole rows of an array, in the dtype of its description."""
        array, sent = self._arrays[name]
        row = array[:1].size * sent.itemsize
        for block in _blocks(array[offset // row : (offset + size) // row]):
            if not np.can_cast(block.dtype, sent):
                for node in int(block.min()), int(block.max()):
                    if not _INT32.min <= node <= _INT32.max:
                        raise ValueError(
                            f"The graph cannot be stored: edge_index has node {node}, but ids are from 0"
                            f" to {_INT32.max}."
                        )
            yield _bytes(block.astype(sent, order="C", copy=False))

    def _add(self, array: NDArray[Any], dtype: np.dtype[Any] | None = None) -> str:
        name, sent = f"array{len(self._arrays)}", (dtype or array.dtype).newbyteorder("<")
        self._arrays[name] = array, sent
        entry = {"dtype": sent.str[1:], "shape": array.shape, "bytes": array.size * sent.itemsize}
        self.description["arrays"][name] = entry
        return name


def _blocks(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Small views that cover an array in C order."""
    if array.nbytes <= _BLOCK_BYTES:
        yield array
    elif rows := _BLOCK_BYTES // array[:1].nbytes:
        yield from (array[start : start + rows] for start in range(0, len(array), rows))
    else:
        for row in array:
            yield from _blocks(row)


def _bytes(block: NDArray[Any]) -> memoryview:
    return np.ascontiguousarray(block).reshape(-1).view(np.uint8).data
