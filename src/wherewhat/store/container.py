"""The one model-file container: safetensors, with JSON metadata and a checksum. Loading runs no code."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from wherewhat.atomic import replacing
from wherewhat.errors import ModelError
from wherewhat.store.text import to_json

# A single key, because safetensors orders several at random and equal models should be equal files.
_KEY = "wherewhat"
_REMEDY = "Give a model that wherewhat wrote, or learn it again."


def save_arrays(
    path: str | Path, kind: str, version: int, arrays: dict[str, np.ndarray], metadata: dict[str, Any]
) -> None:
    """Write a model, whole or not at all. `kind` names what it is, and `version` that kind's layout."""
    arrays = {name: np.asarray(a, a.dtype.newbyteorder("<"), order="C") for name, a in arrays.items()}
    header = {"kind": kind, "version": version, "metadata": metadata}
    header["sha256"] = checksum(header, arrays)
    with replacing(path) as scratch:
        scratch.write_bytes(save(arrays, {_KEY: to_json(header)}))


def load_arrays(
    path: str | Path, kind: str, newest_version: int
) -> tuple[dict[str, np.ndarray], dict[str, Any], int]:
    """Return the arrays, metadata and version of a model of this kind, or raise `ModelError`."""
    header, arrays = _read(Path(path))
    if header["kind"] != kind:
        raise ModelError(f"{path}: is a model of kind {header['kind']!r}. Give one of kind {kind!r}.")
    if header["version"] > newest_version:
        raise ModelError(
            f"{path}: has format version {header['version']}, and this wherewhat reads up to "
            f"{newest_version}. Upgrade wherewhat, or learn the model again."
        )
    return arrays, header["metadata"], header["version"]


def _read(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    try:
        # Opened here first, because safetensors does not say why a file cannot be.
        with path.open("rb") as raw:
            if not raw.read(1):
                raise ModelError(f"{path}: is empty. {_REMEDY}")
        with safe_open(path, framework="numpy") as file:
            header = json.loads(file.metadata()[_KEY])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        stated = header.pop("sha256")
    except OSError as error:
        raise ModelError(f"{path}: cannot be read ({error.strerror or error}). {_REMEDY}") from error
    except (SafetensorError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path}: is cut short, damaged or not a wherewhat model. {_REMEDY}") from error
    if stated != checksum(header, arrays):
        raise ModelError(f"{path}: is damaged (its checksum differs). Copy it again, or learn it again.")
    return header, arrays


def checksum(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(to_json(header).encode())
    for name, array in sorted(arrays.items()):
        digest.update(to_json([name, array.dtype.str, array.shape]).encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
