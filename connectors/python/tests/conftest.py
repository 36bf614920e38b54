import ctypes
import os
import shutil
import signal
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from streaming import eventually, run

from graphflux import _class_archive

CHECKOUT = Path(__file__).resolve().parents[3]

# The tests start many short JVMs, in which the optimising compiler costs more than it gains.
os.environ.setdefault("GRAPHFLUX_JAVA_OPTS", "-XX:TieredStopAtLevel=1")
# They also gain from the class-data archive, which would come late if it had to wait for idle cores.
_class_archive._NICENESS = 0
# A shell's background job ignores Ctrl-C, which some tests send to this process.
signal.signal(signal.SIGINT, signal.default_int_handler)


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
    return run


class StandIn:
    """The counters and switches of the stand-in for the CUDA driver."""

    def __init__(self, path: Path) -> None:
        self.path = str(path)
        self._library = ctypes.CDLL(self.path)
        self._library.graphflux_stand_in_get.restype = ctypes.c_int64
        self.changed: dict[str, int] = {}

    def __getitem__(self, name: str) -> int:
        value = self._library.graphflux_stand_in_get(name.encode())
        assert value >= 0, name
        return value

    def __setitem__(self, name: str, value: int) -> None:
        self.changed.setdefault(name, self[name])
        assert self._library.graphflux_stand_in_set(name.encode(), ctypes.c_int64(value)) == 0

    def held(self) -> tuple[int, int]:
        return self["device_bytes"], self["locked_bytes"] + self["shared_bytes"]


@pytest.fixture(scope="session")
def stand_in_library(tmp_path_factory) -> Path:
    if not shutil.which("g++"):
        pytest.skip("there is no g++ to build the stand-in for the CUDA driver")
    library = tmp_path_factory.mktemp("driver") / "stand-in.so"
    subprocess.run([CHECKOUT / "examples/gpu/stand-in.sh", library], check=True)
    return library


@pytest.fixture
def stand_in(stand_in_library, monkeypatch):
    """Makes device="cuda" mean the stand-in. The test must cause no fault, and leave no memory held."""
    driver = StandIn(stand_in_library)
    monkeypatch.setenv("GRAPHFLUX_CUDA_DRIVER", driver.path)
    faults = driver["faults"]
    yield driver
    for name, value in driver.changed.items():
        driver[name] = value
    eventually(lambda: driver.held() == (0, 0) and not driver["graphs"])
    assert driver["faults"] == faults


@pytest.fixture
def cuda(request) -> None:
    """Makes device="cuda" work: on a GPU if torch has one, and else on the stand-in."""
    import torch

    if not torch.cuda.is_available():
        request.getfixturevalue("stand_in")
