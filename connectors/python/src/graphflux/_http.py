"""HTTP/1.1 to one worker. Unlike ``http.client``, it receives a whole body without taking the GIL."""

from __future__ import annotations

import ipaddress
import json
import socket
import ssl
import struct
import sys
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from ._message import read_message

_LARGEST_HEAD = 16 << 10
_LARGEST_JSON = 64 << 20
_TIMEOUTS_FOR_AN_ANSWER = 30
_CHECKSUM = struct.Struct("<I")
_COVERED = "content-type", "graphflux-graph", "graphflux-seeds", "graphflux-feed", "graphflux-held"


class Endpoint(NamedTuple):
    """A worker's name as the user gave it, and one of its IP addresses."""

    host: str
    port: int
    ip: str

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def __str__(self) -> str:
        return self.authority if self.ip == self.host else f"{self.authority} ({self.ip})"


class Refusal(Exception):
    """A worker's error answer."""

    is_pending = False

    def __init__(self, status: int, cause: str, recurs: bool = False, retry_after: float = 0.05) -> None:
        super().__init__(cause)
        self.status = status
        self.recurs = recurs or status == 400
        self.retry_after = min(max(retry_after, 0.01), 2.0)


class NotYet(Refusal):
    """A worker is well, but what was asked for has not happened. Waiting for it takes no patience."""


class Damaged(ValueError):
    """The bytes that came are not those that the worker sent, or it got another request."""


def parse_object(body: bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(body)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise ValueError("it is not a JSON object")
    return parsed


class Call:
    """Lets another thread end a series of requests at once."""

    def __init__(self) -> None:
        self.aborted = False
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None

    def use(self, used: socket.socket | None) -> None:
        with self._lock:
            self._socket = used
            if self.aborted and used is not None:
                raise ConnectionAbortedError("the request was withdrawn")

    def abort(self) -> None:
        with self._lock, suppress(OSError):
            self.aborted = True
            if self._socket is not None:
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)


class Response:
    """An answer whose head has come. Rubbish is a ``ValueError``, and a broken connection an ``OSError``.

    Reading the body's last byte checks the checksum behind it, which also covers the request.
    """

    def __init__(self, source: socket.socket, timeout: float, target: str, body: bytes | memoryview) -> None:
        self._socket = source
        self._flags = socket.MSG_WAITALL if source.gettimeout() is None else 0
        self._deadline = time.monotonic() + _TIMEOUTS_FOR_AN_ANSWER * timeout
        self._early = b""
        status, *lines = self._until(b"\r\n\r\n").decode("latin-1").lower().split("\r\n")
        if not status.startswith("http/1.") or not status[9:12].isdecimal():
            raise ValueError("it is not HTTP")
        self.status = int(status[9:12])
        self.headers = {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}
        length = self.headers.get("content-length", "")
        self.length = int(length) if length.isdecimal() else -1
        self._checksum: int | None = None
        if "graphflux-checksum" in self.headers and self.length >= _CHECKSUM.size:
            self.length -= _CHECKSUM.size
            was_read = self.headers["graphflux-checksum"] != "crc32-unread"
            covered = [target, zlib.crc32(body) if was_read else 0, self.status]
            covered += [self.headers.get(name, "") for name in _COVERED]
            self._checksum = zlib.crc32("".join(f"{each}\n" for each in covered).encode())
        elif self.status == 200:
            raise ValueError("it has no checksum, as from a worker of an older release")
        self._left = self.length

    @property
    def is_reusable(self) -> bool:
        is_read = self._left == 0 and self._checksum is None and not self._early
        return is_read and self.headers.get("connection") != "close"

    def read_into(self, target: memoryview) -> None:
        self._fill(target)
        self._left -= len(target)
        if self._checksum is not None:
            self._checksum = zlib.crc32(target, self._checksum)
            if self._left <= 0:
                self._fill(trailer := memoryview(bytearray(_CHECKSUM.size)))
                if _CHECKSUM.pack(self._checksum) != trailer:
                    raise Damaged("its answer was damaged on the way. Check the network")
                self._checksum = None

    def _fill(self, target: memoryview) -> None:
        done = min(len(self._early), len(target))
        target[:done] = self._early[:done]
        self._early = self._early[done:]
        while done < len(target):
            done += self._receive(target[done:], self._flags)

    def read(self, count: int) -> bytes:
        target = bytearray(count)
        self.read_into(memoryview(target))
        return bytes(target)

    def json(self) -> dict[str, Any]:
        if not 0 <= self.length <= _LARGEST_JSON:
            raise ValueError("its JSON has no length, or is too long")
        return parse_object(self.read(self.length))

    def refusal(self) -> Refusal:
        try:
            body = self.json()
            hint = body.get("retry_after_ms", 50) / 1000
            cause = read_message(body["cause"], body.get("cause_parts"))
            refusal = Refusal(self.status, cause, body.get("recurs") is True, hint)
            refusal.is_pending = body.get("pending") is True
            return refusal
        except Damaged:
            raise
        except (ValueError, KeyError, TypeError, OverflowError):
            return Refusal(
                502, f"it answered with status {self.status}, and not as a worker does. Check the address."
            )

    def _until(self, end: bytes) -> bytes:
        piece = memoryview(bytearray(4096))
        while end not in self._early:
            if len(self._early) > _LARGEST_HEAD:
                raise ValueError("it is not HTTP")
            self._early += piece[: self._receive(piece, 0)]
        found, _, self._early = self._early.partition(end)
        return found

    def _receive(self, target: memoryview, flags: int) -> int:
        if time.monotonic() > self._deadline:
            raise OSError(f"its answer took more than {_TIMEOUTS_FOR_AN_ANSWER} times the timeout")
        count = self._socket.recv_into(target, 0, flags)
        if count == 0:
            raise ConnectionError("the connection was lost")
        return count


