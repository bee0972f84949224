"""Slimani, Kas, El merabet, Ruichek and Messoussi 2020: 46 local patterns on four data sets."""

import csv
from importlib.resources import files
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from mien.descriptors import PATTERNS
from mien.evaluation.papers.replication import (
    Paper,
    Reading,
    Replication,
    Reproduction,
    position_in_group,
)

PAPER = Paper(
    "Slimani, Kas, El merabet, Ruichek and Messoussi (2020): Local feature extraction based facial "
    "emotion recognition: a survey. International Journal of Electrical and Computer Engineering",
    (
        Reading(
            "The paper gives no crop. Ours is two eye distances wide, and is blurred by 0.4% of "
            "that, which was chosen by agreement with all of the paper's figures.",
            "width blur",
        ),
        Reading(
            "On KDEF and MUG, the thresholds of iltp, altp and csaltp were chosen to agree with "
            "the paper's figures on KDEF, so that agreement is no evidence."
        ),
        Reading("It gives no C for its SVM. Ours is 1000.", "C classifier"),
        Reading(
            "Half of the 46 definitions are our interpretations of sources that we have not seen."
        ),
    ),
)
# Layout: (the column of the paper's results, size, grid). The paper gives no size for CK.
SETS = {
    "JAFFE": ("jaffe", 128, 12),
    "KDEF": ("kdef", 256, 14),
    "CK+": ("ck", 256, 14),
    "MUG": ("mug", 256, 18),
}
FOR_KDEF_AND_MUG: dict[str, dict[str, Any]] = {
    "ltp": {"threshold": 10},
    "cbp": {"threshold": 10},
    "aeltp": {"threshold": 10},
    "dlbp": {"angle": 135},
    "gtuc": {"threshold": 1},
    # The paper's own values for these three (1, 0.006 and 5) are far from giving its figures.
    "iltp": {"threshold": 10},
    "altp": {"factor": 0.25},
    "csaltp": {"factor": 1},
}
# The paper gives neither its crop nor its C. These are one choice for every descriptor and set.
READINGS: dict[str, Any] = {"C": 1000.0, "blur": 0.004}
FAR = 0.05
FRAMES = 4


def published(column: str) -> dict[str, float]:
    """The paper's mean recalls, in per cent."""
    rows = csv.DictReader((files(__package__) / "lbp_survey.csv").read_text().splitlines())
    return {row["descriptor"].lower(): float(row[column]) for row in rows}


def reproduce(replication: Replication) -> Reproduction:
    data = replication.data(list(SETS))
    column, size, grid = SETS[data.layout]
    if data.layout == "MUG":
        data = data.subset(position_in_group([(e.subject, e.label) for e in data.examples])[0] < 4)
    paper, changes = published(column), FOR_KDEF_AND_MUG if column in ("kdef", "mug") else {}
    names = sorted(paper, key=lambda name: -PATTERNS[name].bins * PATTERNS[name].maps)
    methods = [
        replication.method(name, size, grid, **READINGS, **changes.get(name, {})) for name in names
    ]
    replication.prepare(data, methods)
    examples = replication.face_set.data.examples
    if data.layout == "JAFFE":
        protocol, plans = (
            "one image of each person and class tests, in turn",
            replication.one_image_each(),
        )
    elif data.layout == "KDEF":
        first = np.array([example.take == "A" for example in examples])
        protocol, plans = (
            "one session trains and the other tests, both ways",
            replication.held_out([first, ~first]),
        )
    else:
        early = position_in_group([(e.subject, e.label) for e in examples])[0] % 4 < 2
        protocol, plans = (
            "of four frames, two train and two test, both ways",
            replication.held_out([early, ~early]),
        )
    outcomes = replication.run(methods, plans)
    rows = [outcome.row(name, paper[name]) for name, outcome in zip(names, outcomes, strict=True)]
    main = max(zip(rows, outcomes, strict=True), key=lambda pair: pair[0].paper or 0)
    rows.sort(key=lambda row: (-row.measured, row.row))
    ours, theirs = [row.measured for row in rows], [paper[row.row] / 100 for row in rows]
    if len(set(ours)) > 1:
        replication.notes.append(
            f"Rank correlation with the paper: {spearmanr(ours, theirs)[0]:.2f}."
        )
    far = [
        row.row
        for row, figure in zip(rows, theirs, strict=True)
        if abs(row.measured - figure) > FAR
    ]
    replication.notes.append(f"More than 5 points from the paper: {', '.join(far) or 'none'}.")
    return replication.report(PAPER, protocol, rows, main)
