"""Write copies of pictures and videos with their faces marked."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import cv2
from PIL import PngImagePlugin

from mien.errors import InputError
from mien.files.kinds import ANNOTATED_COPY, ANNOTATION_MARK
from mien.files.output import replacing
from mien.measurements.schema import ERROR
from mien.media import is_video
from mien.recognition.files import FileReader
from mien.recognition.pipeline import Passage
from mien.recognition.record import Record
from mien.recognition.smoothing import FOR_DISPLAY, Smoother
from mien.reports.annotation import annotate, draw_marks

_TICK = Fraction(1, 90_000)


def is_copy_in(folder: Path, file: Path) -> bool:
    """Whether a file is a copy from an earlier run that wrote to this folder."""
    inside = Path(os.path.realpath(file)).is_relative_to(os.path.realpath(folder))
    return inside and ANNOTATED_COPY.made(file)


def annotation_paths(files: Sequence[str], folder: Path) -> dict[str, Path]:
    """Where each input's copy goes: its place among the inputs, in a format that browsers show."""
    sources = {file: Path(os.path.abspath(file)) for file in files}  # noqa: PTH100 (links stay as named)
    root = os.path.commonpath([source.parent for source in sources.values()])
    targets, taken = {}, set()
    for file, source in sources.items():
        suffixes = (".mp4",) if is_video(file) else (".png", ".jpg", ".jpeg")
        target = folder / source.relative_to(root)
        while target.suffix.lower() not in suffixes or str(target).casefold() in taken:
            target = target.with_name(target.name + suffixes[0])
        taken.add(str(target).casefold())
        targets[file] = target
    return targets


def annotating(
    copies: Mapping[str, Path], reader: FileReader, file: str, passages: Iterable[Passage]
) -> Iterator[Passage]:
    """Pass one file's records through, and write its annotated copy on the way.

    Bookmarks are left out, since a copy cannot be continued from the middle.
    """
    remaining = (passage.records for passage in passages)
    first, target = next(remaining), copies[file]
    if first[0]["status"] == ERROR:
        yield Passage(first)
    elif is_video(file):
        yield from map(Passage, _annotating_video(file, chain([first], remaining), target, reader))
    else:
        png_comment = PngImagePlugin.PngInfo()
        png_comment.add_text("comment", ANNOTATION_MARK)
        with replacing(target, ANNOTATED_COPY) as draft:
            annotate(file, first).save(
                draft, quality=92, compress_level=1, comment=ANNOTATION_MARK, pnginfo=png_comment
            )
        yield Passage(first)


def _add_stream(out: Any, rate: Fraction, shape: tuple[int, ...]) -> Any:
    stream = out.add_stream("libx264", rate, {"preset": "veryfast", "bf": "0"})
    codec = stream.codec_context
    codec.height, codec.width, codec.pix_fmt, codec.time_base = *shape[:2], "yuv420p", _TICK
    return stream


def _annotating_video(
    file: str, by_frame: Iterator[list[Record]], target: Path, reader: FileReader
) -> Iterator[list[Record]]:
    """Every frame is written, at its own time. One that was not sampled shows the last marks."""
    import av

    from mien.media.video import read_frames

    coming, shown, problem = next(by_frame, None), list[Record](), None
    with (
        replacing(target, ANNOTATED_COPY) as draft,
        av.open(f"file:{draft.absolute()}", "w", options={"movflags": "faststart"}) as out,
    ):
        out.metadata["comment"] = ANNOTATION_MARK
        stream, last, marks, smoother = None, -1, shown, Smoother(FOR_DISPLAY)
        try:
            for frame in read_frames(file, reader.options.start, reader.options.end):
                if coming and coming[0]["frame"] == frame.number:
                    yield (shown := coming)
                    marks = smoother.smooth(frame.time, {each["person"]: each for each in shown})
                    coming = next(by_frame, None)
                # H.264 in browsers needs even sides.
                pixels = frame.pixels("rgb24")
                pixels = cv2.copyMakeBorder(
                    pixels, 0, len(pixels) % 2, 0, pixels.shape[1] % 2, cv2.BORDER_REPLICATE
                )
                stream = stream or _add_stream(out, frame.rate, pixels.shape)
                drawn = av.VideoFrame.from_ndarray(draw_marks(pixels, marks), "rgb24")
                drawn.pts = last = max(round(frame.time / _TICK), last + 1)
                drawn.time_base = _TICK
                out.mux(stream.encode(drawn))
        except InputError as error:
            problem = str(error)  # The frames before it are kept.
        if stream:
            out.mux(stream.encode())
    for shown in chain(filter(None, [coming]), by_frame):
        yield shown
    if problem and shown[0]["status"] != ERROR:
        yield [reader.pipeline.schema.for_video.error_record(file, problem)]
