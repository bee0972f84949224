"""Replace the package's networks. No other step touches them."""

import shutil
from pathlib import Path

from mien import networks
from training.trainer import Run

NAMES = ("detector.onnx", "landmarks.onnx", "expression.onnx", "looks.npz")


def main(run: Run) -> None:
    """Copy each network that WORK/networks has into the package."""
    ready = [path for name in NAMES if (path := run.work / "networks" / name).exists()]
    if not ready:
        raise SystemExit(f"{run.work} has no finished network yet.")
    for path in ready:
        print("Replaced", shutil.copy(path, Path(networks.__file__).parent))
