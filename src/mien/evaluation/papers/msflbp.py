"""Yasmin, Pathan, Biswas, Khandaker and Faruque 2020: four classifiers, and Tables 3 to 5."""

from typing import Any

import numpy as np

from mien.evaluation.papers.replication import (
    Outcome,
    Paper,
    Reading,
    Replication,
    Reproduction,
    Row,
)

PAPER = Paper(
    "Yasmin, Pathan, Biswas, Khandaker and Faruque (2020): Development of a robust multi-scale "
    "featured local binary pattern for improved facial expression recognition. Sensors 20(18)",
    (
        Reading(
            "Its kernels are shown only in figures that we have not seen, so ours are stand-ins.",
            "kernels",
        ),
        Reading("It used more images, of more angles and frames, than the set gives by default."),
        Reading(
            "Procrustes analysis aligns to one consensus, as aligning by class needs the answer.",
            "alignment",
        ),
        Reading(
            "There are 8x8 cells, and the classifier sees the square roots of their histograms.",
            "grid root",
        ),
    ),
)
# Class: the paper's precision, recall and F1, as its Table 5 prints them.
_CK = {
    "happiness": (1, 0.967, 0.983),
    "surprise": (0.996, 1, 0.998),
    "sadness": (0.976, 0.993, 0.984),
    "anger": (1, 0.982, 0.991),
    "disgust": (0.982, 1, 0.991),
    "fear": (1, 0.996, 0.998),
    "neutral": (0.982, 1, 0.991),
}
_KDEF = {
    "happiness": (0.903, 0.970, 0.935),
    "surprise": (0.983, 1, 0.992),
    "sadness": (0.767, 0.786, 0.777),
    "anger": (0.889, 0.840, 0.869),
    "disgust": (0.972, 0.900, 0.935),
    "fear": (0.833, 0.836, 0.835),
    "neutral": (0.889, 0.911, 0.899),
}
SETS = {"CK+": (99.12, _CK), "CK+48": (99.12, _CK), "KDEF": (89.08, _KDEF)}
VARIANTS: dict[str, dict[str, Any]] = {
    "SVM": {},
    "k-NN": {"classifier": "knn"},
    "decision tree": {"classifier": "tree"},
    "quadratic discriminant": {"classifier": "qda"},
    "SVM, 6x6 cells": {"grid": 6},
    "SVM, no Procrustes": {"alignment": "none"},
    "SVM, Procrustes with rotation": {"alignment": "rotation"},
    **{f"SVM, {name} kernels": {"kernels": name} for name in ("lbp", "sobel")},
}
FRAMES = 3


def reproduce(replication: Replication) -> Reproduction:
    data = replication.data(list(SETS))
    headline, by_class = SETS[data.layout]
    replication.notes.append(
        "The kernels are stand-ins, and so are the images: the paper used "
        + ("about 3,900 of several angles." if data.layout == "KDEF" else "about 8,000 frames.")
    )
    methods = [replication.method("msflbp", **changes) for changes in VARIANTS.values()]
    replication.prepare(data, methods)
    outcomes = replication.run(methods, replication.random_folds())
    rows = [
        outcome.row(name, headline if name == "SVM" else None)
        for name, outcome in zip(VARIANTS, outcomes, strict=True)
    ]
    (split,) = replication.run(methods[:1], replication.random_folds(5, only_one=True))
    rows.append(split.row("SVM, 80/20 split", headline))
    rows += _per_class(outcomes[0], by_class)
    protocol = f"ten random folds{replication.averaging}"
    main = rows[0], outcomes[0]
    return replication.report(PAPER, protocol, rows, main, confusion=outcomes[0].pooled)


def _per_class(outcome: Outcome, paper: dict) -> list[Row]:
    return [
        Row(
            f"SVM {measure}, {name}",
            paper[name][column] if name in paper else None,
            float(np.mean([run.per_class[name][measure] for run in outcome.runs])),
            outcome.new_people.per_class[name][measure],
        )
        for column, measure in enumerate(("precision", "recall", "f1"))
        for name in outcome.new_people.classes
    ]
