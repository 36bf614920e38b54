"""What PyG's loaders read once, when they are made, so that no later change reaches their batches."""

from __future__ import annotations

from typing import Any

import numpy as np


def snapshot(argument: Any) -> Any:
    """An argument with its own copy of each array, such as a mask of seeds."""
    if type(argument) in (list, tuple):
        return type(argument)(map(snapshot, argument))
    if isinstance(argument, np.ndarray):
        return argument.copy()
    return argument.detach().clone() if hasattr(argument, "detach") else argument
