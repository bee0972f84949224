"""Whatever a user names as a model, ready to use."""

import os

from mien.errors import needing_all_libraries
from mien.files.output import StrPath
from mien.measurements.expression import BuiltinModel, FaceModel


def open_model(model: FaceModel | StrPath | None) -> FaceModel:
    """A model as it is, the one in a file, or for None and "builtin" the ready-made one."""
    if model is None or model == "builtin":
        return BuiltinModel()
    if isinstance(model, str | os.PathLike):
        # Imported here, since it brings scikit-learn, which the ready-made model does without.
        with needing_all_libraries():
            from mien.methods.model import load_model

        return load_model(model)
    return model
