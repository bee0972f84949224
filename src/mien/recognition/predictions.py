"""Stream the records of many files to a terminal or to a file that can be resumed."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from mien.errors import MienError
from mien.files.kinds import RESULTS
from mien.files.output import has_content
from mien.files.resumable import Checkpoint, resumable, stamps
from mien.jobs import Progress, log
from mien.measurements.schema import ERROR, Schema
from mien.media import is_video
from mien.recognition.files import FileReader
from mien.recognition.pipeline import Bookmark, Passage
from mien.recognition.record_formats import FORMATS

_SEVERAL_FACES = "%s shows several faces, and all are judged against the one person's rest."


class _FileEnd(NamedTuple):
    failed: bool


@dataclass(frozen=True)
class Predictions:
    """One run over some files. Each file's records pass through `annotating`, if that is given."""

    reader: FileReader
    files: Sequence[str]
    form: str
    annotating: Callable[[str, Iterable[Passage]], Iterable[Passage]] | None = None
    jobs: int | None = None
    scheduler: str | None = None

    def to_stream(self, stream: TextIO) -> int:
        """Write every record, and give the number of files that failed."""
        steps = self._write(stream.write, Checkpoint(), quiet=stream.isatty())
        return sum(step.failed for step in steps if isinstance(step, _FileEnd))

    def to_file(self, path: Path, resume: bool, settings: Mapping[str, Any]) -> int:
        """Likewise. `settings` are any more that a resumed run must share with the first."""
        detector = self.reader.pipeline.detector
        own = {
            "version": version("mien"),
            "inputs": stamps(self.files),
            "detector": detector.name,
            "min_face": detector.min_face,
            "rest": self.reader.pipeline.rest and self.reader.pipeline.rest.offsets,
            "format": self.form,
        }
        settings = {**own, **vars(self.reader.options), **settings}
        kind = RESULTS.having(self._schema().names)
        # A slip in a name must not cost the results that are already there.
        absent = next((file for file in self.files if not os.path.isfile(file)), None)  # noqa: PTH113
        if absent and has_content(path):
            raise MienError(
                f"{absent} does not exist, or holds no picture or video, so {path} was left as it "
                "is: correct the name, or choose another output."
            )
        with resumable(path, kind, settings, resume) as output:
            for step in self._write(output.write, output.checkpoint, quiet=False):
                if isinstance(step, _FileEnd):
                    output.finish_unit(step.failed)
                else:
                    output.set_bookmark(step)
            if has_content(path) and output.checkpoint.failed == len(self.files):
                output.discard()
                raise MienError(f"No input could be read, so {path} was left as it is.")
        return output.checkpoint.failed

    def _schema(self) -> Schema:
        schema = self.reader.pipeline.schema
        return schema.for_video if any(map(is_video, self.files)) else schema

    def _passages(self, since: Checkpoint) -> Iterator[Iterable[Passage]]:
        due = self.files[since.done :]
        by_file = self.reader.read(due, self.jobs, self.scheduler, since.bookmark)
        for file, passages in zip(due, by_file, strict=True):
            yield self.annotating(file, passages) if self.annotating else passages

    def _write(
        self, send: Callable[[str], object], since: Checkpoint, quiet: bool
    ) -> Iterator[Bookmark | _FileEnd]:
        """Write the records that follow a checkpoint, and yield wherever another could be set."""
        form = FORMATS[self.form](self._schema(), self.files)
        lead = form.separator if since.length else form.header
        has_one_rest = self.reader.pipeline.rest is not None
        with Progress("Files", len(self.files), quiet) as progress:
            for number, passages in enumerate(self._passages(since), since.done):
                failed = False
                for records, bookmark in passages:
                    send(lead + form.separator.join(map(form.line, records)))
                    if len(records) > 1 and has_one_rest:
                        has_one_rest = False
                        log.warning(_SEVERAL_FACES, records[0]["file"])
                    lead, last = form.separator, records[-1]
                    time = last.get("time")
                    progress.update(number, f"at {time:.0f} s" if time else "")
                    if failed := last["status"] == ERROR:
                        log.warning("%s", last["message"])
                    if bookmark:
                        yield bookmark
                yield _FileEnd(failed)
        send(form.footer)
