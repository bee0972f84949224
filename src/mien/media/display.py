"""How a player shows a video's frames: with square pixels, and turned or mirrored as flagged."""

from typing import NamedTuple

import av
import cv2
import numpy as np

# No real format's pixels are wider or narrower than this, so a flag past it is wrong.
_WIDEST_PIXEL = 4
# FFmpeg's orders of fields are unknown, this, and then those of interlaced video.
_PROGRESSIVE = 1


class Display(NamedTuple):
    """The steps from a stored frame to the shown one, in order."""

    interlaced: bool = False
    pixel_aspect: float = 1
    transposed: bool = False
    flip_across: bool = False
    flip_down: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame, stream: av.VideoStream) -> "Display":
        interlaced = getattr(stream.codec_context, "field_order", 0) > _PROGRESSIVE
        aspect = float(stream.sample_aspect_ratio or 1)
        if not 1 / _WIDEST_PIXEL <= aspect <= _WIDEST_PIXEL:
            aspect = 1
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls(interlaced, aspect)
        # The matrix takes the point (x, y) to (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(memoryview(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            return cls(interlaced, aspect, True, c < 0, b < 0)
        return cls(interlaced, aspect, False, a < 0, d < 0)

    def show(self, pixels: np.ndarray, interlaced: bool) -> np.ndarray:
        """A frame may be flagged as `interlaced` though its stream is not."""
        height, width = pixels.shape[:2]
        if self.interlaced or interlaced:
            # Its two fields are of two moments, which would comb whatever moves. One is enough.
            pixels = pixels[::2]
        shown_width = max(round(width * self.pixel_aspect), 1)
        if pixels.shape[:2] != (height, shown_width):
            pixels = cv2.resize(pixels, (shown_width, height))
        if self.transposed:
            pixels = cv2.transpose(pixels)
        if self.flip_across:
            pixels = cv2.flip(pixels, 1)
        if self.flip_down:
            pixels = cv2.flip(pixels, 0)
        return np.ascontiguousarray(pixels)
