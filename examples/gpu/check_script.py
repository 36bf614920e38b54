"""Runs GraphFlux's TorchScript text with Python's torch, for a machine that lacks DJL's CUDA build.

It checks every method against cases.jsonl, and then times each on large inputs:

    python check_script.py --device cuda:0

After a change to the text, describe any new method in calls() and run this with --record on the CPU.
"""

import argparse
import io
import json
import re
import statistics
import sys
import time
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch  # type: ignore[import-not-found, unused-ignore]

HERE = Path(__file__).resolve().parent
SCRIPT = HERE.parents[1] / "loader/src/main/resources/io/graphflux/device/internal/operations.torchscript"
CASES = HERE / "cases.jsonl"
INT32, INT64, FLOAT32 = 3, 4, 6
# PyTorch profiles a method's first calls, and then optimises it.
WARM_UP = 3
ROUNDS = 9


@dataclass(frozen=True)
class Call:
    """A method's arguments, and the places of the inputs that it writes to or gives gradients for."""

    method: str
    inputs: Sequence[torch.Tensor]
    numbers: Sequence[float] = (0,)
    writes: Sequence[int] = ()
    gradients: Sequence[int] = ()

    def on(self, device: torch.device) -> "Call":
        """With fresh copies of the inputs."""
        copies = [x.to(device, copy=True) for x in self.inputs]
        for place in self.gradients:
            copies[place].requires_grad_()
        return replace(self, inputs=copies)

    def run(self, module: Any) -> list[torch.Tensor]:
        """The outputs, the inputs written to, and the gradients of the first output's sum of squares."""
        kind = torch.float64 if isinstance(self.numbers[0], float) else torch.int64
        result = getattr(module, self.method)(*self.inputs, torch.tensor(self.numbers, dtype=kind))
        outputs = list(result) if isinstance(result, tuple) else [result]
        if self.gradients:
            outputs[0].square().sum().backward()
        return outputs + [self.inputs[i] for i in self.writes] + [self.inputs[i].grad for i in self.gradients]


