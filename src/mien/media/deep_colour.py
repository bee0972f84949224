"""Colour pictures of more than 8 bits a sample, which Pillow cannot hold."""

import av
import numpy as np


def decode_deep_colour(content: bytes, form: str) -> np.ndarray:
    """A PNG, TIFF or PPM file's first picture, as (h, w, 4) uint16."""
    decoder = av.CodecContext.create(form.lower(), "r")
    frame, *_ = decoder.decode(av.Packet(content)) + decoder.decode(None)  # type: ignore[attr-defined]
    return frame.to_ndarray(format="rgba64le")
