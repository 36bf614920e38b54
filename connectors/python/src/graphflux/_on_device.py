"""An array that a GPU made, in the place of a numpy array."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._device_pool import DeviceLease
from ._pool import Lease


class OnDevice:
    """It is complete, so no stream has to wait for it. `np.asarray` reads it to the host, once.

    `origin` is the block of the sample that it belongs to.
    """

    def __init__(
        self,
        lease: DeviceLease,
        offset: int,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        origin: Lease | None,
    ) -> None:
        self.address = lease.address + offset
        self.shape = shape
        self.dtype = dtype
        self.itemsize = dtype.itemsize
        self.size = math.prod(shape)
        self.nbytes = self.size * dtype.itemsize
        self.origin = origin
        self._lease = lease
        self._on_host: NDArray[Any] | None = None

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if self._on_host is None:
            read, gpu = np.empty(self.shape, self.dtype), self._lease.gpu
            gpu.copy_now(read.ctypes.data, self.address, self.nbytes, gpu.read_stream)
            self._on_host = read
        return self._on_host.astype(dtype or self.dtype, copy=bool(copy))
