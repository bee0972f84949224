"""Time every feature beside its peer or its floor, and print a Markdown table.

    uv run python benchmarks/run.py [--data DIR] [--mediapipe PYTHON] [GROUP ...]

Run it on an idle Linux machine. DIR and PYTHON are as for accuracy.py, and DIR also holds ck48.
"""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

GROUPS = ("photos", "videos", "scaling", "serving", "studies", "descriptors", "learning")


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def main() -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=GROUPS, metavar="|".join(GROUPS))
    parser.add_argument("--data", type=Path)
    parser.add_argument("--mediapipe", metavar="PYTHON")
    arguments = parser.parse_args()
    for group in arguments.groups:
        print(f"\n## {group.capitalize()}\n")
        print("| Task | mien | Beside | Its time | Its time / ours | Memory |")
        print("|---|--:|---|--:|--:|--:|")
        with tempfile.TemporaryDirectory() as scratch:
            for row in importlib.import_module(group).run(arguments, Path(scratch)):
                beside = (
                    (duration(row.theirs), f"{row.theirs / row.ours:.3g}")
                    if row.theirs
                    else ("", "")
                )
                cells = row.task, duration(row.ours), row.peer, *beside, row.note
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
