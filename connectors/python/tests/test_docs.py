"""Runs the Python of the docs, block after block, as a reader who follows along would."""

import contextlib
import re
import shlex
import subprocess
from pathlib import Path

from graphflux import _command
from graphflux._source import open_source

PAGE = Path(__file__).resolve().parents[3] / "docs" / "python.md"
READERS_WORKER = "127.0.0.1:7070"


def test_every_python_block_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(python|sh)\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    names = {}
    with contextlib.ExitStack() as opened:
        opened.callback(names.clear)
        for language, block in blocks:
            if language == "sh":
                script = block.replace("./graphflux", shlex.join(_command.command()))
                subprocess.run(["bash", "-ec", script], check=True)
                continue
            if READERS_WORKER in block:
                workers = opened.enter_context(contextlib.closing(open_source("papers"))).workers
                monkeypatch.setenv("GRAPHFLUX_TOKEN", workers.token)
                block = block.replace(READERS_WORKER, workers.addresses[0])
            exec(compile(block, PAGE.name, "exec"), names)
