"""Where the workers are, and how to reach them."""

from __future__ import annotations

import ipaddress
import os
import re
import socket
import ssl
import statistics
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Any, TypeVar
from urllib.parse import quote

from ._errors import LARGEST, GraphFluxError, in_range
from ._http import Call, Connections, Damaged, Endpoint, Refusal
from ._message import Message, read_message
from ._service import P, Service, Terms

T = TypeVar("T")

_ADDRESS = re.compile(r"(?:\[([0-9a-fA-F:.]+)]|([\w.-]+)):([0-9]{1,5})", re.ASCII)
_GRACE = 1.0  # How long the other workers have once one has answered.
_LONGEST_WAIT = 2.0  # After that another worker is asked, which may have come further.

FAULTS = (OSError, ValueError, Refusal)
"""All that a worker can cause."""


@dataclass(frozen=True, init=False)
class Workers:
    """Running workers that serve one graph.

    Args:
        addresses: ``HOST:PORT``, several of them with commas between, or a sequence of them.
            A host name stands for a worker at each of its IP addresses, and is looked up again
            every 5 seconds, and as soon as a worker fails.
        token: The workers' token; by default that in ``GRAPHFLUX_TOKEN``, if any.
        tls: ``True`` to trust the system's authorities, or the PEM file of those to trust.
        timeout: A worker that is silent for so many seconds has failed.
        patience: When no worker has served a batch for so many seconds, the stream fails.
        shared_memory: Whether a worker on this machine may hand batches over in shared memory.
    """

    addresses: tuple[str, ...]
    token: str | None = field(repr=False)
    tls: bool | str | os.PathLike[str]
    timeout: float
    patience: float
    shared_memory: bool

    def __init__(
        self,
        addresses: str | Sequence[str],
        *,
        token: str | None = None,
        tls: bool | str | os.PathLike[str] = False,
        timeout: float = 10.0,
        patience: float = 30.0,
        shared_memory: bool = True,
    ) -> None:
        listed = tuple(addresses.split(",") if isinstance(addresses, str) else addresses)
        if not listed:
            raise ValueError("The list of workers is empty. Give at least one HOST:PORT.")
        for address in listed:
            _parse(address)
        if token is None:
            token = os.environ.get("GRAPHFLUX_TOKEN", "").strip() or None
        if token is not None and not re.fullmatch(r"[!-~]{16,1024}", token):
            raise ValueError(
                "A token has 16 to 1,024 visible ASCII characters, and no space."
                " Make one with: openssl rand -hex 32"
            )
        for name, seconds in ("timeout", timeout), ("patience", patience):
            if not 0 < seconds <= 1e6:
                raise ValueError(f"{name} must be above 0 and at most 1,000,000 seconds, not {seconds}.")
        vars(self).update(
            addresses=tuple(address.strip() for address in listed),
            token=token,
            tls=tls,
            timeout=timeout,
            patience=patience,
            shared_memory=shared_memory,
        )

    def info(self, commit: int | None = None) -> dict[str, Any]:
        """What ``graphflux info --json`` prints, of the graph that most of the workers have.

        Of a live graph it describes a commit: by default the latest that half of the workers have reached.
        """
        with connect(self) as workers:
            return _agree(workers, self.patience, commit)[0]

    def _locate(self) -> Sequence[str]:
        """The addresses that the workers have now. It is called again after a worker fails.

        An override may block, and may be called by several threads at once. A ``GraphFluxError``
        from it fails the fetches that wait for a worker.
        """
        return self.addresses


def _parse(address: str) -> tuple[str, int]:
    parts = _ADDRESS.fullmatch(address.strip()) if isinstance(address, str) else None
    if parts is None or not 0 < int(parts[3]) < 65536:
        raise ValueError(f"A worker's address is HOST:PORT, with a port from 1 to 65535, unlike {address!r}.")
    return parts[1] or parts[2], int(parts[3])


