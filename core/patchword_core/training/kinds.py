"""The kinds of the training photos' words. Only subjects are learned."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from patchword_core.errors import PatchwordError
from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.folder.collections import open_folder
from patchword_core.images.position import Position
from patchword_core.learning.context.kinds import Grounds, judge_kinds
from patchword_core.learning.context.occasions import Context, numbered
from patchword_core.phrasing import some
from patchword_core.remedies import Remedy
from patchword_core.store.catalog.words import choice_edits, edit_choices, word_choices
from patchword_core.store.stores import Stores
from patchword_core.training.examples import Example
from patchword_core.training.fitting import Described
from patchword_core.training.targets import Wording, truth_matrix
from patchword_core.vocabulary.kinds import Kind, hinted_kind, is_capitalised
from patchword_core.vocabulary.renames import Renames, WordChoice, WordChoices
from patchword_core.vocabulary.spelling import MAX_VOCABULARY, word_key

_WHY = {
    "chosen": "You chose this",
    "looks": "No sign that it is anything else",
    "occasions": "Whole outings have it, whatever they show",
    "hint": "Its name points to this",
    "unpredicted": "Neither looks nor time predict it",
    "undecided": "Whole outings have it, but they look alike",
}
_TITLES = {"event": "Events", "place": "Places", "other": "Not suggested"}
_MOST_NAMED = 12


@dataclass(frozen=True)
class WordKind:
    """A word's kind, what settled that, and the `examples` that have the word."""

    word: str
    kind: Kind
    grounds: Grounds | Literal["chosen"]
    examples: Sequence[Example] = field(repr=False)

    @property
    def why(self) -> str:
        return _WHY[self.grounds]

    @property
    def needs_a_look(self) -> bool:
        """Whether training has decided something about it that the user should see."""
        return self.grounds not in ("chosen", "looks")


def tell_kinds(
    photos: Sequence[Described],
    extractor: FeatureExtractor,
    positions: Mapping[tuple[Path, str], Position],
    choices: WordChoices,
) -> list[WordKind]:
    """The kinds of the photos' words, commonest first. One photo alone is no evidence."""
    photos = sorted(photos, key=lambda photo: photo.fingerprint)
    examples = [photo.example for photo in photos]
    vectors = np.array([extractor.unit_vector({"vector": photo.vector}) for photo in photos])
    wording, renames = Wording.of_all_kinds(choices), Renames.of(choices)
    counts = Counter(word for example in examples for word in wording.present(example))
    ranked = sorted(counts, key=lambda word: (-counts[word], word_key(word)))
    words = [word for word in ranked[:MAX_VOCABULARY] if counts[word] > 1]
    truth = truth_matrix(examples, wording, words)
    context = Context(
        np.array([one.captured for one in examples], float),
        np.array([positions.get((one.folder, one.file), (np.nan, np.nan)) for one in examples]),
        numbered((one.folder, one.file.rpartition("/")[0]) for one in examples),
    )
    sites = numbered((one.folder, *one.file.split("/")[:-1][:1]) for one in examples)
    chosen = list(map(renames.chosen_kind, words))
    hints = [own or hinted_kind(word) for word, own in zip(words, chosen, strict=True)]
    capitalised = np.array(list(map(is_capitalised, words)), bool)
    judged = judge_kinds(vectors, truth, context, sites, hints, capitalised)
    return [
        WordKind(
            word,
            own or kind,
            "chosen" if own else grounds,
            [examples[row] for row in np.flatnonzero(column == 1)],
        )
        for word, own, (kind, grounds), column in zip(words, chosen, judged, truth.T, strict=True)
    ]


def remember_kinds(
    stores: Stores, examples: Sequence[Example], kinds: Sequence[WordKind], choices: WordChoices
) -> WordChoices:
    """Note the kinds with each folder that has the word, and return `choices` with them.

    So one that the user chose in one folder reaches the others.
    """
    wording = Wording.of_all_kinds(choices)
    # A word is a subject without a note, unless its name hints otherwise.
    judged = {
        word_key(one.word): one.kind if one.kind != "subject" or hinted_kind(one.word) else None
        for one in kinds
    }
    spellings: defaultdict[Path, set[str]] = defaultdict(set)
    for example in examples:
        spellings[example.folder].update(example.spellings)
    for folder, words in spellings.items():
        keys = {word: word_key(wording.one(word) or "") for word in sorted(words)}
        own = {word: judged[key] for word, key in keys.items() if key in judged}
        choices = _with_judged(choices, own)
        if place := open_folder(stores.catalog, folder):
            with stores.catalog.writing(durable=True) as db:
                held = word_choices(db, place)
                here = Renames.of(held)
                unchosen = {
                    word: own[word] for word in own if not here.chosen_kind(here.name(word))
                }
                now = _with_judged(held, unchosen)
                edit_choices(db, choice_edits(db, place, now))
    return choices


def about_subjects(example: Example, renames: Renames) -> Example | None:
    """The example, or None if it says nothing of subjects, as a caption of an event alone does."""
    record, settled = example.record, example.record.settled(renames).values()
    subjects = [one for one in settled if renames.is_subject(one.word)]
    if len(subjects) == len(settled) or any(one.in_caption for one in subjects):
        return example
    if record.is_empty(renames):
        return replace(example, renames=renames)
    return replace(example, complete=False) if subjects else None


def require_subjects(kinds: Sequence[WordKind]) -> None:
    if kinds and all(one.kind != "subject" for one in kinds):
        raise PatchwordError(
            "None of these words can be seen in a photo, so there is no model to train: "
            f"{some([one.word for one in kinds])}. Events and places need none, and are suggested "
            "already. If one of them can be seen, make it a subject with ",
            Remedy.KIND,
            ".",
        )


def kind_lines(kinds: Sequence[WordKind]) -> list[str]:
    """A line for each kind that is not learned, and one for the subjects that may be none."""
    groups = {title: [one for one in kinds if one.kind == kind] for kind, title in _TITLES.items()}
    groups["Learned, but perhaps events or places"] = [
        one for one in kinds if one.grounds == "undecided"
    ]
    return [
        f"{title}: {some([one.word for one in group], _MOST_NAMED)}."
        for title, group in groups.items()
        if group
    ]


def _with_judged(choices: WordChoices, judged: Mapping[str, Kind | None]) -> WordChoices:
    so_far = choices.by_word()
    return choices.changed(
        so_far.get(word_key(word), WordChoice(word))._replace(judged=kind)
        for word, kind in judged.items()
    )
