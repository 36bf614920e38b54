"""Builds the worker with Maven, and puts its jars and the kernels into the wheel or the source archive.

If GRAPHFLUX_WHEEL_JDK names a JDK, the wheel is for this platform, and carries a JRE that is cut from it.
"""

import os
import platform
import re
import subprocess
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

# Serving and a NumPy import load no tensor or Parquet engine, compression, Protobuf, Kafka or experiment.
LEFT_OUT = (
    "pytorch-",
    "duckdb_jdbc",
    "prometheus-metrics-exposition-formats",
    "kafka-clients",
    "jose4j",
    "snappy-java",
    "lz4-java",
    "zstd-jni",
    "graphflux-experiments",
    "uplot",
)
KERNELS = "loader/src/main/resources/io/graphflux/gpu/internal/kernels.ptx"
JAVA_MODULES = "java.base,java.logging,java.naming,java.sql,jdk.management,jdk.net,jdk.unsupported"


class JarsHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        jdk = os.environ.get("GRAPHFLUX_WHEEL_JDK")
        if jdk and self.target_name == "wheel" and version != "editable":
            self._work = tempfile.TemporaryDirectory()
            jre = Path(self._work.name, "jre")
            link_jre(Path(jdk), jre)
            build_data["force_include"][str(jre)] = "graphflux/jre"
            build_data.update(pure_python=False, tag=f"py3-none-{platform_of(jre)}")
        # An editable install uses the launcher, and a source archive brings its jars.
        if version == "editable" or Path(self.root, "src/graphflux/jars").is_dir():
            return
        checkout = Path(self.root).resolve().parent.parent
        if not (checkout / "pom.xml").is_file():
            raise RuntimeError("The worker's sources are missing. Build in a checkout of GraphFlux.")
        # The launcher runs Maven if a source has changed, and takes turns with other builds.
        subprocess.run([checkout / "graphflux", "--only-build"], check=True)
        target = checkout / "cli/target"
        package = "graphflux" if self.target_name == "wheel" else "src/graphflux"
        jars = f"{package}/jars"
        build_data["force_include"][str(checkout / KERNELS)] = f"{package}/kernels.ptx"
        build_data["force_include"][str(checkout / "LICENSE")] = f"{jars}/LICENSE"
        for name in ["graphflux.jar", *class_path(target / "graphflux.jar")]:
            if not Path(name).name.startswith(LEFT_OUT):
                build_data["force_include"][str(target / name)] = f"{jars}/{name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if hasattr(self, "_work"):
            self._work.cleanup()


def link_jre(jdk: Path, jre: Path) -> None:
    """The modules that the host needs, with their licences in legal/, and the default class-data archive."""
    jlink = jdk / "bin/jlink"
    if not jlink.is_file():
        raise RuntimeError(f"There is no {jlink}. Set GRAPHFLUX_WHEEL_JDK to a JDK, 17 or later.")
    trimmed = ["--no-header-files", "--no-man-pages", "--strip-debug"]
    subprocess.run([jlink, "--add-modules", JAVA_MODULES, *trimmed, "--output", jre], check=True)
    subprocess.run([jre / "bin/java", "-Xshare:dump"], check=True, stdout=subprocess.DEVNULL)


def platform_of(jre: Path) -> str:
    """With glibc, the tag names the oldest release that has all that the JRE's programs call."""
    programs = [jre / "bin/java", *jre.rglob("*.so")]
    needed = [int(minor) for each in programs for minor in re.findall(rb"GLIBC_2\.(\d+)", each.read_bytes())]
    return f"manylinux_2_{max(17, *needed)}_{platform.machine()}" if needed else next(iter(platform_tags()))


def class_path(jar: Path) -> list[str]:
    """What the jar needs today. Its folder may also hold the jars of earlier builds."""
    with zipfile.ZipFile(jar) as archive:
        manifest = archive.read("META-INF/MANIFEST.MF").decode()
    lines = manifest.replace("\r\n", "\n").replace("\n ", "").splitlines()
    return next(line for line in lines if line.startswith("Class-Path:")).split()[1:]
