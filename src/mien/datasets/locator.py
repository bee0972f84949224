"""Find the files that a table names."""

import os
from collections import Counter
from functools import cached_property
from itertools import takewhile
from pathlib import Path, PureWindowsPath

from mien.datasets.classes import normalise
from mien.errors import InputError
from mien.files import walk
from mien.media import is_video


class Locator:
    """Finds files as Windows and macOS would: whatever the letter case or Unicode form."""

    def __init__(self, table: Path) -> None:
        self._table, self._root = table, table.parent
        self._listings: dict[Path, dict[str, str]] = {}
        self._foreign: dict[Path, str] = {}

    def file(self, name: str) -> Path:
        """The file of this name. If there is none, that shows when it is read."""
        if os.path.exists(self._root / name):  # noqa: PTH110 (Path.exists raises on long names)
            return self._root / name
        path = self._root
        for step in Path(name).parts:
            if path not in self._listings:
                entries = [entry.name for entry in path.iterdir()] if os.path.isdir(path) else []  # noqa: PTH112
                counts = Counter(map(normalise, entries))
                self._listings[path] = {
                    normalise(e): e for e in entries if counts[normalise(e)] == 1
                }
            path /= self._listings[path].get(normalise(step), step)
        return path

    @cached_property
    def _videos(self) -> list[Path]:
        return [path for path in walk(self._root) if is_video(path)]

    def video(self, name: str, where: str) -> Path:
        """The video with this path, name or stem. With none, the table's namesake or only one."""
        if name and os.path.isfile(path := self.file(name)):  # noqa: PTH113
            return path
        # A whole path is from the coder's machine, where only its end may be the same.
        is_foreign = bool(PureWindowsPath(name).root)
        wanted = normalise(PureWindowsPath(name).name if is_foreign else name or self._table.stem)
        found = [
            path for path in self._videos if wanted in (normalise(path.name), normalise(path.stem))
        ]
        if is_foreign and found:
            shared = {path: _shared_steps(name, path) for path in found}
            found = [path for path in found if shared[path] == max(shared.values())]
            if len(found) == 1 and (other := self._foreign.setdefault(found[0], name)) != name:
                raise InputError(
                    f"{where}: both {other} and {name} could be {found[0]}, so keep the videos in "
                    "their folders."
                )
        if not name and not found:
            found = self._videos
        if len(found) == 1:
            return found[0]
        if not name:
            raise InputError(
                f"{where}: no video is named, so give the table the name of its video."
            )
        count = "more than one video" if found else "no video"
        raise InputError(f"{where}: there is {count} '{name}' in the table's folder.")


def _shared_steps(name: str, path: Path) -> int:
    """How many of the folders around two files, from the innermost outwards, are alike."""
    pairs = zip(PureWindowsPath(name).parts[-2::-1], path.parts[-2::-1], strict=False)
    return len([*takewhile(lambda pair: normalise(pair[0]) == normalise(pair[1]), pairs)])
