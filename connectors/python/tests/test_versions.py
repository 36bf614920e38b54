import os
import subprocess
import sys
from pathlib import Path

import pytest

from graphflux._versions import check_version

SOURCE = Path(__file__).resolve().parents[1] / "src"


@pytest.mark.parametrize(
    "name, found",
    [("Python", "3.10.0"), ("pyarrow", "23.0.0"), ("torch", "2.10.0a0+git1"), ("torch_geometric", "2.5.0")],
)
def test_a_supported_version_is_accepted(name, found):
    assert check_version(name, found) is None


@pytest.mark.parametrize(
    "change, words",
    [
        ("sys.version = '3.9.18'", "Python 3.9.18, and GraphFlux supports Python 3.10 and later 3.x"),
        ("fake('pyarrow', '13.0.0')", "pyarrow 13.0.0, and GraphFlux supports pyarrow 14.0 and later."),
        ("fake('torch', '3.0.0')", "torch 3.0.0, and GraphFlux supports torch 2.1 and later 2.x"),
        ("fake('torch', '2.1.0')", "torch_geometric 2.4.0, and GraphFlux supports torch_geometric 2.5"),
    ],
)
def test_another_version_is_refused_before_a_loader_exists(change, words):
    program = f"""
import sys, types
def fake(name, version):
    sys.modules[name] = types.SimpleNamespace(__version__=version)
fake("torch_geometric", "2.4.0")
{change}
from graphflux import NeighborLoader
"""
    environment = os.environ | {"PYTHONPATH": str(SOURCE)}
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env=environment)
    assert f"ImportError: This is {words}" in done.stderr
