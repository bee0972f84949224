"""A video file's frames, as a player shows and times them."""

import math
import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, takewhile
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import Colorspace, VideoReformatter

from mien.errors import InputError, MienError
from mien.files.output import StrPath
from mien.jobs import thread_count
from mien.media import name_of
from mien.media.display import Display
from mien.media.packets import Packets

VideoSource = StrPath | BinaryIO

MAX_FRAME_PIXELS = 8192 * 8192
_OPTIONS = {
    # Playlists and the like would make FFmpeg open other files, or the network.
    "format_whitelist": "asf,avi,dv,flv,matroska,mov,mpeg,mpegts,mpegvideo,mxf,ogg",
    "protocol_whitelist": "file",
    # MPEG program streams give only some of their frames a time.
    "fflags": "+genpts",
}
# Before version 19, PyAV stops at a title that is not UTF-8 unless told otherwise.
_LENIENT: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)
# FFmpeg's numbers for BT.2020 with constant luminance, which it will not convert, and without.
_CONSTANT_LUMINANCE, _BT_2020 = 10, 9
_SLACK = 1e-6
# Frames that are over this many seconds apart are quicker to skip to than to decode through.
_LONGEST_GAP = 20
DAMAGE = "the video is cut short or damaged after {:.2f} s."
_NOT_ON_SHOW = "the video ends before its coded intervals do, or has lost their frames."


@dataclass(frozen=True)
class Frame:
    """A decoded frame, converted only if its pixels are asked for. `rate` is the video's mean.

    `damaged_at` is the time of any damage before it.
    """

    file: str
    number: int
    time: float
    rate: Fraction
    damaged_at: float | None
    display: Display
    source: av.VideoFrame
    converter: VideoReformatter

    def end(self, following: "Frame | None") -> float:
        """When it stops being shown: at the next frame, or after its own length if that is lost."""
        if following and following.number == self.number + 1:
            return following.time
        return self.time + float(
            (self.source.duration * (self.source.time_base or 0)) or 1 / self.rate
        )

    def pixels(self, layout: str = "gray") -> np.ndarray:
        if self.source.colorspace == _CONSTANT_LUMINANCE:
            self.source.colorspace = _BT_2020
        # Grey is the video's own luma. Told its colour space, FFmpeg would weigh the colours anew.
        space = Colorspace.DEFAULT if layout == "gray" else None
        try:
            converted = self.converter.reformat(self.source, format=layout, src_colorspace=space)
        except (av.FFmpegError, ValueError) as error:
            raise InputError(
                f"{self.file}: FFmpeg cannot convert its colour space, or its pixels of the kind "
                f"{self.source.format.name}."
            ) from error
        return self.display.show(converted.to_ndarray(), self.source.interlaced_frame)


class Sampler:
    """Takes the first frame in each 1/`fps` of a second, or with no `fps` every frame."""

    def __init__(self, fps: float | None) -> None:
        self._fps, self._slot = fps, -math.inf

    def takes(self, time: float) -> bool:
        if self._fps is None:
            return True
        # Matroska rounds its time stamps to milliseconds.
        slot, earlier = math.floor((time + 0.001) * self._fps), self._slot
        self._slot = max(slot, earlier)
        return slot > earlier


def open_video(source: VideoSource) -> InputContainer:
    named = isinstance(source, str | os.PathLike)
    target: Any = f"file:{Path(name_of(source)).absolute()}" if named else source
    return av.open(target, "r", options=_OPTIONS, **_LENIENT)


def read_frames(
    source: VideoSource, start: float = 0, end: float | None = None, name: str = ""
) -> Iterator[Frame]:
    """The frames from `start` up to `end` seconds. Damage is raised after those that were read."""
    with _decoding(source, name) as decoder:
        frames = decoder.frames(start, math.inf if end is None else end)
        yield from (frame for frame in frames if not start or frame.time >= start - _SLACK)


def frames_at(path: Path, times: Sequence[float]) -> Iterator[Frame | InputError]:
    """The frame on show at each of these rising times, or why there is none, in one pass."""
    done = 0
    try:
        with _decoding(path) as decoder:
            for near in np.split(times, 1 + np.flatnonzero(np.diff(times) > _LONGEST_GAP)):
                for frame in _on_show(decoder.frames(near[0], more_to_come=True), deque(near)):
                    done += 1
                    yield frame or InputError(f"{path}: {_NOT_ON_SHOW}")
    except InputError as error:
        yield from [error] * (len(times) - done)


def _on_show(frames: Iterator[Frame], times: deque[float]) -> Iterator[Frame | None]:
    shown = None
    for frame in chain(frames, [None]):
        while times and (frame is None or times[0] < frame.time):
            time = times.popleft()
            yield frame if shown is None else shown if time <= shown.end(frame) + _SLACK else None
        if not times:
            return
        shown = frame


def length_of(path: Path) -> float:
    """The seconds that a video's header states, or 0 if that cannot be read."""
    try:
        with open_video(path) as file:
            return (file.duration or 0) / av.time_base
    except av.FFmpegError:
        return 0


