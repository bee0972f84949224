"""A video's records, with bookmarks from which an interrupted run can go on."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from mien.errors import InputError
from mien.faces.tracking import Tracker
from mien.jobs import batches, ordered_map
from mien.media.video import DAMAGE, Frame, Sampler, VideoSource, read_frames
from mien.recognition.inputs import ReadOptions
from mien.recognition.pipeline import Bookmark, Found, Passage, Pipeline
from mien.recognition.results import Moment

# However few frames are asked for, people are followed at least this many times a second.
_TRACKING_RATE = 10
_FRAMES_A_TASK = 4
_FRAMES_A_BOOKMARK = 500
# Far less than the time between any two frames.
_INSTANT = 1e-5


class _Tracked(NamedTuple):
    found: Found
    bookmark: Bookmark | None


class _Held(NamedTuple):
    """A sampled frame waits for the next. It stands for those up to `last`, which were skipped."""

    tracked: _Tracked
    sampled: Frame
    last: Frame

    def until(self, following: Frame | None) -> _Tracked:
        number, time = self.sampled.number, self.sampled.time
        moment = Moment(number, time, max(self.last.end(following) - time, 0))
        return self.tracked._replace(found=self.tracked.found._replace(moment=moment))


class VideoReader:
    """Reads one video, from its start or from just after a bookmark."""

    def __init__(
        self,
        pipeline: Pipeline,
        name: str,
        source: VideoSource,
        options: ReadOptions,
        bookmark: Bookmark | None = None,
    ) -> None:
        self._pipeline, self._name, self._source = pipeline, name, source
        self._options, self._bookmark = options, bookmark
        self.problem: str | None = None

    def passages(self, jobs: int | None) -> Iterator[Passage]:
        """The records, a few frames at a time. A damaged video's last one is an error."""
        for passages in ordered_map(self._measure, batches(self._track(), _FRAMES_A_TASK), jobs):
            yield from passages
        if self.problem:
            yield Passage([self._pipeline.schema.for_video.error_record(self._name, self.problem)])

    def faces(self) -> Iterator[Found]:
        """Each sampled frame's faces, not measured. Afterwards, `problem` tells of any damage."""
        return (tracked.found for tracked in self._track())

    def _measure(self, frames: list[_Tracked]) -> list[Passage]:
        measured = self._pipeline.measure([frame.found for frame in frames])
        return [
            Passage(faces.to_records(), frame.bookmark)
            for frame, faces in zip(frames, measured, strict=True)
        ]

    def _track(self) -> Iterator[_Tracked]:
        options, start = self._options, self._options.start
        tracker = Tracker(self._pipeline.detector, options.cropped)
        wanted, followed = Sampler(options.fps), Sampler(_TRACKING_RATE)
        # A run that goes on from past some damage must still report it.
        damaged_at = self._bookmark["damaged_at"] if self._bookmark else None
        if self._bookmark:
            tracker.restore(self._bookmark["tracker"])
            wanted.takes(self._bookmark["time"])
            followed.takes(self._bookmark["time"])
            start = self._bookmark["time"] + _INSTANT
        count, bookmarked, latest = 0, 0, -math.inf
        held: _Held | None = None
        try:
            for count, frame in enumerate(
                read_frames(self._source, start, options.end, self._name), 1
            ):
                is_wanted, is_followed = wanted.takes(frame.time), followed.takes(frame.time)
                if is_wanted or is_followed:
                    people = tracker.update(frame.pixels(), frame.time)
                in_order, latest = frame.time > latest, max(frame.time, latest)
                if not is_wanted:
                    if held and frame.number == held.last.number + 1:
                        held = held._replace(last=frame)
                    continue
                if held:
                    yield held.until(frame)
                bookmark: dict[str, Any] | None = None
                if count - bookmarked >= _FRAMES_A_BOOKMARK and in_order:
                    bookmark, bookmarked = {"time": frame.time, "tracker": tracker.state()}, count
                    bookmark["damaged_at"] = frame.damaged_at if damaged_at is None else damaged_at
                found = Found(self._name, [*people.values()], [*people])
                held = _Held(_Tracked(found, bookmark), frame, frame)
            if not (count or self._bookmark):
                self.problem = f"{self._name}: it has no frame between the start and the end."
        except InputError as error:
            self.problem = str(error)
        if damaged_at is not None:
            self.problem = f"{self._name}: {DAMAGE.format(damaged_at)}"
        if held:
            yield held.until(None)
