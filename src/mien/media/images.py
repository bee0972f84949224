"""Any picture, by any route, to the same upright 8-bit pixels."""

import io
import os
import struct
import threading
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageFile, PngImagePlugin, UnidentifiedImageError

from mien.errors import InputError
from mien.jobs import slices
from mien.media import is_open_file, name_of

ImageLike = str | os.PathLike[str] | bytes | BinaryIO | Image.Image | np.ndarray

MAX_PIXELS = 250_000_000
MAX_METADATA_BYTES = 64 << 20
# The commonest come first: Pillow imports all its plugins on meeting a name it does not know.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF")
_HEIC_BRANDS = (b"heic", b"heix", b"hevc", b"mif1", b"msf1")
# What turns a picture upright, for each of EXIF's orientations.
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_BAND_PIXELS = 1 << 18


class _RaisedLimits:
    """Pillow's limits are below what phones and editors write, and hold for the whole process.

    So they are raised only while some thread of ours is decoding.
    """

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._theirs = pixels, text = Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK
                Image.MAX_IMAGE_PIXELS = pixels and max(pixels, MAX_PIXELS)
                PngImagePlugin.MAX_TEXT_CHUNK = max(text, MAX_METADATA_BYTES)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK = self._theirs


_raised_limits = _RaisedLimits()


def is_one_picture(images: object) -> bool:
    """Whether this is one picture, and not several."""
    if isinstance(images, np.ndarray) and images.dtype.kind not in "OU":
        return images.ndim < 3 or (images.ndim == 3 and images.shape[2] <= 4)
    return (
        isinstance(images, str | bytes) or is_open_file(images) or not isinstance(images, Iterable)
    )


def read_grey(source: ImageLike, name: str = "") -> np.ndarray:
    """A path, an open file, a file's bytes, a PIL image or an array, as (h, w) uint8."""
    if isinstance(source, np.ndarray) and source.ndim >= 2 and source.dtype == np.uint8:
        _check_size(source.shape, name or "The array")
        if source.ndim == 2:
            return np.ascontiguousarray(source)
        if source.shape[2:] == (3,):
            return cv2.cvtColor(source, cv2.COLOR_RGB2GRAY)
    picture = read_image(source, name)
    if picture.mode == "L":
        return np.asarray(picture)
    # OpenCV rounds otherwise than Pillow, so it converts by every route. Bands save a whole copy.
    width, height = picture.size
    grey = np.empty((height, width), np.uint8)
    for rows in slices(height, _BAND_PIXELS // width):
        band = picture.crop((0, rows.start, width, min(rows.stop, height)))
        cv2.cvtColor(np.asarray(band), cv2.COLOR_RGB2GRAY, grey[rows])
    return grey


def read_image(source: ImageLike, name: str = "") -> Image.Image:
    """The upright picture in mode L or RGB, on white where it was transparent."""
    name = name or name_of(source) or "The image"
    if isinstance(source, np.ndarray):
        return _flatten(_from_array(source, name), name)
    try:
        if isinstance(source, Image.Image):
            source.load()
            return _flatten(_upright(source, _orientation(source)), name)
        with _raised_limits, ExitStack() as closing:
            return _flatten(_decode(_opened(source, name, closing), name), name)
    except (InputError, MemoryError):
        raise
    except UnidentifiedImageError as error:
        raise InputError(f"{name}: this is not an image in a format that mien reads.") from error
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except Exception as error:  # Pillow's decoders raise many types.
        cause = (
            getattr(error, "strerror", None)
            or f"the image cannot be decoded ({str(error).strip()})"
        )
        raise InputError(f"{name}: {cause}.") from error


def _opened(source: object, name: str, closing: ExitStack) -> BinaryIO:
    if isinstance(source, str | os.PathLike):
        return closing.enter_context(Path(source).open("rb"))
    if isinstance(source, io.TextIOBase):
        raise InputError(f"{name}: the file is open as text, so open it with the mode 'rb'.")
    if is_open_file(source):
        # As Pillow does, take the whole file, also one that was just written.
        if getattr(source, "seekable", bool)():
            source.seek(0)
        source = source.read()
    if not isinstance(source, bytes | bytearray | memoryview):
        kind = type(source).__name__
        raise InputError(
            f"{name}: expected a path, a file, bytes, a PIL image or an array, not {kind}."
        )
    return io.BytesIO(source)


def _too_large(name: str) -> InputError:
    return InputError(f"{name}: the image is over the limit of {MAX_PIXELS // 10**6} megapixels.")


def _check_size(shape: tuple[int, ...], name: str) -> None:
    if shape[0] * shape[1] > MAX_PIXELS:
        raise _too_large(name)
    if not shape[0] * shape[1]:
        raise InputError(f"{name}: the image has no pixels.")


def _decode(file: BinaryIO, name: str) -> Image.Image:
    start = file.read(32)
    if not start:
        raise InputError(f"{name}: the file is empty.")
    file.seek(0)
    if start[8:12] in _HEIC_BRANDS and b"avif" not in start:
        from pillow_heif import HeifImageFile

        picture: ImageFile.ImageFile = HeifImageFile(file)
    else:
        picture = Image.open(file, formats=_FORMATS)
    _check_size(picture.size, name)
    if not _has_deep_colour(picture):
        picture.load()  # Pillow turns a TIFF upright here, and drops its tag.
        return _upright(picture, _orientation(picture))
    # Pillow keeps only the high byte, which leaves 12 bits stored in 16 nearly black.
    import av

    file.seek(0)
    decoder: Any = av.CodecContext.create(str(picture.format).lower(), "r")
    frame, *_ = decoder.decode(av.Packet(file.read())) + decoder.decode(None)
    pixels = frame.to_ndarray(format="rgba64le")
    deep = _from_array(pixels if picture.mode == "RGBA" else pixels[..., :3], name)
    return _upright(deep, _orientation(picture))


def _has_deep_colour(picture: ImageFile.ImageFile) -> bool:
    """Whether an unloaded picture has RGB samples of more than 8 bits."""
    if picture.mode not in ("RGB", "RGBA", "RGBX") or not picture.tile:
        return False
    layout = picture.tile[0].args
    if picture.format == "TIFF":
        return np.max(picture.getexif().get(ExifTags.Base.BitsPerSample, 8)) > 8
    if picture.format == "PPM":
        return isinstance(layout, tuple) and int(layout[-1]) > 255
    return picture.format == "PNG" and ";16" in str(layout)


def _orientation(picture: Image.Image) -> object:
    """EXIF's orientation. As in viewers, a block that cannot be parsed counts as none."""
    try:
        return picture.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, struct.error):
        return None


