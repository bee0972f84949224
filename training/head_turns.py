"""Turn a head to one side by the depths of its mesh, since FER2013 has few turned heads."""

from dataclasses import replace

import cv2
import numpy as np

from training.labels import LabelledFace


def depth_map(face: LabelledFace) -> np.ndarray:
    """How far each pixel stands out from the plane of the ears."""
    height, width = face.picture.shape
    rows = np.rint(face.mesh.imag).clip(0, height - 1).astype(int)
    columns = np.rint(face.mesh.real).clip(0, width - 1).astype(int)
    pixels, relief = rows * width + columns, np.percentile(face.depths, 98) - face.depths
    sums = [np.bincount(pixels, values, height * width) for values in (relief, None)]
    splats = np.stack(sums, axis=1).astype(np.float32).reshape(height, width, 2)
    # The wide blur carries the relief on into the hair, where it fades to nothing.
    side = face.window.width
    near, far = (cv2.GaussianBlur(splats, (0, 0), share * side) for share in (0.025, 0.1))
    spread = near + 0.05 * far
    return spread[..., 0] / (spread[..., 1] + 0.3 / side**2)


def turn_head(face: LabelledFace, degrees: float) -> LabelledFace:
    """The face, which must have a mesh, turned further to the side that it already looks to."""
    if face.facing[0] < 0:
        return turn_head(face.mirrored(), degrees).mirrored()
    sine, cosine = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    height, width = face.picture.shape
    rows, columns = np.indices((height, width), np.float32)
    depths, centre = depth_map(face), face.window.centre.real
    moves = (columns - centre) * (cosine - 1) + (depths - 0.6 * depths.max()) * sine

    # What moves past its neighbour hides it. Rows are set apart so that one call inverts them all.
    apart = rows * 4.0 * width
    landing = np.maximum.accumulate(columns + moves, axis=1)
    wanted = columns.clip(landing[:, :1], landing[:, -1:])
    sources = np.interp(wanted + apart, (landing + apart).ravel(), columns.ravel())
    picture = cv2.remap(
        face.picture,
        sources.astype(np.float32),
        rows,
        cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )

    def moved(points: np.ndarray) -> np.ndarray:
        row = np.rint(points.imag).clip(0, height - 1).astype(int)
        column = np.rint(points.real).clip(0, width - 1).astype(int)
        return points + moves[row, column]

    right, up, forward = face.facing
    return replace(
        face,
        picture=picture,
        landmarks=moved(face.landmarks),
        mesh=moved(face.mesh),
        facing=np.array([right * cosine + forward * sine, up, forward * cosine - right * sine]),
    )
