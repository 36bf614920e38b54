"""Tells workers which rows this client holds, so that they leave those out of its samples."""

from __future__ import annotations

import base64
import hashlib
import json
import logging
import threading
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._http import Call, Connections, Refusal, Response

if TYPE_CHECKING:
    from ._tables import Table

NodeColumn = tuple[str, str]
"""A node type and a column, as the store names them."""

_ALL_NODES = 2**31 - 1
_SECONDS_UNTOLD = 10


class Held:
    """Columns with the table that holds their rows, or with None if no row is ever to be sent.

    With `draws_hops`, a sample has only its seeds, and the request that a GPU draws the rest from.
    """

    def __init__(self, columns: Mapping[NodeColumn, Table | None], draws_hops: bool = False) -> None:
        self.draws_hops = draws_hops
        self.columns = dict(columns)
        entries = [_entry(column, self.columns[column]) for column in sorted(columns)]
        hops = {"hops": True} if draws_hops else {}
        self.body = json.dumps({"columns": entries} | hops, separators=(",", ":")).encode()
        self.hash = hashlib.sha256(self.body).hexdigest()[:32]


def _entry(column: NodeColumn, table: Table | None) -> dict[str, Any]:
    entry: dict[str, Any] = {"type": column[0], "column": column[1], "count": _ALL_NODES}
    if table is not None:
        entry |= {"version": table.version, "count": table.count}
        if table.bits is not None:
            entry["rows"] = base64.b64encode(table.bits.data).decode()
    return entry


NOTHING = Held({})


class Announcer:
    """Tells one worker which rows are cached here. A worker that was not told sends whole samples."""

    def __init__(self, worker: Connections) -> None:
        self._worker = worker
        self._known: set[str] = set()
        self._lock = threading.Lock()
        self._not_before = 0.0

    def header(self, call: Call, held: Held) -> str:
        """The header for a sample's request, after telling the worker if need be."""
        if (held.columns or held.draws_hops) and held.hash not in self._known:
            with self._lock:
                if held.hash not in self._known and time.monotonic() >= self._not_before:
                    self._tell(call, held)
        return f"GraphFlux-Held: {held.hash}\r\n" if held.hash in self._known else ""

    def honoured(self, response: Response, held: Held) -> Held:
        """What an answer leaves out."""
        named = response.headers.get("graphflux-held")
        if named is None:
            self._known.discard(held.hash)
            return NOTHING
        if named != held.hash:
            raise ValueError("it leaves out other rows than were named")
        return held

    def _tell(self, call: Call, held: Held) -> None:
        try:
            self._worker.json(call, f"PUT /v1/held/{held.hash}", held.body)
            self._known.add(held.hash)
        except (OSError, ValueError, Refusal) as fault:
            if not call.aborted:
                level = logging.INFO if self._not_before else logging.WARNING
                self._not_before = time.monotonic() + _SECONDS_UNTOLD
                said = "Worker %s could not be told which rows are held here, so it sends them all: %s"
                logging.getLogger("graphflux").log(level, said, self._worker.endpoint, fault)