def look_up(workers: Workers, known: Sequence[Endpoint] = ()) -> list[Endpoint]:
    """A worker for each IP address of each name. A name that is not found keeps the addresses it had."""
    found: list[Endpoint] = []
    for host, port in map(_parse, workers._locate()):
        try:
            ips = [str(each[4][0]) for each in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        except (OSError, UnicodeError):
            ips = [each.ip for each in known if (each.host, each.port) == (host, port)]
        else:
            # The IPv4 and IPv6 addresses of localhost are one worker, which listens on either.
            ips = [] if all(ipaddress.ip_address(ip).is_loopback for ip in ips) else ips
        found += (Endpoint(host, port, ip) for ip in ips or [host])
    return list(dict.fromkeys(found))


def connector(workers: Workers) -> Callable[[Endpoint], Connections]:
    """Makes the connections of one client, which takes its own turns at each worker."""
    headers = f"GraphFlux-Client: {os.urandom(16).hex()}\r\n"
    # A worker that waits for a commit or a recorded batch must not seem silent.
    headers += f"GraphFlux-Wait: {round(1000 * min(workers.timeout / 2, _LONGEST_WAIT))}\r\n"
    if workers.token is not None:
        headers += f"Authorization: Bearer {workers.token}\r\n"
    tls = None
    if workers.tls:
        try:
            tls = ssl.create_default_context(cafile=None if workers.tls is True else os.fspath(workers.tls))
        except OSError as error:
            raise GraphFluxError(f"tls: {workers.tls} is not a readable PEM certificate: {error}.") from None
    return lambda endpoint: Connections(endpoint, headers, tls, workers.timeout)


@contextmanager
def connect(workers: Workers) -> Iterator[list[Connections]]:
    """Connections to all, for a question or two."""
    listed = list(map(connector(workers), look_up(workers)))
    try:
        yield listed
    finally:
        for worker in listed:
            worker.close()


def _version(graph: dict[str, Any]) -> str:
    return str(graph["version"])


def commit_of(graph: Mapping[str, Any]) -> int | None:
    """The commit that is described, or None if the graph is not live."""
    return int(graph["version"].partition("-")[0]) if "live" in graph else None


class Version(int):
    """A commit of one graph, and so not that of a store which has replaced it."""

    text: str

    @staticmethod
    def of(graph: dict[str, Any]) -> Version:
        version = Version(commit_of(graph) or 0)
        version.text = graph["version"]
        return version


def _describe(worker: Connections, call: Call, commit: int | None) -> dict[str, Any]:
    query = "" if commit is None else f"?commit={commit}"
    if isinstance(commit, Version):
        query = f"?graph={quote(commit.text, safe='')}"
    graph = worker.json(call, "GET /v1/graph" + query)
    types = graph.get("node_types")
    if not (
        isinstance(graph.get("version"), str)
        and isinstance(types, dict)
        and all(isinstance(each, dict) and isinstance(each.get("count"), int) for each in types.values())
    ):
        raise ValueError("it does not describe a graph")
    if commit not in (None, commit_of(graph) or 0):
        raise Refusal(400, f"commit={commit} needs a live graph, and this one is fixed. Leave it out.")
    return graph


def _agree(
    workers: Sequence[Connections], patience: float, commit: int | None
) -> tuple[dict[str, Any], dict[Connections, dict[str, Any] | Exception]]:
    """Polls for the graph. Workers at different commits of a live one are asked again, about one commit."""
    if commit is not None and not isinstance(commit, Version):
        commit = in_range("commit", commit, 0, LARGEST)
    graph, outcomes = poll(workers, patience, lambda worker, call: _describe(worker, call, commit), _version)
    own = {worker: commit_of(each) for worker, each in outcomes.items() if isinstance(each, dict)}
    reached = {worker: each for worker, each in own.items() if each is not None}
    if len(set(reached.values())) <= 1:
        return graph, outcomes
    # Those that are behind it are not waited for, and join when they have caught up.
    commit = statistics.median_high(reached.values())
    graph, again = _agree([worker for worker in reached if reached[worker] >= commit], patience, commit)
    return graph, {worker: each for worker, each in outcomes.items() if worker not in reached} | again


def open_service(
    workers: Sequence[Connections], patience: float, commit: int | None, service: Service[P]
) -> tuple[P, dict[Connections, int | Exception]]:
    """The terms of most workers. And of each that answered in time, its threads or why it is left out."""
    graph, graphs = _agree(workers, patience, commit)
    left_out: dict[Connections, int | Exception] = {}
    for worker, own in graphs.items():
        if isinstance(own, Exception):
            left_out[worker] = own
        elif own["version"] != graph["version"]:
            left_out[worker] = Refusal(
                409,
                f"it has graph version {own['version']}, not {graph['version']}."
                " Serve the same store on every worker",
            )
    pinned, outcomes = poll(
        [worker for worker in graphs if worker not in left_out],
        patience,
        lambda worker, call: service.open(worker, call, graph),
        lambda terms: terms.vote,
    )
    _check_call(outcomes.values())
    return pinned, left_out | {worker: _admit(each, pinned) for worker, each in outcomes.items()}


def _admit(own: Terms | Exception, pinned: Terms) -> int | Exception:
    if isinstance(own, Exception):
        return own
    if own == pinned:
        return own.threads
    if own.named and pinned.named and own.named != pinned.named:
        return Refusal(
            409,
            f"it has version {own.named.version} of the sampler {own.named.name}, and the others have"
            f" version {pinned.named.version}. Give every worker the same jar",
        )
    return Refusal(409, "it makes other batches of the plan. Run the same release on every worker")


def _check_call(outcomes: Iterable[object]) -> None:
    """Raises what a worker found wrong with the request itself."""
    for each in outcomes:
        if isinstance(each, Refusal) and each.status == 400:
            raise ValueError(*each.args)


def explain(worker: Connections, fault: BaseException) -> str:
    """One line that names the worker and what went wrong."""
    if isinstance(fault, Refusal) and fault.status != 401 and isinstance(fault.args[0], Message):
        return read_message("", [{"text": f"Worker {worker.endpoint}: "}, *fault.args[0].parts])
    cause = str(fault.strerror or fault) if isinstance(fault, OSError) else str(fault)
    if isinstance(fault, ssl.SSLError):
        cause = f"TLS failed: {cause}. Check tls=, and that the certificate names this host"
    elif isinstance(fault, ConnectionRefusedError):
        cause = "it cannot be reached. Check the address, and that graphflux serve runs there"
    elif isinstance(fault, ConnectionError):
        cause = "the connection was lost. Check that it still runs, and whether it needs tls="
    elif isinstance(fault, Refusal) and fault.status == 401:
        cause = "it needs another token. Pass token=, or set GRAPHFLUX_TOKEN"
    elif isinstance(fault, ValueError) and not isinstance(fault, Damaged):
        cause = f"its answer is not valid: {cause}. Check the address"
    return f"Worker {worker.endpoint}: {cause.rstrip('.')}."


def poll(
    workers: Sequence[Connections],
    patience: float,
    ask: Callable[[Connections, Call], T],
    version: Callable[[T], Hashable],
) -> tuple[T, dict[Connections, T | Exception]]:
    """Asks all at once. Gives the first answer of the commonest version, and what came from each in time."""
    came: SimpleQueue[tuple[Connections, T | Exception]] = SimpleQueue()
    calls = [Call() for _ in workers]
    give_up = time.monotonic() + patience

    def run(worker: Connections, call: Call) -> None:
        while True:
            try:
                return came.put((worker, ask(worker, call)))
            except Exception as fault:
                if not isinstance(fault, Refusal) or fault.status != 503 or time.monotonic() > give_up:
                    return came.put((worker, fault))
                time.sleep(fault.retry_after)

    outcomes: dict[Connections, T | Exception] = {}
    deadline = None
    try:
        for pair in zip(workers, calls, strict=True):
            threading.Thread(target=run, args=pair, name="graphflux-open", daemon=True).start()
        while len(outcomes) < len(workers) and (deadline is None or time.monotonic() < deadline):
            try:
                worker, outcome = came.get(timeout=0.05)
            except Empty:
                continue
            outcomes[worker] = outcome
            if deadline is None and not isinstance(outcome, Exception):
                deadline = time.monotonic() + _GRACE
    finally:
        for call in calls:
            call.abort()
    outcomes = {worker: outcomes[worker] for worker in workers if worker in outcomes}
    answers = [each for each in outcomes.values() if not isinstance(each, Exception)]
    if answers:
        votes = Counter(map(version, answers))
        return max(answers, key=lambda answer: votes[version(answer)]), outcomes
    faults = {worker: each for worker, each in outcomes.items() if isinstance(each, Exception)}
    _check_call(faults.values())
    raise GraphFluxError(" ".join(explain(*each) for each in faults.items()))
