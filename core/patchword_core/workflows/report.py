"""What a model is good at, weak at and cannot see, in plain words and with a photo of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from patchword_core.figures import cautions
from patchword_core.library import Branch, Library
from patchword_core.library.search.query import quote
from patchword_core.model.format import fingerprint
from patchword_core.model.model import Model
from patchword_core.object_quality import ObjectScores
from patchword_core.phrasing import counted, listed
from patchword_core.records import Quality, WordQuality
from patchword_core.region_quality import RegionQuality
from patchword_core.vocabulary.hierarchy import leaf
from patchword_core.vocabulary.spelling import word_key

# A word is good from this F1: about three in four found, and three in four right.
_GOOD = 0.7
_EMPTY_IN_A_SURVEY = 0.1
PICTURED = 5
_PHOTOS_COMPARED = 200
_UNSEEN = {"event": "an event", "place": "a place", "other": "not a thing to see"}


class Finding(NamedTuple):
    """A word, a few words on how the model does with it, and a photo that has it."""

    word: str
    remark: str
    file: str | None = None


@dataclass(frozen=True)
class Report:
    """Each list starts with the words that matter most. The `untested` have too few photos.

    With no word tested, the `examples` show what the model learned.
    """

    headline: str
    cautions: str
    good: Sequence[Finding]
    weak: Sequence[Finding]
    unseen: Sequence[Finding]
    untested: Sequence[str]
    advice: str
    examples: Sequence[Finding] = ()

    @property
    def has_context(self) -> bool:
        """Whether any of the unseen words is an event or a place."""
        return any(one.remark in (_UNSEEN["event"], _UNSEEN["place"]) for one in self.unseen)


class _Score(NamedTuple):
    """A word's figures, over so many photos or objects."""

    word: str
    examples: int
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)

    @property
    def finding(self) -> Finding:
        if self.f1 >= _GOOD:
            return Finding(self.word, f"finds {_share(self.recall)}")
        if self.recall <= self.precision or not self.recall:
            return Finding(self.word, f"misses {_share(1 - self.recall)}")
        return Finding(self.word, f"{_share(1 - self.precision)} wrong")


def report_on(model: Model, library: Library | None) -> Report:
    """The report on a model. The `library` gives the photos, and the words that the model lacks.

    It is about the objects if those are measured, and else about the photos' words.
    """
    quality, regions = model.quality, model.lexicon.regions
    objects = regions.objects.scores if regions.objects else None
    empty = quality.empty.photos if quality.empty else 0
    is_survey = bool(model.learned.animals) or empty > _EMPTY_IN_A_SURVEY * quality.photos
    if regions.objects and objects:
        headline, words = _of_objects(objects), [one.word for one in regions.objects.words]
        scores = [
            _Score(one.word, one.objects, one.scores.precision, one.scores.recall)
            for one in regions.objects.words
            if one.scores
        ]
    else:
        headline = _of_survey(quality) if is_survey else _of_words(quality)
        headline = f"{headline * quality.measured} {_of_regions(regions)}".strip()
        words = [one.word for one in quality.words]
        scores = [_score(one) for one in quality.words if one.measurable and quality.measured]
    scores.sort(key=lambda one: -one.examples * (one.f1 if one.f1 >= _GOOD else 1 - one.f1))
    good = [one.finding for one in scores if one.f1 >= _GOOD]
    weak = [one.finding for one in scores if one.f1 < _GOOD]
    tested, unseen, examples = {one.word for one in scores}, [], []
    if library is not None:
        photos = _Photos(model, library)
        good, weak = photos.pictured(good, best=True), photos.pictured(weak, best=False)
        unseen = photos.pictured(photos.unknown_words(), best=True)
        if not scores:
            examples = photos.pictured([Finding(word, "") for word in words], best=True)
    # The untested words are listed, so no caution need count them.
    warnings = cautions(replace(quality, words=()), bool(objects))
    warnings += regions.objects.notes if regions.objects else []
    return Report(
        headline,
        " ".join(warnings),
        good,
        weak,
        unseen,
        [word for word in words if word not in tested],
        _advice(weak, bool(scores), bool(objects), is_survey),
        examples,
    )


def _score(word: WordQuality) -> _Score:
    """Where captions leave a word out, they confirm only that share of its right suggestions."""
    precision = min(1.0, word.precision / word.naming_rate)
    return _Score(word.word, word.examples, precision, word.recall)


def _share(share: float) -> str:
    if share >= 0.95:
        return "nearly all"
    return f"{round(10 * share)} in 10" if share > 0.05 else "hardly any"


