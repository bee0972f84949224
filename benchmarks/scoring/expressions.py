"""The ready-made model's labels."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from sklearn.metrics import recall_score

import mien
from mien.datasets.classes import EXPRESSIONS
from scoring import largest_faces, london, share, table, whole_and_even


def scores(result: mien.Evaluation, halves: bool) -> tuple[str, str]:
    """Accuracy and mean recall."""

    def accuracy(rows: np.ndarray) -> float:
        return 100 * result.correct[rows].mean()

    def mean_recall(rows: np.ndarray) -> float:
        truth = result.truth[rows]
        return 100 * recall_score(
            truth, result.predicted[rows], labels=np.unique(truth), average="macro"
        )

    if not halves:
        return f"{100 * result.accuracy:.1f}", f"{100 * result.mean_recall:.1f}"
    people = [example.subject for example in result.examples]
    return whole_and_even(accuracy, people), whole_and_even(mean_recall, people)


def stretched(data: mien.Dataset, factor: float) -> mien.Dataset:
    def stretch(image: np.ndarray) -> np.ndarray:
        return cv2.resize(image, None, fx=1, fy=factor, interpolation=cv2.INTER_CUBIC)

    return replace(data, examples=[e._replace(image=stretch(e.image)) for e in data.examples])


def by_majority(root: Path, test: mien.Dataset) -> mien.Dataset:
    """Microsoft's rule: without single votes, the top class must have over half of the others."""
    votes = pd.read_csv(root / "fer/fer2013new.csv").iloc[:, 2:].to_numpy()
    votes = votes * (votes > 1)
    kept = 2 * votes.max(axis=1) > votes.sum(axis=1)
    return test.subset([kept[int(example.name.removeprefix("row "))] for example in test.examples])


def run(arguments: Namespace) -> None:
    root = arguments.root
    fer, ck = mien.load_dataset(root / "fer").split("test"), mien.load_dataset(root / "ckplus")
    ck = ck.subset(ck.labels != "contempt")
    sets = {
        "FER+ test": fer,
        "FER+ test, by Microsoft's majority rule": by_majority(root, fer),
        "FER+ test, 20% taller": stretched(fer, 1.2),
        "FER+ test, 20% shorter": stretched(fer, 0.8),
        "KDEF, frontal": mien.load_dataset(root / "kdef"),
        "KDEF, half profiles": mien.load_dataset(root / "kdef", angles="HL,HR"),
        "CK+ peaks without contempt": ck,
        "JAFFE": mien.load_dataset(root / "jaffe"),
    }
    results = {name: mien.evaluate(data, model="builtin") for name, data in sets.items()}
    rows = [
        [name, *scores(result, name.startswith(("KDEF", "CK+"))), f"{result.calibration_error:.3f}"]
        for name, result in results.items()
    ]
    chances = [face.probabilities for face in largest_faces([e.image for e in ck.examples])]
    said = [max(each.keys() - {"contempt"}, key=each.get) for each in chances]
    rows.insert(
        -1,
        [
            "The same, with neutral as a seventh choice",
            share(ck.labels == said, ck.subjects),
            "",
            "",
        ],
    )
    paths, people = london(root, "neutral")
    neutral = [face.label == "neutral" for face in largest_faces(paths)]
    rows.append(
        [
            f"London at rest: {sum(neutral)} of {len(paths)} are neutral",
            share(neutral, people),
            "",
            "",
        ]
    )
    table(["Expression", "Accuracy", "Mean recall", "Calibration error"], rows)
    recalls = [
        [
            name,
            *(
                f"{100 * result.per_class[c]['recall']:.0f}" if c in result.classes else ""
                for c in EXPRESSIONS
            ),
        ]
        for name, result in results.items()
        if not name.startswith("FER+ test,")
    ]
    table(["Recall", *EXPRESSIONS], recalls)
