"""A whole study: its recordings' totals, its events' means, and its statistics."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import pandas as pd

from mien.errors import MienError, check_number, some_of
from mien.files.output import StrPath
from mien.files.times import Stretch, condition_or_stretch
from mien.jobs import log, progress
from mien.studies import frames
from mien.studies.analysis import CHANGE, MIN_COVERAGE, Analysis
from mien.studies.derived import BLINK_RATE, LEAST_RATE_FOR_BLINKS, SMILE_LATENCY, shows_blinks
from mien.studies.event_table import LEADING, EventTable
from mien.studies.events import read_events
from mien.studies.matching import schedule
from mien.studies.recording import Loader, Recording, Sitting
from mien.studies.resting import find_rests, find_smile_levels
from mien.studies.results import Results
from mien.studies.store import Store
from mien.studies.timeline import Timeline, empty_totals

if TYPE_CHECKING:
    from mien.studies.statistics import Statistics


class Study(Sequence[Timeline]):
    """What `summarize` gives: a sequence with a `Timeline` for each person in each recording.

    Timelines are made when they are asked for, so that a large study takes little memory.

    Attributes
    ----------
    totals
        A record for each person in each recording, and one for each recording with nobody in it.
    notes
        What was missing, damaged or doubtful.
    classes, measures
        The classes of the results, and the names of all that is averaged.
    model, frame_rates
        What measured the records, and each recording's sampled frames a second.

    Examples
    --------
    >>> study = mien.summarize("study.csv", events="events.csv", baseline="rest")
    >>> study.events.shape[0], study.conditions["participants"].tolist()[:3]
    (36, [6, 6, 6])
    """

    def __init__(
        self, loader: Loader, table: EventTable | None, rest: str | Stretch | None
    ) -> None:
        self._loader, self._table = loader, table
        self.model, self.rest, self.one_person = loader.store.model, rest, loader.one_person
        self.frame_rates: dict[str, float] = {}
        self.has_passed_over, self.end = False, 0.0
        self.classes, self.measures = loader.classes, loader.measures
        self.totals: list[dict[str, Any]] = []
        self.notes = [
            f"The results are incomplete: {message or file}"
            for file, message in loader.store.errors.items()
            if file not in loader.store.files
        ]
        self._people: list[tuple[str, int]] = []
        too_slow = []
        for recording in progress(self.recordings(), "Recordings", len(loader.store.files)):
            file, timelines = recording.file, recording.timelines
            nobody = empty_totals(
                file, self.classes, self.measures, recording.length, recording.damage
            )
            self.totals += [timeline.to_record() for timeline in timelines] or [nobody]
            self._people += [(file, place) for place in range(len(timelines))]
            self.notes += recording.notes
            self.has_passed_over |= bool(recording.cast.passed_over)
            self.end = max(self.end, recording.start + recording.length)
            if recording.length:
                self.frame_rates[file] = 1 / float(recording.clock.durations.mean())
            if BLINK_RATE in self.measures and not all(map(shows_blinks, timelines)):
                too_slow.append(file)
            if table:
                table.add(recording)
        self._events = table.finish() if table else None
        self.notes += table.notes if table else []
        if too_slow:
            self.notes.append(
                f"Blinks need {LEAST_RATE_FOR_BLINKS} frames a second, so {BLINK_RATE} is empty "
                f"for {some_of(too_slow)}."
            )

    def __len__(self) -> int:
        return len(self._people)

    def __iter__(self) -> Iterator[Timeline]:
        return (timeline for recording in self.recordings() for timeline in recording.timelines)

    @overload
    def __getitem__(self, index: int) -> Timeline: ...
    @overload
    def __getitem__(self, index: slice) -> list[Timeline]: ...
    def __getitem__(self, index: int | slice) -> Timeline | list[Timeline]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        file, place = self._people[index]
        return self._loader.load(file).timelines[place]

    def recordings(self) -> Iterator[Recording]:
        """Each recording in turn, with its timelines."""
        return map(self._loader.load, self._loader.store.files)

    def sittings(self) -> Iterator[Sitting]:
        """Each participant's events in each recording, with their timeline."""
        return (sitting for recording in self.recordings() for sitting in recording.sittings)

    @property
    def has_events(self) -> bool:
        """Whether `summarize` was given a table of events."""
        return self._table is not None

    @property
    def chosen(self) -> list[str]:
        """The columns that `measures` named, if any."""
        return self._table.chosen if self._table else []

    @property
    def events(self) -> pd.DataFrame:
        """A row for each recording, person and event, with its coverage and each measure's mean."""
        if self._events is None:
            raise MienError("This study has no events: give summarize a table of them.")
        return self._events

    @cached_property
    def statistics(self) -> "Statistics":
        """What lies behind `conditions` and `differences`, with each participant's means."""
        # Imported here, since the tables need not wait for SciPy to load.
        from mien.studies.statistics import Statistics

        rows = self.events
        assert self._table is not None
        return Statistics(self._table, rows)

    @cached_property
    def conditions(self) -> pd.DataFrame:
        """Each measure's mean in each condition, with its SD and 95% interval over participants."""
        return self.statistics.condition_means()

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Paired or Welch's t tests between conditions. `p_holm` allows for the number of rows."""
        return self.statistics.differences()

    def frames(self) -> Iterator[pd.DataFrame]:
        """For each timeline, its frames' values with their condition and change."""
        if self._table is None:
            return map(frames.frames_of, self)
        return (
            frames.frames_in_events(sitting.timeline, sitting, self._table)
            for sitting in self.sittings()
            if sitting.timeline
        )


