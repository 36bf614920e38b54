"""Finds Java and the graphflux command: the wheel's jars, or those that a checkout builds."""

from __future__ import annotations

import functools
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from ._errors import GraphFluxError

_OLDEST_JAVA = 17
_WRONG_CALL = 2
_PACKAGE = Path(__file__).resolve().parent
_HUGE_PAGES = Path("/sys/kernel/mm/transparent_hugepage/enabled")


def command() -> list[str]:
    """The words that start the command, to which its arguments are added: java first, and the jar last."""
    java, version = _java()
    return [java, *_flags(version), "-jar", str(_jar())]


def environment() -> dict[str, str]:
    """This process's environment, made fit for the command."""
    variables = dict(os.environ)
    locale = variables.get("LC_ALL") or variables.get("LC_CTYPE") or variables.get("LANG") or "C"
    # The JVM reads arguments in the locale's encoding, and the C locale would mangle paths.
    if locale in ("C", "POSIX"):
        variables["LC_ALL"] = "C.UTF-8"
    return variables


def failure(status: int, output: str) -> Exception:
    """The error for a command that ended with this status: ValueError if it was called wrongly."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    own = [line.removeprefix("graphflux: ") for line in lines if line.startswith("graphflux: ")]
    if own:
        return ValueError(own[-1]) if status == _WRONG_CALL else GraphFluxError(own[-1])
    how = f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
    said = " ".join(line for line in lines if not line.startswith(("at ", "Picked up ")))[:500]
    return GraphFluxError(f"The graphflux command {how}" + (f": {said}" if said else "."))


@functools.cache
def _jar() -> Path:
    carried = _PACKAGE / "jars" / "graphflux.jar"
    if carried.is_file():
        return carried
    for checkout in _PACKAGE.parents[3:4]:
        if (checkout / "graphflux").is_file() and (checkout / "pom.xml").is_file():
            home = Path(_java()[0]).resolve().parents[1]
            done = subprocess.run(
                [checkout / "graphflux", "--only-build"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                env=os.environ | ({"JAVA_HOME": str(home)} if (home / "release").is_file() else {}),
            )
            if done.returncode != 0:
                raise failure(done.returncode, done.stderr)
            return checkout / "cli/target/graphflux.jar"
    raise GraphFluxError(f"{carried} is missing, and this is no checkout. Install the graphflux wheel again.")


def _java() -> tuple[str, int]:
    """The first Java that is new enough. JAVA_HOME often names an old one, for Spark or Hadoop."""
    unfit = []
    for java in _javas():
        version = _version(java)
        if version >= _OLDEST_JAVA:
            return java, version
        unfit.append(f"{java} is Java {version}" if version else f"{java} does not start")
    found = ", and ".join(dict.fromkeys(unfit)) or (
        "there is none in JAVA_HOME, in the conda environment or on the PATH"
    )
    raise GraphFluxError(
        f"A local worker needs Java {_OLDEST_JAVA} or later, but {found}. Install one, as with"
        " `conda install -c conda-forge openjdk`, or set JAVA_HOME to one."
    )


def _javas() -> Iterator[str]:
    homes = [os.environ.get("JAVA_HOME"), _PACKAGE / "jre"]
    for prefix in (sys.prefix, sys.base_prefix, os.environ.get("CONDA_PREFIX")):
        if prefix and os.path.isdir(os.path.join(prefix, "conda-meta")):
            homes += [os.path.join(prefix, "lib", "jvm"), prefix]
    for name in [*(os.path.join(home, "bin", "java") for home in homes if home), "java"]:
        if java := shutil.which(name):
            yield java


@functools.cache
def _version(java: str) -> int:
    """0 if it does not tell one. This starts no JVM, and takes a few milliseconds."""
    try:
        done = subprocess.run([java, "-fullversion"], capture_output=True, text=True, errors="replace")
    except OSError:
        return 0
    # Java 8 calls itself 1.8.
    found = re.search(r'version "(?:1\.)?(\d+)', done.stderr + done.stdout)
    return int(found[1]) if found else 0


def _flags(version: int) -> list[str]:
    """The JVM flags of the launcher, which a test keeps equal to these."""
    own = os.environ.get("GRAPHFLUX_JAVA_OPTS", "")
    given = " ".join([own, os.environ.get("JAVA_TOOL_OPTIONS", ""), os.environ.get("JDK_JAVA_OPTIONS", "")])
    flags = ["--add-opens=java.base/java.nio=ALL-UNNAMED"]
    if not re.search("-Xlog|-verbose|PrintGC", given):
        flags += ["-Xlog:disable", "-Xlog:all=warning:stderr"]
    flags += ["-XX:MaxInlineLevel=6", "-XX:FreqInlineSize=120", "-XX:InlineSmallCode=1000"]
    if not re.search(r"-XX:\+Use.*GC", given):
        flags += ["-XX:+UseParallelGC", "-XX:NewSize=32m", "-XX:GCTimeRatio=19"]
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
