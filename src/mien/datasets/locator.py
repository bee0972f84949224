"""Find the files that a table names."""

import os
from collections import Counter
from functools import cached_property
from pathlib import Path

from mien.datasets.classes import fold
from mien.errors import InputError
from mien.files.search import walk
from mien.media import is_video


class Locator:
    """Finds files as Windows and macOS would: whatever the letter case or Unicode form."""

    def __init__(self, table: Path) -> None:
        self._table, self._root = table, table.parent
        self._listings: dict[Path, dict[str, str]] = {}

    def file(self, name: str) -> Path:
        """The file of this name. If there is none, that shows when it is read."""
        if os.path.exists(self._root / name):  # noqa: PTH110 (Path.exists raises on long names)
            return self._root / name
        path = self._root
        for step in Path(name).parts:
            if path not in self._listings:
                entries = [entry.name for entry in path.iterdir()] if os.path.isdir(path) else []  # noqa: PTH112
                folded = Counter(map(fold, entries))
                self._listings[path] = {fold(e): e for e in entries if folded[fold(e)] == 1}
            path /= self._listings[path].get(fold(step), step)
        return path

    @cached_property
    def _videos(self) -> list[Path]:
        return [path for path in walk(self._root) if is_video(path)]

    def video(self, name: str, where: str) -> Path:
        """The video with this path, name or stem. With none, the table's namesake or only one."""
        if name and os.path.isfile(path := self.file(name)):  # noqa: PTH113
            return path
        wanted = fold(name or self._table.stem)
        found = [path for path in self._videos if wanted in (fold(path.name), fold(path.stem))]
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