class Connections:
    """The connections to one worker, which any thread may use."""

    def __init__(self, endpoint: Endpoint, headers: str, tls: ssl.SSLContext | None, timeout: float) -> None:
        self.endpoint = endpoint
        self.is_local = False
        self._headers = f"Host: {endpoint.authority}\r\nGraphFlux-Checksum: crc32\r\n{headers}"
        self._tls = tls
        self._timeout = timeout
        self._idle: list[socket.socket] = []
        self._closed = False

    @contextmanager
    def request(
        self, call: Call, target: str, body: bytes | memoryview = b"", headers: str = ""
    ) -> Iterator[Response]:
        """Gives the 200 answer to a method and path, and raises any other as a ``Refusal``."""
        if body:
            headers += f"Content-Length: {len(body)}\r\n"
        head = f"{target} HTTP/1.1\r\n{self._headers}{headers}\r\n".encode()
        used = response = None
        try:
            with suppress(IndexError):
                used = self._idle.pop()
            if used is not None:
                try:
                    response = self._send(call, used, target, head, body)
                except (ConnectionError, ssl.SSLEOFError):  # The worker may have closed it while it was idle.
                    call.use(None)
                    used.close()
            if response is None:
                used = self._connect(call)
                response = self._send(call, used, target, head, body)
            if response.status != 200:
                raise response.refusal()
            yield response
        except (TimeoutError, BlockingIOError):
            raise TimeoutError(
                f"it was silent for {self._timeout:g} s. Check that it runs, or raise timeout="
            ) from None
        finally:
            call.use(None)
            if used is not None and response is not None and response.is_reusable and not call.aborted:
                self._idle.append(used)
            elif used is not None:
                used.close()
            if self._closed:
                self.close()

    def json(self, call: Call, target: str, body: bytes | memoryview = b"") -> dict[str, Any]:
        """A damaged answer is asked for again here, since a stream that is opening has no failover yet."""
        with suppress(Damaged), self.request(call, target, body) as response:
            return response.json()
        with self.request(call, target, body) as response:
            return response.json()

    def close(self) -> None:
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _send(
        self, call: Call, used: socket.socket, target: str, head: bytes, body: bytes | memoryview
    ) -> Response:
        call.use(used)
        used.sendall(head)
        # A worker that refuses a body may answer and close before it has all of it.
        with suppress(BrokenPipeError, ConnectionResetError):
            for start in range(0, len(body), 1 << 20):
                used.sendall(body[start : start + (1 << 20)])
        return Response(used, self._timeout, target, body)

    def _connect(self, call: Call) -> socket.socket:
        if call.aborted:
            raise ConnectionAbortedError("the request was withdrawn")
        made = socket.create_connection((self.endpoint.ip, self.endpoint.port), self._timeout)
        try:
            made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            peer = made.getpeername()[0]
            self.is_local = ipaddress.ip_address(peer).is_loopback or peer == made.getsockname()[0]
            if self._tls is not None:
                return self._tls.wrap_socket(made, server_hostname=self.endpoint.host)
            if sys.platform == "linux":
                # Python's own timeout makes a socket non-blocking, and then each piece waits for the GIL.
                made.settimeout(None)
                limit = struct.pack("ll", *divmod(max(1, round(self._timeout * 1e6)), 1_000_000))
                made.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, limit)
                made.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, limit)
            return made
        except BaseException:
            made.close()
            raise
