"""The wheels, as someone with no checkout gets them."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from streaming import store

import graphflux
from graphflux._command import command

PROJECT = Path(__file__).resolve().parents[1]
EXAMPLE = PROJECT.parents[1] / "examples/python/train_sage.py"


def call(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    # By way of the source archive, so that both are known to be complete.
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, PROJECT)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def venv(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fresh venv")
    call(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", folder)
    call(folder / "bin/python", "-m", "pip", "install", "--no-index", "--no-cache-dir", wheel, cwd=folder)
    (folder / "only-java").mkdir()
    (folder / "only-java/java").symlink_to(command()[0])
    return folder


def test_the_wheel_is_pure_typed_and_carries_the_worker_without_an_engine(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert wheel.name == f"graphflux-{graphflux.__version__}-py3-none-any.whl"
    assert {"graphflux/py.typed", "graphflux/kernels.ptx", "graphflux/jars/graphflux.jar"} <= set(names)
    assert not [name for name in names if "pytorch" in name or "duckdb" in name or "kafka-clients" in name]
    assert wheel.stat().st_size < 25 << 20


def test_the_installed_wheel_runs_the_example_with_only_java_on_the_path(venv):
    script = shutil.copy(EXAMPLE, venv)
    # The flag keeps the run from making a class-data archive that nobody would use.
    bare = {"PATH": str(venv / "only-java"), "OMP_NUM_THREADS": "1", "GRAPHFLUX_JAVA_OPTS": "-Xshare:auto"}
    printed = call(venv / "bin/python", script, "--epochs", "10", cwd=venv, env=bare)
    # A node's own features give about 0.5.
    assert float(printed.split()[-1]) > 0.8


def test_without_java_the_installed_wheel_says_what_to_install(venv):
    program = "from graphflux._source import open_source; open_source('.')"
    words = [venv / "bin/python", "-c", program]
    done = subprocess.run(words, capture_output=True, text=True, cwd=venv, env={"PATH": str(venv / "bin")})
    assert str(venv) in done.stderr
    assert "GraphFluxError: A local worker needs Java 17 or later, but there is none" in done.stderr


def test_a_platform_wheel_serves_a_loader_with_no_other_java(tmp_path):
    jdk = {"GRAPHFLUX_WHEEL_JDK": str(Path(command()[0]).resolve().parents[1])}
    build = [sys.executable, "-m", "build", "--no-isolation", "--wheel", "--outdir", tmp_path, PROJECT]
    call(*build, env=os.environ | jdk)
    (wheel,) = tmp_path.glob("*.whl")
    assert not wheel.name.endswith("-any.whl")
    site = tmp_path / "site packages"
    call(sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile", "-t", site, wheel)
    assert (site / "graphflux/jre/legal/java.base/LICENSE").is_file()
    program = """
import sys, psutil
sys.modules["torch"] = None
from graphflux import NeighborLoader
with NeighborLoader(sys.argv[1], [2], batch_size=1000) as loader:
    print([batch.batch_size for batch in loader], psutil.Process().children()[0].exe())
"""
    # With this flag, a JRE whose default class-data archive is unusable does not start.
    bare = {"PATH": "", "PYTHONPATH": str(site), "GRAPHFLUX_JAVA_OPTS": "-Xshare:on"}
    printed = call(sys.executable, "-c", program, store("plain"), cwd=tmp_path, env=bare)
    assert printed == f"[1000, 500] {site / 'graphflux/jre/bin/java'}\n"
