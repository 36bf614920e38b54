"""A worker on this machine that ends with the Python process."""

from __future__ import annotations

import contextlib
import os
import secrets
import subprocess
import tempfile
import weakref
from collections.abc import Sequence
from typing import IO

from . import _command

Jars = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

_READY = "listening on "
_SECONDS_TO_END = 5

_running: weakref.WeakSet[LocalWorker] = weakref.WeakSet()


class LocalWorker:
    """Serves a store on loopback, to those who know `token`.

    The worker ends when its standard input does. Only this process holds that pipe open, so the
    worker ends with it even where no Python code gets to run, as after SIGKILL.
    """

    def __init__(
        self, store: str | os.PathLike[str], threads: int | None = None, jars: Sequence[str] = ()
    ) -> None:
        self.token = secrets.token_urlsafe(32)
        words = [*_command.command(), "serve", "--port=0", "--exit-with-stdin", "--drain=0"]
        if threads is not None:
            words.append(f"--threads={threads}")
        words += [f"--sampler-jars={jar}" for jar in jars]
        # A file, since a pipe that nobody reads would stall the worker once it was full.
        with tempfile.TemporaryFile() as log:
            self._process = subprocess.Popen(
                [*words, os.path.abspath(store)],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=_command.environment() | {"GRAPHFLUX_TOKEN": self.token},
                # Ctrl-C goes to the whole process group, and Python may catch it and go on.
                start_new_session=True,
            )
            self.pid = self._process.pid
            self._end = weakref.finalize(self, _end, self._process)
            _running.add(self)
            try:
                self.address = self._await_address(log)
            except BaseException:
                self._process.kill()
                self.close()
                raise

    def close(self) -> None:
        """Ends the worker and waits for it. It can be called twice."""
        self._end()

    def running(self) -> bool:
        """Whether the worker is alive, and this process's own."""
        return self._end.alive and self._process.poll() is None

    def __enter__(self) -> LocalWorker:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _await_address(self, log: IO[bytes]) -> str:
        assert self._process.stdout is not None
        said = ""
        # The JVM writes its own warnings to standard output.
        for raw in self._process.stdout:
            line: str = raw.decode(errors="replace")
            if line.startswith(_READY):
                self._process.stdout.close()
                return line.removeprefix(_READY).strip()
            said += line
        status = self._process.wait()
        log.seek(0)
        raise _command.failure(status, log.read().decode(errors="replace") + said)

    def _disown(self) -> None:
        self._end.detach()
        _close_pipes(self._process)


def _close_pipes(process: subprocess.Popen[bytes]) -> None:
    for pipe in (process.stdin, process.stdout):
        if pipe is not None:
            with contextlib.suppress(OSError):
                pipe.close()


def _end(process: subprocess.Popen[bytes]) -> None:
    _close_pipes(process)
    try:
        process.wait(_SECONDS_TO_END)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _disown_all() -> None:
    """A forked child must neither keep its parent's workers alive nor end them."""
    for worker in list(_running):
        worker._disown()
    _running.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
