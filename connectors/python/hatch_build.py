"""Builds the worker with Maven, and puts its jars and the kernels into the wheel or the source archive."""

import subprocess
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Serving and a NumPy import load no tensor or Parquet engine, HTTP/3, Kafka client or experiment.
LEFT_OUT = (
    "pytorch-",
    "duckdb_jdbc",
    "netty-codec-native-quic",
    "kafka-clients",
    "snappy-java",
    "lz4-java",
    "graphflux-experiments",
    "uplot",
)
KERNELS = "loader/src/main/resources/io/graphflux/gpu/internal/kernels.ptx"


class JarsHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install uses the launcher, and a source archive brings its jars.
        if version == "editable" or Path(self.root, "src/graphflux/jars").is_dir():
            return
        checkout = Path(self.root).resolve().parent.parent
        if not (checkout / "pom.xml").is_file():
            raise RuntimeError("The worker's sources are missing. Build in a checkout of GraphFlux.")
        # The launcher runs Maven if a source has changed, and takes turns with other builds.
        subprocess.run([checkout / "graphflux", "--version"], check=True)
        target = checkout / "cli/target"
        package = "graphflux" if self.target_name == "wheel" else "src/graphflux"
        jars = f"{package}/jars"
        build_data["force_include"][str(checkout / KERNELS)] = f"{package}/kernels.ptx"
        build_data["force_include"][str(checkout / "LICENSE")] = f"{jars}/LICENSE"
        for name in ["graphflux.jar", *class_path(target / "graphflux.jar")]:
            if not Path(name).name.startswith(LEFT_OUT):
                build_data["force_include"][str(target / name)] = f"{jars}/{name}"


def class_path(jar: Path) -> list[str]:
    """What the jar needs today. Its folder may also hold the jars of earlier builds."""
    with zipfile.ZipFile(jar) as archive:
        manifest = archive.read("META-INF/MANIFEST.MF").decode()
    lines = manifest.replace("\r\n", "\n").replace("\n ", "").splitlines()
    return next(line for line in lines if line.startswith("Class-Path:")).split()[1:]
