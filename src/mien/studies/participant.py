"""Tell the tracks of a recording's one participant from those of passers-by.

It goes by place, size and time alone: nobody is recognised.
"""

from typing import NamedTuple

import numpy as np

from mien.studies.checking import BOX, TIME

_GREATEST_SIZE_RATIO = 1.5
# In widths of the face: how far from their usual place someone may be, or move, and still be there.
_REACH = 1.5
# Someone who stays put this long has sat down, and someone who stays this long is not passing.
_SETTLED_SECONDS, _STAYING_SECONDS = 2, 10
# A lost track and its successor may share a few frames.
_SHARED_SECONDS = 0.3


class _Presence(NamedTuple):
    seconds: float
    width: float
    place: complex
    travel: float

    @classmethod
    def of(cls, track: np.ndarray, step: float) -> "_Presence":
        x, y, width, height = np.nan_to_num(track[:, BOX]).T
        low, middle, high = np.quantile(
            [x + width / 2, y + height / 2], [0.1, 0.5, 0.9], axis=1
        ) @ [1, 1j]
        return cls(len(track) * step, max(float(np.median(width)), 1), middle, abs(high - low))

    def could_be(self, main: "_Presence") -> bool:
        if max(self.width / main.width, main.width / self.width) > _GREATEST_SIZE_RATIO:
            return False
        if self.travel > _REACH * self.width:
            return self.seconds >= _STAYING_SECONDS
        is_near = abs(self.place - main.place) <= _REACH * main.width
        return is_near or self.seconds >= _SETTLED_SECONDS


def participant_tracks(tracks: dict[int, np.ndarray], step: float) -> list[int]:
    """The track that fills most of the picture for longest, and then the others of that person.

    Those are of about its size, do not walk through, and are never in view together with it.
    """
    presences = {person: _Presence.of(track, step) for person, track in tracks.items()}
    main, *others = sorted(tracks, key=lambda p: -presences[p].seconds * presences[p].width ** 2)
    own, taken = [main], tracks[main][:, TIME]
    for person in others:
        times = tracks[person][:, TIME]
        shared = np.isin(times, taken).sum()
        is_apart = shared * step <= _SHARED_SECONDS and 2 * shared < len(times)
        if is_apart and presences[person].could_be(presences[main]):
            own.append(person)
            taken = np.concatenate([taken, times])
    return own
