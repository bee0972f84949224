"""Finding faces, eyes and lips."""

import json
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

import mien
from mien.faces import Detector, LipMask
from mien.media.images import read_grey
from scoring import is_even, london, share, table, whole_and_even


def iou(one: Sequence[float], other: Sequence[float]) -> float:
    sides = [
        min(one[k] + one[k + 2], other[k] + other[k + 2]) - max(one[k], other[k]) for k in (0, 1)
    ]
    shared = max(sides[0], 0) * max(sides[1], 0)
    return shared / (one[2] * one[3] + other[2] * other[3] - shared)


def scenes(root: Path, detector: Detector) -> str:
    truth, counts = json.loads((root / "scenes-test/faces.json").read_text()), {}
    for name, boxes in truth.items():
        missed, false = list(boxes["faces"]), 0
        for face in detector.find(read_grey(root / "scenes-test" / name)):
            if hit := [box for box in missed if iou(box, face.box) > 0.3]:
                missed.remove(hit[0])
            else:
                false += not any(iou(box, face.box) > 0.3 for box in boxes["ignore"])
        counts[name] = len(boxes["faces"]) - len(missed), len(boxes["faces"]), false
    whole, even = (
        np.sum([counts[n] for n in names], axis=0) for names in (truth, filter(is_even, truth))
    )
    return "{} of {} found, {} false boxes ({} of {}, {})".format(*whole, *even)


def rows(root: Path) -> Iterator[tuple[str, str]]:
    yield (
        "182 COCO photos; faces of 32 pixels or more, model-labelled by YuNet",
        scenes(root, Detector()),
    )
    yield "The same with `viola-jones`", scenes(root, Detector("viola-jones"))
    kdef = mien.load_dataset(root / "kdef", angles="S,HL,HR")
    found = mien.Recognizer().predict_batch([example.image for example in kdef.examples])
    yield (
        "KDEF, frontal and half profile: exactly one face, %",
        share([len(f) == 1 for f in found], kdef.subjects),
    )
    truths, crop = json.loads((root / "london-landmarks.json").read_text()), LipMask(256)
    paths, people = london(root, "neutral")
    errors, overlaps = np.empty((2, len(paths)))
    for index, path in enumerate(paths):
        face, truth = Detector().largest(read_grey(path)), truths[f"neutral/{path.name}"]
        pupils, lips = (np.array(truth[key]) @ [1, 1j] for key in ("pupils", "outer_lips"))
        outline = np.rint(crop.window(face).to_crop(lips, crop.size).view(float)).astype(np.int32)
        ours = crop(face)
        theirs = cv2.fillPoly(np.zeros_like(ours), [outline.reshape(-1, 2)], 1)
        errors[index] = abs(face.landmarks[:2] - pupils).mean() / abs(pupils[1] - pupils[0])
        overlaps[index] = (ours & theirs).sum() / (ours | theirs).sum()
    yield (
        "London: median pupil error, % of the eye distance",
        whole_and_even(lambda r: 100 * np.median(errors[r]), people),
    )
    yield (
        "London: mean overlap (IoU) of the lips",
        whole_and_even(lambda r: overlaps[r].mean(), people, 2),
    )


def run(arguments: Namespace) -> None:
    table(["Finding faces", "Result"], rows(arguments.root))
