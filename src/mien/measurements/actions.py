"""How strongly each part of the face moves. These are model-labelled estimates, not FACS codes."""

from mien.measurements.batch import FaceBatch
from mien.measurements.measurement import Column, Measurement, Values

ACTION_PREFIX = "action_"
# In the order of the network's output: what moves, and the nearest FACS action unit.
ACTIONS = {
    "smile": ("The mouth corners pull up", 12),
    "brow_raise": ("The outer brows rise", 2),
    "inner_brow_raise": ("The inner brows rise", 1),
    "brow_lower": ("The brows pull down and together", 4),
    "squint": ("The eyelids tighten", 7),
    "eye_widen": ("The upper eyelids rise", 5),
    "eye_close": ("The eyes close", 43),
    "jaw_drop": ("The jaw opens", 26),
    "upper_lip_raise": ("The upper lip rises", 10),
    "lip_stretch": ("The lips stretch sideways", 20),
}
COLUMNS = tuple(
    Column(
        ACTION_PREFIX + name,
        float,
        f"{movement}. The nearest FACS action unit is {unit}.",
        limits=(0, 1),
        averaged=True,
    )
    for name, (movement, unit) in ACTIONS.items()
)


def _actions(faces: FaceBatch) -> Values:
    return dict(zip(actions.names, faces.outputs["actions"].T.tolist(), strict=True))


actions = Measurement(COLUMNS, _actions)
