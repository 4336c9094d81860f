"""Model files: nested JSON values and arrays in a safetensors container, with a version and a checksum.

The one metadata entry, `mbsp`, is a checksum of all the other bytes and then a JSON object with the
version, the kind and the state. Each array is null in that state, and its tensor is named by its path.
"""

import json
import mmap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import DTypeLike, NDArray

from mbsp.errors import ModelError
from mbsp.io.files import MODEL, FilePath, atomic_write
from mbsp.io.foreign_models import advice_for

State = dict[str, Any]

VERSION = 2  # A pipeline of version 1 lacks its language profile; all else is the same.
# What reading a state raises when it has a valid checksum and yet is not what mbsp writes.
MALFORMED = (KeyError, TypeError, ValueError, IndexError, AttributeError, OverflowError, RecursionError)

_MAGIC = b'{"__metadata__":{"mbsp":"'
_HEADER_START = 8
_CHECKSUM = slice(_HEADER_START + len(_MAGIC), _HEADER_START + len(_MAGIC) + 16)
_DTYPES = {"BOOL": "?", "F16": "<f2", "F32": "<f4", "F64": "<f8"} | {
    f"{kind.upper()}{8 * size}": f"<{kind}{size}" for kind in "iu" for size in (1, 2, 4, 8)
}


def save(path: FilePath, kind: str, state: Mapping[str, Any]) -> None:
    """Write dicts with string keys, lists, JSON values and arrays. Equal states give equal bytes."""
    from safetensors.numpy import save as serialize

    arrays: dict[str, NDArray[Any]] = {}
    description = {"version": VERSION, "kind": kind, "state": _take_arrays(state, [], arrays)}
    data = bytearray(serialize(arrays, {"mbsp": "0" * 16 + json.dumps(description, separators=(",", ":"))}))
    data[_CHECKSUM] = _checksum(memoryview(data))
    with atomic_write(path, MODEL) as file:
        file.write(data)


def load(path: FilePath, kind: str, *, mapped: bool = False) -> State:
    """Read a state of the given kind. Its arrays are read-only views of the file's bytes."""
    try:
        with Path(path).open("rb") as file:
            start = file.read(256)
            if start[_HEADER_START : _CHECKSUM.start] != _MAGIC:
                raise ModelError(f"{path}: this is not an mbsp model file.{advice_for(start)}")
            file.seek(0)
            # For what is read, NumPy asks for huge pages, in which scattered look-ups are quicker.
            whole = (
                mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                if mapped
                else np.fromfile(file, np.uint8).data
            )
            data = memoryview(whole).toreadonly()
    except OSError as error:
        raise ModelError(f"{path}: cannot read the model: {error.strerror}.") from None
    if data[_CHECKSUM] != _checksum(data):
        raise ModelError(f"{path}: the model is damaged (cut short or altered). Copy or build it again.")
    try:
        body = _HEADER_START + int.from_bytes(data[:_HEADER_START], "little")
        tensors = json.loads(bytes(data[_HEADER_START:body]))
        description = json.loads(tensors.pop("__metadata__")["mbsp"][16:])
        if description["version"] not in range(1, VERSION + 1):
            raise ModelError(
                f"{path}: the model has format version {description['version']}, "
                f"and this mbsp reads up to version {VERSION}. Upgrade mbsp."
            )
        if description["kind"] != kind:
            raise ModelError(f"{path}: this model is of kind {description['kind']!r}, not {kind!r}.")
        state = dict(description["state"])
        for name, tensor in tensors.items():
            _put_array(state, json.loads(name), _view(data[body:], tensor))
    except ModelError:
        raise
    except MALFORMED as error:
        raise ModelError(f"{path}: the model is malformed ({error!r}).") from None
    return state


def array(state: Mapping[str, Any], key: str, dtype: DTypeLike, ndim: int = 1) -> NDArray[Any]:
    """Return `state[key]`, which must be a contiguous array of this type and number of dimensions."""
    found = state.get(key)
    if not (
        isinstance(found, np.ndarray)
        and found.dtype == dtype
        and found.ndim == ndim
        and found.flags.c_contiguous
    ):
        raise ModelError(f"the model's {key!r} is not a {ndim}-dimensional array of {np.dtype(dtype)}.")
    return found


def _checksum(data: memoryview) -> bytes:
    digest = xxhash.xxh3_64(data[: _CHECKSUM.start])
    digest.update(data[_CHECKSUM.stop :])
    return digest.hexdigest().encode()


def _take_arrays(value: Any, path: list[str | int], arrays: dict[str, NDArray[Any]]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[json.dumps(path)] = np.asarray(value, order="C")
        return None
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            raise TypeError(f"the keys of a model's state must be strings, at {path}")
        return {key: _take_arrays(item, [*path, key], arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_take_arrays(item, [*path, index], arrays) for index, item in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def _put_array(parent: Any, path: list[str | int], value: NDArray[Any]) -> None:
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value


def _view(body: memoryview, tensor: Mapping[str, Any]) -> NDArray[Any]:
    start, end = tensor["data_offsets"]
    view = np.frombuffer(body[start:end], dtype=_DTYPES[tensor["dtype"]]).reshape(tensor["shape"])
    if not view.flags.aligned:
        raise ValueError("an array is not aligned")
    return view
