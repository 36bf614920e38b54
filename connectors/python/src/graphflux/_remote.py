"""A plan's requests to one worker: sending the plan and its table, and receiving a batch."""

from __future__ import annotations

import base64
import json
import threading
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any, TypeVar
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch
from ._errors import GraphFluxError
from ._held import NOTHING, Announcer, Held
from ._http import Call, Connections, Refusal
from ._message import read_message
from ._pool import Buffer, Lease, Pool
from ._schema import Schema
from ._segment import START, Notice, may_map
from ._service import (
    LOG,
    Ask,
    NamedSampler,
    Receiver,
    pin_sampler,
    read_counts,
    read_plan_id,
    receive,
    refuse_past_budget,
)
from ._table import SeedTable
from ._workers import FAULTS, explain

T = TypeVar("T")

_LARGEST_PLAN = 64 << 20
MOST_RESENDS = 3  # Other clients may push a plan or table out again before the request that follows it.


@dataclass(frozen=True)
class Receipt:
    """A worker's answer to a plan. Workers with equal receipts make equal batches."""

    id: str
    batches: int
    version: str
    sampler: int
    named: NamedSampler | None
    message: bytes
    reads: str = field(compare=False)
    threads: int = field(compare=False)
    notices: tuple[str, ...] = field(compare=False)
    schema: Schema = field(compare=False)
    graph: dict[str, Any] = field(compare=False)

    @property
    def vote(self) -> Hashable:
        return self.version, self.sampler, self.named

    @staticmethod
    def read(answer: Mapping[str, Any], graph: dict[str, Any], sampler_name: Any) -> Receipt:
        plan_id = read_plan_id(answer)
        batches, sampler, threads = read_counts(answer, "batches", "sampler", "threads")
        try:
            version = answer["graph"]
            if version != graph["version"]:
                raise Refusal(409, "it has another graph. Serve the same store on every worker")
            reads = str(answer.get("reads", version))
            texts = answer.get("notices", ())
            notices = tuple(map(read_message, texts, answer.get("notice_parts") or [None] * len(texts)))
            message = base64.b64decode(answer["schema"])
        except (KeyError, TypeError):
            raise ValueError("it is not the answer to a plan") from None
        schema, named = Schema(message), NamedSampler.read(sampler_name, answer)
        return Receipt(
            plan_id, batches, version, sampler, named, message, reads, threads, notices, schema, graph
        )


_SECONDS_UNSHARED = 30  # A segment may have been out of reach only because its worker had just ended.


class PlanSender:
    """Gives workers a plan, and its seed table to those that lack it."""

    def __init__(self, plan: Mapping[str, Any], seed_table: Mapping[str, NDArray[Any]] | None) -> None:
        keys = dict(plan)
        self._table = None if seed_table is None else SeedTable(seed_table)
        if self._table is not None:
            if keys.setdefault("seed_table", self._table.hash) != self._table.hash:
                raise ValueError("seed_table: The plan holds the hash of another table. Leave that key out.")
        elif "seed_table" in keys:
            raise ValueError("seed_table: The plan holds only its table's hash. Give the table too.")
        self._sampler_name = keys.get("sampler")
        self._plan = as_json(keys)
        if len(self._plan) > _LARGEST_PLAN:
            raise ValueError("A plan takes at most 64 MiB. Pass long lists of seeds as a seed table.")

    def open(self, worker: Connections, call: Call, graph: dict[str, Any]) -> Receipt:
        """Sends the plan for whichever sampler the worker has."""
        return self.send(worker, call, graph, f"graph={quote(graph['version'], safe='')}", None)

    def route(self, worker: Connections, pinned: Receipt, pool: Pool, share: bool) -> Remote:
        return Remote(worker, self, pinned, pool, share)

    def send(
        self,
        worker: Connections,
        call: Call,
        graph: dict[str, Any],
        versions: str,
        named: NamedSampler | None,
    ) -> Receipt:
        plan, uploads = pin_sampler(self._plan, named), 0
        while True:
            try:
                answer = worker.json(call, f"POST /v1/plans?{versions}", plan)
                return Receipt.read(answer, graph, self._sampler_name)
            except Refusal as refusal:
                if refusal.status != 404 or self._table is None or uploads == MOST_RESENDS:
                    raise
            uploads += 1
            worker.json(call, f"PUT /v1/tables/{self._table.hash}", self._table.stream)


def as_json(keys: Mapping[str, Any]) -> bytes:
    return json.dumps(keys, separators=(",", ":"), default=_plain).encode()


def _plain(value: Any) -> object:
    if isinstance(value, np.ndarray | np.generic) or hasattr(value, "detach"):
        return value.tolist()
    if isinstance(value, datetime) and value.tzinfo is not None:
        return value.astimezone(timezone.utc).isoformat().replace("+00:00", "Z")
    if isinstance(value, datetime):
        raise ValueError(f"The time {value} has no time zone. Give it one.")
    raise ValueError(f"A plan or request must be JSON, which cannot hold a {type(value).__name__}.")


