"""Summarising a study of 200 recordings of ten minutes, at ten frames a second."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import MIEN, PHOTO, Row, process

import mien
from mien.reports.study_files import delimited

FRAMES, EVENTS = 6000, 60


def recording(number: int, template: dict) -> pd.DataFrame:
    """Records like the template, with values that wander."""
    random = np.random.default_rng(number)
    table = pd.DataFrame({name: [value] * FRAMES for name, value in template.items()})
    table["file"], table["frame"], table["time"] = (
        f"p{number:04}.mp4",
        3 * np.arange(FRAMES),
        np.arange(FRAMES) / 10,
    )

    def wandering(count: int) -> np.ndarray:
        return np.sin(np.cumsum(random.normal(0, 0.05, (FRAMES, count)), axis=0))

    classes, actions = (table.columns[table.columns.str.startswith(s)] for s in ("p_", "action_"))
    chances = np.exp(3 * wandering(len(classes)))
    table[classes] = (chances / chances.sum(axis=1, keepdims=True)).round(6)
    table[actions] = abs(wandering(len(actions))).round(4)
    return table


def write_study(folder: Path, count: int) -> tuple[Path, Path]:
    template = mien.Recognizer().stream().feed(PHOTO, 0).to_records()[0]
    results, events = folder / f"results-{count}.csv", folder / "events.csv"
    with results.open("w", newline="") as file:
        file.writelines(delimited((recording(n, template) for n in range(count)), "csv"))
    lines = (f"{10 * n},8,{['rest', 'funny', 'sad'][n % 3]}\n" for n in range(EVENTS))
    events.write_text("onset,duration,condition\n" + "".join(lines))
    return results, events


def run(arguments: Namespace, scratch: Path) -> Iterator[Row]:
    for count in (20, 200):
        results, events = write_study(scratch, count)
        command = (
            MIEN,
            "summarize",
            results,
            "--events",
            events,
            "--baseline",
            "rest",
            "-o",
            scratch / "s.csv",
        )
        reading = sys.executable, "-c", f"import pandas; pandas.read_csv({str(results)!r})"
        # In turns, so that both meet the same load on the host.
        ours, theirs = zip(*((process(*command), process(*reading)) for _ in range(3)), strict=True)
        (seconds, megabytes), peer = min(ours), min(theirs)
        task = f"`mien summarize --events`, {count * FRAMES:,} records"
        yield Row(task, seconds, "pandas reading the file", peer.seconds, f"{megabytes:.0f} MB")
        if count == 20:
            for option, name in (("--frames", "f.csv"), ("--report", "r.html")):
                seconds, megabytes = process(*command, option, scratch / name)
                yield Row(f"The same with `{option}`", seconds, note=f"{megabytes:.0f} MB")
