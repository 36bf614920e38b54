import os
from collections.abc import Callable
from pathlib import Path

import pytest

from graphflux import _command

CHECKOUT = Path(__file__).resolve().parents[3]

# The tests start many short JVMs, in which the optimising compiler costs more than it gains.
os.environ.setdefault("GRAPHFLUX_JAVA_OPTS", "-XX:TieredStopAtLevel=1")


@pytest.fixture(scope="session")
def shared() -> Path:
    """The public datasets and PyG's recorded outputs, which lie beside the checkout."""
    folder = CHECKOUT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("there is no ../shared")
    return folder


@pytest.fixture(scope="session")
def cli() -> Callable[..., str]:
    """Runs the command, as in cli("info", store), and gives its standard output."""
    return _command.run
