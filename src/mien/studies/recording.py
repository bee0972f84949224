"""One recording's rows as timelines: how long each frame lasts, and who is in it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mien.errors import InputError
from mien.measurements.measurement import PROBABILITY_PREFIX
from mien.measurements.rest import Rest
from mien.measurements.schema import NO_FACE
from mien.studies.cast import Cast, Seat
from mien.studies.checking import BOX, DURATION, FRAME, MEASURES, OBSTACLE, PERSON, TIME
from mien.studies.clock import Clock
from mien.studies.events import Event
from mien.studies.matching import Schedule
from mien.studies.store import Store
from mien.studies.timeline import REASONS, Timeline, measure_names

# For each file and person, their rest or the reason why they have none.
Rests = dict[tuple[str, int], Rest | str]

_SHORTEST_FRAME = 1e-3
# In seconds. With rows for these, many speakers in turn would fill the memory.
_LONG_ABSENCE = 60


class Sitting(NamedTuple):
    """One participant's events in one recording, and a timeline that is or may be theirs."""

    file: str
    participant: str
    seat: Seat | None
    events: list[Event]
    timeline: Timeline | None
    is_sure: bool

    @property
    def key(self) -> tuple[str, str, int | None]:
        return self.file, self.participant, self.timeline.person if self.timeline else None

    @property
    def owner(self) -> object:
        """Whose rest and baseline it shares: the participant's, if that is surely who it is."""
        timeline = self.timeline
        return (
            self.participant if self.is_sure or not timeline else (timeline.file, timeline.person)
        )


@dataclass(frozen=True)
class Recording:
    """The people in one file, the seconds that were analysed, and what a reader should know."""

    file: str
    clock: Clock
    start: float
    length: float
    damage: str | None
    timelines: list[Timeline]
    cast: Cast
    sittings: list[Sitting]
    notes: list[str]


