"""Finds or starts the host: the one JVM behind this process's loaders, and those of its job's other ranks.

The process that binds the host's socket first starts the JVM, with that socket as its standard input.
The JVM ends with its last connection, so it needs no Python code to run, as after SIGKILL.
HostConnection.java has the protocol.
"""

from __future__ import annotations

import contextlib
import errno
import hashlib
import json
import os
import re
import secrets
import select
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterable
from typing import IO, Any

from . import _class_archive, _command
from ._errors import GraphFluxError

Blocks = Callable[[str, int, int], Iterable[memoryview]]
"""Gives an array's bytes by its name, their offset and their number."""

_JOB = "GRAPHFLUX_JOB"
_SHARES = sys.platform == "linux"
_LENGTH = struct.Struct(">i")
_CREDENTIALS = struct.Struct("iII")
_ATTEMPTS = 5
_SECONDS_TO_LISTEN = 1
_SECONDS_TO_END = 5
_SEND_BUFFER = 4 << 20

_lock = threading.RLock()
_sockets: weakref.WeakSet[socket.socket] = weakref.WeakSet()
_current: _Host | None = None


def start() -> None:
    """Has the host start, unless it runs already, and does not wait for it."""
    _find()


def ask(request: dict[str, Any], blocks: Blocks | None = None) -> tuple[socket.socket, dict[str, Any]]:
    """The host's answer, and the connection that holds what the request opened."""
    for _ in range(_ATTEMPTS):
        host = _find()
        with contextlib.ExitStack() as unless_answered:
            try:
                connection = unless_answered.enter_context(_connect(host.address))
                answer = _exchange(connection, request, blocks)
            except (ConnectionError, FileNotFoundError):
                # A host that another process started may have been ending just as this one came.
                _forget(host)
                host.raise_if_failed()
                continue
            if "error" in answer:
                message = re.sub("^--sampler-jars:", "sampler_jars:", answer["error"])
                raise (ValueError if answer["wrong_call"] else GraphFluxError)(message)
            unless_answered.pop_all()
            return connection, answer
    raise GraphFluxError(
        f"The worker that this job's processes share ended {_ATTEMPTS} times before it answered."
        f" The process that started it has the cause. For a worker of its own, give this one another {_JOB}."
    )


def is_open(connection: socket.socket) -> bool:
    """Whether this process still has a connection on which the host has no more to say."""
    if (descriptor := connection.fileno()) < 0:
        return False
    events = select.poll()
    events.register(descriptor, select.POLLIN)
    return not events.poll(0)


class _Host:
    """The connection that keeps a host alive, and its process if that was started here."""

    def __init__(self, name: str, command: list[str]) -> None:
        self.name = name
        self._started: tuple[subprocess.Popen[bytes], IO[bytes]] | None = None
        self._held = contextlib.ExitStack()
        self.close = weakref.finalize(self, self._held.close)
        if _SHARES and self._share(f"\0{name}", command):
            return
        if _SHARES:
            self._start(f"\0graphflux-{secrets.token_hex(16)}", command)
        else:
            folder = tempfile.mkdtemp(prefix="graphflux-")
            self._held.callback(_remove, folder, os.getpid())
            self._start(os.path.join(folder, "host"), command)

    def raise_if_failed(self) -> None:
        if self._started is not None:
            process, log = self._started
            with contextlib.suppress(subprocess.TimeoutExpired):
                if status := process.wait(_SECONDS_TO_END):
                    log.seek(0)
                    raise _command.failure(status, log.read().decode(errors="replace"))

    def _share(self, address: str, command: list[str]) -> bool:
        """Starts or joins the host at an address. False if another user or program holds that."""
        deadline = time.monotonic() + _SECONDS_TO_LISTEN
        while time.monotonic() < deadline:
            try:
                self._start(address, command)
                return True
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
            try:
                self._join(address)
                return True
            except _OtherUser:
                break
            except ConnectionError:
                time.sleep(0.005)
        return False

    def _join(self, address: str) -> None:
        self.address = address
        self.connection = self._held.enter_context(_connect(address))

    def _start(self, address: str, command: list[str]) -> None:
        with _socket() as listener:
            listener.bind(address)
            listener.listen(socket.SOMAXCONN)
            # Before the JVM starts, so that it has a connection to end with even if this process dies now.
            self._join(address)
            # A file, since a pipe that nobody reads would stall the JVM once it was full.
            log = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, log.close)
            process = subprocess.Popen(
                [*_class_archive.apply(command), "host"],
                stdin=listener.fileno(),
                stdout=log,
                stderr=log,
                env=_command.environment(),
                # Ctrl-C goes to the whole process group, and Python may catch it and go on.
                start_new_session=True,
            )
        self._started = process, log
        threading.Thread(target=process.wait, name="graphflux-host", daemon=True).start()


