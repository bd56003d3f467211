"""A model file whose words are read at once, and whose learners only when they are needed."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from patchword_core.arrays import Arrays
from patchword_core.errors import PatchwordError
from patchword_core.model.stored_lexicon import read_lexicon
from patchword_core.predictions import Prediction

if TYPE_CHECKING:
    from patchword_core.extraction.extractor import FeatureExtractor
    from patchword_core.model.model import Model


class LazyModel:
    """A model that loads on first use, since importing the learners takes over a second."""

    def __init__(self, path: Path) -> None:
        self._path, self.lexicon = path, read_lexicon(path)

    @property
    def extractor(self) -> "FeatureExtractor":
        return self._model.extractor

    @property
    def pools(self) -> bool:
        return self._model.pools

    def predict(
        self, features: Sequence[Arrays], runs: Sequence[int] | None = None
    ) -> list[Prediction]:
        return self._model.predict(features, runs)

    @cached_property
    def _model(self) -> "Model":
        from patchword_core.model.model import load_model

        model = load_model(self._path)
        if model.lexicon.id != self.lexicon.id:
            raise PatchwordError(f"The model {self._path} was replaced while in use. Try again.")
        return model