def guess_durations(times: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """For records that state none: those of a stream, and those from before version 0.3.

    A frame lasts until the next sampled one or, where records are missing, one usual step. A long
    step is no gap if it leads to the video's very next frame.
    """
    steps = np.diff(times)
    if not len(steps):
        return np.array([times[0] / frames[0] if times[0] > 0 < frames[0] else _SHORTEST_FRAME])
    # A missing record doubles a step. So, now and then, does sampling 20 of 25 frames a second.
    typical = np.quantile(steps, 0.25, method="lower")
    frequent = np.quantile(steps[steps < 2.1 * typical], 0.85, method="lower")
    is_usual = steps <= max(1.75 * typical, 1.2 * frequent)
    usual = steps[is_usual].mean()
    return np.append(np.where(is_usual | (np.diff(frames) == 1), steps, usual), usual)


def resting_note(who: str, what: str, classes: tuple[str, ...], rest: np.ndarray) -> list[str]:
    """A note if the mean probabilities of a baseline are not those of a face at rest."""
    if "neutral" not in classes or rest[classes.index("neutral")] >= 0.5:
        return []
    others = [(p, name) for p, name in zip(rest, classes, strict=False) if name != "neutral"]
    probability, name = max(others)
    return [f"{who} does not look at rest in {what}, where p({name}) is {probability:.2f}."]


@dataclass(frozen=True)
class Loader:
    """Makes each recording from the store whenever it is asked for."""

    store: Store
    smoothing: float
    one_person: bool
    schedule: Schedule | None = None
    rests: Rests | None = None
    smile_levels: Mapping[tuple[str, int], float] = field(default_factory=dict)

    @property
    def classes(self) -> tuple[str, ...]:
        names = (column.name for column in self.store.measures)
        return tuple(
            n.removeprefix(PROBABILITY_PREFIX) for n in names if n.startswith(PROBABILITY_PREFIX)
        )

    @property
    def recorded(self) -> list[str]:
        return [column.name for column in self.store.measures]

    @property
    def measures(self) -> tuple[str, ...]:
        return measure_names(self.recorded)

    def load(self, file: str) -> Recording:
        rows, message = self.store.rows_of(file), self.store.errors.get(file)
        damage = None if message is None else message.removeprefix(f"{file}: ") or "it failed."
        notes = [f"{file} is incomplete: {damage}"] if damage else []
        clock, frames = _sampled_frames(rows)
        start = float(clock.times[0]) if len(rows) else 0
        length = float(clock.times[-1] + clock.durations[-1] - start) if len(rows) else 0
        timelines = [
            self._timeline(file, person, track, clock, frames, length, damage)
            for person, track in _tracks(file, rows).items()
        ]
        if len(rows) and not timelines:
            notes.append(f"{file}: nobody was seen.")
        seats = self.schedule.seats(file) if self.schedule else {}
        cast = Cast.of(timelines, [*filter(None, seats.values())], self.one_person)
        if seats or self.one_person:
            notes += [f"{file}: {note}." for note in cast.notes()]
        if self.one_person:
            timelines = [each for each in timelines if each.person not in cast.passed_over]
        if self.rests is not None:
            timelines = [_against_rest(each, self.rests, cast, notes) for each in timelines]
        sittings = [*_sittings(self.schedule, file, cast, timelines)] if self.schedule else []
        return Recording(file, clock, start, length, damage, timelines, cast, sittings, notes)

    def _timeline(
        self,
        file: str,
        person: int,
        track: np.ndarray,
        clock: Clock,
        frames: np.ndarray,
        length: float,
        damage: str | None,
    ) -> Timeline:
        places = np.searchsorted(clock.times, track[:, TIME])
        kept = _with_brief_absences(places, clock.times)
        rows = np.full((len(kept), track.shape[1]), np.nan, order="F")
        rows[np.searchsorted(kept, places)] = track
        reasons = np.nan_to_num(rows[:, OBSTACLE], nan=REASONS.index(NO_FACE)).astype(np.int8)
        rows[reasons != 0, MEASURES] = np.nan
        recorded = dict(zip(self.recorded, rows[:, MEASURES].T, strict=True))
        if "roll" in recorded:
            recorded["roll"] = _unwrapped(recorded["roll"])
        return Timeline(
            file=file,
            person=person,
            classes=self.classes,
            times=clock.times[kept],
            durations=clock.durations[kept],
            frames=frames[kept],
            reasons=reasons,
            boxes=rows[:, BOX],
            recorded=recorded,
            length=length,
            smoothing=self.smoothing,
            damage=damage,
            smile_level=self.smile_levels.get((file, person)),
        )


def _sampled_frames(rows: np.ndarray) -> tuple[Clock, np.ndarray]:
    """The times of a recording's frames, and their numbers."""
    times, firsts = np.unique(rows[:, TIME], return_index=True)
    durations, frames = rows[firsts, DURATION], rows[firsts, FRAME]
    if np.isnan(durations).any():
        durations = guess_durations(times, frames)
    # Runs at different rates may have been joined.
    return Clock(times, np.minimum(durations, np.diff(times, append=np.inf)).clip(1e-6)), frames


def _unwrapped(degrees: np.ndarray) -> np.ndarray:
    """For a camera that is upside down, where 179 and -179 must not average to 0."""
    is_overturned = (abs(degrees) > 90).sum() > (abs(degrees) <= 90).sum()
    return degrees % 360 if is_overturned else degrees


def _with_brief_absences(seen: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The frames from the first that is `seen` to the last, but for long absences."""
    stays = np.split(seen, 1 + np.flatnonzero(np.diff(times[seen]) > _LONG_ABSENCE))
    return np.concatenate([np.arange(stay[0], stay[-1] + 1) for stay in stays])


def _tracks(file: str, rows: np.ndarray) -> dict[int, np.ndarray]:
    """Each person's rows in the order of time. A record that is there twice counts once."""
    rows = rows[np.isfinite(rows[:, PERSON])]
    rows = rows[np.lexsort((rows[:, TIME], rows[:, PERSON]))]
    repeats = 1 + np.flatnonzero((np.diff(rows[:, [TIME, PERSON]], axis=0) == 0).all(axis=1))
    alike = np.isclose(rows[repeats], rows[repeats - 1], 0, 1e-4, equal_nan=True).all(axis=1)
    if not alike.all():
        time, _, person = rows[repeats[alike.argmin()], : PERSON + 1]
        raise InputError(
            f"{file}: person {person:.0f} has two different records at {time:g} s, as happens when "
            "times are rounded or when runs that overlap are joined."
        )
    rows = np.delete(rows, repeats, axis=0)
    people, starts = np.unique(rows[:, PERSON], return_index=True)
    return dict(zip(map(int, people), np.split(rows, starts[1:]), strict=False))


def _sittings(
    schedule: Schedule, file: str, cast: Cast, timelines: list[Timeline]
) -> Iterator[Sitting]:
    seats, by_person = schedule.seats(file), {each.person: each for each in timelines}
    is_sure = not cast.doubt
    for participant, seat in seats.items():
        events = [event for event in schedule.events[file] if event.participant == participant]
        # In a seat that is in doubt, anyone's values would mislead.
        if not cast.staying or (seat and not is_sure):
            yield Sitting(file, participant, seat, events, None, is_sure)
            continue
        people = [cast.in_seat(seat)] if is_sure else [each.person for each in cast.staying]
        yield from (Sitting(file, participant, seat, events, by_person[n], is_sure) for n in people)


def _against_rest(timeline: Timeline, rests: Rests, cast: Cast, notes: list[str]) -> Timeline:
    rest = rests[timeline.file, timeline.person]
    if isinstance(rest, Rest):
        return timeline.against(rest)
    if timeline.person not in cast.passed_over:
        notes.append(f"{timeline.file}: person {timeline.person} {rest}, and is left out.")
    # Unadjusted values beside the others' would pass for a difference between people.
    return timeline.without_a_rest()
