"""Labels without and with one photo of the person at rest."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

import mien
from mien.datasets.classes import EXPRESSIONS
from mien.datasets.dataset import Example
from mien.measurements.rest import Rest, expression_at_rest
from scoring import largest_faces, london, share, table

BUT_CONTEMPT = EXPRESSIONS.index("contempt")
# Whether one image may be the rest for another of the same person.
Rule = Callable[[Example, Example], bool]


@cache
def _probabilities(image: Path) -> np.ndarray:
    (face,) = largest_faces([image])
    return np.array([[*face.probabilities.values()]]) if face else np.zeros((1, len(EXPRESSIONS)))


def _row(
    name: str, tested: list[Example], resting: list[Example], fits: Rule, classes: int
) -> list[str]:
    """Where a rest would be refused, the label stays as it is."""
    plain, judged, people = [], [], []
    for example in tested:
        rests = [
            each for each in resting if each.subject == example.subject and fits(each, example)
        ]
        if not rests:
            continue
        chances, own = _probabilities(example.image), _probabilities(rests[0].image)
        is_refused = expression_at_rest(EXPRESSIONS, own) or not chances.any()
        against = chances if is_refused else Rest.of(EXPRESSIONS, own).judge(chances)
        for answers, each in ((plain, chances), (judged, against)):
            answers.append(each.any() and EXPRESSIONS[each[0, :classes].argmax()] == example.label)
        people.append(example.subject)
    if not all(any(map(str.isdigit, person)) for person in people):
        return [name, str(len(people)), *(f"{100 * np.mean(each):.1f}" for each in (plain, judged))]
    return [name, str(len(people)), share(plain, people), share(judged, people)]


def _of(examples: list[Example], *labels: str) -> list[Example]:
    return [example for example in examples if example.label in labels]


def rows(root: Path) -> Iterator[list[str]]:
    def other_take(rest: Example, example: Example) -> bool:
        return rest.take != example.take

    kdef = mien.load_dataset(root / "kdef").examples
    resting = _of(kdef, "neutral")
    turned = mien.load_dataset(root / "kdef", angles="HL,HR", classes="neutral").examples
    yield _row(
        "KDEF, frontal; the rest is from its other session", kdef, resting, other_take, BUT_CONTEMPT
    )
    yield _row("Its resting faces alone", resting, resting, other_take, len(EXPRESSIONS))
    yield _row("Its resting half profiles", turned, resting, other_take, len(EXPRESSIONS))
    ck = mien.load_dataset(root / "ckplus", neutral=True).examples
    peaks = _of(ck, *EXPRESSIONS[1:BUT_CONTEMPT])
    name = "CK+ peaks; the rest is from another sequence"
    yield _row(name, peaks, _of(ck, "neutral"), other_take, BUT_CONTEMPT)
    jaffe = mien.load_dataset(root / "jaffe").examples
    firsts = list({each.subject: each for each in reversed(_of(jaffe, "neutral"))}.values())
    others = [example for example in jaffe if example not in firsts]
    yield _row(
        "JAFFE, without each person's first resting photo", others, firsts, _any, BUT_CONTEMPT
    )
    smiles, rests = (
        [
            Example(path, path.name, label, who)
            for path, who in zip(*london(root, label), strict=True)
        ]
        for label in ("happiness", "neutral")
    )
    yield _row("London's smiles", smiles, rests, _any, len(EXPRESSIONS))
    for clip in sorted((root / "video").glob("*.mkv")):
        records = [*mien.Recognizer().predict_video(clip)]
        timelines = (mien.summarize(records, rest=rest)[0] for rest in (None, (0, 0.3)))
        neutral = [t.probabilities[t.readable].argmax(axis=1) == 0 for t in timelines]
        name = f"A talking head, {clip.name}: frames that are neutral; the rest is its first 0.3 s"
        yield [name, str(len(records)), *(f"{100 * each.mean():.1f}" for each in neutral)]


def _any(rest: Example, example: Example) -> bool:
    return True


def run(arguments: Namespace) -> None:
    table(["Accuracy", "Images", "Without a rest", "With one photo"], rows(arguments.root))
