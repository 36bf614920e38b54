"""The wheel, as someone with a JRE and no checkout gets it."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pyarrow.parquet
import pytest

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
    home = os.environ.get("JAVA_HOME")
    (folder / "only-java/java").symlink_to(Path(home, "bin/java") if home else shutil.which("java"))
    return folder


def test_the_wheel_is_pure_typed_and_carries_the_worker_without_an_engine(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert wheel.name.endswith("-py3-none-any.whl")
    assert {"graphflux/py.typed", "graphflux/kernels.ptx", "graphflux/jars/graphflux.jar"} <= set(names)
    assert not [name for name in names if "pytorch" in name or "duckdb" in name or "kafka-clients" in name]
    assert wheel.stat().st_size < 40 << 20


def test_the_installed_wheel_runs_the_example_with_only_java_on_the_path(venv):
    script = shutil.copy(EXAMPLE, venv)
    bare = {"PATH": str(venv / "only-java"), "OMP_NUM_THREADS": "1"}
    printed = call(venv / "bin/python", script, "--epochs", "10", cwd=venv, env=bare)
    # A node's own features give about 0.5.
    assert float(printed.split()[-1]) > 0.8


def test_without_java_the_installed_wheel_says_what_to_install(venv):
    program = "from graphflux._source import open_source; open_source('.')"
    words = [venv / "bin/python", "-c", program]
    done = subprocess.run(words, capture_output=True, text=True, cwd=venv, env={"PATH": str(venv / "bin")})
    assert str(venv) in done.stderr
    assert done.stderr.splitlines()[-1].endswith(
        "GraphFluxError: A local worker needs Java, and there is no java on the PATH. "
        "Install a JRE, 17 or later, or set JAVA_HOME to one."
    )


def test_the_installed_wheel_says_that_it_reads_no_parquet(venv):
    pyarrow.parquet.write_table(pyarrow.table({"src": [0], "dst": [1]}), venv / "edges.parquet")
    program = "from graphflux._command import run; run('import', 'edges.parquet', 'store')"
    done = subprocess.run(
        [venv / "bin/python", "-E", "-c", program], capture_output=True, text=True, cwd=venv
    )
    assert "GraphFluxError: The wheel has no Parquet engine." in done.stderr