def calls(nodes: int, edges: int, width: int, ids: torch.dtype) -> list[Call]:
    """A call of each method on a random graph, in which no edge ends at the last node."""
    torch.manual_seed(1)
    sources = torch.randint(nodes, (edges,), dtype=ids)
    destinations = torch.randint(nodes - 1, (edges,), dtype=ids).sort().values
    indptr = torch.searchsorted(destinations, torch.arange(nodes + 1, dtype=ids)).to(ids)
    degrees = indptr.diff()
    pairs = torch.stack([sources, destinations])
    # Distinct within a column, so that a maximum has one owner, and short in JSON.
    x = torch.stack([torch.randperm(nodes) - nodes // 2 for _ in range(width)], 1) / 4
    weights = torch.randint(-8, 8, (edges,)) / 4
    by_head = torch.stack([weights, weights.flip(0)], 1)
    own_type = INT32 if ids == torch.int32 else INT64
    return [
        Call("extent", [sources]),
        Call("ascends", [sources]),
        Call("ascends", [destinations]),
        Call("count_up", [sources], [edges, own_type]),
        Call("convert", [sources], [INT32 + INT64 - own_type]),
        Call("convert", [x.half()], [FLOAT32]),
        Call("copy_beside", [sources, destinations]),
        Call("sort", [sources], [0]),
        Call("sort", [sources], [1]),
        Call("flip", [sources]),
        Call("select", [sources, x, sources], gradients=[1]),
        Call("slice", [sources, x], [1, nodes, 2], gradients=[1]),
        Call("mask", [sources, weights > 0]),
        Call("combine", [sources, destinations], [3, -2, 2**24 + 1, own_type]),
        Call("indptr", [destinations], [nodes]),
        Call("expand_indptr", [indptr], [edges]),
        Call("find", [sources[:nodes], pairs]),
        Call("unstack", [pairs]),
        Call("stack", [sources, destinations]),
        Call("shift_rows", [pairs], [5, 7]),
        Call("degrees", [sources], [nodes]),
        Call("differences", [indptr]),
        Call("symmetric_norm", [sources, destinations, degrees, degrees]),
        Call("loop_order", [destinations, indptr]),
        Call("append", [sources], [nodes, -1]),
        Call("repeat", [sources], [nodes, 2]),
        Call("from_bfloat16", [x.bfloat16().view(torch.float16)]),
        Call("from_int16", [x.bfloat16().view(torch.float16)]),
        Call("as_matrix", [sources]),
        Call("put_rows", [x[: nodes // 2], x * 0], [1], writes=[1]),
        Call("overwrite", [x[: nodes // 2], x], writes=[1]),
        *(Call("aggregate", [sources, indptr, x], [mode], gradients=[2]) for mode in range(3)),
        Call("aggregate", [sources[:0], indptr * 0, x], [2], gradients=[2]),
        Call("weighted_sum", [sources, indptr, x, weights], gradients=[2, 3]),
        Call("looped_norm", [sources, destinations], [nodes]),
        Call("edge_softmax", [destinations, by_head], [nodes], gradients=[1]),
        # An edge that is a loop would give an infinity, which JSON lacks.
        Call("with_loops", [destinations + 1, destinations], [nodes]),
        Call("end_scores", [sources, x, x[:2, : width // 2]], gradients=[1, 2]),
        Call("attend", [sources, destinations, x, by_head], [nodes], gradients=[2, 3]),
        Call("adam", [x.flip(0), x, x / 2, x.square()], [0.125, 0.25, 0.5], writes=[0, 1, 2, 3]),
    ]


def load() -> Any:
    """The text in the same archive that the Java class Torch makes of it."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as entries:
        entries.writestr("operations/code/__torch__.py", SCRIPT.read_bytes())
        entries.writestr(
            "operations/data.pkl", b"\x80\2c__torch__\nOperations\n)\x81}(X\b\0\0\0training\x88ub."
        )
        entries.writestr("operations/constants.pkl", b"\x80\2).")
        entries.writestr("operations/version", b"3\n")
    archive.seek(0)
    return torch.jit.load(archive)


def encode(x: torch.Tensor) -> dict[str, Any]:
    values = [round(value, 6) if isinstance(value, float) else value for value in x.flatten().tolist()]
    return {"type": str(x.dtype).removeprefix("torch."), "shape": list(x.shape), "values": values}


def decode(recorded: dict[str, Any]) -> torch.Tensor:
    return torch.tensor(recorded["values"], dtype=getattr(torch, recorded["type"])).reshape(recorded["shape"])


def record(module: Any) -> None:
    lines = []
    for call in calls(5, 8, 2, torch.int32) + calls(5, 8, 2, torch.int64):
        results = call.on(torch.device("cpu")).run(module)
        case = vars(call) | {"inputs": list(map(encode, call.inputs)), "results": list(map(encode, results))}
        lines.append(json.dumps(case, separators=(",", ":")) + "\n")
    CASES.write_text("".join(dict.fromkeys(lines)))


def check(module: Any, device: torch.device) -> bool:
    cases = [json.loads(line) for line in CASES.read_text().splitlines()]
    methods = set(re.findall(r"def (\w+)\(", SCRIPT.read_text())) - {"forward"}
    faults = [f"{name}: no recorded case" for name in sorted(methods - {case["method"] for case in cases})]
    for line, case in enumerate(cases, 1):
        expected = [decode(x).to(device) for x in case.pop("results")]
        call = Call(**case | {"inputs": list(map(decode, case["inputs"]))})
        try:
            for _ in range(WARM_UP):
                torch.testing.assert_close(call.on(device).run(module), expected, rtol=0, atol=1e-4)
        except (AssertionError, AttributeError, RuntimeError) as error:
            faults.append(f"{CASES.name}, line {line}, {call.method}: {error}")
    print(
        *faults, f"torch {torch.__version__} on {device}: {len(cases)} cases, {len(faults)} faults", sep="\n"
    )
    return not faults


def wait_for(device: torch.device) -> None:
    torch.ones(1, device=device).item()


def seconds(module: Any, call: Call, device: torch.device) -> float:
    fresh = call.on(device)
    wait_for(device)
    start = time.perf_counter()
    fresh.run(module)
    wait_for(device)
    return time.perf_counter() - start


def measure(module: Any, device: torch.device, edges: int) -> None:
    nodes = edges // 3
    print(f"{nodes:,} nodes, {edges:,} edges, 128 features: milliseconds, the median of {ROUNDS}")
    for call in calls(nodes, edges, 128, torch.int32):
        times = [seconds(module, call, device) for _ in range(WARM_UP + ROUNDS)][WARM_UP:]
        shapes = " ".join("x".join(map(str, x.shape)) for x in call.inputs)
        backward = ", with backward" if call.gradients else ""
        print(
            f"{statistics.median(times) * 1000:9.3f}  {call.method} {shapes} {list(call.numbers)}{backward}"
        )


def main() -> int:
    parser = argparse.ArgumentParser(description="Checks and times GraphFlux's TorchScript text.")
    parser.add_argument("--device", default="cpu", help="cpu, or gpu:N, which torch calls cuda:N")
    parser.add_argument("--edges", type=int, default=300_000, help="the size of the timed inputs")
    parser.add_argument("--record", action="store_true", help="write cases.jsonl anew on the CPU, and stop")
    arguments = parser.parse_args()
    if arguments.edges < 6:
        parser.error("--edges is at least 6")
    try:
        device = torch.device(arguments.device.replace("gpu", "cuda"))
        wait_for(device)
    except (AssertionError, RuntimeError) as error:
        parser.error(f"torch cannot use --device {arguments.device}: {str(error).splitlines()[0]}")
    module = load()
    if arguments.record:
        record(module)
    elif check(module, device):
        measure(module, device, arguments.edges)
    else:
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
