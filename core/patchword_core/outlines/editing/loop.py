"""A model that learns from each few outlines, and outlines the next photos in turn."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

import numpy as np

from patchword_core.extraction.extracting import extract
from patchword_core.learning.scenes.coverage import most_typical
from patchword_core.library import Library
from patchword_core.library.objects import predicted_objects
from patchword_core.model.model import load_model
from patchword_core.model.objects import in_pixels
from patchword_core.options import FEWEST_PHOTOS
from patchword_core.outlines.editing.offers import Offers, first_offers
from patchword_core.progress import Progress
from patchword_core.store.vectors import NO_ROW
from patchword_core.workflows.annotate import annotate_photo
from patchword_core.workflows.learn_regions import learn_regions
from patchword_core.workflows.train import check_destination
from patchword_core.workflows.train_again import successor_path

FEWEST_OUTLINES = 3
_MOST_COMPARED = 1500


class IncrementalTrainer:
    """Retrains the model at `path` as outlines are drawn. For one thread at a time.

    With no `path`, it trains a first model on the folder, among the user's models.
    """

    def __init__(self, library: Library, path: Path | None) -> None:
        self.library, self.path = library, path
        self.model = load_model(path) if path else None
        self._saved: Path | None = None
        self._latest_words: set[str] = set()

    def learn(self, progress: Progress) -> bool:
        """Train a successor beside the user's model. Returns False with too few outlines."""
        library, step = self.library, self.library.latest_step()
        photos = [
            [each for each in outlines if each.word and not each.denied]
            for outlines in library.outlines().values()
        ]
        counts = list(map(len, photos))
        has_too_few_photos = self.model is None and np.count_nonzero(counts) < FEWEST_PHOTOS
        if sum(counts) < FEWEST_OUTLINES or has_too_few_photos:
            return False
        model = learn_regions(library, self.model, workers=1, progress=progress)
        # It replaces only the file that it wrote itself, since another folder may use any other.
        unused = library.stores.places.unused_model_path(library.folder)
        path = self._saved or (successor_path(self.path) if self.path else unused)
        check_destination(path)
        model.save(path)
        library.stores.settings.remember_model(path)
        self.path = self._saved = path
        self.model = model
        library.remember(outlines_step=step)
        latest = max(filter(None, photos), key=lambda own: max(each.id for each in own))
        self._latest_words = {each.word for each in latest if each.word}
        return True

    def outline(self, file: str) -> dict[str, Offers]:
        """Annotate a photo, once outlines have been learned.

        Returns its doubtful objects of the words that the last photo to be learned had.
        """
        library, model = self.library, self.model
        if not (model and (model.lexicon.regions.outlined or model.learned.detector)):
            return {}
        annotate_photo(library.stores, library.folder, file, model)
        view = library.photo(file)
        words = self._latest_words.intersection(view.detected_words).difference(view.rejected)
        if not (words and (detector := model.learned.detector)):
            return {}
        parts = library.stores, library.folder, [file], model.extractor
        (item,) = extract(*parts, workers=1, with_patches=True)
        if item.patches is None or not (view.width and view.height):
            return {}
        found = in_pixels(detector.candidates(item.patches), view.width, view.height)
        names = library.names_of(model.lexicon)
        return first_offers(view, predicted_objects(found, (view.height, view.width), names), words)

    def instructive(self, count: int, skipped: Collection[str] = ()) -> list[str]:
        """Annotated photos with no outlines, those that would teach most first.

        These are typical of many that are unlike the outlined ones, and have words that lack
        outlines.
        """
        if self.model is None:
            return []
        library = self.library
        outlined = {
            file: {each.word for each in outlines if not each.denied}
            for file, outlines in library.outlines().items()
            if any(each.kind != "answer" for each in outlines)
        }
        matrix, rows = library.vectors(self.model.extractor.vector_key)
        known = {
            f: row for f, row in zip(library.files, rows.tolist(), strict=True) if row != NO_ROW
        }
        files = [file for file in known if file not in outlined and file not in skipped]
        if not (files := files[:: 1 + len(files) // _MOST_COMPARED]):
            return []
        taught = Counter(word for words in outlined.values() for word in words)
        needs = [
            max((each.score / (1 + taught[each.word]) for each in words), default=0.1)
            for words in library.summaries(files)
        ]
        vectors = np.asarray(matrix[[known[file] for file in files]])
        taken = np.asarray(matrix[[known[file] for file in outlined if file in known]])
        return [files[row] for row in most_typical(vectors, taken, np.array(needs), count)]
