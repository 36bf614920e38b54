"""The interfaces through which a worker pool fetches batches for Stream, Follower or OnDemand."""

from __future__ import annotations

import json
import logging
import re
import struct
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch
from ._held import NOTHING, Held
from ._http import Call, Connections, Refusal, Response
from ._pool import Lease, Pool
from ._schema import Schema

LOG = logging.getLogger("graphflux")

_LARGEST_SAMPLE = 2 << 30
_LARGEST_SCHEMA = 64 << 20
_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"


class Ask:
    """A request for a batch. Only its route reads ``detail``. ``is_first``: the trainer needs it next."""

    def __init__(self, epoch: int, number: int, detail: Any) -> None:
        self.epoch = epoch
        self.number = number
        self.detail = detail
        self.is_first = False
        self.held: Held = NOTHING  # What the latest request says that the client holds.
        self.server_timing = ""  # That header of the latest answer.


class NamedSampler(NamedTuple):
    """The sampler that a plan names, in the version that a worker has."""

    name: str
    version: int

    @staticmethod
    def read(name: Any, answer: Mapping[str, Any]) -> NamedSampler | None:
        if answer.get("sampler_version") is None:
            return None
        if type(answer["sampler_version"]) is not int:
            raise ValueError("its sampler_version is no whole number")
        return NamedSampler(str(name), answer["sampler_version"])


def pin_sampler(plan: bytes, named: NamedSampler | None) -> bytes:
    """The plan that a worker with another version of the sampler refuses."""
    if named is None:
        return plan
    return json.dumps(json.loads(plan) | {"sampler_version": named.version}, separators=(",", ":")).encode()


class Terms(Protocol):
    """A worker's answer to the opening handshake. Workers with equal terms make equal batches."""

    @property
    def threads(self) -> int: ...

    @property
    def vote(self) -> Hashable: ...

    @property
    def named(self) -> NamedSampler | None: ...


P = TypeVar("P", bound=Terms)


class Route(Protocol):
    """One worker, as a source of batches."""

    worker: Connections

    def join(self, call: Call) -> int:
        """Checks that it meets the terms, and gives its threads."""

    def fetch(self, call: Call, ask: Ask) -> tuple[Batch, Lease]:
        """Gets and checks a batch."""


class Service(Protocol[P]):
    def open(self, worker: Connections, call: Call, graph: dict[str, Any]) -> P: ...

    def route(self, worker: Connections, pinned: P, pool: Pool, share: bool) -> Route: ...


def read_plan_id(answer: Mapping[str, Any]) -> str:
    plan_id = answer.get("id")
    if not isinstance(plan_id, str) or not re.fullmatch("[0-9a-f]{1,64}", plan_id):
        raise ValueError("it is not the answer to a plan")
    return plan_id


def read_counts(answer: Mapping[str, Any], *keys: str) -> list[int]:
    counts: list[Any] = [answer.get(key) for key in keys]
    if any(type(count) is not int or count < 0 for count in counts):
        raise ValueError(f"it lacks one of the counts {', '.join(keys)}")
    return counts


def receive(
    response: Response, schema: Schema, pool: Pool, first: Callable[[], bool]
) -> tuple[Lease, NDArray[np.uint8]]:
    """Reads an Arrow stream of one sample, whose schema's bytes are known."""
    length = response.length - len(schema.message) - len(_END_OF_STREAM)
    refuse_past_budget(pool, length)
    if length <= 0 or response.read(len(schema.message)) != schema.message:
        raise ValueError("it is not an Arrow stream with the plan's schema and a length")
    return _sample(response, length, pool, first())


class Receiver:
    """Reads samples that each come with a schema of their own, which is mostly that of the last."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._schema: Schema | None = None

    def receive(self, response: Response, ask: Ask) -> tuple[Schema, Lease, NDArray[np.uint8]]:
        ask.server_timing = response.headers.get("server-timing", "")
        head = response.read(8) if response.length > 8 else bytes(8)
        marker, size = struct.unpack("<iI", head)
        length = response.length - 8 - size - len(_END_OF_STREAM)
        if marker != -1 or size > _LARGEST_SCHEMA or length <= 0:
            raise ValueError("it is not an Arrow stream with a schema and a length")
        refuse_past_budget(self._pool, length)
        described, schema = head + response.read(size), self._schema
        if schema is None or schema.message != described:
            schema = self._schema = Schema(described)
        return schema, *_sample(response, length, self._pool, ask.is_first)


def graph_of(response: Response) -> dict[str, Any]:
    """What an answer tells of the graph that was sampled."""
    if "graphflux-graph" not in response.headers:
        raise ValueError("it names no graph version")
    return {"version": response.headers["graphflux-graph"]}


def _sample(response: Response, length: int, pool: Pool, first: bool) -> tuple[Lease, NDArray[np.uint8]]:
    lease = pool.private(length, first)
    message = lease.bytes(0, length)
    response.read_into(message.data)
    if response.read(len(_END_OF_STREAM)) != _END_OF_STREAM:
        raise ValueError("it is not a whole Arrow stream")
    return lease, message


def refuse_past_budget(pool: Pool, length: int) -> None:
    limit = min(pool.budget, _LARGEST_SAMPLE)
    if length > limit:
        advice = "Lower" if limit == _LARGEST_SAMPLE else "Raise memory=, or lower"
        raise Refusal(
            500,
            f"it announced a batch of {length:,} bytes, past the budget of {limit:,}."
            f" {advice} batch_size or the fanout (num_neighbors)",
        )
