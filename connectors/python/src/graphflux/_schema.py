"""The fields of a plan's samples, and where they lie in one sample's Arrow record batch."""

from __future__ import annotations

import copy
import math
import struct
from collections.abc import Collection
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

ELEMENTS: dict[str, np.dtype[Any]] = {
    name: np.dtype("uint16" if name == "bfloat16" else name)
    for name in (
        *("float16", "bfloat16", "float32", "float64"),
        *("uint8", "int8", "int16", "int32", "int64", "bool"),
    )
}

Frames = dict[tuple[str, str], dict[str, NDArray[Any]]]
"""A sample's arrays, by scope and owner and then by name."""


def hashed_text(text: str) -> bytes:
    encoded = text.encode()
    return struct.pack("<q", len(encoded)) + encoded


class Field(NamedTuple):
    place: tuple[str, str]
    name: str
    element: str
    dtype: np.dtype[Any] | None  # None for text.
    shape: tuple[int, ...]
    row_bytes: int
    dim_size: int
    rows_at: int  # Where its number of rows is in a header's arrays, as a list of numbers.
    values_at: int  # Where its values' offset and length are in a header's buffers, likewise.
    label: bytes  # What a digest takes before its rows.
    varies: bool  # Whether a row depends on its seed or batch, so that no table can hold it.


class Layout(NamedTuple):
    body: int
    arrays: tuple[int, ...]
    buffers: tuple[int, ...]


class Schema:
    """Parsed once for a plan, so that a sample costs one header and a view for each field."""

    def __init__(self, message: bytes) -> None:
        self.message = message
        self.fields: list[Field] = []
        self._arrays = self._buffers = 0
        try:
            arrow = pa.ipc.read_schema(pa.py_buffer(message))
            if arrow.metadata.get(b"graphflux.sample_version") != b"1":
                raise ValueError("its samples have another format version. Upgrade GraphFlux")
            for column in arrow:
                self._add(column)
        except (pa.ArrowException, OSError, KeyError, AttributeError, TypeError) as error:
            raise ValueError(f"its schema is not a sample's ({error})") from None
        order = arrow.metadata.get(b"graphflux.edge_order", b"hop")
        self.edge_order = {b"hop": "hop", b"destination": "destination"}.get(order, "given")
        self.is_turned = b"graphflux.direction" in arrow.metadata
        self._index()

    def with_missed(self, held: Collection[tuple[str, str]], has_request: bool) -> Schema:
        """The schema of samples that leave out rows of these node types and columns. It has no `message`."""
        longer = copy.copy(self)
        longer.message, longer.fields = b"", list(self.fields)
        for field in self.fields:
            if field.place[0] == "nodes" and (field.place[1], field.name) in held and not field.varies:
                longer._append("missed", field.place[1], field.name, "int32", (), -1, False)
        if has_request:
            longer._append("device", "", "request", "uint8", (), -1, False)
        longer._index()
        return longer

    def _index(self) -> None:
        self.dtypes = MappingProxyType({(*field.place, field.name): field.element for field in self.fields})
        self.indices = [field for field in self.fields if field.dim_size >= 0]
        self.places = list(dict.fromkeys(field.place for field in self.fields))
        self.types = [owner for scope, owner in self.places if scope == "node_type"]
        self.relations = {name: parse_relation(name) for scope, name in self.places if scope == "relation"}

    def _add(self, column: Any) -> None:
        keys = b"graphflux.scope", b"graphflux.owner", b"graphflux.name"
        scope, owner, name = (column.metadata[key].decode() for key in keys)
        item = column.type.value_field
        element = item.metadata[b"graphflux.dtype"].decode()
        shape = tuple(getattr(item.type, "shape", ()))
        dim_size = int(item.metadata.get(b"graphflux.dim_size", -1))
        ascends, varies = b"graphflux.sorted" in item.metadata, b"graphflux.varies" in column.metadata
        self._append(scope, owner, name, element, shape, dim_size, ascends, varies)

    def _append(
        self,
        scope: str,
        owner: str,
        name: str,
        element: str,
        shape: tuple[int, ...],
        dim_size: int,
        ascends: bool,
        varies: bool = False,
    ) -> None:
        dtype = None if element == "text" else ELEMENTS[element]
        kind = element + (str(list(shape)) if shape else "")
        kind += f" (below {dim_size})" if dim_size >= 0 else ""
        kind += " (sorted)" if ascends else ""
        rows_at = 2 * (self._arrays + 1)
        self._arrays += 3 if shape else 2
        self._buffers += 5 if shape or dtype is None else 4
        row_bytes = 0 if dtype is None else dtype.itemsize * math.prod(shape)
        label = b"".join(map(hashed_text, (scope, owner, name, kind)))
        values_at = 2 * (self._buffers - 1)
        self.fields.append(
            Field(
                (scope, owner),
                name,
                element,
                dtype,
                shape,
                row_bytes,
                dim_size,
                rows_at,
                values_at,
                label,
                varies,
            )
        )

    def layout(self, message: NDArray[np.uint8]) -> Layout:
        """Reads a record batch's header, which is a flatbuffer, and checks that its buffers lie inside."""
        try:
            marker, size = struct.unpack_from("<iI", message.data)
            header = message.data[8 : 8 + size]
            _, kind, batch, body_length = _slots(header, 0)
            rows, arrays, buffers, compression = _slots(header, batch)
            body = len(message) - 8 - size
            if not (
                marker == -1
                and size % 8 == 0
                and (kind and header[kind] == 3)
                and (body_length and struct.unpack_from("<q", header, body_length)[0] == body)
                and (rows and struct.unpack_from("<q", header, rows)[0] == 1)
                and not compression
            ):
                raise ValueError("it is not one whole, uncompressed record batch")
            found = _pairs(header, buffers, self._buffers)
            if any(at % 8 or at + length > body for at, length in zip(found[::2], found[1::2], strict=True)):
                raise ValueError("a buffer lies outside its record batch")
            return Layout(8 + size, _pairs(header, arrays, self._arrays), found)
        except (struct.error, IndexError):
            raise ValueError("a record batch's header points outside the message") from None

    def view(self, message: NDArray[np.uint8], layout: Layout) -> Frames:
        body, arrays, buffers = layout
        frames: Frames = {place: {} for place in self.places}
        for place, name, _, dtype, shape, row_bytes, _, rows_at, at, _, _ in self.fields:
            rows = arrays[rows_at]
            if dtype is None:
                frames[place][name] = _texts(name, rows, *raw(message, layout, at - 2, at))
            elif rows * row_bytes == buffers[at + 1] and rows < 1 << 31:
                frames[place][name] = np.ndarray((rows, *shape), dtype, message, body + buffers[at])
            else:
                raise ValueError(f"its field {name!r} has a wrong length")
        return frames


