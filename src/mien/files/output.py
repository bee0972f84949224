"""The one guard for every output: whole or absent, and never in place of something else."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mien.errors import MienError
from mien.files.kinds import OutputKind, first_columns

StrPath = str | os.PathLike[str]

_SPARED = "so it will not be written over: choose another name, or delete it first."


def check_output(kind: OutputKind, path: StrPath) -> None:
    """Refuse a name that cannot be written, or that belongs to some other file."""
    kind.format_of(path)
    target = _real(path)
    if not os.path.lexists(target):
        folder = next(parent for parent in target.parents if os.path.lexists(parent))
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise MienError(f"{path} cannot be written, as {folder} is no writable folder.")
    elif not target.is_file():
        raise MienError(f"{path} is not a plain file, so no output can replace it.")
    elif has_content(target) and not kind.made(target):
        raise MienError(f"{path} exists and is not {kind.name} that mien wrote, {_SPARED}")
    elif not (os.access(target, os.W_OK) and os.access(target.parent, os.W_OK)):
        raise MienError(f"{path} is write-protected, so it will not be written over.")


def check_columns(kind: OutputKind, path: StrPath | None) -> None:
    """Refuse to replace an earlier output that has a column besides this kind's."""
    if path and has_content(path) and (name := kind.added_column(Path(path))) is not None:
        added = f"a column '{name}'" if name else "cells"
        raise MienError(f"{path} has {added} that this run would not write, {_SPARED}")


def has_content(path: StrPath) -> bool:
    return Path(path).is_file() and Path(path).stat().st_size > 0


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
        check_output(kind, path)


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
    check_output(kind, path)
    check_columns(kind.having(first_columns(draft)), path)
    try:
        draft.replace(_real(path))
    except PermissionError as error:
        raise MienError(
            f"{path} cannot be replaced: close it in any other program, and run this again, with "
            "--resume if the command has that."
        ) from error


def beside(path: StrPath, name: str) -> Path:
    """A file of this name in the folder, made if need be, that the output really lies in."""
    folder = _real(path).parent
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


@contextmanager
def replacing(path: StrPath, kind: OutputKind) -> Iterator[Path]:
    """Give a hidden path to write to, which takes the name `path` if the block succeeds."""
    check_output(kind, path)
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