class _OtherUser(ConnectionRefusedError):
    """The socket of that name is another user's."""


def _remove(folder: str, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def _find() -> _Host:
    global _current
    if os.name != "posix" or not hasattr(socket, "AF_UNIX"):
        raise GraphFluxError(
            "A local worker needs Unix sockets, which this system lacks. Run `graphflux serve STORE`, and"
            " pass its address in place of the data."
        )
    with _lock:
        command = _command.command()
        name = _name(command)
        if _current is not None and (_current.name != name or not is_open(_current.connection)):
            _forget(_current)
        if _current is None:
            _current = _Host(name, command)
        return _current


def _forget(host: _Host) -> None:
    global _current
    with _lock:
        host.close()
        if _current is host:
            _current = None


def _name(command: list[str]) -> str:
    """Equal for the processes that can share a host. Children inherit the job from the environment."""
    if not os.environ.get(_JOB):
        master = [os.environ.get("MASTER_ADDR"), os.environ.get("MASTER_PORT")]
        os.environ[_JOB] = "{}:{}".format(*master) if all(master) else secrets.token_hex(16)
    parts = [os.geteuid(), os.environ[_JOB], command, os.stat(command[-1]).st_mtime_ns]
    parts += map(os.environ.get, ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"))
    # Containers may share abstract sockets, but a path means another file in each.
    with contextlib.suppress(OSError):
        parts.append(os.readlink("/proc/self/ns/mnt"))
    return "graphflux-" + hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _socket() -> socket.socket:
    made = socket.socket(socket.AF_UNIX)
    made.settimeout(None)
    _sockets.add(made)
    return made


def _connect(address: str) -> socket.socket:
    with contextlib.ExitStack() as unless_connected:
        connection = unless_connected.enter_context(_socket())
        connection.connect(address)
        if sys.platform == "linux":
            peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
            if _CREDENTIALS.unpack(peer)[1] != os.geteuid():
                raise _OtherUser
        unless_connected.pop_all()
        return connection


def _exchange(connection: socket.socket, request: dict[str, Any], blocks: Blocks | None) -> dict[str, Any]:
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER)
    body = json.dumps(request).encode()
    connection.sendall(_LENGTH.pack(len(body)) + body)
    while True:
        (length,) = _LENGTH.unpack(_receive(connection, _LENGTH.size))
        answer: dict[str, Any] = json.loads(_receive(connection, length))
        if blocks is None or "send" not in answer:
            return answer
        for block in blocks(answer["send"], answer["offset"], answer["bytes"]):
            connection.sendall(block)


def _receive(connection: socket.socket, size: int) -> bytes:
    received = b""
    while len(received) < size:
        if not (more := connection.recv(size - len(received))):
            raise ConnectionResetError
        received += more
    return received


def _disown() -> None:
    """A forked child must neither keep its parent's host alive nor hold its graphs."""
    global _lock, _current
    _lock, _current = threading.RLock(), None
    for inherited in list(_sockets):
        inherited.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
