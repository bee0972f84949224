"""The type of a record, for type checkers. Its fields follow from the measurements' columns."""

from typing import NotRequired, TypedDict


class Record(TypedDict):
    """One face in one picture or frame, as a flat dictionary. What does not apply is None.

    The manual's page on formats gives each field's meaning. A model of your own has a `p_` field
    for each of its own classes.

    Examples
    --------
    >>> record = mien.Recognizer().predict("photo.jpg").to_records()[0]
    >>> record["status"], record["label"], record["message"]
    ('ok', 'happiness', None)
    """

    # What follows is written by docs/make_reference.py.

    file: str
    status: str
    frame: NotRequired[int | None]
    time: NotRequired[float | None]
    person: NotRequired[int | None]
    face: int | None
    x: int | None
    y: int | None
    width: int | None
    height: int | None
    face_score: float | None
    label: str | None
    confidence: float | None
    p_neutral: NotRequired[float | None]
    p_happiness: NotRequired[float | None]
    p_surprise: NotRequired[float | None]
    p_sadness: NotRequired[float | None]
    p_anger: NotRequired[float | None]
    p_disgust: NotRequired[float | None]
    p_fear: NotRequired[float | None]
    p_contempt: NotRequired[float | None]
    message: str | None
    left_eye_x: float | None
    left_eye_y: float | None
    right_eye_x: float | None
    right_eye_y: float | None
    left_mouth_x: float | None
    left_mouth_y: float | None
    right_mouth_x: float | None
    right_mouth_y: float | None
    readable: bool | None
    obstacle: str | None
    yaw: float | None
    pitch: float | None
    roll: float | None
    action_smile: float | None
    action_brow_raise: float | None
    action_inner_brow_raise: float | None
    action_brow_lower: float | None
    action_squint: float | None
    action_eye_widen: float | None
    action_eye_close: float | None
    action_jaw_drop: float | None
    action_upper_lip_raise: float | None
    action_lip_stretch: float | None
    duration: float | None
    model: str | None
