"""Which of a BIDS data set's tables has a recording's events, by its inheritance principle."""

import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from mien.errors import InputError
from mien.files import walk

ENDING = "events.tsv"
# These hold copies and other material, and none of the data set's own tables.
_NOT_RAW = {"code", "derivatives", "sourcedata", "stimuli"}
_ENTITY = re.compile(r"([a-z]+)-([a-zA-Z0-9+]+)")
# Unlike a label, an index is the same with any zeros before it.
_INDICES = ("run", "echo", "split", "chunk")

Entities = dict[str, str]


def entities_of(name: str | Path) -> Entities:
    """The key-value pairs in a file's name, and the subject and session of its folders."""
    *folders, last = PureWindowsPath(name).parts or [""]  # This splits at either kind of slash.
    words = [folder for folder in folders if folder.startswith(("sub-", "ses-"))]
    matches = map(_ENTITY.fullmatch, [*words, *last.partition(".")[0].split("_")])
    pairs = (match.groups() for match in matches if match)
    return {key: value.lstrip("0") if key in _INDICES else value for key, value in pairs}


def is_table(path: Path) -> bool:
    """Whether a table is named as in BIDS, where a name with no entities is of all recordings."""
    *words, ending = path.name.split("_")
    # A spreadsheet may have saved it as CSV.
    return ending in (ENDING, "events.csv" if words else "") and all(map(_ENTITY.fullmatch, words))


def participant_of(recording: str) -> str:
    """The recording's subject, or "" if it is not named as in BIDS."""
    subject = entities_of(recording).get("sub")
    return f"sub-{subject}" if subject else ""


def tables_under(root: Path) -> list[Path]:
    tables = (path for path in walk(root) if path.name.endswith(f"_{ENDING}") or is_table(path))
    return [path for path in tables if not _NOT_RAW.intersection(path.relative_to(root).parts)]


def applicable(
    tables: Sequence[Path], root: Path, recordings: Sequence[str]
) -> dict[Path, list[str]]:
    """The recordings whose events each table has. One that applies but is overridden is left out.

    A table applies if the recording has all its entities, and the lowest of those counts.
    """
    own = {table: entities_of(table.relative_to(root)) for table in tables}
    used: dict[Path, list[str]] = {table: [] for table in tables}
    overridden = set()
    for recording in recordings:
        entities, folders = entities_of(recording), PureWindowsPath(recording).parts[:-1]
        # A table that lies beside the recording's folder, as in eeg/, is only a last resort.
        is_in_tree = participant_of(recording) in folders
        ranks = {
            table: (
                not is_in_tree or table.parent == root or table.parent.name in folders,
                len(table.parts),
                len(own[table]),
            )
            for table in tables
            if own[table].items() <= entities.items()
        }
        if not ranks:
            continue
        lowest, *rivals = (table for table in ranks if ranks[table] == max(ranks.values()))
        if rival := next((t for t in rivals if t.read_bytes() != lowest.read_bytes()), None):
            raise InputError(
                f"{recording} could have the events of {lowest} or of {rival}, so keep only one."
            )
        used[lowest].append(recording)
        overridden |= {*ranks}
    return {table: files for table, files in used.items() if files or table not in overridden}