@contextmanager
def _decoding(source: VideoSource, name: str = "") -> Iterator["_Decoder"]:
    """Whatever goes wrong inside becomes an error that names the file."""
    name = name or name_of(source) or "The video"
    try:
        with open_video(source) as file:
            yield _Decoder(file, name)
    except av.FFmpegError as error:
        cause = (
            "the file is empty" if _is_empty(source) else f"it cannot be read ({error.strerror})"
        )
        raise InputError(f"{name}: {cause}.") from error
    except MienError as error:
        raise InputError(f"{name}: {error}") from error


def _is_empty(source: VideoSource) -> bool:
    path = name_of(source)
    return os.path.isfile(path) and not os.path.getsize(path)  # noqa: PTH113, PTH202


class _Decoder:
    """Decodes a file's best video stream. After damage, it goes on from the next key frame."""

    def __init__(self, file: InputContainer, name: str) -> None:
        stream = file.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            raise MienError("it holds no video that can be decoded.")
        self._name, self._stream, self._codec = name, stream, stream.codec_context
        if self._codec.width * self._codec.height > MAX_FRAME_PIXELS:
            limit = MAX_FRAME_PIXELS // 10**6
            raise MienError(f"its frames are over the limit of {limit} megapixels.")
        self._codec.thread_type = "AUTO"
        self._codec.thread_count = 1 if thread_count() == 1 else 0
        self._packets = Packets(file, stream)
        self._time = 0.0
        self._damaged_at: float | None = None

    def frames(
        self, start: float, end: float = math.inf, more_to_come: bool = False
    ) -> Iterator[Frame]:
        """The frames up to `end`, from a key frame before `start`."""
        self._codec.flush_buffers()
        self._damaged_at = None
        converter, rate = VideoReformatter(), self._packets.rate
        display, number, has_started = None, None, False
        for source, follows_on in self._decoded(start, more_to_come):
            # Asked once only, as asking leaves a frame to wait for the garbage collector.
            display = display or Display.of(source, self._stream)
            if self._time >= end - _SLACK:
                break
            if follows_on and number is not None and has_started:
                number += 1
            else:
                number = self._packets.frames_before(self._time)
            damaged, has_started = self._damaged_at, self._time >= start - _SLACK
            yield Frame(self._name, number, self._time, rate, damaged, display, source, converter)
        else:
            if self._damaged_at is None and self._packets.is_cut_short():
                self._damaged_at = self._time
        if self._damaged_at is not None:
            raise MienError(DAMAGE.format(self._damaged_at))
        if display is None:
            raise MienError("it holds no frame that can be decoded.")

    def _decoded(self, start: float, more_to_come: bool) -> Iterator[tuple[av.VideoFrame, bool]]:
        """Each whole frame, and whether none was lost just before it. Sets `_time` to its time."""
        order = _AviOrder() if self._packets.is_avi else None
        recovering, follows_on = False, False
        for packet in chain(self._packets.from_time(start, more_to_come), [None]):
            if recovering and not (packet and packet.is_keyframe):
                continue
            if packet and order:
                order.enter(packet)
            sources = self._decode(packet)
            whole = list(takewhile(lambda source: source and not source.is_corrupt, sources))
            for source in filter(None, whole):
                if order and order.skip_lost(source):
                    follows_on = False
                stamp = order.next_stamp() if order else source.pts
                guess = self._time + 1 / self._packets.rate
                self._time = guess if stamp is None else self._packets.seconds(stamp)
                yield source, follows_on
                follows_on = True
            if recovering := len(whole) < len(sources):
                follows_on = False
                if self._damaged_at is None and self._time >= start:
                    self._damaged_at = self._time
                self._codec.flush_buffers()

    def _decode(self, packet: av.Packet | None) -> Sequence[av.VideoFrame | None]:
        """The frames that a packet completes, with None for damage."""
        try:
            if packet and packet.is_corrupt:
                return [*self._codec.decode(None), None]
            return self._codec.decode(packet)
        except av.FFmpegError:
            return [None]


class _AviOrder:
    """Times an AVI's frames: the nth that is shown has the nth packet's stamp.

    A decoder that starts at a key frame drops frames that need earlier ones. So each packet is
    marked with its key frame's stamp, and no frame is given a stamp from before its mark.
    """

    def __init__(self) -> None:
        self._stamps, self._key_stamp = deque[int](), 0

    def enter(self, packet: av.Packet) -> None:
        self._stamps.append(packet.dts or 0)
        if packet.is_keyframe:
            self._key_stamp = self._stamps[-1]
        packet.pts = self._key_stamp

    def skip_lost(self, frame: av.VideoFrame) -> bool:
        waiting = len(self._stamps)
        while self._stamps and self._stamps[0] < (frame.pts or 0):
            self._stamps.popleft()
        return len(self._stamps) < waiting

    def next_stamp(self) -> int | None:
        return self._stamps.popleft() if self._stamps else None
