"""What each person's face is like at rest: their probabilities, and their level of smile."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from mien.errors import MienError
from mien.files.times import Stretch
from mien.measurements.rest import (
    AGAINST_A_REST,
    LEAST_READABLE,
    Rest,
    check_has_neutral,
    expression_at_rest,
)
from mien.studies.derived import SMILE, smile_level
from mien.studies.matching import Schedule
from mien.studies.recording import Loader, Rests
from mien.studies.timeline import Timeline


def find_rests(loader: Loader, rest: str | Stretch) -> Rests:
    """The rest of each person in each recording, or the reason why they have none.

    A condition's events count in all of a participant's recordings, and a stretch in its own.
    """
    check_has_neutral(loader.classes)
    if loader.store.model.endswith(AGAINST_A_REST):
        raise MienError("These results were already judged against a rest, so leave --rest out.")
    frames: dict[object, list[np.ndarray]] = defaultdict(list)
    owners: dict[tuple[str, int], object] = {}
    for file in loader.store.files:
        recording = loader.load(file)
        sittings = {each.timeline.person: each for each in recording.sittings if each.timeline}
        for timeline in recording.timelines:
            owner: object = (file, timeline.person)
            stretches = [] if isinstance(rest, str) else [rest]
            if isinstance(rest, str) and (sitting := sittings.get(timeline.person)):
                stretches = [(e.onset, e.offset) for e in sitting.events if e.condition == rest]
                owner = sitting.owner
            owners[file, timeline.person] = owner
            frames[owner].append(timeline.probabilities[_frames_in(timeline, stretches)])
    where = f"'{rest}'" if isinstance(rest, str) else "{:g}..{:g}".format(*rest)
    found = {owner: _rest(loader.classes, np.concatenate(frames[owner]), where) for owner in frames}
    rests = {person: found[owner] for person, owner in owners.items()}
    if rests and not any(isinstance(each, Rest) for each in rests.values()):
        ((file, person), cause), *_ = rests.items()
        raise MienError(
            f"Nobody has a rest, so choose another: in {file}, person {person} {cause}."
        )
    return rests


def find_smile_levels(loader: Loader, schedule: Schedule) -> dict[tuple[str, int], float]:
    """For a participant with several recordings, the lowest level in any: one may be all smiles."""
    counts = Counter(name for file in schedule.events for name in schedule.seats(file))
    files = [f for f in schedule.events if any(counts[name] > 1 for name in schedule.seats(f))]
    levels: dict[object, dict[tuple[str, int], float]] = defaultdict(dict)
    for file in files if SMILE in loader.measures else ():
        for sitting in loader.load(file).sittings:
            if timeline := sitting.timeline:
                levels[sitting.owner][file, timeline.person] = smile_level(timeline)
    return {person: min(own.values()) for own in levels.values() for person in own}


def _frames_in(timeline: Timeline, stretches: Iterable[Stretch]) -> np.ndarray:
    inside = np.zeros(len(timeline.times), bool)
    for stretch in stretches:
        inside[slice(*np.searchsorted(timeline.times, stretch))] = True
    return inside


def _rest(classes: tuple[str, ...], probabilities: np.ndarray, where: str) -> Rest | str:
    frames, probabilities = len(probabilities), probabilities[np.isfinite(probabilities[:, 0])]
    if len(probabilities) < max(LEAST_READABLE * frames, 1):
        return f"could not be read in {where}"
    if shown := expression_at_rest(classes, probabilities):
        return f"is not at rest in {where}, where {shown}"
    return Rest.of(classes, probabilities)
