"""Give each recording its events and its participant."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from mien.datasets.classes import identifier, normalise, one_spelling, spelling_notes
from mien.datasets.label_table import PICTURED_HEADINGS
from mien.errors import InputError, MienError, known_name
from mien.media import is_video
from mien.studies import bids
from mien.studies.cast import Seat
from mien.studies.events import Event


class Schedule(NamedTuple):
    """Each recording's events, each with its participant, and the names that fit no recording.

    `defaults` has the participant that each recording is named after, and `unmatched` any that the
    table gives for each such name.
    """

    table: str
    events: dict[str, list[Event]]
    defaults: dict[str, str]
    unmatched: dict[str, str]
    notes: list[str]

    def seats(self, file: str) -> dict[str, Seat | None]:
        """The seat of each of a recording's participants."""
        seats = {event.participant: event.seat for event in self.events[file]}
        return seats or {self.defaults[file]: None}

    @property
    def conditions(self) -> list[str]:
        events = (event for each in self.events.values() for event in each)
        return list(dict.fromkeys(event.condition for event in events if event.condition))

    def condition(self, name: str) -> str:
        """The condition of this name, as the table spells it."""
        if name in self.conditions:
            return name
        by_key = {normalise(each): each for each in self.conditions}
        if sum(normalise(each) == normalise(name) for each in self.conditions) > 1:
            raise MienError(f"Several conditions are spelt like '{name}', so give its exact case.")
        return by_key[known_name(by_key, normalise(name), "condition")]


def _steps(name: str) -> tuple[str, ...]:
    return tuple(map(identifier, PurePosixPath(name.replace("\\", "/")).parts))


class _Index:
    """The recordings by every name that a table may call them."""

    def __init__(self, files: Sequence[str], table: str) -> None:
        self._table, self._whole = table, {_steps(file): file for file in files}
        self._by_end: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for file in files:
            steps, bare = _steps(file), _steps(_without_suffix(file))
            for ending in {each[start:] for each in (steps, bare) for start in range(len(each))}:
                self._by_end[ending].append(file)
            stem = PurePosixPath(_without_suffix(file)).name
            starts = (stem[: gap.start()] for gap in re.finditer(r"[-_ .]", stem))
            for word in {*steps[:-1], *map(identifier, starts)}:
                self._by_word[word].append(file)

    def find(self, name: str) -> str | None:
        """The recording with this path, name or stem; or else with this folder or first words."""
        steps = _steps(name)
        # The table may have a longer path than the results do.
        for start in range(len(steps)):
            if steps[start:] in self._whole:
                return self._whole[steps[start:]]
        found = self._by_end.get(steps) or self._by_word.get(identifier(name), [])
        if len(found) > 1:
            raise InputError(
                f"{self._table}: '{name}' could be {found[0]} or {found[1]}, so give each "
                "recording's path in a column 'file'."
            )
        return found[0] if found else None


def _without_suffix(file: str) -> str:
    path = PurePosixPath(file.replace("\\", "/"))
    return str(path.with_suffix("") if is_video(path) else path)


def _default_participants(files: Sequence[str]) -> dict[str, str]:
    """Each recording's BIDS subject, or its stem or, if those are not all different, its path."""
    stems = {file: PurePosixPath(_without_suffix(file)).name for file in files}
    are_different = len({*stems.values()}) == len(files)
    return {f: bids.participant_of(f) or (stems[f] if are_different else f) for f in files}


def _check_one_path_each(found: dict[str, str | None], table: str) -> None:
    """Two names of one recording must not differ in their folders."""
    longest: dict[str, str] = {}
    for name in sorted(found, key=lambda name: (-len(_steps(name)), name)):
        if file := found[name]:
            folders, others = _steps(name)[:-1], _steps(longest.setdefault(file, name))[:-1]
            if folders and others[-len(folders) :] != folders:
                raise InputError(
                    f"{table}: both '{longest[file]}' and '{name}' would be {file}, so run predict "
                    "from the folder above them, or keep the events of only one."
                )


def _check_no_hidden_participant(events: Sequence[Event], index: _Index, table: str) -> None:
    """A column that may be about the stimulus is never used, but nor is it passed over unsaid."""
    unnamed = [event for event in events if not (event.file or event.participant)]
    for column in unnamed[0].extras if unnamed else ():
        if (
            re.sub(r"[ _-]?id$", "", column.lower().removeprefix("event_"))
            in PICTURED_HEADINGS.split()
        ):
            values = {event.extras.get(column) or "" for event in unnamed}
            if any(value and index.find(value) for value in values):
                raise InputError(
                    f"{table}: its column '{column.removeprefix('event_')}' could name the "
                    "participant or someone in the stimulus, so call it 'participant' or "
                    "'stimulus'."
                )


def _with_participants(
    events: list[Event], default: str, spelling: dict[str, str], where: str
) -> list[Event]:
    """One recording's events, of which each seat's are one participant's."""
    if len({isinstance(event.seat, int) for event in events if event.seat}) > 1:
        raise InputError(f"{where} has seats both by number and by side, so use one of these.")
    if len({event.seat is None for event in events}) > 1:
        raise InputError(f"{where} has events with a seat and without, so give each one its seat.")
    named: dict[Seat | None, str] = {}
    for event in filter(lambda event: event.participant, events):
        participant = spelling.setdefault(identifier(event.participant), event.participant)
        if named.setdefault(event.seat, participant) != participant:
            raise InputError(
                f"{where} has two participants, {named[event.seat]} and {participant}, so give "
                "each their own number, or left and right, in a column 'seat'."
            )
    if len({*named.values()}) < len(named):
        raise InputError(f"{where} has one participant in two seats.")
    return [
        e._replace(participant=named.get(e.seat, f"{default} seat {e.seat}" if e.seat else default))
        for e in events
    ]


def schedule(events: Sequence[Event], files: Sequence[str], table: str) -> Schedule:
    index, defaults = _Index(files, table), _default_participants(files)
    # Those who share a recording are not what it is named after.
    names = [event.file or ("" if event.seat else event.participant) for event in events]
    if len(files) > 1 and any(e.seat and e.participant and not e.file for e in events):
        raise InputError(f"{table}: with 'seat' and 'participant', it needs the column 'file' too.")
    found = {name: index.find(name) for name in {*names} if name}
    _check_one_path_each(found, table)
    _check_no_hidden_participant(events, index, table)
    conditions = one_spelling(event.condition for event in events if event.condition)
    by_file: dict[str, list[Event]] = {file: [] for file in files}
    for event, name in zip(events, names, strict=True):
        for file in filter(None, [found[name]] if name else files):
            by_file[file].append(event._replace(condition=conditions.get(event.condition or "")))
    spelling: dict[str, str] = {}
    by_file = {
        file: _with_participants(own, defaults[file], spelling, f"{table}: {file}")
        for file, own in by_file.items()
    }
    named = dict(zip(names, (event.participant for event in events), strict=True))
    unmatched = {name: named[name] for name in sorted(found) if found[name] is None}
    if not any(by_file.values()):
        raise InputError(
            f"{table}: no event is of a recording in the results, which have {files[0]} where the "
            f"table has '{min(unmatched)}'."
        )
    notes = [f"There are events for '{name}', but no such recording." for name in unmatched]
    notes += [
        f"{file} has the same event twice, and both count."
        for file, own in by_file.items()
        if len({repr(event) for event in own}) < len(own)
    ]
    notes += [f"The conditions {note}" for note in spelling_notes(conditions)]
    return Schedule(table, by_file, defaults, unmatched, notes)
