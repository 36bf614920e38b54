"""The last step of a conversion: from named arrays to the object that a loader yields."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _contents, _versions
from ._batch import Batch
from ._device import as_tensors, open_device
from ._handoff import Handoff
from ._parcel import Gather, Parcel

# Where an attribute sits: a node type or an edge type as PyG names it, or None for the object itself.
Place = str | tuple[str, ...] | None
Key = tuple[Place, str]


@functools.cache
def has_pyg() -> bool:
    try:
        import torch_geometric  # noqa: F401
    except ModuleNotFoundError as missing:
        if (missing.name or "").partition(".")[0] not in ("torch", "torch_geometric"):
            raise
        return False
    _versions.check("torch", "torch_geometric")
    return True


class Arrays(dict[Any, Any]):
    """Stands in for Data, HeteroData and their stores where PyG is absent: keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"The batch has no {name!r}. It has: {list(self)}.") from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


class Late(NamedTuple):
    """Rows of an attribute that stays in Python, which are indexed when the trainer asks for the batch."""

    value: Any
    axis: int
    ids: NDArray[Any]


class Fields:
    """The attributes of one batch. Of two with the same place and name, the later one stays."""

    def __init__(self) -> None:
        self.arrays: dict[Key, NDArray[Any]] = {}
        self.values: dict[Key, Any] = {}
        self.late: dict[Key, Late] = {}
        self.gathers: dict[Key, Gather] = {}
        self.widen: set[Key] = set()
        self.bfloat16: set[Key] = set()
        # The object to fill, if it is not a copy of the output's template.
        self.target: Any = None

    def index(self, place: Place, name: str, array: NDArray[Any]) -> None:
        """Adds an array that becomes an int64 tensor."""
        self.column(place, name, array)
        if array.itemsize != 8:
            self.widen.add((place, name))

    def column(self, place: Place, name: str, array: NDArray[Any], dtype: str = "") -> None:
        """Adds an array that becomes a tensor of its own type, or for text a list."""
        if array.dtype.kind in "OUT":
            self.value(place, name, array.tolist())
            return
        self._forget((place, name))
        self.arrays[place, name] = array
        if dtype == "bfloat16":
            self.bfloat16.add((place, name))

    def gather(self, place: Place, name: str, gather: Gather, dtype: str) -> None:
        """Adds a column that is put together on the GPU."""
        self._forget((place, name))
        self.gathers[place, name] = gather
        if dtype == "bfloat16":
            self.bfloat16.add((place, name))

    def value(self, place: Place, name: str, value: Any) -> None:
        """Adds a value as it is. None removes the attribute, as in PyG."""
        self._forget((place, name))
        self.values[place, name] = value

    def rows(self, place: Place, name: str, late: Late) -> None:
        """Adds rows of an attribute that stays in Python."""
        self.value(place, name, None)
        self.late[place, name] = late

    def extras(self, batch: Batch) -> None:
        """Adds the sampler's own arrays to the object itself. Those of int32 count as ids."""
        for name, array in batch.extras.items():
            if array.dtype == np.int32:
                self.index(None, name, array)
            else:
                self.column(None, name, array, batch.dtypes["extras", "", name])

    def _forget(self, key: Key) -> None:
        self.arrays.pop(key, None)
        self.values.pop(key, None)
        self.late.pop(key, None)
        self.gathers.pop(key, None)
        self.widen.discard(key)
        self.bfloat16.discard(key)


def store_at(data: Any, place: Place) -> Any:
    if place is None:
        return data.stores[0]
    return data.get_node_store(place) if isinstance(place, str) else data.get_edge_store(*place)


def all_attributes(data: Any) -> dict[Key, Any]:
    return {(store._key, name): value for store in data.stores for name, value in store.items()}


def device_of(values: Iterable[Any]) -> Any:
    """The GPU that one of the values is on, if any, since PyG's batches are where the data is."""
    return next((value.device for value in values if _contents.is_on_gpu(value)), None)


class Output:
    """Fills copies of a PyG object with tensors on a device, or else Arrays with numpy views."""

    def __init__(self, template: Any, device: Any, pin_memory: bool) -> None:
        self._template = template
        self.handoff: Handoff | None = None
        if template is None:
            if device is not None or pin_memory:
                raise ValueError("device and pin_memory need torch and torch_geometric. Install both.")
            return
        import torch

        self._device, self.handoff = open_device(device)
        # With no device named, a tensor that is gathered on a GPU stays there, as in PyG.
        self._is_named = device is not None
        # As in torch, there is nothing to pin for without an accelerator.
        self._pin = pin_memory and self._device.type == "cpu" and torch.cuda.is_available()

    def start(self, fields: Fields) -> Callable[[], Any]:
        """Does what a background thread can, and gives the rest for the trainer's thread to call."""
        if self._template is None:
            done = _as_arrays(fields)
            return lambda: done
        arrays: dict[Any, NDArray[Any]] = fields.arrays
        widen: set[Any] = fields.widen
        target, values, late, handoff = fields.target, fields.values, fields.late, self.handoff
        # A tensor that lies where the batch goes is indexed by ids that go with the batch.
        beside = {_IdsOf(key): each.ids for key, each in late.items() if _is_on(each.value, self._device)}
        parcel = Parcel(arrays | beside, widen | beside.keys(), fields.bfloat16, fields.gathers)
        if handoff is None:
            made = as_tensors(parcel, self._device)
            get_tensors = made.copy
        else:
            get_tensors = functools.partial(handoff.tensors, handoff.upload(parcel))

        def finish() -> Any:
            tensors = get_tensors()
            for key, each in late.items():
                tensors[key] = _select(each, tensors.pop(_IdsOf(key), None))
            data = self._fill(target, values | tensors)
            if self._is_named and (late or self._device.type != "cpu"):
                data = data.to(self._device)
            return data.apply(_pinned) if self._pin else data

        if late or handoff is not None or self._device.type != "cpu":
            return finish
        data = finish()
        return lambda: data

    def close(self) -> None:
        if self.handoff is not None:
            self.handoff.close()

    def _fill(self, target: Any, attributes: dict[Key, Any]) -> Any:
        data = copy.copy(self._template) if target is None else target
        stores = {place: store_at(data, place) for place in dict.fromkeys(key[0] for key in attributes)}
        for (place, name), value in attributes.items():
            stores[place][name] = value
        return data


class _IdsOf(NamedTuple):
    key: Key


def _is_on(value: Any, device: Any) -> bool:
    return hasattr(value, "index_select") and value.device == device


def _select(late: Late, index: Any) -> Any:
    import torch

    value, axis, ids = late
    if isinstance(value, np.ndarray):
        rows = value.take(np.asarray(ids), axis)
        return torch.from_numpy(rows) if rows.dtype.kind in "biufc" else rows
    if isinstance(value, list | tuple):
        return [value[row] for row in np.asarray(ids).tolist()]
    if index is None:
        index = torch.from_numpy(np.array(ids, np.int64)).to(value.device)
    return value.index_select(axis, index) if isinstance(value, torch.Tensor) else value[index]


def _pinned(tensor: Any) -> Any:
    return tensor if _contents.is_on_gpu(tensor) else tensor.pin_memory()


def _as_arrays(fields: Fields) -> Arrays:
    batch = Arrays()
    for (place, name), value in (fields.values | fields.arrays).items():
        if value is not None:
            (batch if place is None else batch.setdefault(place, Arrays()))[name] = value
    return batch