def _of_words(quality: Quality) -> str:
    right = _share(quality.model.precision)
    if "precision" in quality.lower_bounds and quality.model.precision >= 0.1:
        right = f"at least {_share(int(10 * quality.model.precision) / 10)}"
    return (
        f"For a typical word, it finds {_share(quality.model.recall)} of the photos that you "
        f"tagged with it, and {right} of its suggestions are right."
    )


def _of_survey(quality: Quality) -> str:
    where, scores = "In new bursts from the same sites", quality.model
    if site := quality.new_site:
        where = "On a new day" if site.kind == "day" else "At a new site"
        scores = site.scores
    text = (
        f"{where}, it finds {scores.recall:.0%} of a typical species' frames, and "
        f"{scores.precision:.0%} of the frames that it names are right."
    )
    if empty := quality.empty:
        text += (
            f" It sets aside {empty.found:.0%} of the empty frames, and with them "
            f"{empty.mistaken:.0%} of those that show something."
        )
    return text


def _of_objects(scores: ObjectScores) -> str:
    return (
        f"It finds {_share(scores.recall)} of the objects, and {_share(scores.precision)} of what "
        f"it finds is right. A photo's counts are off by about {scores.count_error:.0%}."
    )


def _of_regions(regions: RegionQuality) -> str:
    if regions.mean_iou is None:
        return ""
    errors = [one.cover_error for one in regions.words if one.cover_error is not None]
    cover = f", and cover is off by about {100 * np.mean(errors):.0f} points" if errors else ""
    return f"Its regions overlap your outlines by {regions.mean_iou:.0%}{cover}."


def _advice(weak: Sequence[Finding], is_measured: bool, by_objects: bool, is_survey: bool) -> str:
    named = listed([f"“{leaf(one.word)}”" for one in weak[:2]])
    above_all = f", above all for {named}" * bool(weak)
    if not is_measured:
        return "Let it look at your photos, and measure it there with a spot check."
    if by_objects:
        return f"Correct its boxes on a few more photos{above_all}. It learns as you go."
    if is_survey:
        return (
            f"Review the bursts{above_all}. Before you rely on counts that you have not reviewed, "
            "make a spot check."
        )
    return f"Review its suggestions{above_all}. Each correction improves the rest."


class _Photos:
    """Chooses a different photo of the library's for each word."""

    def __init__(self, model: Model, library: Library) -> None:
        self._model, self._library, self._taken = model, library, set[str]()
        self._names = dict(zip(model.words, library.names_of(model.lexicon), strict=True))
        self._tree = {word_key(one.word): one for one in library.word_tree() if one.is_word}

    def unknown_words(self) -> list[Finding]:
        known = set(map(word_key, self._names.values()))
        words = [one for key, one in self._tree.items() if one.accepted and key not in known]
        words.sort(key=lambda one: -one.accepted)
        return [Finding(one.word, _why_unknown(one)) for one in words]

    def pictured(self, findings: Sequence[Finding], best: bool) -> list[Finding]:
        """The findings, the first few with the photo that scored best, or worst, when held out."""
        first = [one._replace(file=self._choose(one.word, best)) for one in findings[:PICTURED]]
        return [*first, *findings[PICTURED:]]

    def _choose(self, word: str, best: bool) -> str | None:
        name = self._names.get(word, word)
        if not ((branch := self._tree.get(word_key(name))) and branch.accepted):
            return None
        # A search lists the photos with the accepted word first.
        accepted = self._library.search(quote(name)).files[: min(branch.accepted, _PHOTOS_COMPARED)]
        if not (files := [file for file in accepted if file not in self._taken] or accepted):
            return None
        scores = self._held_out(word, files)
        chosen = (max if best else min)(scores, key=scores.__getitem__) if scores else files[0]
        self._taken.add(chosen)
        return chosen

    def _held_out(self, word: str, files: Sequence[str]) -> dict[str, float]:
        seen, words = self._model.learned.seen, self._model.learned.lexicon.words
        if word not in words:
            return {}
        scores = dict(
            zip(seen.fingerprints.tolist(), seen.scores[:, words.index(word)], strict=False)
        )
        known = {file: fingerprint(one) for file, one in self._library.digests(files).items()}
        return {file: float(scores[one]) for file, one in known.items() if one in scores}


def _why_unknown(word: Branch) -> str:
    if word.kind in _UNSEEN:
        return _UNSEEN[word.kind]
    return f"only {counted(word.accepted, 'photo')}" if word.too_few else "not learned"
