"""Small batches of whole graphs, cut from the joined arrays in this process.

That takes less time than a request to a worker, and gives the same batches in the same order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._contents import Contents
from ._graph_list import rows_of
from ._seed_order import seed_order
from ._stream import EpochPosition
from ._window import Position

_MOST_BYTES = 1 << 20


def is_small(contents: Contents, batch_size: int) -> bool:
    """Whether it is a list of graphs, with batches that a worker's threads would not copy sooner."""
    parts = contents.parts.values()
    arrays = [column.values for part in parts for column in part.columns.values()]
    size = sum(array.nbytes for array in [*arrays, *(part.edge_index for part in parts)] if array is not None)
    count = contents.parts[""].count if "" in contents.parts else 0
    return count > 0 and size * min(batch_size, count) <= _MOST_BYTES * count


class InProcess(EpochPosition):
    """What a loader uses of a Stream. Only a state needs a worker, which names the plan and the graph."""

    notices = ()

    def __init__(
        self,
        contents: Contents,
        plan: Mapping[str, Any],
        prepare: Callable[[Any], Any],
        on_worker: Callable[[], Any],
    ) -> None:
        self._contents, self._plan, self._prepare, self._on_worker = contents, plan, prepare, on_worker
        self._count: int = contents.parts[""].count
        self._dtypes = {
            (
                *(
                    ("edges", ":".join(owner))
                    if isinstance(owner, tuple)
                    else ("nodes" if owner else "seeds", owner)
                ),
                name,
            ): column.dtype
            for owner, part in contents.parts.items()
            for name, column in part.columns.items()
        }

    def __len__(self) -> int:
        whole, rest = divmod(self._count, int(self._plan["batch_size"]))
        return whole + bool(rest and not self._plan["drop_last"])

    def __iter__(self) -> Iterator[Any]:
        return self._from(self._begin())

    def _from(self, start: Position) -> Iterator[Any]:
        size, is_shuffled = self._plan["batch_size"], self._plan["shuffle"]
        order = (
            seed_order(self._count, self._plan["seed"], start.epoch)
            if is_shuffled
            else np.arange(self._count)
        )
        for after in range(start.number + 1, len(self) + 1):
            started = self._one(order[(after - 1) * size : after * size], start.epoch)
            self._position = (
                Position(start.epoch, after) if after < len(self) else Position(start.epoch + 1, 0)
            )
            yield started

    def _of_seeds(self, batches: Iterable[NDArray[Any]]) -> Iterator[Any]:
        epoch = self._begin().epoch
        return (self._one(graphs, epoch) for graphs in batches)

    def _one(self, graphs: NDArray[Any], epoch: int) -> Any:
        frames: dict[Any, dict[str, NDArray[Any]]] = {}
        for owner, part in self._contents.parts.items():
            assert part.ptr is not None
            rows, ptr = rows_of(part.ptr, graphs)
            frame = frames[owner] = {
                name: column.values.take(rows, 0)
                for name, column in part.columns.items()
                if name in self._plan["columns"]
            }
            counts = np.diff(frame.setdefault("ptr", ptr))
            if part.edge_index is None:
                frame["batch"] = np.repeat(np.arange(len(graphs)), counts)
            else:
                starts = np.stack([frames[end]["ptr"][:-1] for end in owner[::2]])
                frame["edge_index"] = part.edge_index.take(rows, 1) + np.repeat(starts, counts, 1)
        seeds = frames.pop("") | {"g_id": graphs}
        sample = SimpleNamespace(
            seeds=seeds, nodes=frames, edges=frames, dtypes=self._dtypes, sampled_on="cpu"
        )
        return self._prepare(sample)

    def state_dict(self) -> dict[str, Any]:
        stream = self._on_worker()
        stream._position = self._position
        return dict(stream.state_dict())

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        stream = self._on_worker()
        stream.load_state_dict(state)
        self._go_to(stream._start)

    def close(self) -> None:
        self._prepare = _closed


def _closed(sample: Any) -> None:
    raise ValueError("The loader is closed. Make a new one.")
