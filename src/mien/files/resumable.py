"""An output that grows in FILE.partial and can be taken up again after any interruption."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from mien.errors import MienError
from mien.files.kinds import OutputKind
from mien.files.output import (
    StrPath,
    beside,
    check_columns,
    check_output,
    has_content,
    keep_mode,
    publish,
)
from mien.jobs import log


class Checkpoint(NamedTuple):
    """The output's first `length` bytes hold `done` units of work, `failed` of them with errors.

    With a `bookmark`, they also hold the next unit up to there.
    """

    length: int = 0
    done: int = 0
    failed: int = 0
    bookmark: Any = None


class GrowingFile:
    """The unfinished output. Its journal holds the settings, and then a line for each checkpoint.

    What lies past the last checkpoint is cut off on resuming, and made again. A bookmark may be
    large, and tells of people's looks, so it is erased by the next checkpoint: only the journal's
    first `settled` bytes stay.
    """

    def __init__(
        self, stream: BinaryIO, journal: BinaryIO, checkpoint: Checkpoint, settled: int
    ) -> None:
        self._stream, self._journal, self.checkpoint = stream, journal, checkpoint
        self._settled = settled

    def lines(self) -> list[bytes]:
        """What the interrupted run wrote."""
        self._stream.seek(0)
        return self._stream.readlines()

    def write(self, text: str) -> None:
        self._stream.write(text.encode("utf-8", "backslashreplace"))

    def discard(self) -> None:
        """Take back all that was written."""
        self._stream.truncate(0)

    def finish_unit(self, failed: bool = False) -> None:
        self._save(self.checkpoint.done + 1, self.checkpoint.failed + int(failed), None)

    def set_bookmark(self, bookmark: Any) -> None:
        """Note how far the unit that is under way has come, in the types of JSON."""
        self._save(self.checkpoint.done, self.checkpoint.failed, bookmark)

    def _save(self, done: int, failed: int, bookmark: Any) -> None:
        self._stream.flush()
        self.checkpoint = Checkpoint(self._stream.tell(), done, failed, bookmark)
        self._journal.truncate(self._settled)
        written = self._journal.write(json.dumps(self.checkpoint).encode() + b"\n")
        self._journal.flush()
        self._settled += 0 if bookmark else written


def fingerprint(path: StrPath | None) -> str | None:
    """A file's checksum, for settings that name a file."""
    if path is None or not Path(path).is_file():
        return None
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum(items: Iterable[object]) -> str:
    """One checksum of many plain values."""
    digest = hashlib.sha256()
    for item in items:
        digest.update(ascii(item).encode())
    return digest.hexdigest()


def stamps(paths: Iterable[StrPath]) -> str:
    """A checksum of the names and sizes of many files."""
    return checksum(
        (os.fspath(path), os.path.getsize(path) if os.path.isfile(path) else -1)  # noqa: PTH113, PTH202
        for path in paths
    )


def _recover(journal: Path, partial: Path, settings: Mapping[str, Any]) -> tuple[Checkpoint, int]:
    """The last checkpoint within the partial output, and the journal's settled length."""
    last, length = Checkpoint(), partial.stat().st_size
    with journal.open("rb") as lines:
        header = lines.readline()
        if not header.endswith(b"\n"):
            return last, 0
        try:
            earlier, logged = dict(json.loads(header)), len(header)
            for line in lines:
                if not line.endswith(b"\n") or Checkpoint(*json.loads(line)).length > length:
                    break
                last = Checkpoint(*json.loads(line))
                logged += 0 if last.bookmark else len(line)
        except (ValueError, TypeError) as error:
            raise MienError(
                f"{journal} is damaged or out of date: delete {partial} to start again."
            ) from error
    now = json.loads(json.dumps(settings))
    if changed := [key for key in now if now[key] != earlier.get(key)]:
        raise MienError(
            f"Cannot resume: the settings differ from the earlier run's ({', '.join(changed)}). "
            f"Use the same ones, or delete {partial} to start again."
        )
    return last, logged


def _remove_if_empty(partial: Path, journal: Path) -> None:
    if not has_content(partial):
        partial.unlink(missing_ok=True)
        journal.unlink(missing_ok=True)


@contextmanager
def resumable(
    path: Path, kind: OutputKind, settings: Mapping[str, Any], resume: bool
) -> Iterator[GrowingFile]:
    """Open FILE.partial, and rename it to `path` if the block succeeds."""
    from filelock import FileLock, Timeout

    check_output(kind, path)
    check_columns(kind, path)
    partial, journal, lock = (
        beside(path, f"{path.name}.partial{end}") for end in ("", ".settings", ".lock")
    )
    if has_content(partial) and not journal.exists():
        raise MienError(f"{partial} is in the way, and is not from an interrupted run of mien.")
    try:
        held = FileLock(lock).acquire(timeout=0)
    except Timeout as error:
        raise MienError(f"Another run is writing {path}.") from error
    with ExitStack() as closing:
        closing.callback(lock.unlink, missing_ok=True)
        closing.enter_context(held)
        closing.callback(_remove_if_empty, partial, journal)
        checkpoint, logged = Checkpoint(), 0
        if has_content(partial):
            if not resume:
                raise MienError(
                    f"{partial} holds an interrupted run: add --resume to go on with it, or delete "
                    f"it and {journal.name} to start again."
                )
            checkpoint, logged = _recover(journal, partial, settings)
            log.info("Resuming %s: %d done.", path, checkpoint.done)
        keep_mode(path, partial)
        journal.touch(0o600)
        with partial.open("a+b") as stream, journal.open("ab") as lines:
            stream.truncate(checkpoint.length)
            stream.seek(checkpoint.length)
            if not logged:
                lines.truncate(0)
                logged = lines.write(json.dumps(settings).encode() + b"\n")
                lines.flush()
            output = GrowingFile(stream, lines, checkpoint, logged)
            output.set_bookmark(checkpoint.bookmark)  # In place of any later ones.
            yield output
        publish(partial, path, kind)
