"""Records as they come from a file, a few at a time."""

from typing import Any, NamedTuple

from mien.recognition.record import Record

# A time in a video and the tracker's state at that time, in the types of JSON.
Bookmark = dict[str, Any]


class Passage(NamedTuple):
    """The records of a picture or a frame, and perhaps a bookmark from which to read the rest."""

    records: list[Record]
    bookmark: Bookmark | None = None
