"""Finding a pretrained model's files: in the user's folder, in the Hub's cache, or online."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any

from huggingface_hub import constants
from safetensors import SafetensorError, safe_open

from patchword_core.errors import PatchwordError
from patchword_core.extraction.backbones.published import TENSORS, Published, PublishedFile
from patchword_core.files import file_digest, move_into_place, replacing
from patchword_core.folder.stamps import stamp_of
from patchword_core.places import Places
from patchword_core.progress import Progress
from patchword_core.remedies import Message

FOLDER_VARIABLE = "PATCHWORD_WEIGHTS"
_CHUNK = 1 << 18
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR")
_WRONG_FILE = "what arrived is not the published file"


@dataclass(frozen=True)
class Weights:
    """A folder that holds a model's files, and the SHA-256 of its tensors."""

    folder: Path
    sha256: str

    @property
    def tensors(self) -> Path:
        return self.folder / TENSORS


def local_folder(places: Places) -> Path | None:
    """The folder that the user named for machines with no network."""
    named = os.environ.get(FOLDER_VARIABLE)
    if not named and _setting(places).is_file():
        named = os.fsdecode(_setting(places).read_bytes())
    return Path(named).expanduser().absolute() if named else None


def remember_local_folder(places: Places, folder: Path | None) -> None:
    with replacing(_setting(places)) as stream:
        stream.write(os.fsencode(folder.absolute()) if folder else b"")


def find_in(folder: Path, model: Published) -> Path | None:
    """The model's files: in a subfolder named after it, in a copied Hub cache, or right there."""
    candidates = (folder / model.name, folder / model.repository, model.snapshot(folder), folder)
    for place in candidates:
        if (place / TENSORS).is_file() and _holds(place / TENSORS, model):
            for file in model.files:
                if not (place / file.name).is_file():
                    raise PatchwordError(
                        f"{place} lacks {file.name}. Copy it from {_page(model)} to that folder."
                    )
            return place
    return None


def bytes_to_download(places: Places, model: Published) -> int:
    """How much `fetch` would add to the disk; 0 when it needs no network."""
    return 0 if _find_local(places, model) else sum(file.size for file in _absent(model))


def fetch(places: Places, model: Published, progress: Progress) -> Weights:
    if local := _find_local(places, model):
        return Weights(local, _remembered_sha256(places, local / TENSORS))
    if absent := _absent(model):
        _download(places, model, absent, progress)
    sha256 = next(file.sha256 for file in model.files if file.name == TENSORS)
    return Weights(_snapshot(model), sha256)


def megabytes(size: int) -> str:
    return f"{max(1, round(size / 1e6)):,} MB"


class _DownloadFailed(Exception):
    """A download that failed. The message is the cause, as a phrase."""


def _setting(places: Places) -> Path:
    return places.settings / "weights-folder"


def _snapshot(model: Published) -> Path:
    return model.snapshot(Path(constants.HF_HUB_CACHE))


def _page(model: Published) -> str:
    return f"{constants.ENDPOINT}/{model.repository}"


def _find_local(places: Places, model: Published) -> Path | None:
    folder = local_folder(places)
    return find_in(folder, model) if folder else None


def _holds(tensors: Path, model: Published) -> bool:
    try:
        with safe_open(tensors, "numpy") as file:
            return model.telltale in file.keys()  # noqa: SIM118 (not a mapping)
    except (SafetensorError, OSError) as error:
        raise PatchwordError(
            f"{tensors} is damaged or incomplete ({error}). Copy it again."
        ) from error


def _absent(model: Published) -> list[PublishedFile]:
    paths = {file: _snapshot(model) / file.name for file in model.files}
    return [f for f, path in paths.items() if not path.is_file() or path.stat().st_size != f.size]


def _download(
    places: Places, model: Published, files: list[PublishedFile], progress: Progress
) -> None:
    from huggingface_hub import hf_hub_url

    size = sum(file.size for file in files)
    progress.note(
        f"Downloading {model.title} ({model.repository}, {megabytes(size)}) from Hugging Face. "
        "This is needed only once."
    )
    progress.stage(f"Downloading {model.title}", size, "bytes")
    try:
        for file in files:
            url = hf_hub_url(model.repository, file.name, revision=model.revision)
            _download_file(url, _snapshot(model) / file.name, file.size, file.sha256, progress)
    except _DownloadFailed as error:
        raise PatchwordError(_remedies(places, model, str(error))) from error
    # The note above would stay on show, and so would the stage while the graph is built.
    progress.note(f"{model.title} is downloaded.")
    progress.stage(f"Preparing {model.title}")


