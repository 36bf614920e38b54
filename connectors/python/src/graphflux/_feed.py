"""A follower's requests to one worker: how far the recording has come, and a recorded batch."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import quote

from ._batch import Batch
from ._errors import LARGEST, Erased
from ._held import Announcer
from ._http import Call, Connections, NotYet, Refusal, Response
from ._pool import Lease, Pool
from ._service import Ask, Receiver, graph_of, read_counts


@dataclass(frozen=True)
class Recording:
    """A worker's counts of recorded batches. Workers that share the version `since` have one history."""

    since: str
    batches: int = field(compare=False)
    oldest: int = field(compare=False)
    threads: int = field(compare=False)

    @property
    def named(self) -> None:
        """A follower sends no plan, and so pins no sampler."""

    @property
    def vote(self) -> Hashable:
        return self.since

    @staticmethod
    def read(worker: Connections, call: Call, since: str) -> Recording:
        answer = worker.json(call, f"GET /v1/feed?since={quote(since, safe='')}")
        return Recording(since, *read_counts(answer, "batches", "oldest", "threads"))


class Choice(NamedTuple):
    """The options of a request: the share of seeds to keep, and whether to take the latest batch instead."""

    keep: float = 1.0
    spare: tuple[str, tuple[int, ...]] | None = None
    latest: bool = False

    def query(self) -> str:
        query = "" if self.keep == 1 else f"&keep={quote(repr(self.keep))}"
        if self.spare is not None:
            column, values = self.spare
            query += f"&spare_column={quote(column, safe='')}&spare={','.join(map(str, values))}"
        return query


class Recorded(Batch):
    """A recorded batch, with the number of seeds in all earlier batches, and in itself before thinning."""

    seeds_before: int
    seeds_recorded: int


class Feed:
    """A follower's Service. `recorded` counts the known batches, and `oldest` is the first retained."""

    def __init__(self) -> None:
        self.recorded = self.oldest = 0
        self.last: tuple[int, str] | None = None  # The latest batch that has come, and its version.

    def heard(self, batches: int, oldest: int) -> None:
        self.recorded = max(self.recorded, batches)
        self.oldest = max(self.oldest, oldest)

    def probes(self, number: int, count: int) -> list[tuple[int, int, object]]:
        """A batch, then those that are recorded after it, and then those before it."""
        later = range(number, max(number + 1, min(self.recorded, number + count)))
        earlier = range(max(self.oldest, number - count + len(later)), number)
        return [(0, each, Choice()) for each in (*later, *earlier)]

    def open(self, worker: Connections, call: Call, graph: dict[str, Any]) -> Recording:
        return Recording.read(worker, call, graph["version"])

    def route(self, worker: Connections, pinned: Recording, pool: Pool, share: bool) -> _Route:
        return _Route(worker, self, pinned.since, Receiver(pool))


class _Route:
    def __init__(self, worker: Connections, feed: Feed, since: str, receiver: Receiver) -> None:
        self.worker = worker
        self._feed = feed
        self._since = since
        self._receiver = receiver
        self._announcer = Announcer(worker)

    def join(self, call: Call) -> int:
        return Recording.read(self.worker, call, self._since).threads

    def fetch(self, call: Call, ask: Ask) -> tuple[Batch, Lease]:
        choice: Choice = ask.detail
        number = ask.number
        if choice.latest:
            number = max(number, Recording.read(self.worker, call, self._since).batches - 1)
        # A later batch must come from a store that has the last one's version, unlike a restored one.
        last = self._feed.last
        since = last[1] if last and number > last[0] else self._since
        target = f"GET /v1/feed/batches/{number}?since={quote(since, safe='')}{choice.query()}"
        held = ask.held
        try:
            with self.worker.request(call, target, headers=self._announcer.header(call, held)) as response:
                held = self._announcer.honoured(response, held)
                schema, lease, message = self._receiver.receive(response, ask)
        except Refusal as refusal:
            if refusal.is_pending:
                raise NotYet(refusal.status, str(refusal), retry_after=refusal.retry_after) from None
            if refusal.status == 410 and refusal.recurs:
                erased = Erased(str(refusal))
                erased.number = number
                raise erased from None
            raise
        batch = Recorded(schema, message, graph_of(response), 0, number, LARGEST, held)
        self._feed.last = max(self._feed.last or (-1, ""), (number, batch.graph_version))
        batch.keep_chance = choice.keep
        batch.seeds_before, batch.seeds_recorded = _numbers(response, "graphflux-seeds", 2)
        self._feed.heard(*_numbers(response, "graphflux-feed", 3)[:2])
        return batch, lease


def _numbers(response: Response, header: str, count: int) -> list[int]:
    words = response.headers.get(header, "").split(",")
    if len(words) != count or not all(re.fullmatch("[0-9]{1,19}", word) for word in words):
        raise ValueError(f"its header {header} is not {count} numbers")
    return list(map(int, words))
