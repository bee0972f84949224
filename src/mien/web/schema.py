"""The OpenAPI description of what the routes take and give."""

from typing import Any

from mien.measurements import Column
from mien.measurements.schema import Schema
from mien.web.guard import TOO_LARGE

_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "required": ["file"], "properties": {"file": _FILE}}
_BODIES = {"multipart/form-data": {"schema": _FORM}, "image/*": {"schema": _FILE}}
_JSON_TYPES = {float: "number", int: "integer", bool: "boolean", str: "string"}


def _operation(media_type: str, answer: dict[str, Any]) -> dict[str, Any]:
    return {
        "requestBody": {"required": True, "content": _BODIES},
        "responses": {
            "200": {"content": {media_type: {"schema": answer}}},
            "413": {"description": TOO_LARGE},
            "4XX": {"description": "The file cannot be used; `detail` names the cause."},
        },
    }


CODE_MAP, PREVIEW = _operation("image/png", _FILE), _operation("image/jpeg", _FILE)


def _property(column: Column) -> dict[str, Any]:
    described: dict[str, Any] = {
        "type": [_JSON_TYPES[column.type], "null"],
        "description": column.meaning,
    }
    if column.choices:
        described["enum"] = [*column.choices, None]
    if column.limits:
        described["minimum"], described["maximum"] = column.limits
    return described


def predict(schema: Schema) -> dict[str, Any]:
    properties = {column.name: _property(column) for column in schema.columns}
    record = {"type": "object", "properties": properties, "required": schema.names}
    return _operation("application/json", {"type": "array", "items": record})
