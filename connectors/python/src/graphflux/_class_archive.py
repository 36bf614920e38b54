"""A class-data archive in the user's cache folder, with which the host starts in a fraction of the time.

Where it is missing, a process in the background makes it, and nobody waits for that.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import subprocess
import sys
import threading
from pathlib import Path

from . import _command

_OPTIONS = ("GRAPHFLUX_JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS")
_OWN_CHOICES = ("-Xshare", "SharedArchiveFile", "ArchiveClassesAtExit", "DumpLoadedClassList", "-XX:AOT")
# The JVMs that make an archive get the host's flags, and would take its ports.
_AGENTS = ("-agent", "-javaagent", "jmxremote")
_NICENESS = 15
_PACKAGES = str(Path(__file__).resolve().parents[1])

# The first process ends at once, so that the one that does the work is nobody's child.
_MAKE = """
import os, sys
if os.fork() == 0:
    os.nice(int(sys.argv[3]))
    sys.path.insert(0, sys.argv[1])
    from graphflux._rehearsal import make_archive
    make_archive(sys.argv[2])
"""


def apply(command: list[str]) -> list[str]:
    """The command with its archive if there is one, and else as it is. A failure only costs speed."""
    options = " ".join(os.environ.get(name, "") for name in _OPTIONS)
    if not any(choice in options for choice in _OWN_CHOICES + _AGENTS):
        with contextlib.suppress(OSError, RuntimeError):
            archive = path_for(command)
            if not _is_fit(archive):
                return command
            if not archive.exists():
                _make_later(archive)
            elif archive.stat().st_size > 0:
                return [command[0], f"-XX:SharedArchiveFile={archive}", *command[1:]]
    return command


def path_for(command: list[str]) -> Path:
    """The name depends on all that the JVM compares with an archive, so a new build gets a new one."""
    java, jar = Path(command[0]).resolve(), Path(command[-1])
    named = [*command, *(os.environ.get(name, "") for name in _OPTIONS)]
    for file in [java, jar, *sorted(jar.parent.glob("lib/*.jar"))]:
        status = file.stat()
        named.append(f"{file} {status.st_size} {status.st_mtime_ns}")
    name = hashlib.sha256(os.fsencode("\n".join(named))).hexdigest()[:32]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    return cache / "graphflux" / "classes" / f"{name}.jsa"


def _is_fit(archive: Path) -> bool:
    """An archive is code, so no other user may own it or its folders. To the JVM, a colon starts another."""
    paths = [archive, *archive.parents[:3]]
    return ":" not in str(archive) and all(
        each.stat().st_uid == os.geteuid() for each in paths if each.exists()
    )


def _make_later(archive: Path) -> None:
    """Raises OSError while another process makes an archive."""
    import fcntl

    # In a frozen program, sys.executable is the program itself.
    if getattr(sys, "frozen", False) or not sys.executable:
        return
    for folder in reversed(archive.parents[:3]):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(archive.with_name("lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        starter = subprocess.Popen(
            [sys.executable, "-c", _MAKE, _PACKAGES, archive, str(_NICENESS)],
            # The lock lasts for as long as this input is open.
            stdin=lock,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=archive.parent,
            env=_command.environment(),
            start_new_session=True,
        )
    threading.Thread(target=starter.wait, name="graphflux-archive", daemon=True).start()
