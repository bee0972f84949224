"""Who stays in a recording, who is passed over, and who sits where. Numbers are never joined."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from mien.measurements.actions import ACTION_PREFIX
from mien.studies.timeline import Timeline

# A number from 1 in reading order, or one of the `SIDES`.
Seat = int | str
SIDES = ("left", "right")
PASSING, STILL, SMALLER = "passing by", "motionless", "filling less of the picture"

# Someone stays who is seen for this share of the longest-seen person's time, or for this long.
_STAYING_SHARE, _STAYING_SECONDS = 0.25, 60
# But not if they go this many widths of the face, and are gone in a moment and half that time.
_WALKING_WIDTHS, _MOMENT = 1.5, 10
# A picture of a face is there for at least this share of that time.
_ALWAYS = 0.8
# Someone has changed places if they were in another's for this share of their time.
_ELSEWHERE_SHARE = 0.1
# How far a picture of a face seems to move at most, in its widths, and its actions to change.
_STILL_WIDTHS, _STILL_ACTIONS = 0.025, 0.2
# A face clearly moves at this many times those.
_CLEARLY = 2
# Faces are in different rows if they are this many of their heights apart.
_ROW_GAP = 1.2
_PLACES_TRIED = 200


class Presence:
    """One person's time in view, their usual box, and how much they move."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self.person = timeline, timeline.person
        x, y, widths, heights = np.nan_to_num(timeline.boxes[timeline.seen]).T
        self.centres = x + widths / 2 + 1j * (y + heights / 2)
        self.width = max(float(np.median(widths)), 1)
        self.times = timeline.times[timeline.seen]
        self.seconds = float(timeline.durations[timeline.seen].sum())

    @cached_property
    def centre(self) -> complex:
        """The place where they were most, since a mean might lie between two tiles."""
        tried = self.centres[:: len(self.centres) // _PLACES_TRIED + 1]
        is_near = abs(tried - tried[:, None]) < self.width / 2
        return complex(tried[is_near[is_near.sum(axis=1).argmax()]].mean())

    @cached_property
    def travel(self) -> float:
        """In pixels."""
        return float(np.hypot(_spread(self.centres.real), _spread(self.centres.imag)))

    @cached_property
    def stir(self) -> float:
        """Under 1 for a face that might be a picture."""
        columns, readable = self._timeline.recorded.items(), self._timeline.readable
        changes = [
            _spread(each[readable]) for name, each in columns if name.startswith(ACTION_PREFIX)
        ]
        # Boxes are in whole pixels.
        moves = self.travel / max(_STILL_WIDTHS * self.width, 1.5)
        return max(moves, max(changes, default=0) / _STILL_ACTIONS)

    def stays(self, longest: float) -> bool:
        if self.seconds < min(_MOMENT, longest / 2) and self.travel > _WALKING_WIDTHS * self.width:
            return False
        return self.seconds >= min(_STAYING_SHARE * longest, _STAYING_SECONDS)

    def takes_turns_with(self, other: "Presence") -> bool:
        """As one person with two numbers would, or two in a speaker's view."""
        is_one_place = abs(self.centre - other.centre) < max(self.width, other.width) / 2
        return is_one_place or not np.isin(self.times, other.times).any()


def _spread(values: np.ndarray) -> float:
    """The range, without its strays."""
    return float(np.ptp(np.quantile(values, [0.02, 0.98]))) if values.size else 0


@dataclass(frozen=True)
class Cast:
    """Everyone in one recording, with the reason for each who is `passed_over`."""

    everyone: Sequence[Presence]
    passed_over: dict[int, str]
    seats: Collection[Seat]

    @classmethod
    def of(cls, timelines: Sequence[Timeline], seats: Collection[Seat], one_person: bool) -> "Cast":
        everyone, needed = [*map(Presence, timelines)], _seats_needed(seats)
        if len(everyone) < 2:
            return cls(everyone, {}, seats)
        longest = max(each.seconds for each in everyone)
        staying = {each.person: each for each in everyone if each.stays(longest)}
        still = [n for n, e in staying.items() if e.stir < 1 and e.seconds > _ALWAYS * longest]
        if still and len(staying) - len(still) < needed:
            # A poster must not take the place of someone who left early.
            staying |= {e.person: e for e in everyone if e.stir > _CLEARLY and e.seconds >= _MOMENT}
        reasons = {each.person: PASSING for each in everyone if each.person not in staying}
        has_enough = len(staying) - len(still) >= needed
        if has_enough and any(each.stir > _CLEARLY for each in staying.values()):
            reasons |= dict.fromkeys(still, STILL)
        if one_person and not seats:
            others = [each for each in everyone if each.person not in reasons]
            others.sort(key=lambda each: -each.seconds * each.width**2)
            reasons |= {each.person: SMALLER for each in others[1:]}
        return cls(everyone, dict(sorted(reasons.items())), seats)

    @cached_property
    def staying(self) -> list[Presence]:
        return [each for each in self.everyone if each.person not in self.passed_over]

    @cached_property
    def doubt(self) -> str | None:
        """Why the participants cannot be told, with the remedy."""
        staying, count = self.staying, len(self.staying)
        if not staying:
            return None
        who = f"{_people(each.person for each in staying)} stay in view"
        if not self.seats:
            remedy = "give each participant's seat in the events table, or pass --one-person"
            return f"{who}, so {remedy}" if count > 1 else None
        if count < _seats_needed(self.seats):
            return f"only {count} stayed in view, which is too few to tell whose seat is whose"
        if count > 2 and {*self.seats} & {*SIDES}:
            return f"{who}, so number all their seats in reading order, in place of left and right"
        for one, other in combinations(staying, 2):
            if one.takes_turns_with(other):
                return (
                    f"{_people([one.person, other.person])} take turns, and have no seats of their "
                    "own; if they are one person, give them one number in the results"
                )
        return None

    def notes(self) -> list[str]:
        """Any doubt, who was passed over, and what may have shifted the seats."""
        notes = [self.doubt] if self.doubt else []
        for reason in dict.fromkeys(self.passed_over.values()):
            people = (person for person, why in self.passed_over.items() if why == reason)
            notes.append(f"passed over as {reason}: {_people(people)}")
        if self.doubt or not (self.seats and self.staying):
            return notes
        seated = {self.in_seat(seat) for seat in self.seats}
        if others := [each.person for each in self.staying if each.person not in seated]:
            notes.append(f"taking up a seat that has no events: {_people(others)}")
        if moved := [each.person for each in self.staying if self._changed_places(each)]:
            notes.append(f"changing places, and seated where they were most: {_people(moved)}")
        return notes

    def _changed_places(self, who: Presence) -> bool:
        places = np.array([each.centre for each in self.staying])
        nearest = places[abs(who.centres[:, None] - places).argmin(axis=1)]
        return bool((nearest != who.centre).mean() > _ELSEWHERE_SHARE)

    def in_seat(self, seat: Seat | None) -> int:
        """The person there, where there is no doubt. With no seat, the one who stays."""
        if isinstance(seat, str):
            return sorted(self.staying, key=lambda each: each.centre.real)[SIDES.index(seat)].person
        return _in_reading_order(self.staying)[(seat or 1) - 1].person


def _people(numbers: Iterable[int]) -> str:
    *others, last = map(str, numbers)
    return f"people {', '.join(others)} and {last}" if others else f"person {last}"


def _seats_needed(seats: Collection[Seat]) -> int:
    return max((len(SIDES) if isinstance(seat, str) else seat for seat in seats), default=1)


def _in_reading_order(people: Sequence[Presence]) -> list[Presence]:
    downwards = sorted(people, key=lambda each: each.centre.imag)
    gaps = np.diff([each.centre.imag for each in downwards], prepend=-np.inf)
    rows = np.cumsum(gaps > _ROW_GAP * np.median([each.width for each in people]))
    lefts = np.array([each.centre.real for each in downwards])
    return [downwards[i] for i in np.lexsort((lefts, rows))]
