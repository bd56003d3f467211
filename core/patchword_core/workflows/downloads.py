"""What a job would download first, and the folder that takes the network's place."""

from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

from huggingface_hub import constants

from patchword_core.errors import PatchwordError
from patchword_core.extraction.backbones import weights
from patchword_core.extraction.backbones.published import DINOV2, SAM, SIGLIP, TENSORS, Published
from patchword_core.options import FeatureKind
from patchword_core.phrasing import listed
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores

WEIGHTS_VARIABLE = weights.FOLDER_VARIABLE
_FOR_TRAINING: dict[FeatureKind, tuple[Published, ...]] = {
    "classic": (),
    "deep": (DINOV2,),
    "best": (DINOV2, SIGLIP),
}


@dataclass(frozen=True)
class Download:
    """Pretrained models that are not on this machine yet. `size` is in bytes."""

    size: int
    _models: tuple[Published, ...] = field(repr=False)

    @property
    def title(self) -> str:
        return listed([model.title for model in self._models])

    @property
    def repository(self) -> str:
        return listed([model.repository for model in self._models])

    @property
    def size_text(self) -> str:
        return weights.megabytes(self.size)

    def fetch(self, stores: Stores, progress: Progress) -> None:
        """Download the models. If this is stopped, the next call carries on from the same byte."""
        for model in self._models:
            weights.fetch(stores.places, model, progress)


def needed_for_training(stores: Stores, features: FeatureKind) -> Download | None:
    return _needed(stores, *_FOR_TRAINING[features])


def features_within_reach(stores: Stores) -> list[FeatureKind]:
    """The features whose weights are here or may be downloaded. No connection is tried."""
    return [
        features
        for features in _FOR_TRAINING
        if not (constants.HF_HUB_OFFLINE and needed_for_training(stores, features))
    ]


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


def _needed(stores: Stores, *models: Published) -> Download | None:
    sizes = [weights.bytes_to_download(stores.places, model) for model in models]
    return Download(sum(sizes), tuple(compress(models, sizes))) if any(sizes) else None
