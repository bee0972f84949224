"""Who stays in a recording, who is passed over, and who sits where. Numbers are never joined."""

from collections.abc import Collection, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mien.measurements.actions import ACTION_PREFIX
from mien.studies.timeline import Timeline

# A number from 1 in reading order, or one of the `SIDES`.
Seat = int | str
SIDES = ("left", "right")
PASSING, STILL, SMALLER = "passes by", "never moves", "fills less of the picture"

# Someone stays who is seen for this share of the longest-seen person's time, or for this long.
_STAYING_SHARE, _STAYING_SECONDS = 0.25, 60
# But not if they go this many widths of the face, and are gone in these seconds and half that time.
_WALKING_WIDTHS, _WALKING_SECONDS = 1.5, 10
# How far a picture of a face seems to move at most, in its widths, and its actions to change.
_STILL_WIDTHS, _STILL_ACTIONS = 0.025, 0.2
# A face clearly moves at this many times those.
_CLEARLY = 2
# Faces are in different rows if they are this many of their heights apart.
_ROW_GAP = 1.2
_PLACES_TRIED = 200


class Presence(NamedTuple):
    """One person's time in view, their usual box, and how much they stir: under 1 is not at all."""

    person: int
    seconds: float
    centre: complex
    width: float
    travel: float
    stir: float

    @classmethod
    def of(cls, timeline: Timeline) -> "Presence":
        x, y, widths, heights = np.nan_to_num(timeline.boxes[timeline.seen]).T
        centres, width = x + widths / 2 + 1j * (y + heights / 2), max(float(np.median(widths)), 1)
        # The place where they were most, since a mean might lie between two tiles.
        tried = centres[:: len(centres) // _PLACES_TRIED + 1]
        is_near = abs(tried - tried[:, None]) < width / 2
        usual = tried[is_near[is_near.sum(axis=1).argmax()]].mean()
        pixels = float(np.hypot(_spread(centres.real), _spread(centres.imag)))
        is_action = [name.startswith(ACTION_PREFIX) for name in timeline.others]
        change = _spread(timeline.other_values[timeline.readable][:, is_action])
        # Boxes are in whole pixels.
        stir = max(pixels / max(_STILL_WIDTHS * width, 1.5), change / _STILL_ACTIONS)
        seconds = float(timeline.durations[timeline.seen].sum())
        return cls(timeline.person, seconds, complex(usual), width, pixels / width, stir)

    def stays(self, longest: float) -> bool:
        if self.travel > _WALKING_WIDTHS and self.seconds < min(_WALKING_SECONDS, longest / 2):
            return False
        return self.seconds >= min(_STAYING_SHARE * longest, _STAYING_SECONDS)


def _spread(values: np.ndarray) -> float:
    """The widest range of any column, without its strays."""
    return (
        float(np.ptp(np.quantile(values, [0.02, 0.98], axis=0), axis=0).max()) if values.size else 0
    )


class Cast(NamedTuple):
    """Everyone in one recording, with the reason for each who is `passed_over`."""

    everyone: Sequence[Presence]
    passed_over: dict[int, str]

    @classmethod
    def of(cls, timelines: Sequence[Timeline], seats: Collection[Seat], one_person: bool) -> "Cast":
        everyone = [Presence.of(timeline) for timeline in timelines]
        longest = max((each.seconds for each in everyone), default=0)
        reasons = {each.person: PASSING for each in everyone if not each.stays(longest)}
        staying = [each for each in everyone if each.person not in reasons]
        # A poster never leaves, either.
        still = [e.person for e in staying if e.stir < 1 and e.seconds > 0.8 * longest]
        has_enough = len(staying) - len(still) >= _seats_needed(seats)
        if has_enough and any(each.stir > _CLEARLY for each in staying):
            reasons |= dict.fromkeys(still, STILL)
        if one_person and not seats:
            staying = [each for each in staying if each.person not in reasons]
            staying.sort(key=lambda each: -each.seconds * each.width**2)
            reasons |= {each.person: SMALLER for each in staying[1:]}
        return cls(everyone, dict(sorted(reasons.items())))

    @property
    def staying(self) -> list[Presence]:
        return [each for each in self.everyone if each.person not in self.passed_over]

    def notes(self, seats: Collection[Seat]) -> list[str]:
        """Who was passed over, and any doubt."""
        notes = [doubt] if (doubt := self.doubt_about(seats)) else []
        for reason in dict.fromkeys(self.passed_over.values()):
            people = [str(person) for person, why in self.passed_over.items() if why == reason]
            notes.append(f"person {', '.join(people)} {reason}, and is passed over")
        return notes

    def doubt_about(self, seats: Collection[Seat]) -> str | None:
        """Why the participants cannot be told, with the remedy."""
        staying, needed = self.staying, _seats_needed(seats)
        who = f"people {', '.join(str(each.person) for each in staying)} stay in view"
        if not seats:
            remedy = "give each participant's seat in the events table, or pass --one-person"
            return f"{who}, so {remedy}" if len(staying) > 1 else None
        if 0 < len(staying) < needed:
            return f"the table has {needed} seats, and only {len(staying)} stayed in view"
        if len(staying) > 2 and {*seats} & {*SIDES}:
            return f"{who}, so number the seats, in place of left and right"
        for one, other in combinations(staying, 2):
            if abs(one.centre - other.centre) < max(one.width, other.width) / 2:
                return (
                    f"people {one.person} and {other.person} take turns in one place, not in seats"
                )
        return None

    def in_seat(self, seat: Seat | None) -> int:
        """The person there, where there is no doubt. With no seat, the one who stays."""
        if isinstance(seat, str):
            return sorted(self.staying, key=lambda each: each.centre.real)[SIDES.index(seat)].person
        return _in_reading_order(self.staying)[(seat or 1) - 1].person


def _seats_needed(seats: Collection[Seat]) -> int:
    return max((len(SIDES) if isinstance(seat, str) else seat for seat in seats), default=1)


def _in_reading_order(people: Sequence[Presence]) -> list[Presence]:
    downwards = sorted(people, key=lambda each: each.centre.imag)
    gaps = np.diff([each.centre.imag for each in downwards], prepend=-np.inf)
    rows = np.cumsum(gaps > _ROW_GAP * np.median([each.width for each in people]))
    lefts = np.array([each.centre.real for each in downwards])
    return [downwards[i] for i in np.lexsort((lefts, rows))]
