"""Workers on this machine, which the host runs for as long as this process leases them."""

from __future__ import annotations

import functools
import os
import secrets
import socket
import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import xxhash

from . import _host
from ._arrays import Arrays
from ._contents import Contents
from ._errors import GraphFluxError
from ._workers import Workers

Jars = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

_holds: weakref.WeakSet[_Hold] = weakref.WeakSet()


def serve(what: Path | Contents, threads: int | None = None, jars: Jars | None = None) -> Lease:
    """A worker on a store, or on data in memory. Equal data is held once for all processes of the job."""
    request: dict[str, Any] = {"token": _token(os.getpid()), "jars": _jars(jars or ())}
    if threads is not None:
        request["threads"] = threads
    _host.start()
    if isinstance(what, Path):
        store = what.expanduser().resolve()
        return Lease(_Hold(request | {"key": f"{store} {_manifest(store)}", "store": str(store)}, None))
    arrays = Arrays(what)
    request |= {"key": arrays.fingerprint(), "graph": arrays.description, "overflow": tempfile.gettempdir()}
    return Lease(_Hold(request, arrays))


class Lease:
    """One use of a local worker. The last lease on a graph to be released or collected frees it.

    If the host is killed, `workers` start it again when they are next looked up.
    """

    def __init__(self, hold: _Hold) -> None:
        self._hold = hold
        self._release = weakref.finalize(self, hold.release)
        self.workers: Workers = _LocalWorkers(hold.answer["address"], token=hold.request["token"])
        vars(self.workers)["_hold"] = hold

    @property
    def pid(self) -> int:
        """That of the host which last served it."""
        return int(self._hold.answer["pid"])

    def release(self) -> None:
        """It can be called twice. In a forked child it leaves the parent's lease as it is."""
        self._release()


class _LocalWorkers(Workers):
    _hold: _Hold

    def _locate(self) -> Sequence[str]:
        return [self._hold.locate()]

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is the worker's present address, and holds no lease."""
        return functools.partial(Workers, token=self.token), (self._locate(),)


class _Hold:
    """The connection that keeps a local worker alive, and the request to start that worker again."""

    def __init__(self, request: dict[str, Any], arrays: Arrays | None) -> None:
        self.request = request
        self.lock = threading.Lock()
        self._arrays = arrays
        self._released = False
        self._connection, self.answer = _host.ask(request, arrays.blocks if arrays else None)
        _holds.add(self)

    def locate(self) -> str:
        """The worker's address. A forked child, which has no connection, gets one of its own here."""
        with self.lock:
            if not self._released and not _host.is_open(self._connection):
                self._connection.close()
                self._connection, self.answer = self._reopen()
            if self._released:
                self._connection.close()
                raise GraphFluxError("The loader that started this worker is closed. Make a new one.")
            return str(self.answer["address"])

    def release(self) -> None:
        # It takes no lock, since the garbage collector may call it on any thread, at any point.
        self._released, self._arrays = True, None
        self._connection.close()

    def _reopen(self) -> tuple[socket.socket, dict[str, Any]]:
        arrays = self._arrays
        is_unchanged = functools.cache(lambda: arrays and arrays.fingerprint() == self.request["key"])

        def blocks(name: str, offset: int, size: int) -> Iterator[memoryview]:
            if arrays is None or not is_unchanged():
                raise _changed("the data")
            return arrays.blocks(name, offset, size)

        try:
            connection, answer = _host.ask(self.request, blocks)
        except (ValueError, OSError) as error:
            raise GraphFluxError(f"The local worker has ended, and cannot start again: {error}") from None
        if answer.get("version") != self.answer.get("version"):
            connection.close()
            raise _changed(f"the store {self.request.get('store')}")
        return connection, answer


def _changed(what: str) -> GraphFluxError:
    return GraphFluxError(
        f"The local worker has ended, and cannot start again on the same graph: {what} has changed since"
        " the loader was made. Make a new loader."
    )


@functools.cache
def _token(process: int) -> str:
    """With a token of its own, each rank gets its own threads and memory budget on the shared graph."""
    return secrets.token_urlsafe(32)


def _jars(given: Jars) -> dict[str, int]:
    """Each jar's path and time of change, since a jar that was built again needs a new worker."""
    jars = {}
    for jar in [given] if isinstance(given, str | os.PathLike) else given:
        path = Path(jar).expanduser().resolve()
        if not path.is_file():
            raise ValueError(f"sampler_jars: there is no file {path}.")
        jars[str(path)] = path.stat().st_mtime_ns
    return jars


def _manifest(store: Path) -> str:
    try:
        return xxhash.xxh3_128_hexdigest((store / "graph.json").read_bytes())
    except OSError:
        # The host says what is wrong.
        return ""


def _renew_locks() -> None:
    """Another thread may hold a lock at a fork, and would never give it back in the child."""
    for hold in list(_holds):
        hold.lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_locks)
