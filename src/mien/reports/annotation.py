"""Draw each face's box, label and head direction on a picture."""

import cmath
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image

from mien.faces import Box
from mien.measurements.schema import OK
from mien.media.images import ImageLike, read_image
from mien.recognition.record import Record
from mien.recognition.results import Faces

Colour = tuple[int, int, int]

_COLOURS = [(0, 114, 178), (213, 94, 0), (0, 135, 100), (170, 70, 140), (140, 100, 0), (80, 80, 80)]
_SMALLEST_TAG = 16


def annotate(image: ImageLike, faces: Faces | Sequence[Record]) -> Image.Image:
    """Mark each face with a box, a label, and an arrow for the head's direction.

    Parameters
    ----------
    image
        Anything that `Recognizer.predict` takes.
    faces
        What it gave for that picture, or the records of that.

    Returns
    -------
    The upright picture in colour. A face that is not readable shows its obstacle, not its label.

    Examples
    --------
    >>> faces = mien.Recognizer().predict("photo.jpg")
    >>> mien.reports.annotate("photo.jpg", faces).save("boxed.png")
    """
    records = faces.to_records() if isinstance(faces, Faces) else faces
    return Image.fromarray(draw_marks(np.array(read_image(image).convert("RGB")), records))


def draw_marks(pixels: np.ndarray, records: Iterable[Record]) -> np.ndarray:
    """Mark the faces of some records on an RGB picture, in place."""
    faces = [record for record in records if record["status"] == OK]
    tags = []
    for record in faces:
        box = Box(*(record.get(side) for side in Box._fields))  # type: ignore[arg-type]
        number = (record["face"] if record.get("person") is None else record["person"]) or 0
        colour = _COLOURS[number % len(_COLOURS)]
        height = max(_SMALLEST_TAG, max(pixels.shape) // 60, box.width // 9)
        thickness = max(height // 10, 2)
        corner = box.x + box.width - 1, box.y + box.height - 1
        cv2.rectangle(pixels, (box.x, box.y), corner, colour, thickness)
        _draw_direction(pixels, record, box, colour, thickness)
        text = _verdict(record)
        if len(faces) > 1 or record.get("person") is not None:
            text = f"{number}: {text}"
        tags.append((box, _tag(text, height, colour), colour))
    _draw_tags(pixels, tags)
    return pixels


def _verdict(record: Record) -> str:
    if record.get("obstacle"):
        return f"({record['obstacle']})"
    return f"{record['label']} {record['confidence']:.0%}".replace("\n", " ")


def _draw_direction(
    pixels: np.ndarray, record: Record, box: Box, colour: Colour, thickness: int
) -> None:
    """An arrow that points straight out of the face, as the camera would see it."""
    if record.get("yaw") is None:
        return  # Results of the first release have no pose.
    yaw, pitch, roll = (math.radians(record.get(name)) for name in ("yaw", "pitch", "roll"))  # type: ignore[arg-type]
    facing = complex(math.sin(yaw) * math.cos(pitch), -math.sin(pitch)) * cmath.rect(1, roll)
    start = box.window.centre
    end = start + 0.8 * box.width * facing
    points = [(round(point.real), round(point.imag)) for point in (start, end)]
    cv2.arrowedLine(pixels, points[0], points[1], colour, thickness, cv2.LINE_AA, tipLength=0.25)


@lru_cache(maxsize=512)
def _tag(text: str, height: int, colour: Colour) -> np.ndarray:
    from PIL import ImageDraw, ImageFont

    font = ImageFont.load_default(height * 0.7)
    if not text.isascii():
        # Only a model of the user's has such classes, and with that Matplotlib is installed.
        from mien.reports.plotting import font_file_for

        font = ImageFont.truetype(
            font_file_for(re.sub(r"[\d\s:%]", "", text) + "0:%"), height * 0.7
        )
    tag = Image.new("RGB", (int(font.getlength(text)) + height // 2, height), colour)
    ImageDraw.Draw(tag).text((height // 4, height // 2), text, "white", font, "lm")
    return np.asarray(tag)


def _draw_tags(pixels: np.ndarray, tags: list[tuple[Box, np.ndarray, Colour]]) -> None:
    places = place_tags([(box, tag.shape) for box, tag, _ in tags], pixels.shape)
    for (box, _, colour), place in zip(tags, places, strict=True):
        # A line ties a tag that had to stand apart to its box.
        edge = box.y if place.y < box.y else box.y + box.height
        cv2.line(pixels, (box.x, edge), (max(box.x, place.x), place.y), colour, 2)
    for (_, tag, _), (x, y, width, height) in zip(tags, places, strict=True):
        under = pixels[y : y + height, x : x + width]
        under[:] = tag[: len(under), : under.shape[1]]


def place_tags(tags: Sequence[tuple[Box, tuple[int, ...]]], shape: tuple[int, ...]) -> list[Box]:
    """For each box and its tag's shape, a place inside the picture that no other tag covers."""
    places: list[Box] = []
    for box, (height, width, *_) in tags:
        left = max(min(box.x - 1, shape[1] - width), 0)
        options = [Box(left, top, width, height) for top in _rows(box, height, shape[0])]
        free = (each for each in options if not any(_touch(each, other) for other in places))
        places.append(next(free, options[0]))
    return places


def _rows(box: Box, height: int, picture_height: int) -> Iterator[int]:
    """Where a tag's top could be, best first: ever further above and below its box, then on it."""
    for step in range(picture_height // height):
        for top in (box.y - (step + 1) * height, box.y + box.height + step * height):
            if 0 <= top <= picture_height - height:
                yield top
    yield from range(max(box.y, 0), max(picture_height - height, box.y, 0) + 1, height)


def _touch(one: Box, other: Box) -> bool:
    across = one.x < other.x + other.width and other.x < one.x + one.width
    return across and one.y < other.y + other.height and other.y < one.y + one.height
