"""Find the faces in a grey picture."""

import math
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from mien.errors import MienError, check_whole, known_name
from mien.faces import yunet
from mien.faces.face import Box, Face
from mien.faces.geometry import Window
from mien.faces.landmarks import UNSEEN_LOGIT, faces_in_boxes, fit_landmarks, refine, whole_faces
from mien.faces.proposals import Proposal, overlap, propose
from mien.files.output import StrPath
from mien.networks import bundled

# The logit that a proposal needs to be checked, and the sum of both networks' for a face.
PROPOSAL_LOGIT, FACE_LOGIT = -1.5, 2.5
# Hair, an ear or a brow can pass for a face, so this near to one, in its widths, more is needed.
HEAD_REACH, PROPOSAL_LOGIT_ON_A_HEAD, FACE_LOGIT_ON_A_HEAD = 0.85, 0.0, 7.0
SMALLEST_FACE = 12
TINY_PICTURE = 64

# OpenCV's detectors give wrong answers when threads share them.
_local = threading.local()


def find_builtin(picture: np.ndarray, min_face: float, known: Sequence[Window] = ()) -> list[Face]:
    """Faces by our own two networks, leaving out those at the `known` places."""
    found: list[tuple[float, Face]] = []
    settled = list(known)
    waiting = propose(picture, min_face, PROPOSAL_LOGIT, bundled("detector"))
    while waiting := [each for each in waiting if _is_worth_a_look(each, settled)]:
        # A head is often proposed many times. Its likeliest may settle the others.
        likeliest, waiting = _likeliest_of_each_head(waiting)
        found += [pair for pair in _confirm(picture, likeliest) if pair[0] > FACE_LOGIT]
        settled = [*known, *(face.window for logit, face in found if logit > FACE_LOGIT_ON_A_HEAD)]
    faces: list[Face] = []
    for logit, face in sorted(found, key=lambda pair: -pair[0]):
        taken = [*known, *(each.window for each in faces)]
        if face.window.width >= 0.8 * min_face and logit > _logit_needed(face.window, taken):
            faces.append(face)
    return faces


def _overlaps_any(window: Window, others: Iterable[Window]) -> bool:
    return any(overlap(window, other) for other in others)


def _is_on_a_head(window: Window, faces: Iterable[Window]) -> bool:
    return any(abs(window.centre - face.centre) < HEAD_REACH * face.width for face in faces)


def _logit_needed(window: Window, faces: Sequence[Window]) -> float:
    if _overlaps_any(window, faces):
        return math.inf
    return FACE_LOGIT_ON_A_HEAD if _is_on_a_head(window, faces) else FACE_LOGIT


def _is_worth_a_look(proposal: Proposal, faces: Sequence[Window]) -> bool:
    if _overlaps_any(proposal.window, faces):
        return False
    return proposal.logit > PROPOSAL_LOGIT_ON_A_HEAD or not _is_on_a_head(proposal.window, faces)


def _likeliest_of_each_head(proposals: list[Proposal]) -> tuple[list[Proposal], list[Proposal]]:
    """The proposals that are near no likelier one, and the rest."""
    likeliest: list[Proposal] = []
    rest = []
    for proposal in proposals:
        others = [other.window for other in likeliest]
        if _overlaps_any(proposal.window, others) or _is_on_a_head(proposal.window, others):
            rest.append(proposal)
        else:
            likeliest.append(proposal)
    return likeliest, rest


def _confirm(picture: np.ndarray, proposals: list[Proposal]) -> list[tuple[float, Face]]:
    """What the landmark network fits in these proposals, with the sum of both logits."""
    rough = fit_landmarks([(picture, proposal.window) for proposal in proposals])
    likely = [index for index, fit in enumerate(rough) if fit.logit >= UNSEEN_LOGIT]
    fine = refine([rough[index] for index in likely])
    return [
        (fit.logit + proposals[index].logit, fit.face())
        for index, fit in zip(likely, fine, strict=True)
    ]


