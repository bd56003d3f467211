"""What would bring a folder's words up to date, worked out from its state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from patchword_core.arrays import Bools
from patchword_core.library import Library
from patchword_core.options import FEWEST_PHOTOS
from patchword_core.phrasing import counted, roughly
from patchword_core.predictions import Lexicon
from patchword_core.store.catalog import backlog, results
from patchword_core.store.catalog.folder_settings import FolderSettings
from patchword_core.store.catalog.training_folders import is_missing, model_key, training_paths
from patchword_core.vocabulary.spelling import word_key

# "guesses" is learning from unreviewed suggestions, which is offered but never planned.
Kind = Literal["nothing", "look", "suggest", "wizard", "learn", "outlines", "guesses"]
# Lessons apply each decision at once, so learning waits for so many photos, and for this share of
# those that the model has learned from.
_WORTH_LEARNING, _WORTH_LEARNING_SHARE = 20, 0.1
# What starting a run takes, and what a photo with cached features takes beside a new one.
START_SECONDS, CACHED_SHARE = 3, 0.15
# Until a run has been timed in the folder.
_SECONDS_A_PHOTO, _SECONDS_TO_LEARN = 0.2, 20
_SECONDS_A_SUGGESTION = 0.3
# The part of learning that is the same for any folder takes as long as so many photos add.
_LEARNING_OVERHEAD = 500


@dataclass(frozen=True)
class UpdatePlan:
    """What Update words would do, and a sentence on each of the `ways` that are open.

    `unseen` photos have no words yet from the `model`, or with no model from the `general`
    suggestions, which looking keeps up too. A folder's `detected` results are never among those:
    they cannot be made again, and general suggestions would replace them. The model's `missing`
    training folders are out of reach.
    """

    kind: Kind
    ways: Mapping[Kind, str]
    unseen: int
    model: Path | None
    general: Lexicon | None
    detected: bool
    missing: Sequence[Path]

    @property
    def is_due(self) -> bool:
        return self.kind != "nothing"

    @property
    def sentence(self) -> str:
        return self.ways[self.kind]


@dataclass(frozen=True)
class _State:
    """Counts of the readable photos. `known` ones have a caption or a decision.

    Since the last learning, `taught` ones have gained either, and `outlined` ones outlines.
    """

    photos: int
    undescribed: int
    unseen: int
    known: int
    taught: int
    outlined: int
    has_outlines: bool


def plan_update(library: Library, model: Path | None, lexicon: Lexicon | None) -> UpdatePlan:
    """The plan for a folder whose captions have been read. `lexicon` is that of the `model`.

    A model that is left over from a folder of other things is passed over.
    """
    settings, photos = library.read_settings(), library.photo_ids()
    if not (model and lexicon and _suits(library, settings, model, lexicon)):
        model = lexicon = None
    summary, known = library.summary(), len(library.known(accepted_only=True))
    with library.stores.catalog.reading() as db:
        collection = library.place(db).collection

        def lacking(predictions: Lexicon) -> int:
            unseen = [0, *backlog.lacking_prediction(db, collection, predictions.id)]
            return int(np.isin(photos, unseen).sum())

        def outlined_since(step: float) -> Bools:
            return np.isin(photos, backlog.outlined_since(db, step))

        folders = training_paths(db, model_key(lexicon.id)) if lexicon else []
        number = backlog.latest_suggested(db, collection)
        general = results.load_lexicon(db, (number,)) if number else None
        detected = bool(general and general.is_detected)
        # Beside a model, suggestions that were tried on a few photos are not spread to the rest.
        most_lacking = len(photos) // 2 if model else len(photos) - 1
        if general and (detected or lacking(general) > most_lacking):
            general = None
        decided = int(np.isin(photos, backlog.decided_since(db, settings.learned_step)).sum())
        learned = settings.learned_photos
        if learned is None:
            learned = known if any(map(library.folder.is_relative_to, folders)) else 0
        # Outlining a photo also decides its words, but is learned in the quicker way.
        outlined = int(outlined_since(settings.learned_step).sum())
        state = _State(
            photos=len(photos),
            undescribed=summary.undescribed,
            unseen=lacking(source) if (source := lexicon or general) else 0,
            known=known,
            taught=max(0, max(decided, known - learned) - outlined),
            outlined=int(outlined_since(settings.outlines_step).sum()),
            has_outlines=bool(summary.finished or outlined_since(-1).any()),
        )
    ways = _ways(state, settings, model, general, detected, can_learn=bool(folders))
    has_suggestions, missing = bool(general or detected), [*filter(is_missing, folders)]
    kind = _with_model(state, bool(folders)) if model else _without_model(state, has_suggestions)
    return UpdatePlan(kind, ways, state.unseen, model, general, detected, missing)


def _suits(library: Library, settings: FolderSettings, model: Path, lexicon: Lexicon) -> bool:
    """Whether the model was chosen for this folder, or knows most of its accepted subjects."""
    if settings.model_file == model.resolve():
        return True
    subjects = [one for one in library.word_tree() if one.is_word and one.kind == "subject"]
    words = set(map(word_key, library.names_of(lexicon)))
    knows = sum(one.accepted for one in subjects if word_key(one.word) in words)
    latest = library.lexicon()
    is_by_suggestions = latest is not None and latest.kind == "suggested"
    return 2 * knows >= sum(one.accepted for one in subjects) and not is_by_suggestions


def _with_model(state: _State, can_learn: bool) -> Kind:
    if 2 * state.unseen > state.photos and not state.outlined:
        return "look"
    enough = max(_WORTH_LEARNING, _WORTH_LEARNING_SHARE * (state.known - state.taught))
    if can_learn and state.taught >= enough:
        return "learn"
    if state.outlined:
        return "outlines"
    return "look" if state.unseen or state.undescribed else "nothing"


def _without_model(state: _State, has_suggestions: bool) -> Kind:
    if has_suggestions:
        if state.unseen:
            return "look"
        return "wizard" if state.known >= _WORTH_LEARNING else "nothing"
    if state.known and 0 < 2 * state.undescribed < state.photos:
        return "look"
    if state.known >= FEWEST_PHOTOS:
        return "wizard"
    return "suggest" if state.photos else "nothing"


def _ways(
    state: _State,
    settings: FolderSettings,
    model: Path | None,
    general: Lexicon | None,
    detected: bool,
    can_learn: bool,
) -> dict[Kind, str]:
    pace = settings.seconds_a_photo or _SECONDS_A_PHOTO
    growth = (_LEARNING_OVERHEAD + state.known) / (
        _LEARNING_OVERHEAD + (settings.learned_photos or 0)
    )
    learning = (settings.seconds_to_learn or _SECONDS_TO_LEARN) * max(1, growth)

    def time_for(photos: int, before: float = 0) -> str:
        new = min(photos, state.undescribed)
        seconds = START_SECONDS + before + pace * (new + CACHED_SHARE * (photos - new))
        return f"It takes about {roughly(seconds)}."

    every = counted(state.photos, "photo")
    then = f"then looks at all {every}. {time_for(state.photos, learning)}"
    ways: dict[Kind, str] = {"nothing": "The words are up to date."}
    if waiting := state.unseen or state.undescribed * bool(model or state.known):
        how = f" with “{model.stem}”" if model else " for general words" * bool(general)
        photos = counted(waiting, "new photo" if waiting <= state.undescribed else "photo")
        ways["look"] = f"Looks at {photos}{how}. {time_for(waiting)}"
    if can_learn:
        work = f"the new words on {counted(state.taught, 'photo')}"
        ways["learn"] = f"Learns from {work if state.taught else 'all your words'}, {then}"
    if model and state.has_outlines:
        work = f"your outlines on {counted(state.outlined, 'photo')}"
        ways["outlines"] = f"Learns from {work if state.outlined else 'the outlines'}, {then}"
    if state.known and not can_learn:
        ways["wizard"] = (
            f"Learns your words from the {counted(state.known, 'photo')} with a caption or a "
            "decision. The next page says how long that takes."
        )
    seconds = START_SECONDS + _SECONDS_A_SUGGESTION * state.photos
    ways["suggest"] = (
        f"Suggests words for {every} with a general model. It takes about {roughly(seconds)}."
    )
    if detected:
        ways["suggest"] += " They take the place of the detector's results."
    if general or detected:
        ways["guesses"] = f"Takes unreviewed suggestions as captions, mistakes included, and {then}"
    return ways
