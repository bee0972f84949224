"""A video's packets, timed from the start of the file as a player times them."""

from collections import deque
from collections.abc import Iterator
from fractions import Fraction

import av
from av.container import InputContainer
from av.format import Flags

_REMEMBERED_PACKETS = 4096
# In a broadcast stream, such as a camcorder's joined takes, a longer step is a break in the clock.
_LONGEST_STEP = 10


class Packets:
    """Reads the packets of one video stream, and keeps count of those that have gone by."""

    def __init__(self, file: InputContainer, stream: av.VideoStream) -> None:
        self._file, self._stream = file, stream
        self._tick = stream.time_base or Fraction(1)
        self.rate = Fraction(stream.average_rate or stream.guessed_rate or 25)
        # AVI stores no presentation times, only the order and spacing of its packets.
        self.is_avi = file.format.name == "avi"
        self._clock_may_jump = bool(file.format.flags & Flags.ts_discont.value)  # type: ignore[operator]
        # Sound may begin a moment before zero, which players cut off.
        file_start = max(Fraction(file.start_time or 0, av.time_base), Fraction(0))
        origin = min(file_start, (stream.start_time or 0) * self._tick)
        self._origin = 0 if self.is_avi else round(origin / self._tick)
        self._recent_times = deque[float](maxlen=_REMEMBERED_PACKETS)
        self._count, self._reached = 0, 0.0
        self._unread = self._all()
        self._earlier, self._group = list[av.Packet](), list[av.Packet]()

    def seconds(self, stamp: int) -> float:
        return float((stamp - self._origin) * self._tick)

    def from_time(self, start: float, more_to_come: bool) -> Iterator[av.Packet]:
        """The packets from the second key frame before `start`: a frame may need either group.

        With `more_to_come`, a later call can ask for a later time, and goes on from here.
        """
        for packet, time in self._unread:
            self._keep(packet, packet.is_keyframe and time <= start)
            if time > start or not start:
                break
        yield from self._earlier + self._group
        for packet, _ in self._unread:
            if more_to_come:
                self._keep(packet, packet.is_keyframe)
            yield packet

    def _keep(self, packet: av.Packet, starts_a_group: bool) -> None:
        if starts_a_group:
            self._earlier, self._group = self._group, []
        self._group.append(packet)

    def frames_before(self, time: float) -> int:
        return self._count - sum(other >= time for other in self._recent_times)

    def is_cut_short(self) -> bool:
        """Decoders take a truncated file for a short one, so compare with what its header says."""
        if self._clock_may_jump:
            return False  # Such a file states no length.
        declared = (self._file.duration or 0) / av.time_base
        if self.is_avi:
            declared = float(self._stream.frames * self._tick)
        elif "mp4" in self._file.format.name:
            # Its duration counts from its first frame, where the others' count from zero.
            declared += (self._file.start_time or 0) / av.time_base
        return self._reached < declared - max(3 / float(self.rate), 0.15)

    def _all(self) -> Iterator[tuple[av.Packet, float]]:
        time = 0.0
        for packet in self._continuous() if self._clock_may_jump else self._file.demux():
            stamp = packet.dts if packet.pts is None or self.is_avi else packet.pts
            end = ((stamp or 0) + (packet.duration or 0)) * (packet.time_base or 0)
            self._reached = max(self._reached, float(end))
            if packet.stream is self._stream and packet.size:
                time = time if stamp is None else self.seconds(stamp)
                if not packet.is_discard:
                    self._count += 1
                    self._recent_times.append(time)
                yield packet, time

    def _continuous(self) -> Iterator[av.Packet]:
        """The stream's packets, with any jump of its clock taken out."""
        shift, last, step = 0, None, round(1 / (self.rate * self._tick))
        for packet in self._file.demux(self._stream):
            if packet.dts is not None and packet.pts is not None:
                gap = 0 if last is None else (packet.dts + shift - last) * self._tick
                if last is not None and not 0 <= gap <= _LONGEST_STEP:
                    shift = last + step - packet.dts
                last = packet.dts = packet.dts + shift
                packet.pts += shift
            # Every join is flagged as a loss. The decoder can tell whether there was one.
            packet.is_corrupt = False
            yield packet
