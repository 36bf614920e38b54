"""Runs a worker's program on a GPU, as transport/PROTOCOL.md describes it. Nothing here knows its kernels."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping
from queue import SimpleQueue
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._cuda import Event, Gpu, OutOfMemory
from ._device_pool import DeviceLease
from ._errors import Differs
from ._parcel import MOST_GATHERED, aligned, too_large
from ._sizes import spell
from ._tables import Resident

Program = Mapping[str, Any]

_MOST_LANES = 4
_SHARE_OF_FREE = 1 / 4  # For the first lane. Further ones may take the square of it in all.


def other_batch(gpu: Gpu) -> Differs:
    return Differs(f"A batch that {gpu} sampled differs from the CPU's. Pass sample_on='cpu'.")


class Edges(Resident):
    """The edges that GPU sampling reads: in GPU memory, or in page-locked host memory."""

    def __init__(self, gpu: Gpu, program: Program, is_on_host: bool) -> None:
        super().__init__(gpu, max(1, program["graph_bytes"]), is_on_host)
        where = "page-locked host memory" if is_on_host else "its own memory"
        self.description = f"{spell(program['graph_bytes'])} of edges in {where}"

    def fill(self, program: Program, read_piece: Callable[[int, NDArray[np.uint8]], None]) -> None:
        """It stops if they are dropped."""
        for index, piece in enumerate(program["pieces"]):
            staging = np.empty(piece["bytes"], np.uint8)
            read_piece(index, staging)
            with contextlib.ExitStack() as in_use:
                if not self.use_until(in_use):
                    return
                self._gpu.copy_now(
                    self.address + piece["at"], staging.ctypes.data, len(staging), self._gpu.fill_stream
                )


class Drawn(NamedTuple):
    """The cells of one batch, and where in a buffer each output of the program lies."""

    cells: NDArray[np.int32]
    lease: DeviceLease
    offsets: list[int]


class _Lane(NamedTuple):
    stream: int
    scratch: int
    chain: int


class Lanes:
    """A lane is a stream, scratch memory and a CUDA graph, and draws one batch at a time.

    Unless it `is_asked` for, a lane that would take over its share of memory is a ``ValueError``. No thread
    may draw while it closes.
    """

    def __init__(self, gpu: Gpu, program: Program, edges: Edges, is_asked: bool) -> None:
        self.program = program
        self.edges = edges
        self._gpu = gpu
        self._idle: SimpleQueue[_Lane] = SimpleQueue()
        size, room = program["scratch_bytes"], gpu.free_bytes() * _SHARE_OF_FREE
        with contextlib.ExitStack() as made, contextlib.ExitStack() as in_use:
            if size > (room / _SHARE_OF_FREE if is_asked else room) or not edges.use_until(in_use):
                raise (OutOfMemory if is_asked else ValueError)(
                    f"The largest possible batch needs {spell(size)} to draw, which {gpu} cannot spare."
                )
            for _ in range(max(1, min(_MOST_LANES, int(room * _SHARE_OF_FREE // size)))):
                self._idle.put(self._new_lane(made))
            self.close = made.pop_all().close

    def draw(self, request: NDArray[np.uint8], take: Callable[[int, int], DeviceLease]) -> Drawn | None:
        """Sleeps until the batch is drawn. `take` gives a buffer of a size that a stream may write to.

        Gives None if the edges gave way to a batch that found no room.
        """
        lane = self._idle.get()
        try:
            return self._draw(lane, request, take)
        finally:
            self._idle.put(lane)

    def _new_lane(self, made: contextlib.ExitStack) -> _Lane:
        gpu = self._gpu
        scratch = gpu.allocate(self.program["scratch_bytes"])
        made.callback(gpu.call, "cuMemFree_v2", scratch)
        stream = gpu.new_stream()
        made.callback(gpu.call, "cuStreamDestroy_v2", stream)
        launches = self.program["launches"]
        chain = gpu.chain(
            [(each["kernel"], each["threads"], self._values(each, scratch, 0)) for each in launches]
        )
        made.callback(gpu.call, "cuGraphExecDestroy", chain)
        return _Lane(stream, scratch, chain)

    def _values(self, launch: Mapping[str, Any], scratch: int, output: int) -> list[int]:
        bases = 0, self.edges.address, scratch, output
        return [bases[each["base"]] + each["plus"] for each in launch["arguments"]]

    def _draw(
        self, lane: _Lane, request: NDArray[np.uint8], take: Callable[[int, int], DeviceLease]
    ) -> Drawn | None:
        gpu, outputs = self._gpu, self.program["outputs"]
        with contextlib.ExitStack() as running:
            if not self._start(lane, running):
                return None
            gpu.call("cuMemcpyAsync", lane.scratch, request.ctypes.data, len(request), lane.stream)
            gpu.call("cuGraphLaunch", lane.chain, lane.stream)
        cells = np.empty(self.program["cell_count"], np.int32)
        gpu.copy_now(cells.ctypes.data, lane.scratch + self.program["cells_at"], cells.nbytes, lane.stream)
        if not all(0 <= cells[each["cell"]] <= each["most"] for each in outputs):
            raise other_batch(gpu)
        sizes = [int(cells[each["cell"]]) * each["bytes_for_each"] for each in outputs]
        *offsets, end = np.cumsum([0, *map(aligned, sizes)]).tolist()
        if sum(sizes) >= MOST_GATHERED:
            raise too_large("ids and edge attributes", sum(sizes))
        # The edges are not in use here, since they may have to make room.
        lease = take(max(1, end), lane.stream)
        with contextlib.ExitStack() as running:
            if not self._start(lane, running):
                return None
            for launch, size, offset in zip(
                (each["launch"] for each in outputs), sizes, offsets, strict=True
            ):
                values = self._values(launch, lane.scratch, lease.address + offset)
                gpu.launch(launch["kernel"], min(launch["threads"], size), *values, stream=lane.stream)
        return Drawn(cells, lease, offsets)

    def _start(self, lane: _Lane, running: contextlib.ExitStack) -> bool:
        """Unless the edges are gone, keeps them until `running` closes, which waits for the lane's work."""
        if not self.edges.use_until(running):
            return False
        running.callback(lambda: Event(self._gpu, lane.stream).wait())
        return True