def _remedies(places: Places, model: Published, cause: str) -> str:
    folder = local_folder(places)
    looked = f", and it is not in {folder}" if folder else ""
    names = " and ".join(file.name for file in model.files)
    return Message(
        f"Could not download {model.title} ({cause}){looked}. Connect to the "
        f"internet and try again, or copy {names} from {_page(model)} into a folder "
        f"and name that folder in {FOLDER_VARIABLE}.",
        " " * bool(model.alternative),
        model.alternative,
    )


def _remembered_sha256(places: Places, path: Path) -> str:
    """The file's SHA-256. Hashing takes seconds, so it is done again only when the file changes."""
    stamp = stamp_of(path)
    state = os.fsencode(f"{path.resolve()} {stamp and stamp.version}")
    note = places.cache / "graphs" / f"{hashlib.sha256(state).hexdigest()[:24]}.sha256"
    if not note.is_file():
        with replacing(note) as stream:
            stream.write(file_digest(path).encode())
    return note.read_text(encoding="ascii")


def _download_file(url: str, path: Path, size: int, sha256: str, progress: Progress) -> None:
    """Fetch `url` to `path`, advancing `progress` by `size` bytes in all.

    It resumes where it stopped, unlike the Hub's own client, and the file appears only once its
    hash is right.
    """
    # Imported here, like the Hub's HTTP client, so that workers need not load it.
    from filelock import FileLock, Timeout

    if constants.HF_HUB_OFFLINE:
        raise _DownloadFailed("HF_HUB_OFFLINE is set")
    # Beside the snapshots, where other users of the Hub's cache ignore it.
    partial = path.parents[2] / "blobs" / f"{sha256}.patchword.incomplete"
    lock = FileLock(partial.with_suffix(".lock"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.parent.mkdir(exist_ok=True)
        while not lock.is_locked:
            progress.checkpoint()
            with suppress(Timeout):
                lock.acquire(timeout=0.2)
        if path.is_file() and path.stat().st_size == size:
            progress.advance(size)
            return
        _complete(url, partial, size, progress)
        if file_digest(partial) != sha256:
            partial.unlink()
            raise _DownloadFailed(_WRONG_FILE)
        move_into_place(partial, path)
    except OSError as error:
        raise PatchwordError(
            f"Could not store the download in {path.parent}: {error.strerror or error}. "
            "Make room there, or name another folder in HF_HUB_CACHE."
        ) from error
    finally:
        lock.release()


def _session() -> Any:
    from huggingface_hub import get_session

    try:
        return get_session()
    except OSError as error:
        named = [f"{name}={os.environ[name]}" for name in _CERTIFICATES if name in os.environ]
        raise PatchwordError(
            f"The certificates for a secure download cannot be read: {error.strerror or error}. "
            f"Correct or unset {' and '.join(named or _CERTIFICATES)}."
        ) from error


def _complete(url: str, partial: Path, size: int, progress: Progress) -> None:
    with partial.open("ab") as stream:
        start = stream.tell()
        progress.advance(start)
        if start >= size:
            return
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        try:
            with _session().stream(
                "GET", url, headers=headers, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
            ) as response:
                if not response.is_success:
                    raise _DownloadFailed(f"the server answered {response.status_code}")
                if response.status_code != HTTPStatus.PARTIAL_CONTENT:
                    # A hotel's sign-in page must not replace what has arrived so far.
                    if response.headers.get("Content-Length", str(size)) != str(size):
                        raise _DownloadFailed(_WRONG_FILE)
                    stream.truncate(0)
                    progress.advance(-start)
                for chunk in response.iter_bytes(_CHUNK):
                    stream.write(chunk)
                    progress.advance(len(chunk))
        except (PatchwordError, _DownloadFailed, OSError):
            raise
        except Exception as error:  # The Hub's releases use different HTTP libraries.
            raise _DownloadFailed(str(error) or type(error).__name__) from error
