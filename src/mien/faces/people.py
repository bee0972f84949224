"""Say who each face of a frame is, by its place and its look. When in doubt, it is someone new."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from mien.faces.face import Face
from mien.faces.looks import Look, thumbnail
from mien.faces.motion import LONGEST_GAP, Motion
from mien.faces.proposals import overlap

# The likeness that shows a face to be someone's: at their own place, and anywhere else.
AT_OWN_PLACE, ELSEWHERE = 0.21, 0.27
# Many comparisons give many chances of a false match, so ten times as many need this much more.
PER_TENFOLD = 0.05
# A poorly seen face that was followed from the last frame needs only this, and teaches nothing.
WHILE_UNSURE = 0.05
MOST_LOOKS, MOST_REMEMBERED = 5, 64
# A head is not looked at again for this long, while its thumbnail stays this much the same.
_LOOK_EVERY, _UNCHANGED = 1.0, 0.97
# A head whose thumbnail has changed more than this may be another, so its place is no evidence.
_REPLACED = 0.9
# Between look-alikes the place decides: each width away costs this much likeness, up to two.
_PER_WIDTH = 0.1
# Within these many widths of another face, a look is of both, and motion counts for more.
_OVERLAPPING, _CROWDED = 0.8, 1.2


@dataclass(eq=False)
class Sighting:
    """A face in this frame. Only one that is `sure` to be a face can be someone new."""

    face: Face
    sure: bool
    nearest: float

    @cached_property
    def look(self) -> Look:
        return Look.of(self.face)

    @cached_property
    def thumbnail(self) -> np.ndarray:
        return thumbnail(self.face)


@dataclass(eq=False)
class Person:
    """`company` are those who were in view together with this one, and so are others.

    The `thumbnail` is of the latest look, at `looked_at`. One look at a time is `on_trial`.
    """

    number: int
    motion: Motion
    looks: list[Look] = field(default_factory=list)
    on_trial: Look | None = None
    trial_began: float = 0
    thumbnail: np.ndarray = field(default_factory=lambda: np.empty(0))
    looked_at: float = 0
    look_count: int = 0
    company: set[int] = field(default_factory=set)

    def likeness(self, look: Look) -> float:
        return max(map(look.likeness, self.looks))

    def learn(self, sighting: Sighting, time: float, was_followed: bool) -> None:
        """A look is kept once the head is known again without it, a second later.

        Otherwise a cross-fade would lead from one person to the next. A turning head cannot wait.
        """
        if not was_followed or sighting.look.is_turned:
            self.keep([sighting.look])
            self.on_trial = None
        elif self.on_trial is None or abs(time - self.trial_began) >= _LOOK_EVERY:
            self.keep([self.on_trial] if self.on_trial else [])
            self.on_trial, self.trial_began = sighting.look, time
        self.thumbnail, self.looked_at = sighting.thumbnail, time
        self.look_count += 1

    def keep(self, looks: list[Look]) -> None:
        """The latest look stays, and those that differ. Of the two most alike, the later goes."""
        self.looks += looks
        while len(self.looks) > MOST_LOOKS:
            pairs = combinations(range(len(self.looks) - 1), 2)
            _, later = max(pairs, key=lambda two: self.looks[two[0]].likeness(self.looks[two[1]]))
            del self.looks[later]

    def state(self) -> dict[str, Any]:
        return vars(self) | {
            "motion": self.motion.state(),
            "looks": [look.state() for look in self.looks],
            "on_trial": self.on_trial and self.on_trial.state(),
            "thumbnail": self.thumbnail.tolist(),
            "company": sorted(self.company),
        }

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "Person":
        converted: dict[str, Any] = {
            "motion": Motion.restored(*state["motion"]),
            "looks": [Look.restored(*look) for look in state["looks"]],
            "on_trial": state["on_trial"] and Look.restored(*state["on_trial"]),
            "thumbnail": np.array(state["thumbnail"]),
            "company": {*state["company"]},
        }
        return cls(**state | converted)


@dataclass
class People:
    """Those whom one recording has shown, and how many there were, up to the frame at `time`."""

    known: list[Person] = field(default_factory=list)
    count: int = 0
    time: float = -math.inf

    @property
    def in_view(self) -> list[Person]:
        return [person for person in self.known if person.motion.time == self.time]

    def is_one_lost(self) -> bool:
        """Whether someone has lately gone, and nobody has taken their place."""
        lately = (
            each.motion for each in self.known if 0 < self.time - each.motion.time <= LONGEST_GAP
        )
        places = [person.motion.window for person in self.in_view]
        return any(not any(overlap(motion.window, place) for place in places) for motion in lately)

    def identify(self, faces: Sequence[Face], least_score: float, time: float) -> dict[int, Face]:
        """Each person's face in the next frame. One under `least_score` cannot be someone new."""
        sightings = [Sighting(f, f.score >= least_score, _nearest(f, faces)) for f in faces]
        steady = self._steady(sightings, time)
        others = [person for person in self.known if person not in steady.values()]
        doubtful = [sighting for sighting in sightings if sighting not in steady]
        found = steady | _pairs(
            option for sighting in doubtful for option in self._options(sighting, others, time)
        )
        for sighting in doubtful:
            if sighting.sure:
                person = found.get(sighting) or self._newcomer(sighting.face, time)
                person.learn(sighting, time, person.motion.time == self.time)
                found[sighting] = person
        numbers = {person.number for person in found.values()}
        for sighting, person in found.items():
            person.motion.advance(sighting.face.window, time, sighting.nearest < _CROWDED)
            person.company |= numbers
        for sighting in doubtful:
            if sighting.sure:
                self._rejoin(found[sighting], sighting.look, time)
        self.time = time
        self._forget()
        return dict(sorted((person.number, each.face) for each, person in found.items()))

    def _steady(self, sightings: list[Sighting], time: float) -> dict[Sighting, Person]:
        """Those whom motion alone accounts for, which spares nearly all looks."""
        followed = _pairs(
            (-person.motion.mismatch(sighting.face.window, time), sighting, person)
            for person in self.in_view
            for sighting in sightings
        )
        return {
            sighting: person
            for sighting, person in followed.items()
            if sighting.nearest < _OVERLAPPING
            or (
                abs(time - person.looked_at) < _LOOK_EVERY
                and sighting.thumbnail @ person.thumbnail > _UNCHANGED
            )
        }

    def _options(
        self, sighting: Sighting, people: list[Person], time: float
    ) -> Iterable[tuple[float, Sighting, Person]]:
        """Whom a face is like enough, and by what margin."""
        mismatches = [person.motion.mismatch(sighting.face.window, time) for person in people]
        rivals = sum(mismatch < math.inf for mismatch in mismatches)
        for person, mismatch in zip(people, mismatches, strict=True):
            if mismatch == math.inf:
                needed = _needed(ELSEWHERE, len(people))
            elif person.motion.time != self.time:
                needed = _needed(AT_OWN_PLACE, rivals)
            elif not sighting.sure:
                needed = WHILE_UNSURE
            else:
                is_replaced = sighting.thumbnail @ person.thumbnail < _REPLACED
                needed = ELSEWHERE if is_replaced else AT_OWN_PLACE
            if (margin := person.likeness(sighting.look) - needed) > 0:
                yield margin - _PER_WIDTH * min(mismatch, 2), sighting, person

    def _newcomer(self, face: Face, time: float) -> Person:
        self.known.append(Person(self.count, Motion(time, face.window, face.window.centre)))
        self.count += 1
        return self.known[-1]

    def _rejoin(self, person: Person, look: Look, time: float) -> None:
        """Someone who came back turned away or hidden gets their number once they can be known."""
        earlier = [
            other
            for other in self.known
            if other.number < person.number
            and other.number not in person.company
            and person.number not in other.company
        ]

        def margin(other: Person) -> float:
            is_near = other.motion.mismatch(person.motion.window, time) < math.inf
            # Someone who came facing the camera has had their chance by place.
            needed = AT_OWN_PLACE if is_near and person.looks[0].is_turned else ELSEWHERE
            return other.likeness(look) - _needed(needed, len(earlier) * person.look_count)

        if earlier and margin(same := max(earlier, key=margin)) > 0:
            self.known.remove(same)
            same.keep(person.looks)
            person.number, person.looks = same.number, same.looks
            person.look_count += same.look_count
            person.company |= same.company

    def _forget(self) -> None:
        """In a crowd, let go of those who were seen least and longest ago."""
        if len(self.known) > MOST_REMEMBERED:
            absent = [person for person in self.known if person.motion.time != self.time]
            absent.sort(key=lambda each: -each.look_count / abs(self.time - each.motion.time))
            self.known = [person for person in self.known if person not in absent[MOST_REMEMBERED:]]
            numbers = {person.number for person in self.known}
            for person in self.known:
                person.company &= numbers


def _needed(likeness: float, comparisons: int) -> float:
    return likeness + PER_TENFOLD * math.log10(comparisons)


def _nearest(face: Face, faces: Sequence[Face]) -> float:
    """The distance to the nearest other face, in widths."""
    apart = (abs(face.window.centre - other.window.centre) for other in faces if other is not face)
    return min(apart, default=math.inf) / face.window.width


def _pairs(options: Iterable[tuple[float, Sighting, Person]]) -> dict[Sighting, Person]:
    """One person for each face and one face for each person, by falling merit."""
    pairs: dict[Sighting, Person] = {}
    for merit, sighting, person in sorted(options, key=lambda option: -option[0]):
        if merit > -math.inf and sighting not in pairs and person not in pairs.values():
            pairs[sighting] = person
    return pairs
