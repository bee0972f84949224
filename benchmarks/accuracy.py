"""Measure what the model card reports, and print it as Markdown.

    uv run python benchmarks/accuracy.py DIR [--mediapipe PYTHON] [GROUP ...]

DIR holds the folders jaffe, kdef, ckplus, fer, london, fairface, scenes-test and video, and the
files london-landmarks.json and face_landmarker.task. It may hold facs.txt, with a line for each CK+
peak: its name, and then its action units. PYTHON has mediapipe==0.10.21, for the group "actions".

Settings were chosen on the odd-numbered people and files, so the even halves are the fair test.
"""

import argparse
import os
import sys
from importlib import import_module
from pathlib import Path

GROUPS = (
    "finding",
    "expressions",
    "rest",
    "light",
    "groups",
    "people",
    "readability",
    "actions",
    "methods",
)


def main() -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    sys.path.append(str(Path(__file__).parents[1]))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("groups", nargs="*", default=GROUPS, metavar="|".join(GROUPS))
    parser.add_argument("--mediapipe", metavar="PYTHON")
    arguments = parser.parse_intermixed_args()
    for group in arguments.groups:
        import_module(f"scoring.{group}").run(arguments)


if __name__ == "__main__":
    main()
