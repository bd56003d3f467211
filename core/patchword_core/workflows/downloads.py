"""What a job would download first, and the folder that takes the network's place."""

from dataclasses import dataclass, field
from pathlib import Path

from patchword_core.catalog.stores import Stores
from patchword_core.errors import PatchwordError
from patchword_core.model.options import FeatureKind
from patchword_core.pretrained import weights
from patchword_core.pretrained.published import DINOV2, SAM, SIGLIP, TENSORS, Published
from patchword_core.progress import Progress

WEIGHTS_VARIABLE = weights.FOLDER_VARIABLE


@dataclass(frozen=True)
class Download:
    """A pretrained model that is not on this machine yet. `size` is in bytes."""

    size: int
    _model: Published = field(repr=False)

    @property
    def title(self) -> str:
        return self._model.title

    @property
    def repository(self) -> str:
        return self._model.repository

    @property
    def size_text(self) -> str:
        return weights.megabytes(self.size)

    def fetch(self, stores: Stores, progress: Progress) -> None:
        """If this is stopped, the next call carries on from the same byte."""
        weights.fetch(stores.places, self._model, progress)


def needed_for_training(stores: Stores, features: FeatureKind) -> Download | None:
    """The largest that is missing."""
    if features == "classic":
        return None
    return (_needed(stores, SIGLIP) if features == "best" else None) or _needed(stores, DINOV2)


def needed_for_suggestions(stores: Stores) -> Download | None:
    return _needed(stores, SIGLIP)


def needed_for_clicks(stores: Stores) -> Download | None:
    return _needed(stores, SAM)


def weights_folder(stores: Stores) -> Path | None:
    """The folder in use: the one in WEIGHTS_VARIABLE, or else the remembered one."""
    return weights.local_folder(stores.places)


def set_weights_folder(stores: Stores, folder: Path | None) -> None:
    """Remember where to look for pretrained models before the network; None forgets it."""
    if folder is not None and not any(
        weights.find_in(folder, model) for model in (DINOV2, SIGLIP, SAM)
    ):
        raise PatchwordError(
            f"{folder} holds no pretrained model. It needs {TENSORS}, in the folder itself "
            f"or in a subfolder named {DINOV2.name}, {SIGLIP.name} or {SAM.name}."
        )
    weights.remember_local_folder(stores.places, folder)


def _needed(stores: Stores, model: Published) -> Download | None:
    size = weights.bytes_to_download(stores.places, model)
    return Download(size, model) if size else None
