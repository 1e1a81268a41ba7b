"""Trained models as plain arrays, so that opening a store never runs code from it."""

import json
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.model.inference import Arrays

T = TypeVar("T")


def pack(model: object, prefix: str) -> Arrays:
    """A dataclass whose fields are arrays, sparse matrices, JSON values, and such dataclasses, optional or in lists."""
    arrays: Arrays = {}

    def describe(value: Any) -> Any:
        if is_dataclass(value):
            return {field.name: getattr(value, field.name) for field in fields(value)}
        if isinstance(value, csr_array):
            return {"$sparse": (value.data, value.indices, value.indptr), "shape": value.shape}
        if isinstance(value, np.generic):
            return value.item()
        name = f"{prefix}.{len(arrays)}"
        arrays[name] = np.asarray(value)
        return {"$array": name}

    outline = json.dumps(model, default=describe)
    return arrays | {prefix: np.frombuffer(outline.encode(), np.uint8)}


def unpack(kind: type[T], arrays: Arrays, prefix: str) -> T:
    def restore(value: dict[str, Any]) -> Any:
        if "$sparse" in value:
            return csr_array(tuple(value["$sparse"]), shape=tuple(value["shape"]))
        return arrays[value["$array"]] if "$array" in value else value

    model: T = _typed(kind, json.loads(arrays[prefix].tobytes(), object_hook=restore))
    return model


def _typed(kind: Any, value: Any) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{name: _typed(hints[name], part) for name, part in value.items()})
    if get_origin(kind) is UnionType and value is not None:
        return _typed(get_args(kind)[0], value)
    if get_origin(kind) in (list, tuple) and is_dataclass(get_args(kind)[0]):
        return get_origin(kind)(_typed(get_args(kind)[0], part) for part in value)
    return value
