"""Finds the trainer's device, and makes tensors for any but a CUDA GPU."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._cuda import DRIVER_SETTING, driver
from ._handoff import Handoff
from ._parcel import Parcel

if TYPE_CHECKING:
    import torch


def open_device(given: torch.device | str | int | None) -> tuple[torch.device, Handoff | None]:
    """Where the tensors will be, and for a CUDA GPU the way there."""
    import torch

    try:
        device = torch.device("cpu" if given is None else given)
    except RuntimeError as error:
        raise ValueError(f"device={given!r} is not a device: {str(error).splitlines()[0]}") from None
    if device.type != "cuda":
        return device, None
    is_stand_in = bool(os.environ.get(DRIVER_SETTING)) and driver().is_stand_in
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if (device.index or 0) >= (driver().device_count if is_stand_in else count):
        raise ValueError(f"device={given!r} does not exist: torch sees {count} CUDA devices.")
    if is_stand_in:
        return torch.device("cpu"), Handoff(driver().gpu(device.index or 0), torch.device("cpu"))
    # Each thread has a current device of its own, and the caller's is the one meant.
    device = torch.device("cuda", torch.cuda.current_device() if device.index is None else device.index)
    # Torch for AMD's GPUs calls them cuda too.
    return device, None if torch.version.hip else Handoff(driver().gpu(device.index), device)


def as_tensors(parcel: Parcel, device: torch.device) -> dict[Any, torch.Tensor]:
    """On the CPU, a tensor that is not widened views its array, and so keeps it alive."""
    arrays, widen, bfloat16, _ = parcel
    # numpy widens on this thread, where torch would wake its thread pool and leave it spinning.
    wide = {key: a.astype(np.int64, copy=False) if key in widen else a for key, a in arrays.items()}
    return {key: _view(array, key in bfloat16).to(device) for key, array in wide.items()}


def _view(array: NDArray[Any], bfloat16: bool) -> torch.Tensor:
    import torch

    # torch has no read-only tensors, so a write would reach memory that must not change.
    if not array.flags.writeable:
        array = array.copy()
    if bfloat16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)
