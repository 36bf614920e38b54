"""A seed table's hash, and its Arrow stream."""

from __future__ import annotations

import hashlib
import math
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ._schema import ELEMENTS, hashed_text

_LARGEST = 256 << 20
_MOST_COLUMNS = 1024
_LIMIT = (
    "seed_table: A seed table takes at most 256 MiB, in 1 to 1,024 columns."
    " Divide it, or store the seeds as a split."
)
_UNITS = {"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}


class SeedTable:
    """A copy of the user's columns."""

    def __init__(self, columns: Mapping[str, NDArray[Any]]) -> None:
        names = sorted(columns, key=lambda name: name.encode("utf-16-be"))
        arrays = [np.asarray(columns[name]) for name in names]
        size = sum(4 * each.size if each.dtype.kind in "OUT" else each.nbytes for each in arrays)
        if not 0 < len(names) <= _MOST_COLUMNS or size > _LARGEST:
            raise ValueError(_LIMIT)
        for name, array in zip(names, arrays, strict=True):
            if array.ndim == 0 or len(array) != len(arrays[0]):
                raise ValueError(f"seed_table: Column {name!r} must have one row for each seed.")
        digest = hashlib.sha256(struct.pack("<q", len(arrays[0])))
        converted = []
        for name, array in zip(names, arrays, strict=True):
            kind, content, column = _text(name, array) if array.dtype.kind in "OUT" else _numbers(name, array)
            digest.update(hashed_text(name) + hashed_text(kind))
            digest.update(content)
            converted.append(column)
        self.hash = digest.hexdigest()[:32]
        batch = pa.record_batch(converted, names=names)
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write_batch(batch)
        self.stream = memoryview(sink.getvalue())
        if len(self.stream) > _LARGEST:
            raise ValueError(_LIMIT)


def _text(name: str, array: NDArray[Any]) -> tuple[str, bytes, Any]:
    rows = array.tolist()
    if not all(isinstance(row, str) for row in rows):
        raise ValueError(f"seed_table: Column {name!r} must hold one str a row, or have a numeric dtype.")
    return "text", b"".join(map(hashed_text, rows)), pa.array(rows, pa.string())


def _numbers(name: str, array: NDArray[Any]) -> tuple[str, bytes, Any]:
    flat = np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1)
    if array.dtype.kind == "M" and array.ndim == 1:
        unit, step = np.datetime_data(array.dtype)
        if unit not in _UNITS or step != 1 or np.isnat(flat).any():
            raise ValueError(f"seed_table: Column {name!r} must have times in s, ms, us or ns, and no NaT.")
        return (
            f"int64 ({_UNITS[unit]})",
            flat.tobytes(),
            pa.array(flat.view("<i8"), pa.timestamp(unit, "UTC")),
        )
    kind = array.dtype.name
    if kind not in ELEMENTS or kind == "bfloat16" or 0 in array.shape[1:]:
        raise ValueError(
            f"seed_table: Column {name!r} is {kind}{list(array.shape[1:]) or ''}."
            " Convert it to floats, signed integers, uint8, bool or text, with at least one a row."
        )
    if kind == "bool":
        flat = flat.view(np.uint8) != 0
    column = pa.array(flat)
    if array.ndim > 1:
        shape = list(array.shape[1:])
        rows = pa.FixedSizeListArray.from_arrays(column, math.prod(shape))
        column = pa.ExtensionArray.from_storage(pa.fixed_shape_tensor(column.type, shape), rows)
        kind += str(shape)
    return kind, flat.tobytes(), column
