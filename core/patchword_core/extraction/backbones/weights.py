"""Finding a pretrained model's files: in the user's folder, in the Hub's cache, or online."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import constants
from safetensors import SafetensorError, safe_open

from patchword_core.atomic import replacing
from patchword_core.digests import file_digest
from patchword_core.errors import PatchwordError
from patchword_core.extraction.backbones.published import TENSORS, Published, PublishedFile
from patchword_core.folder.stamps import stamp_of
from patchword_core.places import Places
from patchword_core.progress import Progress
from patchword_core.remedies import Message

FOLDER_VARIABLE = "PATCHWORD_WEIGHTS"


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

    from patchword_core.extraction.backbones.download import DownloadFailed, download

    size = sum(file.size for file in files)
    progress.note(
        f"Downloading {model.title} ({model.repository}, {megabytes(size)}) from Hugging Face. "
        "This is needed only once."
    )
    progress.stage(f"Downloading {model.title}", size, "bytes")
    try:
        for file in files:
            url = hf_hub_url(model.repository, file.name, revision=model.revision)
            download(url, _snapshot(model) / file.name, file.size, file.sha256, progress)
    except DownloadFailed as error:
        raise PatchwordError(_remedies(places, model, str(error))) from error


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
