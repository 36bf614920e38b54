"""The last step of a conversion: from named arrays to the object that a loader yields."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from ._device import Uploader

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


class Fields:
    """The attributes of one batch. Of two with the same place and name, the later one stays."""

    def __init__(self) -> None:
        self.arrays: dict[Key, NDArray[Any]] = {}
        self.values: dict[Key, Any] = {}
        # Values that must be read when the trainer asks, such as rows of a tensor that it learns.
        self.late: dict[Key, Callable[[], Any]] = {}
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

    def value(self, place: Place, name: str, value: Any) -> None:
        """Adds a value as it is. None removes the attribute, as in PyG."""
        self._forget((place, name))
        self.values[place, name] = value

    def _forget(self, key: Key) -> None:
        self.arrays.pop(key, None)
        self.values.pop(key, None)
        self.late.pop(key, None)
        self.widen.discard(key)
        self.bfloat16.discard(key)


def store_at(data: Any, place: Place) -> Any:
    if place is None:
        return data.stores[0]
    return data.get_node_store(place) if isinstance(place, str) else data.get_edge_store(*place)


def device_of(graph: Any) -> Any:
    """The GPU that some of a graph is on, if any, since PyG's batches are where the data is."""
    values = [] if graph is None else [value for store in graph.stores for value in store.values()]
    return next((value.device for value in values if getattr(value, "is_cuda", False) is True), None)


class Output:
    """Fills copies of a PyG object with tensors on a device, or else Arrays with numpy views."""

    def __init__(self, template: Any, device: Any, pin_memory: bool) -> None:
        self._template = template
        if template is None:
            if device is not None or pin_memory:
                raise ValueError("device and pin_memory need torch and torch_geometric. Install both.")
            return
        import torch

        self._uploader = Uploader(device)
        self._device = self._uploader.device
        # As in torch, there is nothing to pin for without an accelerator.
        self._pin = pin_memory and torch.cuda.is_available()

    def start(self, fields: Fields) -> Callable[[], Any]:
        """Does what a background thread can, and gives the rest for the trainer's thread to call."""
        if self._template is None:
            done = _as_arrays(fields)
            return lambda: done
        pending = self._uploader.upload(fields.arrays, fields.widen, fields.bfloat16)
        target, values, late = fields.target, fields.values, fields.late

        def finish() -> Any:
            data = self._fill(
                target, values | pending.tensors() | {key: read() for key, read in late.items()}
            )
            if self._device.type != "cpu":
                return data.to(self._device)
            return data.pin_memory() if self._pin else data

        if late or self._device.type != "cpu":
            return finish
        data = finish()
        return lambda: data

    def _fill(self, target: Any, attributes: dict[Key, Any]) -> Any:
        data = copy.copy(self._template) if target is None else target
        stores = {place: store_at(data, place) for place in dict.fromkeys(key[0] for key in attributes)}
        for (place, name), value in attributes.items():
            stores[place][name] = value
        return data


def _as_arrays(fields: Fields) -> Arrays:
    batch = Arrays()
    for (place, name), value in (fields.values | fields.arrays).items():
        if value is not None:
            (batch if place is None else batch.setdefault(place, Arrays()))[name] = value
    return batch