def raw(message: NDArray[np.uint8], layout: Layout, *places: int) -> list[memoryview]:
    """The bytes of the buffers at these places in a layout."""
    return [message.data[layout.body + layout.buffers[at] :][: layout.buffers[at + 1]] for at in places]


def parse_relation(owner: str) -> tuple[str, str, str]:
    source, _, rest = owner.partition(":")
    name, _, destination = rest.rpartition(":")
    return source, name, destination


def _slots(header: memoryview, pointer: int) -> list[int]:
    """Where the first four fields of a flatbuffer's table are, with 0 for one that is absent."""
    table = pointer + struct.unpack_from("<I", header, pointer)[0]
    vtable = table - struct.unpack_from("<i", header, table)[0]
    if vtable < 0:
        raise IndexError(vtable)
    count = min(4, struct.unpack_from("<H", header, vtable)[0] // 2 - 2)
    offsets = struct.unpack_from(f"<{count}H", header, vtable + 4)
    return [offset and table + offset for offset in offsets] + [0] * (4 - count)


def _pairs(header: memoryview, pointer: int, count: int) -> tuple[int, ...]:
    """A vector of pairs of numbers, read as unsigned so that a negative one is too large."""
    vector = pointer + struct.unpack_from("<I", header, pointer)[0]
    if not pointer or struct.unpack_from("<I", header, vector)[0] != count:
        raise ValueError("it does not have the fields of its schema")
    return struct.unpack_from(f"<{2 * count}Q", header, vector + 4)


def _texts(name: str, rows: int, offsets: memoryview, content: memoryview) -> NDArray[Any]:
    if len(offsets) != 4 * (rows + 1):
        raise ValueError(f"its field {name!r} has a wrong length")
    try:
        texts = pa.StringArray.from_buffers(rows, pa.py_buffer(offsets), pa.py_buffer(content))
        texts.validate(full=True)
    except pa.ArrowException:
        raise ValueError(f"its field {name!r} is not text") from None
    return np.require(texts.to_numpy(zero_copy_only=False), requirements="W")
