"""Remake the bundled networks, one step at a time. README.md in this folder has the order."""

import argparse
import math
from importlib import import_module
from pathlib import Path

import cv2
import torch

from training.trainer import Run

STEPS = {
    "data": "build DATA from the public files",
    "detector": "train the network that proposes faces",
    "landmarks": "train the network that confirms faces and finds their eyes and lips",
    "teacher": "fine-tune DINOv2, and let it label the training faces",
    "expression": "train the expression network on the teacher's labels",
    "robustness": "tune the expression network for poor light and real covers",
    "calibration": "write the expression network to WORK/networks",
    "looks": "find what all heads share, for telling people apart",
    "ship": "replace the package's networks with those in WORK/networks",
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m training",
        description=__doc__,
        epilog="\n".join(f"{name:12}{purpose}" for name, purpose in STEPS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("step", choices=STEPS)
    parser.add_argument("data", type=Path, help="the folder of training data")
    parser.add_argument("work", type=Path, help="the folder of labels and checkpoints")
    parser.add_argument("--steps", type=int, help="default: as for the shipped network")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cpu", help="a PyTorch device, such as cuda")
    parser.add_argument(
        "--minutes", type=float, default=math.inf, help="stop after this long; run again to go on"
    )
    parser.add_argument(
        "--start-from", type=Path, metavar="FILE.onnx", help="carry on from an exported network"
    )
    parser.add_argument("--compile", action="store_true", help="faster; needs a C++ compiler")
    parser.add_argument("--threads", type=int, default=1)
    options = vars(parser.parse_args())
    step = import_module(f"training.{options.pop('step')}")
    torch.set_num_threads(options.pop("threads"))
    torch.manual_seed(options["seed"])
    cv2.setNumThreads(1)
    options["work"].mkdir(parents=True, exist_ok=True)
    step.main(Run(**options))


if __name__ == "__main__":
    main()
