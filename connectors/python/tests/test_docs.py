"""Runs the Python of the docs, and each guide, block after block, as a reader who follows along would."""

import os
import re
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import graphflux
from graphflux import _command

DOCS = Path(__file__).resolve().parents[3] / "docs"
# What the text of each guide promises, as patterns of its output.
PROMISES = {
    "python.md": [r"'newcomer'"],
    "guide-pyg.md": [r"epoch 2: loss 0\.[01]", r"the same batch: True"],
    "guide-tables.md": [r"test accuracy +0\.9", r'key,class,scores\n"c0",'],
    "guide-gpu.md": [r"bottleneck", r"12 batches, such as", r"the same batches"],
    "guide-feeder.md": [r'"u2",1700012000,0\.9', r'"u150",1700012000,0\.[0-8]'],
}


def as_script(page):
    """The shell blocks, with all Python blocks as one program in the place of the last."""
    script, python = "", ""
    for language, block in re.findall(r"```(python|sh)\n(.*?)```", page, re.DOTALL):
        python += block if language == "python" else ""
        script += block if language == "sh" else "PYTHON\n"
    before, _, after = script.rpartition("PYTHON\n")
    run = f"{shlex.quote(sys.executable)} - <<'PYTHON'\n{python}PYTHON\n" if python else ""
    return before.replace("PYTHON\n", "") + run + after


def test_every_guide_is_run():
    assert {page.name for page in DOCS.glob("guide-*.md")} == set(PROMISES) - {"python.md"}


@pytest.mark.parametrize("name", PROMISES)
def test_a_page_runs_in_an_empty_folder(name, tmp_path):
    script = as_script((DOCS / name).read_text(encoding="utf-8"))
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as two:
        for port, free in (("7070", one), ("7071", two)):
            script = re.sub(rf"\b{port}\b", str(free.getsockname()[1]), script)
    launcher = tmp_path / "bin" / "graphflux"
    launcher.parent.mkdir()
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(_command.command())} "$@"\n')
    launcher.chmod(0o755)
    paths = {
        "PATH": f"{launcher.parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(Path(graphflux.__file__).parents[1]),
    }

    printed = subprocess.run(
        ["bash", "-ec", f"trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n{script}"],
        cwd=tmp_path,
        env=os.environ | paths,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
        timeout=300,
    ).stdout

    for promise in PROMISES[name]:
        assert re.search(promise, printed), printed
