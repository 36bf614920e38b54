"""Turns a batch's arrays into tensors on the trainer's device."""

from __future__ import annotations

from collections.abc import Mapping, Set
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import torch

K = TypeVar("K")


class Pending(Generic[K]):
    """Tensors whose copy to the device may still be under way."""

    def __init__(self, tensors: dict[K, torch.Tensor], copied: torch.cuda.Event | None = None) -> None:
        self._tensors = tensors
        self._copied = copied

    def tensors(self) -> dict[K, torch.Tensor]:
        """The tensors, for the calling thread's current stream. The host does not wait."""
        if self._copied is not None and self._tensors:
            import torch

            stream = torch.cuda.current_stream(next(iter(self._tensors.values())).device)
            stream.wait_event(self._copied)
            for tensor in self._tensors.values():
                # Or the side stream could have the memory back while this one still reads it.
                tensor.record_stream(stream)
        return self._tensors


class Uploader:
    """Moves batches to one device. Several threads may upload at once."""

    def __init__(self, device: torch.device | str | int | None) -> None:
        import torch

        try:
            self.device = torch.device("cpu" if device is None else device)
        except RuntimeError as error:
            raise ValueError(f"device={device!r} is no device: {str(error).splitlines()[0]}") from None
        self._stream: torch.cuda.Stream | None = None
        if self.device.type == "cuda":
            count = torch.cuda.device_count() if torch.cuda.is_available() else 0
            if (self.device.index or 0) >= count:
                raise ValueError(f"device={device!r} is not there: torch sees {count} CUDA devices.")
            if self.device.index is None:
                # Each thread has a current device of its own, and the caller's is the one meant.
                self.device = torch.device("cuda", torch.cuda.current_device())
            self._stream = torch.cuda.Stream(self.device)

    def upload(self, arrays: Mapping[K, NDArray[Any]], widen: Set[K], bfloat16: Set[K]) -> Pending[K]:
        """Starts the copies. `widen` become int64, and `bfloat16` hold that type's bits.

        On the CPU the other tensors view their arrays, and so keep them alive. For any other device
        the arrays are not needed after this call.
        """
        if self._stream is not None:
            return self._upload_pinned(self._stream, arrays, widen, bfloat16)
        # numpy widens on this thread, where torch would wake its thread pool and leave it spinning.
        wide = {key: a.astype(np.int64, copy=False) if key in widen else a for key, a in arrays.items()}
        return Pending({key: _view(array, key in bfloat16).to(self.device) for key, array in wide.items()})

    def _upload_pinned(
        self, stream: torch.cuda.Stream, arrays: Mapping[K, NDArray[Any]], widen: Set[K], bfloat16: Set[K]
    ) -> Pending[K]:
        import torch

        tensors = {}
        with torch.cuda.device(self.device), torch.cuda.stream(stream):
            for key, array in arrays.items():
                bits = array.view(np.int16) if key in bfloat16 else array
                # torch pools pinned memory, and lends a block again only when its copy has ended.
                pinned = torch.empty(bits.shape, dtype=_dtype(bits), device="cpu", pin_memory=True)
                np.copyto(pinned.numpy(), bits)
                tensor = pinned.to(self.device, non_blocking=True)
                if key in bfloat16:
                    tensor = tensor.view(torch.bfloat16)
                tensors[key] = tensor.long() if key in widen else tensor
            return Pending(tensors, stream.record_event())


def _view(array: NDArray[Any], bfloat16: bool) -> torch.Tensor:
    import torch

    # torch has no read-only tensors, so a write would reach memory that must not change.
    if not array.flags.writeable:
        array = array.copy()
    if bfloat16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def _dtype(array: NDArray[Any]) -> torch.dtype:
    return _view(np.empty(0, array.dtype), False).dtype
