"""PyG's loaders as base classes, and what stands in for them where PyG is absent."""

from __future__ import annotations

import functools
import warnings
from typing import Any

from ._output import has_pyg


class _WithoutTorch:
    """The little of torch's DataLoader that a loader of numpy arrays needs."""

    def __init__(self, dataset: Any, batch_size: int = 1, drop_last: bool = False, **others: Any) -> None:
        if others.get("sampler") is not None:
            raise ValueError("sampler needs torch and torch_geometric. Install both, or pass batch_sampler.")
        vars(self).update(others, dataset=dataset, batch_size=batch_size, drop_last=drop_last)

    def __len__(self) -> int:
        return len(vars(self)["batch_sampler"])


def torch_loader() -> Any:
    if not has_pyg():
        return _WithoutTorch
    import torch

    return torch.utils.data.DataLoader


def pyg_loader(name: str) -> Any:
    if not has_pyg():
        return _WithoutTorch
    import torch_geometric

    return getattr(torch_geometric.loader, name)


@functools.cache
def say_once(loader: str, reason: str) -> None:
    warnings.warn(f"{loader} runs PyG's own code, at PyG's speed, since {reason}.", stacklevel=1)
