"""Where the rows of a node column come from."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ._schema import ELEMENTS


class FeatureSource(Protocol):
    """Your own source of a node attribute, such as a feature store. Any object with these four members is
    one.

    Pass it as ``features={"x": source}``, or in a typed graph ``{("paper", "x"): source}``. The name may be
    new, or replace an attribute, which workers then do not send. GraphColumn is a graph's own attribute as a
    source, for yours to wrap.

    Rows must not change while a loader uses them, since it reads ahead and may cache them on a GPU. Gather a
    table that you are training in the step, as ``table[batch.n_id]``. Rows of another dtype or shape are an
    error.

    Attributes:
        dtype: The type of an element: a numpy or torch dtype, or a name such as ``"bfloat16"``.
        shape: The shape of one row; ``()`` for single numbers.
        version: Text that changes when the rows do. It is part of ``state_dict()``, and a state resumes only
            with the same version.
    """

    dtype: Any
    shape: Sequence[int]
    version: str

    def rows(self, ids: NDArray[np.int64]) -> Any:
        """A new array or tensor with a row for each node id.

        Several background threads of your process call it at once. Ids may repeat. In numpy, give bfloat16 as
        the uint16 of its bits.
        """


class CheckedSource:
    """Wraps a user's source, and checks its rows against its declared dtype, shape and version."""

    def __init__(self, source: FeatureSource, label: str) -> None:
        self.source = source
        self._label = f"features[{label}]"
        for member in "dtype", "shape", "version", "rows":
            if not hasattr(source, member):
                raise TypeError(
                    f"{self._label} has no {member!r}. Pass a graphflux.FeatureSource: an object with dtype,"
                    " shape, version and rows(ids)."
                )
        self.version = source.version
        if not isinstance(self.version, str):
            raise TypeError(f"{self._label}: version must be text, not {self.version!r}.")
        self.element = _element(source.dtype)
        if self.element not in ELEMENTS:
            raise ValueError(f"{self._label}: dtype must be one of {list(ELEMENTS)}, not {source.dtype!r}.")
        try:
            self.shape = tuple(map(operator.index, source.shape))
        except TypeError:
            self.shape = (0,)
        if min(self.shape, default=1) < 1:
            raise ValueError(
                f"{self._label}: shape is that of one row, such as (128,), not {source.shape!r}."
            )
        self.row_bytes = ELEMENTS[self.element].itemsize * math.prod(self.shape)

    def read_at(self, graph_version: None, ids: NDArray[Any]) -> NDArray[Any]:
        """Its rows are the same at every version of the graph."""
        return self.read(ids)

    def read(self, ids: NDArray[Any]) -> NDArray[Any]:
        dtype, shape = ELEMENTS[self.element], (len(ids), *self.shape)
        if not len(ids):
            return np.empty(shape, dtype)
        rows = self.source.rows(np.array(ids, np.int64))
        if self.source.version != self.version:
            raise ValueError(
                f"{self._label} went from version {self.version!r} to {self.source.version!r} under a loader."
                " Make a new loader."
            )
        if getattr(rows, "requires_grad", False):
            raise ValueError(
                f"{self._label} gave rows that require a gradient. Gather a table that is being learnt in the"
                " step, as table[batch.n_id]."
            )
        if not hasattr(rows, "dtype") or not hasattr(rows, "shape"):
            raise TypeError(f"{self._label} gave a {type(rows).__name__}. Return an array or a tensor.")
        if _element(rows.dtype) not in (self.element, dtype.name) or tuple(rows.shape) != shape:
            raise ValueError(
                f"{self._label} gave {_element(rows.dtype)} of shape {tuple(rows.shape)} for {len(ids)} ids,"
                f" but its dtype and shape promise {self.element} of shape {shape}."
            )
        if hasattr(rows, "detach"):
            import torch

            rows = (rows.view(torch.int16) if self.element == "bfloat16" else rows).numpy(force=True)
        array = np.asarray(rows)
        return array.view(dtype) if self.element == "bfloat16" else np.asarray(array, dtype)


def _element(dtype: Any) -> str:
    try:
        return str(np.dtype(dtype).name)
    except TypeError:
        return str(dtype).removeprefix("torch.")
