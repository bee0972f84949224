"""Where each face is."""

from mien.faces import Box
from mien.measurements.batch import FaceBatch
from mien.measurements.registry import Column, Measurement, Values


def _boxes(faces: FaceBatch) -> Values:
    sides = zip(*(face.box for face in faces), strict=True)
    return dict(zip(Box._fields, sides, strict=True), face_score=tuple(f.score for f in faces))


BOX = Measurement(
    (
        Column("x", int, "The left edge of the face's box, in pixels of the upright picture."),
        Column("y", int, "The top edge of the box."),
        Column("width", int, "The width of the box."),
        Column("height", int, "The height of the box."),
        Column("face_score", float, "How sure mien is that this is a face.", limits=(0, 1)),
    ),
    _boxes,
)