class Remote:
    """The Route that fetches one plan's batches from one worker."""

    def __init__(self, worker: Connections, sender: PlanSender, pinned: Receipt, pool: Pool, share: bool):
        self.worker = worker
        self._sender = sender
        self._pinned = pinned
        self._pool = pool
        self._share = share
        self._share_from = 0.0
        self._versions = f"graph={quote(pinned.version, safe='')}&sampler={pinned.sampler}"
        self._sending = threading.Lock()
        self._sendings = 0
        self._announcer = Announcer(worker)
        self._receiver = Receiver(pool)
        self._cut = NOTHING.hash, pinned.schema

    def join(self, call: Call) -> int:
        receipt = self._sender.send(self.worker, call, self._pinned.graph, self._versions, self._pinned.named)
        if receipt != self._pinned:
            raise Refusal(409, "it makes other batches of the plan. Run the same release on every worker")
        return receipt.threads

    def fetch(self, call: Call, ask: Ask) -> tuple[Batch, Lease]:
        plan, epoch, number = self._pinned, ask.epoch, ask.number
        # A detail is the seeds that the client chose, and such a batch may have any number.
        method, count = ("GET", plan.batches) if ask.detail is None else ("POST", number + 1)
        target = f"{method} /v1/plans/{plan.id}/epochs/{epoch}/batches/{number % count}?{self._versions}"
        while not (received := self._with_plan(call, lambda: self._ask(call, target, ask))):
            pass
        lease, message, held = received
        return Batch(self._schema(held), message, plan.graph, epoch, number, count, held), lease

    def read_program(self, path: str, into: memoryview | None = None) -> memoryview:
        """The program by which a GPU draws the plan, or what lies at a path under it.

        Raises ``ValueError`` with the reason if no GPU can.
        """
        call = Call()

        def read() -> memoryview:
            with self.worker.request(
                call, f"GET /v1/plans/{self._pinned.id}/program{path}?{self._versions}"
            ) as response:
                body = memoryview(bytearray(response.length)) if into is None else into
                if response.length != len(body):
                    raise OSError("a piece of its edges has another size than its program gives")
                response.read_into(body)
                return body

        try:
            return self._with_plan(call, read)
        except FAULTS as fault:
            if isinstance(fault, Refusal) and fault.status == 400:
                raise ValueError(*fault.args) from None
            raise GraphFluxError(explain(self.worker, fault)) from None

    def _with_plan(self, call: Call, ask: Callable[[], T]) -> T:
        """Asks again if the worker has forgotten the plan."""
        resends = 0
        while True:
            sendings = self._sendings
            try:
                return ask()
            except Refusal as refusal:
                if refusal.status != 404 or resends == MOST_RESENDS:
                    raise
                resends += 1
                # All requests in flight learn at once that the plan was forgotten, and one sends it.
                with self._sending:
                    if sendings == self._sendings:
                        self.join(call)
                        self._sendings += 1

    def _schema(self, held: Held) -> Schema:
        """That of the samples which leave these rows out."""
        if held is NOTHING:
            return self._pinned.schema
        name, schema = self._cut
        if name != held.hash:
            schema = self._pinned.schema.with_missed(held.columns, held.draws_hops)
            self._cut = held.hash, schema
        return schema

    def _ask(self, call: Call, target: str, ask: Ask) -> tuple[Lease, NDArray[np.uint8], Held] | None:
        """Gives None if the worker must be asked again, because its segment cannot be used."""
        held, lease, header = ask.held, None, ""
        announced = self._announcer.header(call, held)
        if self._share and self.worker.is_local and time.monotonic() >= self._share_from:
            lease = self._pool.segment(self.worker)
            if lease is not None:
                # Without a ticket it is never used again, unless this request ends with a notice for it.
                header = f"GraphFlux-Share: {lease.buffer.ticket}\r\n"
                lease.buffer.ticket = ""
            elif may_map():
                header = "GraphFlux-Share: new\r\n"
        with self.worker.request(call, target, ask.detail or b"", header + announced) as response:
            held = self._announcer.honoured(response, held)
            ask.server_timing = response.headers.get("server-timing", "")
            if not header or not response.headers.get("content-type", "").startswith("application/json"):
                lease = None
                if held is NOTHING:
                    return *receive(response, self._pinned.schema, self._pool, lambda: ask.is_first), held
                schema, lease, message = self._receiver.receive(response, ask)
                if schema.fields != self._schema(held).fields:
                    raise ValueError("it does not have the plan's fields and those of the missed rows")
                return lease, message, held
            notice = Notice.read(response.json())
        refuse_past_budget(self._pool, notice.length)
        if lease is None or (lease.buffer.name, len(lease.buffer.memory)) != (
            notice.segment,
            notice.capacity,
        ):
            lease = None
            try:
                if notice.capacity > self._pool.budget:
                    raise OSError("its segments are larger than the budget")
                segment = Buffer(notice.map(), self.worker, notice.segment)
            except OSError as error:
                LOG.info("Worker %s sends its batches over the socket: %s.", self.worker.endpoint, error)
                self._share_from = time.monotonic() + _SECONDS_UNSHARED
                return None
            lease = self._pool.adopt(segment, ask.is_first)
        lease.buffer.ticket = notice.ticket
        return lease, lease.bytes(START, notice.length), held
