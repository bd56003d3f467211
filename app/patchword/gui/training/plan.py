"""What training would do: its words, its options, what is recommended and the time it takes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from patchword.gui.jobs.job import Job
from patchword_core.folder.collections import remember_word_choices, word_choices
from patchword_core.options import (
    FEWEST_PHOTOS,
    Detail,
    FeatureKind,
    TrainOptions,
    default_min_count,
)
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.training.examples import Example
from patchword_core.training.recommendation import Recommendation
from patchword_core.training.times import Times
from patchword_core.vocabulary.editor import WordEditor, WordEntry
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.vocabulary.spelling import MAX_VOCABULARY
from patchword_core.workflows.estimate import Estimator, FeaturesAndDetail
from patchword_core.workflows.recommend import recommend
from patchword_core.workflows.survey import Survey, material_of

FEATURES: dict[FeatureKind, tuple[str, str]] = {
    "deep": (
        "Accurate",
        "Sees shapes and objects through a pretrained network, which runs on this computer.",
    ),
    "best": (
        "Most accurate",
        "Adds a large, slow network that knows English, which helps words with few examples.",
    ),
    "classic": (
        "Colour and texture only",
        "Needs no download. On everyday photos it gets about half as many words right.",
    ),
}
DETAILS: dict[Detail, tuple[str, str]] = {
    "normal": ("Normal detail", "For things that fill a good part of the photo."),
    "fine": ("Fine detail", "Four times as many patches, for smaller things and closer outlines."),
    "tiles": ("Tiles", "For small things in large frames, such as aerial photos."),
}


class Plan(QObject):
    """What training would do. Its options follow the recommendation until the user chooses.

    `trouble` says why there is no recommendation, or why there are no `times`.
    """

    changed = Signal()

    def __init__(self, stores: Stores, parent: QObject, for_regions: bool) -> None:
        super().__init__(parent)
        self.stores, self._for_regions = stores, for_regions
        self.saving, self._advising, self._timing = Job(self), Job(self), Job(self)
        self._advanced = TrainOptions()
        self._features: FeatureKind | None = None
        self._detail: Detail | None = None
        self._min_count: int | None = None
        self._edited: dict[Path, WordChoices] = {}
        self._advising.failed.connect(self._report)
        self._timing.failed.connect(self._report)
        self.start(())

    @property
    def options(self) -> TrainOptions:
        advised = self.recommendation or TrainOptions()
        return replace(
            self._advanced,
            features=self._features or advised.features,
            detail=self._detail or advised.detail,
            min_count=self._min_count,
        )

    @property
    def min_count(self) -> int:
        return self._min_count or default_min_count(len(self.examples))

    @property
    def is_settled(self) -> bool:
        """Whether the words are counted, and the recommendation is in or has failed."""
        return bool(self.examples) and not self._advising.busy

    def learned(self) -> list[WordEntry]:
        """The words that would be learned, commonest first."""
        kept = (one for one in self.editor.entries if one.included)
        enough = (one for one in kept if len(one.photos) >= self.min_count)
        return sorted(enough, key=lambda one: -len(one.photos))

    def objection(self) -> str:
        if len(self.examples) < FEWEST_PHOTOS:
            return f"Training needs at least {FEWEST_PHOTOS} photos with words."
        if not (words := len(self.learned())):
            return "No word is left to learn."
        if words > MAX_VOCABULARY:
            return f"There are {words:,} words, and the most is {MAX_VOCABULARY:,}."
        return ""

    def start(self, surveys: Sequence[Survey]) -> None:
        """Plan afresh for these folders, keeping the user's own choices."""
        self.surveys, self._estimator = surveys, Estimator(self.stores, surveys)
        self.examples: list[Example] = []
        self.editor = WordEditor((), WordChoices())
        self.recommendation: Recommendation | None = None
        self.times: dict[FeaturesAndDetail, Times] = {}
        self.trouble = ""
        self._timing.drop()
        self._advising.drop()
        if surveys:
            choices = self._edited.get(surveys[0].folder, surveys[0].choices)
            self._advising.run(partial(_count_words, surveys, choices), self._take_words)
        self.changed.emit()

    def advise(self) -> None:
        counts = {one.word: len(one.photos) for one in self.learned()}
        stores, surveys, for_regions = self.stores, self.surveys, self._for_regions

        def work(progress: Progress) -> Recommendation:
            material = material_of(surveys, for_regions)
            return recommend(stores, material, counts, surveys[0].options.language, progress)

        self._advising.run(work, self._take_recommendation)
        self.changed.emit()

    def estimate(self) -> None:
        if not self.examples:
            return
        stores, estimator = self.stores, self._estimator
        options, words = self.options, len(self.learned())
        self._timing.run(
            lambda progress: estimator.times(options, words, stores.settings.workers(), progress),
            self._take_times,
        )

    def stop_estimating(self) -> None:
        self._timing.drop()

    def choose_features(self, features: FeatureKind) -> None:
        self._features = features
        self.changed.emit()

    def choose_detail(self, detail: Detail) -> None:
        self._detail = detail
        self.changed.emit()

    def set_min_count(self, count: int) -> None:
        self._min_count = count

    def set_advanced(self, options: TrainOptions) -> None:
        self._advanced = options
        self.estimate()

    def save_words(self) -> None:
        """Save the choices with the first folder, and the corrected kinds with them all."""
        stores, (first, *others) = self.stores, self.surveys
        choices = self._edited[first.folder] = self.editor.choices()
        corrected = dict(choices.kinds.items() - first.choices.kinds.items())

        def work(_: Progress) -> None:
            remember_word_choices(stores, first.folder, choices)
            for folder in (other.folder for other in others):
                own = word_choices(stores, folder)
                remember_word_choices(
                    stores, folder, replace(own, kinds={**own.kinds, **corrected})
                )

        self.saving.save(work)

    def _take_words(self, counted: tuple[list[Example], WordEditor]) -> None:
        self.examples, self.editor = counted
        self.advise()

    def _take_recommendation(self, recommendation: Recommendation) -> None:
        self.recommendation, self.trouble = recommendation, ""
        self.estimate()
        self.changed.emit()

    def _take_times(self, times: dict[FeaturesAndDetail, Times]) -> None:
        self.times = times
        self.changed.emit()

    def _report(self, message: str) -> None:
        self.trouble = message
        self.changed.emit()


def _count_words(
    surveys: Sequence[Survey], choices: WordChoices, _: Progress
) -> tuple[list[Example], WordEditor]:
    examples = [example for survey in surveys for example in survey.examples]
    return examples, WordEditor((example.words for example in examples), choices)
