"""Finding inputs, reading tables, and the one guard for every output."""

import os
from collections.abc import Iterator
from pathlib import Path


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def walk(folder: Path, above: frozenset[str] = frozenset()) -> Iterator[Path]:
    """Every file that is not hidden, in name order. Links are followed, but not in circles.

    A folder that cannot be read is given in place of its files, for the caller to report.
    """
    real = os.path.realpath(folder)
    if real in above:
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield folder
        return
    for entry in entries:
        if is_hidden(entry.name):
            continue
        # The entry's own test raises on a link that leads back to itself.
        if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():  # noqa: PTH112
            yield from walk(folder / entry.name, above | {real})
        else:
            yield folder / entry.name