def summarize(
    results: Results,
    *,
    events: StrPath | None = None,
    baseline: str | Stretch | None = None,
    window: str | Stretch | None = None,
    min_coverage: float = MIN_COVERAGE,
    measures: str | Sequence[str] = (),
    one_person: bool = False,
    smoothing: float = 0.5,
    rest: str | Stretch | None = None,
) -> Study:
    """Sum up the records of videos, for each person and for each event.

    Parameters
    ----------
    results
        The file that `mien predict` wrote, or the records themselves.
    events
        A table with onset, offset or duration, and condition; or a folder of BIDS events files.
    baseline
        Each measure's change from this is added. It is the participant's own events of a
        condition, or a stretch of seconds from each onset, such as (-1, 0).
    window
        The seconds from each onset that are averaged, in place of the event's own length.
    min_coverage
        An event that is readable for less than this share is left out of the statistics.
    measures
        The measures that are tested and drawn, and that Holm's correction covers. By default, all.
    one_person
        Where several people stay in view, the participant is the one who fills most of the
        picture for longest. Everyone else is left out, of the totals too.
    smoothing
        The window for episodes, in seconds.
    rest
        A condition, or the start and end of a stretch of seconds, in which everyone is at rest.
        Each person's probabilities are then judged against their own face there.

    Returns
    -------
    The study, which is also a sequence of timelines.

    Examples
    --------
    >>> study = mien.summarize("study.csv", events="events.csv")
    >>> list(study.events.columns[:7])
    ['file', 'person', 'participant', 'condition', 'onset', 'offset', 'coverage']
    """
    check_number("The smoothing", smoothing, 0)
    analysis = Analysis.of(window, baseline, min_coverage, measures)
    if events is None and analysis != Analysis():
        raise MienError(
            "--baseline, --window, --min-coverage and --measure need a table of events."
        )
    rest = None if rest is None else condition_or_stretch(rest, "--rest")
    if isinstance(rest, str) and events is None:
        raise MienError(
            f"The rest '{rest}' is taken for a condition, which needs a table of events. "
            "For seconds, write START..END, such as 0..3; a photo goes to predict --rest."
        )
    loader, matched = Loader(Store(results), smoothing, one_person), None
    if events is not None:
        taken = {
            *LEADING,
            SMILE_LATENCY,
            *frames.OWN_COLUMNS,
            *loader.measures,
            *(m + CHANGE for m in loader.measures),
        }
        files = loader.store.files
        matched = schedule(read_events(Path(events), files, taken), files, str(events))
        loader = replace(loader, schedule=matched)
        loader = replace(loader, smile_levels=find_smile_levels(loader, matched))
        rest = matched.condition(rest) if isinstance(rest, str) else rest
    if rest is not None:
        loader = replace(loader, rests=find_rests(loader, rest))
    table = matched and EventTable(loader, matched, analysis)
    study = Study(loader, table, rest)
    for note in study.notes:
        log.warning("%s", note)
    return study
