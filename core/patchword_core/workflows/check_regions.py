"""Check the regions: sheets of look-alike patches, and a question about each sheet."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from PIL import Image

from patchword_core.arrays import Bools, Ints, Pixels
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.images.loading import load_image
from patchword_core.learning.patches.prototypes import PATCHES_A_SHEET, Questioner
from patchword_core.library import Change, Library
from patchword_core.model.model import Model
from patchword_core.outlines.geometry.outline import Area, Outline
from patchword_core.progress import Progress
from patchword_core.training.patch_reading import PatchReader
from patchword_core.training.regions import ubiquitous_words
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.learn_regions import sample_folder

__all__ = ["PATCHES_A_SHEET", "QUESTIONS_A_WORD", "VIEW_PATCHES", "Question", "RegionCheck"]

QUESTIONS_A_WORD = 10
# A view shows this many patches each way, with the one in question in the middle.
VIEW_PATCHES = 5
_MOST_WORDS = 10
_FEWEST_PHOTOS = 2
_PATCH_PIXELS = 32
_LARGEST_DECODED = 8192


@dataclass(frozen=True, eq=False)
class Question:
    """A word's `number`th question, from 1: are these patches, each an area of a file, the word?"""

    word: str
    number: int
    files: tuple[str, ...]
    areas: tuple[Area, ...]
    rows: Ints = field(repr=False)


class RegionCheck:
    """One round of questions about a folder. Making it reads photos, and so does `views`.

    `words` are the ten commonest of those with the fewest answers so far.
    """

    def __init__(
        self,
        library: Library,
        model: Model,
        *,
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        learned, self._library = model.learned, library
        reader = PatchReader(library.stores, learned.extractor, workers, progress or Progress())
        sampled = sample_folder(library, model, reader)
        self._prototypes, self._picks = sampled.prototypes, sampled.picks
        self._files = [photo.file for photo in sampled.photos]
        self._cells = np.vstack([picked.cells for picked in sampled.picks])
        self._answers = self._earlier_answers()
        names = library.names_of(learned.lexicon)
        askable = np.flatnonzero(self._prototypes.present.sum(axis=0) >= _FEWEST_PHOTOS).tolist()
        rounds = {
            word: len(self._answers_for(names[word])) // (QUESTIONS_A_WORD * PATCHES_A_SHEET // 2)
            for word in askable
        }
        chosen = np.array(sorted(askable, key=rounds.__getitem__)[:_MOST_WORDS], np.intp)
        if not len(chosen):
            raise PatchwordError(
                f"No word is on two photos of {library.folder}, so none can be checked."
            )
        self.words = tuple(dict.fromkeys(names[word] for word in chosen.tolist()))
        priors = self._prototypes.beliefs(
            chosen, ubiquitous_words(learned), learned.regions.small_things
        )
        self._questioners: dict[str, tuple[Ints, Questioner]] = {}
        embeddings = self._prototypes.embeddings
        for word, prior in zip(chosen.tolist(), priors.T, strict=True):
            has = self._prototypes.present[:, word]
            rows = np.flatnonzero(has[embeddings.owners])
            questioner = Questioner(embeddings.take(np.flatnonzero(has)), prior[rows])
            self._questioners[names[word]] = rows, questioner
        self._asked = dict.fromkeys(self.words, 0)
        self._seen = {word: set(self._answers_for(word)) for word in self.words}
        self._views_of = lru_cache(maxsize=48)(self._decode)

    def next_question(self) -> Question | None:
        """The next question, or None when every word has had its questions."""
        for word in self.words:
            if self._asked[word] < QUESTIONS_A_WORD and len(rows := self._sheet(word)):
                files = tuple(
                    self._files[photo] for photo in self._prototypes.embeddings.owners[rows]
                )
                areas = tuple(map(self._area, rows.tolist()))
                return Question(word, self._asked[word] + 1, files, areas, rows)
        return None

    def views(self, question: Question) -> list[Pixels]:
        """Each patch with its surroundings."""
        embeddings = self._prototypes.embeddings
        photos = embeddings.owners[question.rows].tolist()
        with ThreadPoolExecutor(PATCHES_A_SHEET) as pool:
            decoded = list(pool.map(self._views_of, photos))
        within = (question.rows - embeddings.starts[photos]).tolist()
        return [views[number] for views, number in zip(decoded, within, strict=True)]

    def answer(self, question: Question, shows: Sequence[bool]) -> Change:
        """Save whether each patch is the word. With no answers at all, the sheet is passed over."""
        outlines: dict[str, list[Outline]] = {}
        for file, area, is_it in zip(question.files, question.areas, shows, strict=False):
            outlines.setdefault(file, []).append(Outline(question.word, area, "answer", not is_it))
        change = self._library.change_outlines(outlines)
        self._answers_for(question.word).update(zip(question.rows.tolist(), shows, strict=False))
        self._seen[question.word].update(question.rows.tolist())
        self._asked[question.word] = question.number
        return change

    def take_back(self, question: Question, change: Change) -> None:
        """Undo an answer, so that its question comes next again."""
        self._library.undo(change)
        for row in question.rows.tolist():
            self._answers_for(question.word).pop(row, None)
            self._seen[question.word].discard(row)
        self._asked[question.word] = question.number - 1

    def skip(self, word: str) -> None:
        self._asked[word] = QUESTIONS_A_WORD

    def _sheet(self, word: str) -> Ints:
        (rows, questioner), answers = self._questioners[word], self._answers_for(word)
        known = self._prototypes.embeddings.blobs[list(answers)]
        shows: Bools = np.array(list(answers.values()), bool)
        return rows[questioner.next_sheet(known, shows, np.isin(rows, list(self._seen[word])))]

    def _answers_for(self, word: str) -> dict[int, bool]:
        return self._answers.setdefault(word_key(word), {})

    def _earlier_answers(self) -> dict[str, dict[int, bool]]:
        """The stored answers by word and prototype, so that this round follows the last."""
        answers: dict[str, dict[int, bool]] = {}
        stored, starts = self._library.outlines(), self._prototypes.embeddings.starts.tolist()
        for photo, file in enumerate(self._files):
            if given := [each for each in stored.get(file, ()) if each.kind == "answer"]:
                rows = {self._area(row): row for row in range(starts[photo], starts[photo + 1])}
                for each in (each for each in given if each.area in rows):
                    of_word = answers.setdefault(word_key(each.word or ""), {})
                    of_word[rows[each.area]] = not each.denied
        return answers

    def _area(self, row: int) -> Area:
        shape = self._picks[self._prototypes.embeddings.owners[row]].shape
        top, left = self._cells[row].tolist()
        return Area.of(np.ones((1, 1), bool), shape, (top, left))

    def _decode(self, photo: int) -> list[Pixels]:
        """The views of all of one photo's prototypes, since later sheets come back to it."""
        picked, side = self._picks[photo], VIEW_PATCHES * _PATCH_PIXELS
        try:
            wanted = min(_LARGEST_DECODED, _PATCH_PIXELS * max(picked.shape))
            pixels = load_image(self._library.path(self._files[photo]), wanted).pixels
        except UnreadableFile as error:
            raise UnreadableFile(f"{self._files[photo]}: {error}") from error
        image = Image.fromarray(pixels)
        scale = np.tile([image.width / picked.shape[1], image.height / picked.shape[0]], 2)
        corners = picked.cells[:, ::-1] - VIEW_PATCHES // 2
        boxes = (np.hstack([corners, corners + VIEW_PATCHES]) * scale).round().tolist()
        return [np.array(image.crop(box).resize((side, side))) for box in boxes]