def _find_viola_jones(picture: np.ndarray, min_face: float) -> list[Face]:
    if not hasattr(_local, "cascade"):
        path = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_default.xml"
        if not path.exists():
            raise MienError(
                f"OpenCV {cv2.__version__} comes without the cascade that viola-jones needs: "
                "install opencv-contrib-python-headless in its place, or choose another --detector."
            )
        _local.cascade = cv2.CascadeClassifier(str(path))
    boxes = _local.cascade.detectMultiScale(picture, 1.1, 5, minSize=(round(min_face),) * 2)
    return faces_in_boxes([(picture, Box(*map(int, box))) for box in boxes])


def _find_yunet(picture: np.ndarray, min_face: float, weights: bytes) -> list[Face]:
    if getattr(_local, "weights", None) != weights:
        _local.yunet, _local.weights = yunet.create(weights), weights
    return faces_in_boxes([(picture, box) for box in yunet.boxes(_local.yunet, picture, min_face)])


DETECTORS: dict[str, Callable[..., list[Face]]] = {
    "builtin": find_builtin,
    "viola-jones": _find_viola_jones,
    "yunet": _find_yunet,
}


@dataclass(frozen=True)
class Detector:
    """A face detector with its settings. One instance serves many threads.

    Parameters
    ----------
    name
        "builtin", "viola-jones" or "yunet". `Detector.named` checks it, and loads the weights.
    min_face
        The smallest face to look for, in pixels. The default grows with the picture.
    weights
        The content of YuNet's file, for that detector.

    Examples
    --------
    >>> len(mien.faces.Detector.named("builtin").find(grey_photo))
    1
    """

    name: str = "builtin"
    min_face: int | None = None
    weights: bytes | None = None

    @classmethod
    def named(
        cls,
        name: str = "builtin",
        min_face: int | None = None,
        yunet_file: StrPath | None = None,
    ) -> "Detector":
        """The detector of this name, with its settings checked and any weights loaded."""
        name = known_name(DETECTORS, name, "detector")
        if min_face is not None:
            min_face = check_whole("The smallest face", min_face, SMALLEST_FACE, 100_000)
        return cls(name, min_face, yunet.load(yunet_file) if name == "yunet" else None)

    def smallest(self, picture: np.ndarray) -> float:
        """By default 32 pixels at 640 across and 113 at 8,000: work grows with the side alone."""
        return self.min_face or max(32 * math.sqrt(max(picture.shape) / 640), 20)

    def find(self, picture: np.ndarray, cropped: bool = False) -> list[Face]:
        """Every face in a grey picture, largest first."""
        return self.find_in_each([picture], cropped)[0]

    def find_in_each(self, pictures: Sequence[np.ndarray], cropped: bool) -> list[list[Face]]:
        """What `find` gives for each picture."""
        if cropped:
            return [[face] for face in whole_faces(pictures)]
        return [self._find(picture) for picture in pictures]

    def largest(self, picture: np.ndarray, cropped: bool = False) -> Face | None:
        """The first face that `find` gives, or None."""
        return next(iter(self.find(picture, cropped)), None)

    def _find(self, picture: np.ndarray) -> list[Face]:
        if max(picture.shape) <= TINY_PICTURE:
            return self._as_one_face(picture) or self._search(picture)
        return self._search(picture) or self._as_one_face(picture)

    def _search(self, picture: np.ndarray) -> list[Face]:
        extra = () if self.weights is None else (self.weights,)
        faces = DETECTORS[self.name](picture, self.smallest(picture), *extra)
        return sorted(faces, key=lambda face: (-face.box.width * face.box.height, face.box))

    def _as_one_face(self, picture: np.ndarray) -> list[Face]:
        """The whole picture, if it is one face: without surroundings a detector may miss it."""
        short, long = sorted(picture.shape)
        if short < (self.min_face or SMALLEST_FACE) or long > 1.5 * short:
            return []
        return [face for face in whole_faces([picture]) if face.score > 0.5]
