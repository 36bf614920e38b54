import json
import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
EXAMPLE = PROJECT.parents[1] / "examples/python/train_sage.py"


def test_the_example_is_as_accurate_on_cora_as_pyg(shared):
    golden = json.loads((shared / "golden/accuracy.json").read_text())["tasks"]["cora_sage"]
    runs, epochs = len(golden["runs"]), golden["settings"]["epochs"]
    done = subprocess.run(
        [sys.executable, EXAMPLE, shared / "data/cora", f"--runs={runs}", f"--epochs={epochs}"],
        env=os.environ | {"PYTHONPATH": str(PROJECT / "src"), "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    print(done.stdout)
    assert abs(float(done.stdout.split()[-1]) - golden["mean"]) <= 0.02
