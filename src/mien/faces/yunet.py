"""YuNet (Wu, Peng and Yu 2023), run by OpenCV: slower than ours, and better in crowds."""

import hashlib
from pathlib import Path

import cv2
import numpy as np

from mien.errors import InputError, MienError, needing_all_libraries
from mien.faces.face import Box
from mien.faces.geometry import Window
from mien.files.output import StrPath

REPOSITORY = "opencv/face_detection_yunet"
FILE = "face_detection_yunet_2023mar.onnx"
SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"
_BY_HAND = f"Download {FILE} from huggingface.co/{REPOSITORY} and name it with --yunet-file."
_MIN_SCORE = 0.7
# The network finds faces of about these sizes best, so larger ones need a second, smaller view.
_SMALL_FACE, _WHOLE_VIEW = 20, 320


def load(path: StrPath | None) -> bytes:
    """The weights in a file, or else the hub's, which are downloaded only the first time."""
    if path is None:
        return _from_hub()
    try:
        weights = Path(path).read_bytes()
        create(weights)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except cv2.error as error:
        raise InputError(f"{path}: this is not a YuNet model, or it is damaged.") from error
    return weights


def _from_hub() -> bytes:
    try:
        with needing_all_libraries():
            import huggingface_hub as hub
        kept = hub.try_to_load_from_cache(REPOSITORY, FILE)
        path = kept if isinstance(kept, str) else hub.hf_hub_download(REPOSITORY, FILE, token=False)
        weights = Path(path).read_bytes()
    except Exception as error:  # Network libraries raise many types.
        cause = str(error).partition("\n")[0].partition(". ")[0]
        raise MienError(f"YuNet could not be downloaded ({cause}). {_BY_HAND}") from error
    if hashlib.sha256(weights).hexdigest() != SHA256:
        raise MienError(f"{path} does not have YuNet's checksum. Delete it. {_BY_HAND}")
    return weights


def create(weights: bytes) -> cv2.FaceDetectorYN:
    model, no_config = np.frombuffer(weights, np.uint8), np.empty(0, np.uint8)
    return cv2.FaceDetectorYN.create("onnx", model, no_config, (_WHOLE_VIEW,) * 2, _MIN_SCORE)


def boxes(network: cv2.FaceDetectorYN, picture: np.ndarray, min_face: float) -> list[Box]:
    near = min(1, _SMALL_FACE / min_face)
    rows = []
    for zoom in {near, min(near, _WHOLE_VIEW / max(picture.shape))}:
        size = [max(round(length * zoom), 1) for length in picture.shape[::-1]]
        view = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        network.setInputSize(size)
        found = network.detect(cv2.cvtColor(view, cv2.COLOR_GRAY2BGR))[1]
        rows += [] if found is None else [(*row[:4] / zoom, row[14]) for row in found.astype(float)]
    kept = cv2.dnn.NMSBoxes([row[:4] for row in rows], [row[4] for row in rows], _MIN_SCORE, 0.3)
    return [
        Box.around(Window(complex(x + w / 2, y + h / 2), (w + h) / 2), picture.shape)
        for x, y, w, h, _ in (rows[index] for index in kept)
        if max(w, h) >= 0.8 * min_face
    ]
