"""Runs the steps of a check, and keeps its report up to date, so that a run that is cut off leaves one."""

import contextlib
import os
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

COMMAND_SECONDS = 900
KEPT_LINES = 200


class Failed(Exception):
    """A step has failed, for this reason."""


class Report:
    def __init__(self, file: Path, title: str) -> None:
        self.file = file
        self.title = title
        self.failed: list[str] = []
        self.figures: dict[str, float] = {}
        self._rows: list[str] = []
        self._details: list[str] = []
        self._write()

    @contextlib.contextmanager
    def step(self, name: str) -> Iterator[None]:
        """A failure ends the step, and not the run."""
        print(f"{name}: ", end="", flush=True)
        start, result = time.monotonic(), "cut off"
        self._details += [f"\n### {name}\n", "```text"]
        try:
            yield
            result = "passed"
        except Exception as error:
            result = f"FAILED: {error if isinstance(error, Failed) else repr(error)}"
            self.failed.append(name)
        finally:
            print(result, flush=True)
            self._details.append("```")
            self._rows.append(f"| {name} | {result} | {time.monotonic() - start:.0f} |")
            self._write()

    def note(self, text: str) -> None:
        lines = text.splitlines()
        if len(lines) > KEPT_LINES:
            left_out = f"[{len(lines) - KEPT_LINES} lines left out]"
            lines = [*lines[: KEPT_LINES // 2], left_out, *lines[-KEPT_LINES // 2 :]]
        self._details += [line[:400] for line in lines]

    def run(
        self, *command: object, env: Mapping[str, str], cwd: Path | None = None, quiet: bool = False
    ) -> str:
        """Gives a command's standard output, which `quiet` leaves out of the report unless it fails."""
        words = [str(word) for word in command]
        self.note(f"$ {shlex.join(words)}")
        with tempfile.TemporaryFile("w+", errors="replace") as out, tempfile.TemporaryFile() as errors:
            child = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=errors,
                env=env,
                cwd=cwd,
                start_new_session=True,
            )
            try:
                status = child.wait(COMMAND_SECONDS)
                failure = f"exit status {status}" if status else None
            except subprocess.TimeoutExpired:
                failure = f"no end after {COMMAND_SECONDS} seconds"
            finally:
                # Its workers go too, which would otherwise keep the GPU from the next step.
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
                child.wait()
            out.seek(0)
            errors.seek(0)
            output = out.read()
            self.note(output if failure or not quiet else "")
            self.note(errors.read().decode(errors="replace"))
        if failure:
            raise Failed(failure)
        return output

    def _targets(self) -> list[str]:
        figures = self.figures
        pyg = [seconds for name, seconds in figures.items() if name.startswith("pyg_epoch_s")]
        epoch, bare = figures.get("graphflux_epoch_s"), figures.get("bare_copy_bytes_per_s")
        copy = "With `--device-memory 0`, share of a bare page-locked copy's rate"
        return [
            target(
                "An epoch, against the same steps on batches already on the GPU",
                epoch,
                figures.get("on_device_epoch_s"),
                1.1,
                at_most=True,
            ),
            target("PyG's epoch at its best settings, against GraphFlux's", min(pyg, default=None), epoch, 3),
            target(
                "Ids alone on the GPU, against the CPU with all its cores",
                figures.get("sample_batches_per_s on the gpu"),
                figures.get("sample_batches_per_s on the cpu"),
                3,
            ),
            target(
                "On two cores with the GPU sampling, an epoch against the steps alone",
                figures.get("graphflux_epoch_s on two cores"),
                figures.get("on_device_epoch_s on two cores"),
                1.15,
                at_most=True,
            ),
            target(
                "Ids alone on 16 threads, against one",
                figures.get("sample_batches_per_s, threads 16"),
                figures.get("sample_batches_per_s, threads 1"),
                12,
            ),
            target(f"{copy}, in Python", figures.get("graphflux_bytes_per_s"), bare, 0.7),
            target(f"{copy}, in Java", figures.get("java_bytes_per_s"), bare, 0.7),
        ]

    def _write(self) -> None:
        lines = [f"# {self.title}", "", "| Step | Result | Seconds |", "| --- | --- | --- |", *self._rows]
        lines += ["", "## Targets", "", "| Ratio | Measured | Target | |", "| --- | --- | --- | --- |"]
        lines += [*self._targets(), "", "| Figure | Value |", "| --- | --- |"]
        lines += [f"| {name} | {value:.4g} |" for name, value in self.figures.items()]
        self.file.write_text("\n".join([*lines, "", "## Output", *self._details, ""]))


def target(name: str, value: float | None, base: float | None, goal: float, at_most: bool = False) -> str:
    wanted = f"at {'most' if at_most else 'least'} {goal}"
    if value is None or base is None:
        return f"| {name} | | {wanted} | not measured |"
    met = value / base <= goal if at_most else value / base >= goal
    return f"| {name} | {value / base:.2f} | {wanted} | {'met' if met else 'missed'} |"
