"""The one guard for every output: whole or absent, and never in place of something else."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from mien.errors import MienError, known_name

StrPath = str | os.PathLike[str]

_HEAD_BYTES = 1 << 16


@dataclass(frozen=True)
class OutputKind:
    """One kind of file that mien writes.

    `formats` gives the format for each suffix that it may have, where "" is none. `recognises`
    says whether a file is plainly an earlier output of this kind; it may raise for any other.
    """

    name: str
    formats: Mapping[str, str]
    recognises: Callable[[Path], object]

    def format_of(self, path: StrPath, asked: str | None = None) -> str:
        """The format that a name calls for. Only plain text, or no suffix, leaves a choice."""
        suffix = Path(path).suffix.lower()
        if suffix not in self.formats:
            *others, last = filter(None, self.formats)
            allowed = f"{', '.join(others)} or {last}" if others else last
            raise MienError(f"{path}: the name of {self.name} must end in {allowed}.")
        if asked is None:
            return self.formats[suffix]
        asked = known_name(dict.fromkeys(self.formats.values()), asked, "format")
        if suffix not in ("", ".txt") and asked != self.formats[suffix]:
            raise MienError(f"{path}: a {suffix} file cannot hold the format '{asked}'.")
        return asked

    def made(self, path: Path) -> bool:
        """Whether the file is plainly an earlier output of this kind."""
        try:
            return bool(self.recognises(path))
        except Exception:  # A file of another kind may fail to open in any way.
            return False

    def check(self, path: StrPath) -> None:
        """Refuse a name that cannot be written, or that belongs to some other file."""
        self.format_of(path)
        target = _real(path)
        if not os.path.lexists(target):
            folder = next(parent for parent in target.parents if os.path.lexists(parent))
            if not folder.is_dir() or not os.access(folder, os.W_OK):
                raise MienError(f"{path} cannot be written, as {folder} is no writable folder.")
        elif not target.is_file():
            raise MienError(f"{path} is not a plain file, so no output can replace it.")
        elif target.stat().st_size and not self.made(target):
            raise MienError(
                f"{path} exists and is not {self.name} that mien wrote, so it will not be "
                "written over: choose another name, or delete it first."
            )
        elif not (os.access(target, os.W_OK) and os.access(target.parent, os.W_OK)):
            raise MienError(f"{path} is write-protected, so it will not be written over.")


def head_of(path: Path) -> str:
    """The start of a file, as text."""
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES).decode("utf-8-sig", "replace")


def starts_with(pattern: str) -> Callable[[Path], object]:
    """A test for files whose text begins with a match of this regular expression."""
    return lambda path: re.match(pattern, head_of(path))


def check_outputs(
    outputs: Iterable[tuple[OutputKind, StrPath | None]], inputs: Iterable[StrPath | None] = ()
) -> None:
    """Refuse, before any work, a command's outputs that could not be written safely."""
    wanted = [(kind, Path(path)) for kind, path in outputs if path]
    if len({_real(path) for _, path in wanted}) < len(wanted):
        raise MienError("Two outputs have the same name.")
    existing = {_identity(path): path for _, path in wanted if os.path.isfile(path)}  # noqa: PTH113
    for source in filter(None, inputs) if existing else ():
        with suppress(OSError):
            if clash := existing.get(_identity(Path(source))):
                raise MienError(f"{clash} is an input, so it will not be written over.")
    for kind, path in wanted:
        kind.check(path)


def _real(path: StrPath) -> Path:
    """Unlike Path.resolve, this does not raise on links that form a circle."""
    return Path(os.path.realpath(path))


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def keep_mode(path: StrPath, draft: Path) -> None:
    """Create a draft, which gets the mode of any file it will replace before it holds anything."""
    draft.touch()
    with suppress(FileNotFoundError):
        shutil.copymode(path, draft)


def publish(draft: Path, path: StrPath, kind: OutputKind) -> None:
    """Give a finished draft its name. A link stays a link, and its target is replaced."""
    with draft.open("rb+") as written:
        os.fsync(written.fileno())
    kind.check(path)
    draft.replace(_real(path))


def beside(path: StrPath, name: str) -> Path:
    """A file of this name in the folder, made if need be, that the output really lies in."""
    folder = _real(path).parent
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


@contextmanager
def replacing(path: StrPath, kind: OutputKind) -> Iterator[Path]:
    """Give a hidden path to write to, which takes the name `path` if the block succeeds."""
    kind.check(path)
    draft = beside(path, f".{os.urandom(6).hex()}{Path(path).suffix}")
    try:
        keep_mode(path, draft)
        yield draft
        publish(draft, path, kind)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: StrPath, kind: OutputKind, texts: Iterable[str]) -> None:
    """Write these pieces of text, one after another."""
    with (
        replacing(path, kind) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        file.writelines(texts)
