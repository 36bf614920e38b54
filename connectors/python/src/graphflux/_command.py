"""Finds and runs the graphflux command: the wheel's jars, or the launcher of a checkout."""

from __future__ import annotations

import functools
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ._errors import GraphFluxError

_OLDEST_JAVA = 17
_WRONG_CALL = 2
_PACKAGE = Path(__file__).resolve().parent
_JAR = _PACKAGE / "jars" / "graphflux.jar"
_HUGE_PAGES = Path("/sys/kernel/mm/transparent_hugepage/enabled")
_GET_JAVA = f"Install a JRE, {_OLDEST_JAVA} or later, or set JAVA_HOME to one."


def command() -> list[str]:
    """The words that start the command, to which its arguments are added."""
    java, version = _java()
    if _JAR.is_file():
        return [java, *_flags(version), "-jar", str(_JAR)]
    for checkout in _PACKAGE.parents[3:4]:
        if (checkout / "graphflux").is_file() and (checkout / "pom.xml").is_file():
            return [str(checkout / "graphflux")]
    raise GraphFluxError(f"{_JAR} is missing, and this is no checkout. Install the graphflux wheel again.")


def environment() -> dict[str, str]:
    """This process's environment, made fit for the command."""
    variables = dict(os.environ)
    locale = variables.get("LC_ALL") or variables.get("LC_CTYPE") or variables.get("LANG") or "C"
    # The JVM reads arguments in the locale's encoding, and the C locale would mangle paths.
    if locale in ("C", "POSIX"):
        variables["LC_ALL"] = "C.UTF-8"
    return variables


def run(*args: object, inherit: Sequence[int] = ()) -> str:
    """Runs the command to its end, and gives its standard output. It holds the descriptors `inherit`."""
    done = subprocess.run(
        [*command(), *map(str, args)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=environment(),
        pass_fds=inherit,
    )
    if done.returncode != 0:
        raise failure(done.returncode, done.stderr + done.stdout)
    return done.stdout


def failure(status: int, output: str) -> Exception:
    """The error for a command that ended with this status: ValueError if it was called wrongly."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    own = [line.removeprefix("graphflux: ") for line in lines if line.startswith("graphflux: ")]
    if own:
        return ValueError(own[-1]) if status == _WRONG_CALL else GraphFluxError(own[-1])
    if "NoClassDefFoundError: org/duckdb" in output:
        return GraphFluxError("The wheel has no Parquet engine. Use the graphflux command of a checkout.")
    how = f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
    said = " ".join(line for line in lines if not line.startswith(("at ", "Picked up ")))[:500]
    return GraphFluxError(f"The graphflux command {how}" + (f": {said}" if said else "."))


def _java() -> tuple[str, int]:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which(os.path.join(home, "bin", "java") if home else "java")
    if java is None:
        where = f"in JAVA_HOME ({home})" if home else "on the PATH"
        raise GraphFluxError(f"A local worker needs Java, and there is no java {where}. {_GET_JAVA}")
    version = _version(java)
    if version < _OLDEST_JAVA:
        raise GraphFluxError(f"{java} is Java {version}, which is too old for a local worker. {_GET_JAVA}")
    return java, version


@functools.cache
def _version(java: str) -> int:
    try:
        done = subprocess.run([java, "-fullversion"], capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise GraphFluxError(f"{java} does not start ({error.strerror}). {_GET_JAVA}") from None
    # Java 8 calls itself 1.8.
    found = re.search(r'version "(?:1\.)?(\d+)', done.stderr + done.stdout)
    if found is None:
        raise GraphFluxError(f"{java} does not tell its version, so it is no working Java. {_GET_JAVA}")
    return int(found[1])


def _flags(version: int) -> list[str]:
    """The JVM flags of the launcher, which a test keeps equal to these."""
    own = os.environ.get("GRAPHFLUX_JAVA_OPTS", "")
    given = " ".join([own, os.environ.get("JAVA_TOOL_OPTIONS", ""), os.environ.get("JDK_JAVA_OPTIONS", "")])
    flags = ["--add-opens=java.base/java.nio=ALL-UNNAMED"]
    if not re.search(r"-XX:\+Use.*GC", given):
        flags.append("-XX:+UseParallelGC")
    if version >= 24:
        flags += ["--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"]
    if _has_huge_pages():
        flags.append("-XX:+UseTransparentHugePages")
    return flags + own.split()


def _has_huge_pages() -> bool:
    try:
        return re.search(r"\[(always|madvise)]", _HUGE_PAGES.read_text()) is not None
    except OSError:
        return False
