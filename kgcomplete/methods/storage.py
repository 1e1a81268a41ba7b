"""Trained models as plain arrays, so that opening a store never runs code from it."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.model.inference import Arrays

T = TypeVar("T")

_NUMBER = "$number"


def pack(models: Mapping[str, object]) -> Arrays:
    """Dataclasses whose fields are arrays, sparse matrices, JSON values, and such dataclasses, optional or in lists.

    A dataclass that several of them hold is stored once. The names of a model's arrays begin with its own.
    """
    arrays: Arrays = {}
    numbers: dict[int, int] = {}

    def describe(prefix: str, value: Any) -> Any:
        if is_dataclass(value):
            if id(value) in numbers:
                return {_NUMBER: numbers[id(value)]}
            numbers[id(value)] = len(numbers)
            return {_NUMBER: numbers[id(value)]} | {field.name: getattr(value, field.name) for field in fields(value)}
        if isinstance(value, csr_array):
            return {"$sparse": (value.data, value.indices, value.indptr), "shape": value.shape}
        if isinstance(value, np.generic):
            return value.item()
        name = f"{prefix}.{len(arrays)}"
        arrays[name] = np.asarray(value)
        return {"$array": name}

    for name, model in models.items():
        arrays[name] = np.frombuffer(json.dumps(model, default=partial(describe, name)).encode(), np.uint8)
    return arrays


class Unpacker:
    """Gives the models back, if they are asked for in the order in which they were packed."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self._by_number: dict[int, Any] = {}

    def __call__(self, kind: type[T], name: str) -> T:
        model: T = self._typed(kind, json.loads(self._arrays[name].tobytes(), object_hook=self._restored))
        return model

    def _restored(self, value: dict[str, Any]) -> Any:
        if "$sparse" in value:
            return csr_array(tuple(value["$sparse"]), shape=tuple(value["shape"]))
        return self._arrays[value["$array"]] if "$array" in value else value

    def _typed(self, kind: Any, value: Any) -> Any:
        if isinstance(kind, type) and is_dataclass(kind):
            number = value.pop(_NUMBER)
            if number not in self._by_number:
                hints = get_type_hints(kind)
                self._by_number[number] = kind(**{name: self._typed(hints[name], part) for name, part in value.items()})
            return self._by_number[number]
        if get_origin(kind) is UnionType and value is not None:
            return self._typed(get_args(kind)[0], value)
        if get_origin(kind) in (list, tuple) and is_dataclass(get_args(kind)[0]):
            return get_origin(kind)(self._typed(get_args(kind)[0], part) for part in value)
        return value
