"""A model that learns from each few outlines, and outlines the next photos in turn."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

import numpy as np

from patchword_core.learning.scenes.coverage import most_typical
from patchword_core.library import Library
from patchword_core.model.model import load_model
from patchword_core.progress import Progress
from patchword_core.store.vectors import NO_ROW
from patchword_core.workflows.annotate import annotate_photo
from patchword_core.workflows.learn_regions import learn_regions, save_beside

FEWEST_OUTLINES = 3
_MOST_COMPARED = 1500


class IncrementalTrainer:
    """Retrains the model at `path` as outlines are drawn. For one thread at a time."""

    def __init__(self, library: Library, path: Path) -> None:
        self.library, self.path, self.model = library, path, load_model(path)

    def learn(self, progress: Progress) -> bool:
        """Train a successor beside the user's model. Returns False with too few outlines."""
        outlines = [each for some in self.library.outlines().values() for each in some]
        if sum(bool(each.word) and not each.denied for each in outlines) < FEWEST_OUTLINES:
            return False
        model = learn_regions(self.library, self.model, workers=1, progress=progress)
        self.path, self.model = save_beside(self.library.stores, model, self.path), model
        return True

    def outline(self, file: str) -> bool:
        """Annotate a photo once outlines have been learned. Returns whether it was redone."""
        if not self.model.lexicon.regions.outlined:
            return False
        return annotate_photo(self.library.stores, self.library.folder, file, self.model).fresh

    def instructive(self, count: int, skipped: Collection[str] = ()) -> list[str]:
        """Annotated photos with no outlines, those that would teach most first.

        These are typical of many that are unlike the outlined ones, and have words that lack
        outlines.
        """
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
