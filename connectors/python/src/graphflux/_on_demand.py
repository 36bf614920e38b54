"""OnDemand: one batch for each request, around seeds that the caller names."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from ._batch import Batch
from ._client import Client
from ._errors import LARGEST, in_range
from ._http import Call, Connections, Refusal
from ._local import Jars
from ._pool import Lease, Pool
from ._remote import MOST_RESENDS, as_json
from ._service import Ask, NamedSampler, Receiver, graph_of, pin_sampler, read_counts, read_plan_id
from ._settings import DEFAULT_MEMORY

_LARGEST_BODY = 64 << 20


@dataclass(frozen=True)
class _Terms:
    id: str
    since: str = field(compare=False)  # The version that most workers had at the start.
    sampler: int
    threads: int = field(compare=False)
    named: NamedSampler | None

    @property
    def vote(self) -> Hashable:
        return self.since, self.sampler, self.named


class OnDemand(Client[_Terms]):
    """Samples one batch around the keys of each request, on a fixed or a live graph.

    Threads may share one. If a worker stalls, it asks another. Its batches have the fields that Follower
    describes, and the field ``known`` as ``seed_known``. It caches no features on a GPU.

    Args:
        data: Workers, their addresses, or a store's path.
        plan: A node or link plan's JSON. Its seeds, batch size and shuffle are ignored. It may name any
            sampler that takes seeds on demand.
        sampler_jars: Jars with your own samplers, for the worker that is started on a store.
        device: Where the tensors arrive.
        pin_memory: As in torch.
        raw: Whether to return the ``Batch`` that Stream yields, instead of PyG's objects.
        memory: The limit in bytes for a batch and idle buffers.
    """

    def __init__(
        self,
        data: Any,
        plan: Mapping[str, Any],
        *,
        sampler_jars: Jars | None = None,
        device: Any = None,
        pin_memory: bool = False,
        raw: bool = False,
        memory: int = DEFAULT_MEMORY,
    ) -> None:
        super().__init__(data, _Samples(plan), memory, device, pin_memory, raw, sampler_jars=sampler_jars)

    def sample(
        self,
        keys: Any = None,
        *,
        src: Any = None,
        dst: Any = None,
        time: Any = None,
        commit: int | None = None,
        draw: int = 0,
        unknown: str = "error",
        events: Sequence[Mapping[str, Any]] | None = None,
    ) -> Any:
        """One batch of these seeds, in their order. Unlike a loader's, the seeds are keys and not ids.

        Args:
            keys: The seeds of a node plan.
            src: With ``dst``, the seeds of a link plan.
            time: One time for all seeds, or one for each: numbers in the graph's unit, or datetimes with a
                time zone.
            commit: The commit to sample; by default the latest that the worker has.
            draw: Equal requests with equal draws give equal batches at one commit.
            unknown: For an unknown key: ``error``, or ``isolated`` for a node with no edges, whose
                ``seed_known`` is false.
            events: Node and edge events, as dictionaries, that are sampled but not stored.
        """
        seeds = {"keys": keys, "src": src, "dst": dst}
        for name, value in seeds.items():
            if isinstance(value, str | int):
                raise TypeError(f"{name} is a list of keys, such as [{value!r}].")
        draw = in_range("draw", draw, 0, LARGEST - 1)
        asked = {**seeds, "time": time, "commit": commit, "draw": draw, "unknown": unknown, "events": events}
        body = _body({name: value for name, value in asked.items() if value is not None})
        self._check_open()
        return self._output.start(self._worker_pool.fetch_now((0, draw, body)))()


def _body(keys: Mapping[str, Any]) -> bytes:
    body = as_json(keys)
    if len(body) > _LARGEST_BODY:
        raise ValueError("A plan or a request takes at most 64 MiB. Ask for fewer seeds at a time.")
    return body


class _Samples:
    """Once a worker has answered from a store that replaced the first, all must have that store."""

    def __init__(self, plan: Mapping[str, Any]) -> None:
        self.replacement: str | None = None
        self._plan = _body(plan)
        self._sampler_name = plan.get("sampler")

    def open(self, worker: Connections, call: Call, graph: dict[str, Any]) -> _Terms:
        return self.send(worker, call, graph["version"], None)

    def send(self, worker: Connections, call: Call, since: str, named: NamedSampler | None) -> _Terms:
        target = f"POST /v1/plans?seeds=none&since={quote(since, safe='')}"
        answer = worker.json(call, target, pin_sampler(self._plan, named))
        plan_id, (sampler, threads) = read_plan_id(answer), read_counts(answer, "sampler", "threads")
        return _Terms(plan_id, since, sampler, threads, NamedSampler.read(self._sampler_name, answer))

    def route(self, worker: Connections, pinned: _Terms, pool: Pool, share: bool) -> _Route:
        return _Route(worker, self, pinned, Receiver(pool))


class _Route:
    def __init__(self, worker: Connections, samples: _Samples, pinned: _Terms, receiver: Receiver) -> None:
        self.worker = worker
        self._samples = samples
        self._pinned = pinned
        self._receiver = receiver
        self._target = f"POST /v1/plans/{pinned.id}/samples?sampler={pinned.sampler}&since="

    @property
    def _since(self) -> str:
        return self._samples.replacement or self._pinned.since

    def join(self, call: Call) -> int:
        terms = self._samples.send(self.worker, call, self._since, self._pinned.named)
        if terms != self._pinned:
            raise Refusal(409, "it makes other batches of the plan. Run the same release on every worker")
        return terms.threads

    def fetch(self, call: Call, ask: Ask) -> tuple[Batch, Lease]:
        resends = 0
        while True:
            try:
                since = self._since
                with self.worker.request(call, self._target + quote(since, safe=""), ask.detail) as response:
                    schema, lease, message = self._receiver.receive(response, ask)
                graph = graph_of(response)
                if "graphflux-replaced" in response.headers and since == self._since:
                    self._samples.replacement = graph["version"]
                return Batch(schema, message, graph, 0, ask.number, LARGEST), lease
            except Refusal as refusal:
                if refusal.status != 404 or resends == MOST_RESENDS:
                    raise
            resends += 1
            self.join(call)
