"""Which Java runs the host, and with which flags."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from graphflux import GraphFluxError, _command

LAUNCHER = Path(__file__).resolve().parents[3] / "graphflux"


def fake_java(home, version):
    """A java that tells this version, and otherwise prints its arguments."""
    java = home / "bin/java"
    java.parent.mkdir(parents=True)
    java.write_text(
        f'#!/bin/sh\n[ "$1" = -fullversion ] && echo \'java full version "{version}"\' >&2 || echo "$@"\n'
    )
    java.chmod(0o755)
    return java


@pytest.fixture
def homes(tmp_path, monkeypatch):
    """The places where Java is looked for, in their order, and all empty."""
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(_command, "_PACKAGE", tmp_path / "package")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "running"))
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path / "running"))
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "activated"))
    monkeypatch.setenv("PATH", str(tmp_path / "path/bin"))
    for environment in "running", "activated":
        (tmp_path / environment / "conda-meta").mkdir(parents=True)
    return [tmp_path / name for name in ("home", "package/jre", "running/lib/jvm", "activated", "path")]


def test_the_first_java_that_is_new_enough_is_taken(homes):
    for home in reversed(homes[1:]):
        java = fake_java(home, "21.0.1")
        assert _command._java() == (str(java), 21)
    fake_java(homes[0], "1.8.0_402")
    assert _command._java() == (str(java), 21)


def test_java_home_comes_first(homes):
    javas = [fake_java(home, "17.0.1") for home in homes]
    assert _command._java() == (str(javas[0]), 17)


def test_each_unfit_java_is_named(homes):
    with pytest.raises(GraphFluxError, match="none in JAVA_HOME, in the conda environment or on the PATH"):
        _command.command()
    fake_java(homes[0], "1.8.0_402")
    fake_java(homes[-1], "")
    with pytest.raises(GraphFluxError, match="17 or later, but .*home/bin/java is Java 8, and .* not start"):
        _command.command()


@pytest.mark.parametrize(("version", "options"), [(17, ""), (25, "-XX:+UseG1GC -Xmx1g")])
def test_the_jvm_flags_are_the_launchers(version, options, tmp_path, monkeypatch):
    _command.command()
    fake_java(tmp_path, f"{version}.0.1")
    monkeypatch.setenv("GRAPHFLUX_JAVA_OPTS", options)
    variables = os.environ | {"JAVA_HOME": str(tmp_path)}
    printed = subprocess.run([LAUNCHER], capture_output=True, text=True, env=variables).stdout
    assert printed.split(" -jar ")[0].split() == _command._flags(version)
