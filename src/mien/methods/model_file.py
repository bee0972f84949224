"""The model file: a zip of JSON, plain arrays and networks. Opening one runs nothing from it."""

import inspect
import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mien import classifiers, descriptors
from mien.classifiers.linear import LinearMap
from mien.errors import InputError, MienError
from mien.faces import AlignedCrop, BoxCrop, EyeCrop, LipMask
from mien.files.kinds import MODEL_FILE
from mien.files.output import StrPath, replacing
from mien.methods.feature import Feature
from mien.methods.method import Fitted, Method
from mien.methods.provenance import Provenance
from mien.networks import Network

FORMAT, VERSION = "mien-model", 2
MAX_UNPACKED_BYTES = 4 << 30
_MANIFEST = "model.json"

# The only types that a file can name. Renaming one, or its attributes, needs a migration.
_TYPES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        *(Method, Fitted, Feature, Provenance, LinearMap),
        *(AlignedCrop, EyeCrop, BoxCrop, LipMask),
        *(getattr(classifiers, name) for name in classifiers.__all__),
        *(getattr(descriptors, name) for name in descriptors.__all__),
    )
    if isinstance(kind, type)
}


def _from_format_1(model: dict[str, Any]) -> dict[str, Any]:
    """Format 1 stored the model as an object, and had only exact hashes of the training faces."""
    fields = dict(model["given"])
    hashes = {"pictures": fields.pop("digests")}
    return {"table": fields | {"provenance": {"type": "Provenance", "given": hashes, "learnt": {}}}}


def _manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise MienError(f"it unpacks to over {MAX_UNPACKED_BYTES >> 30} GB.")
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["format"] != FORMAT or manifest["version"] < 1:
        raise ValueError(manifest["format"])
    return manifest


def _is_learnt(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _encode(value: Any, members: dict[str, bytes]) -> Any:
    """A value as JSON, with its arrays and networks added to `members`."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, classifiers.Adapted):
        value = value.estimator
    if isinstance(value, np.ndarray):
        np.save(buffer := io.BytesIO(), value, allow_pickle=False)
        members[name := f"arrays/{len(members)}.npy"] = buffer.getvalue()
        return {"array": name}
    if isinstance(value, Network):
        members[name := f"networks/{len(members)}.onnx"] = value.weights
        return {"network": name}
    if type(value) in (list, tuple):
        return [_encode(item, members) for item in value]
    if isinstance(value, dict):
        return {"table": {key: _encode(item, members) for key, item in value.items()}}
    if _TYPES.get(type(value).__name__) is not type(value):
        raise MienError(f"A model file cannot hold a {type(value).__name__}, which is not mien's.")
    given = [name for name in inspect.signature(type(value)).parameters if name != "n_jobs"]
    learnt = filter(_is_learnt, getattr(value, "__dict__", ()))
    return {
        "type": type(value).__name__,
        "given": {name: _encode(getattr(value, name), members) for name in given},
        "learnt": {name: _encode(getattr(value, name), members) for name in learnt},
    }


def _decode(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return tuple(_decode(item, archive) for item in value)
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return np.load(io.BytesIO(archive.read(value["array"])), allow_pickle=False)
    if "network" in value:
        return Network(archive.read(value["network"]))
    if "table" in value:
        return {key: _decode(item, archive) for key, item in value["table"].items()}
    made = _TYPES[value["type"]](**_decode({"table": value["given"]}, archive))
    for name in filter(_is_learnt, value["learnt"]):
        setattr(made, name, _decode(value["learnt"][name], archive))
    return made


def members_of(fields: dict[str, Any]) -> dict[str, bytes]:
    """The content of a file with these fields, in the present format."""
    members: dict[str, bytes] = {}
    manifest = {"format": FORMAT, "version": VERSION, "model": _encode(fields, members)}
    return {_MANIFEST: json.dumps(manifest, indent=1).encode(), **members}


def write_fields(fields: dict[str, Any], path: StrPath) -> None:
    members = members_of(fields)
    if sum(map(len, members.values())) > MAX_UNPACKED_BYTES:
        raise MienError(f"{path}: the model is over the limit of {MAX_UNPACKED_BYTES >> 30} GB.")
    with replacing(path, MODEL_FILE) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in members.items():
            # A ZipInfo has a fixed date, so the same model is the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)


def read_fields(path: StrPath) -> dict[str, Any]:
    """A model's fields, from a file of any format so far."""
    with zipfile.ZipFile(Path(path)) as archive:
        manifest = _manifest(archive)
        if manifest["version"] > VERSION:
            raise MienError(
                f"it is in format {manifest['version']}, from a newer mien; this one reads up to "
                f"format {VERSION}, so upgrade it."
            )
        model = manifest["model"]
        return _decode(_from_format_1(model) if manifest["version"] == 1 else model, archive)


@contextmanager
def reading_model(path: StrPath) -> Iterator[None]:
    """Turn whatever goes wrong inside into one sentence that names the file."""
    try:
        yield
    except MienError as error:
        raise InputError(f"{path}: {error}") from error
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except Exception as error:  # Damage shows as almost any error, depending on where it lies.
        raise InputError(f"{path}: this is not a mien model file, or it is damaged.") from error