def _upright(picture: Image.Image, orientation: Any) -> Image.Image:
    turn = _TO_UPRIGHT.get(orientation)
    return picture if turn is None else picture.transpose(turn)


def _flatten(picture: Image.Image, name: str) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        return _from_array(np.asarray(picture), name)
    if picture.has_transparency_data:
        layer = picture.convert("RGBA")
        picture = Image.new("RGB", layer.size, "white")
        picture.paste(layer, mask=layer)
    return picture if picture.mode in ("L", "RGB") else picture.convert("RGB")


def _from_array(pixels: np.ndarray, name: str) -> Image.Image:
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if pixels.ndim != 2 and not (pixels.ndim == 3 and pixels.shape[2] in (3, 4)):
        raise InputError(f"{name}: the shape {pixels.shape} is not grey, RGB or RGBA.")
    _check_size(pixels.shape, name)
    if pixels.dtype != np.uint8 and pixels.shape[2:] == (4,):
        # Alpha fills its type's range even where the colours do not.
        pixels = np.dstack([eight_bits(pixels[..., :3], name), eight_bits(pixels[..., 3], name)])
    return Image.fromarray(eight_bits(pixels, name))


def eight_bits(pixels: np.ndarray, name: str) -> np.ndarray:
    """Floats from 0 to 1, or integers of 8, 10, 12, 14 or 16 bits by their maximum, as uint8."""
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype.kind not in "uif":
        raise InputError(f"{name}: pixels of type {pixels.dtype} cannot be read.")
    low, high = pixels.min(), pixels.max()
    if pixels.dtype.kind == "f":
        if not (low > -0.001 and high < 1.001):
            raise InputError(f"{name}: float pixels must lie in 0 to 1, not {low:g} to {high:g}.")
        return np.rint(pixels * np.float32(255)).astype(np.uint8)
    if low < 0 or high > 65535:
        raise InputError(f"{name}: integer pixels must lie in 0 to 65535, not {low} to {high}.")
    depth = next(bits for bits in (8, 10, 12, 14, 16) if int(high) < 1 << bits)
    return (pixels >> (depth - 8)).astype(np.uint8)
