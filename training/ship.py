"""Replace the package's networks. No other step touches them."""

import shutil
from pathlib import Path

from mien import networks
from training.onnx_files import network_path
from training.trainer import Run

NAMES = ("detector", "landmarks", "expression")


def main(run: Run) -> None:
    """Copy each network that WORK/networks has into the package."""
    ready = [path for name in NAMES if (path := network_path(run, name)).exists()]
    if not ready:
        raise SystemExit(f"{run.work} has no finished network yet.")
    for path in ready:
        print("Replaced", shutil.copy(path, Path(networks.__file__).parent))
