"""Give each recording its events and its participant."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from mien.datasets.classes import fold, identifier
from mien.errors import InputError, known_name
from mien.media import is_video
from mien.studies.events import Event


class Schedule(NamedTuple):
    """Each recording's events and participant, and the table's names that fit no recording."""

    events: dict[str, list[Event]]
    participants: dict[str, str]
    unmatched: list[str]

    @property
    def conditions(self) -> list[str]:
        events = (event for each in self.events.values() for event in each)
        return list(dict.fromkeys(event.condition for event in events if event.condition))

    def condition(self, name: str) -> str:
        """The condition of this name, as the table spells it."""
        by_key = {fold(each): each for each in self.conditions}
        return by_key[known_name(by_key, fold(name), "condition")]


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
    """Each recording's stem or, if those are not all different, its path."""
    stems = {file: PurePosixPath(_without_suffix(file)).name for file in files}
    return stems if len({*stems.values()}) == len(files) else {file: file for file in files}


def schedule(events: Sequence[Event], files: Sequence[str], table: str) -> Schedule:
    index, participants = _Index(files, table), _default_participants(files)
    found = {name: index.find(name) for name in {e.file or e.participant for e in events} if name}
    by_file: dict[str, list[Event]] = {file: [] for file in files}
    named: dict[str, str] = {}
    spelling: dict[str, str] = {}
    for event in events:
        name = event.file or event.participant
        for file in filter(None, [found[name]] if name else files):
            by_file[file].append(event)
            if not event.participant:
                continue
            participant = spelling.setdefault(identifier(event.participant), event.participant)
            if named.setdefault(file, participant) != participant:
                raise InputError(
                    f"{table}: {file} has two participants, {named[file]} and {participant}."
                )
    unmatched = sorted(name for name, file in found.items() if file is None)
    if not any(by_file.values()):
        raise InputError(
            f"{table}: no event is of a recording in the results, which have {files[0]} where the "
            f"table has '{unmatched[0]}'."
        )
    return Schedule(by_file, participants | named, unmatched)
