"""The model file: a zip of one JSON header and `.npy` arrays. Nothing in it can run."""

import json
import zipfile
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from patchword_core.arrays import Arrays
from patchword_core.errors import PatchwordError
from patchword_core.files import replacing
from patchword_core.places import MODEL_SUFFIX
from patchword_core.remedies import Remedy

FORMAT = "patchword-model"
VERSION = 3
MAX_UNPACKED_BYTES = 1_000_000_000
_MAX_HEADER_BYTES = 20_000_000
_HEADER = "model.json"

Header = dict[str, Any]


def write_model_file(path: Path, header: Header, arrays: Mapping[str, NDArray[Any]]) -> None:
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        # ZipInfo's fixed date makes equal models equal files.
        stamped = {"format": FORMAT, "version": VERSION, **header}
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(stamped, indent=1))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.save(member, array, allow_pickle=False)


def read_model_file(path: Path, only: Container[str] | None = None) -> tuple[Header, Arrays]:
    """The header, and all the arrays or `only` these."""
    try:
        stream = path.open("rb")
    except OSError as error:
        raise PatchwordError(f"Could not open the model {path}: {error.strerror}.") from error
    with stream, reporting_damage(path):
        if stream.read(2) != b"PK":
            raise _foreign(path)
        with zipfile.ZipFile(stream) as archive:
            header = _read_header(path, archive)
            arrays = {}
            for name in archive.namelist():
                array = name.removesuffix(".npy")
                if array != name and (only is None or array in only):
                    with archive.open(name) as member:
                        arrays[array] = np.lib.format.read_array(member)
    return header, arrays


def may_replace(path: Path) -> bool:
    """Whether the file is empty, or is named or begins like a model, even a damaged one."""
    with path.open("rb") as stream:
        start = stream.read(30 + len(_HEADER))
    return not start or path.suffix == MODEL_SUFFIX or start.endswith(_HEADER.encode())


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    """Report any error in making sense of the file's contents as damage to the file."""
    try:
        yield
    except PatchwordError:
        raise
    except Exception as error:
        raise PatchwordError(
            f"The model {path} is damaged; copy it again, or train a new one."
        ) from error


def _read_header(path: Path, archive: zipfile.ZipFile) -> Header:
    if _HEADER not in archive.namelist():
        raise _foreign(path)
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > MAX_UNPACKED_BYTES or archive.getinfo(_HEADER).file_size > _MAX_HEADER_BYTES:
        raise PatchwordError(
            f"The model {path} unpacks to {unpacked // 10**6:,} MB, past the limit of "
            f"{MAX_UNPACKED_BYTES // 10**6:,} MB ({_MAX_HEADER_BYTES // 10**6} MB for its header)."
        )
    header = json.loads(archive.read(_HEADER))
    if not isinstance(header, dict) or header.pop("format", None) != FORMAT:
        raise _foreign(path)
    if header.pop("version") > VERSION:
        raise PatchwordError(
            f"The model {path} was made by a newer Patchword; upgrade Patchword to open it."
        )
    return header


def _foreign(path: Path) -> PatchwordError:
    return PatchwordError(f"{path} is not a Patchword model; ", Remedy.TRAIN, " makes one.")
