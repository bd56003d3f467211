"""The folders to learn from, and reading their examples and features."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import groupby
from pathlib import Path

from patchword_core.extraction.extracting import extract
from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.folder.captions.scan import scan_folder
from patchword_core.folder.collections import folder_settings
from patchword_core.images.position import Position
from patchword_core.library import open_library
from patchword_core.library.words import PhotoRecord
from patchword_core.options import CaptionOptions
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.remedies import Message, Remedy
from patchword_core.store.catalog.training_folders import Guesses
from patchword_core.store.stores import Stores
from patchword_core.training.examples import Example, read_examples, read_guesses
from patchword_core.training.fitting import Described
from patchword_core.training.outlined import with_file_outlines


@dataclass(frozen=True)
class TrainingFolder:
    """A folder to learn from. `guesses` is None until its suggestions have been read.

    It was read at the catalog's `step`, when so many of its photos were `known` to have words
    or to be empty.
    """

    folder: Path
    captions: CaptionOptions
    guesses: Guesses | None = None
    step: float = 0.0
    known: int = 0

    @classmethod
    def remembered(cls, stores: Stores, folder: Path) -> "TrainingFolder":
        return cls(folder, folder_settings(stores, folder).captions)


class SourceReader:
    """Collects examples and problems from one folder after another."""

    def __init__(self, stores: Stores, several: bool, progress: Progress) -> None:
        self._stores, self._several, self._progress = stores, several, progress
        self._any_words, self._advice = False, ""
        self.examples: list[Example] = []
        self.positions: dict[tuple[Path, str], Position] = {}
        self.problems: list[Problem] = []

    def add(self, source: TrainingFolder, from_suggestions: bool) -> TrainingFolder:
        """Read a folder, and return it with the guesses that were taken as its captions."""
        scan = scan_folder(
            self._stores, source.folder, source.captions, self._progress, check_pixels=False
        )
        for note in (
            *(f"From {found}." for found in scan.sources),
            *scan.notes,
            *scan.blank_advice,
        ):
            self._progress.note(note)
        for problem in scan.problems:
            self.complain(source.folder, problem.file, problem.reason)
        self._any_words |= bool(scan.captioned)
        self._advice = scan.no_captions_advice
        if from_suggestions and source.guesses is None:
            guesses = read_guesses(self._stores, source.folder, self._progress)
            source = replace(source, guesses=guesses)
        library = open_library(self._stores, source.folder, self._progress, source.captions)
        for file, shot in scan.shots.items():
            if position := next(filter(None, (one.position for one in shot)), None):
                self.positions[library.folder, file] = position
        step = library.latest_step()
        examples = read_examples(library, scan, source.guesses or {})
        self.examples += with_file_outlines(
            self._stores, source.folder, scan, source.captions, examples, self._progress
        )
        known = sum(bool(one.words or one.is_empty) for one in examples if not one.model_labelled)
        return replace(source, step=step, known=known)

    def describe(
        self,
        examples: Sequence[Example],
        extractor: FeatureExtractor,
        workers: int | None,
        keep_patches: Sequence[Example],
    ) -> list[Described]:
        """Extract the examples' features. Files with the same pixels become one example."""
        photos: dict[bytes, Described] = {}
        for folder, group in groupby(examples, lambda example: example.folder):
            by_file = {example.file: example for example in group}
            stream = extract(
                self._stores,
                folder,
                list(by_file),
                extractor,
                workers=workers,
                progress=self._progress,
                keep_patches={one.file for one in keep_patches if one.folder == folder},
            )
            with closing(stream):
                for item in stream:
                    if item.features is None or item.digest is None or item.photo is None:
                        self.complain(folder, item.file, str(item.problem))
                        continue
                    example, features = by_file[item.file], item.features
                    pixels = sha256(features["vector"].tobytes() + features["blobs"].tobytes())
                    if copy := photos.get(pixels.digest()):
                        example = _merged(copy.example, example)
                    photo = Described.of(example, item.digest, item.photo, features)
                    if copy and copy.fingerprint < photo.fingerprint:
                        photo = replace(photo, fingerprint=copy.fingerprint, number=copy.number)
                    photos[pixels.digest()] = photo
        return list(photos.values())

    def why_nothing(self, sources: Sequence[TrainingFolder], from_suggestions: bool) -> str:
        where = ", ".join(str(source.folder) for source in sources)
        if from_suggestions:
            return Message(
                f"No words have been suggested for {where}; run ", Remedy.SUGGEST, " on it first."
            )
        if self._any_words:
            return Message(
                f"The only words in {where} are unreviewed suggestions that Patchword "
                "wrote; review them, or ",
                Remedy.FROM_SUGGESTIONS,
                ".",
            )
        if self.problems:
            first = self.problems[0]
            return Message(
                f"No readable photo in {where} has a caption. {first.file}: ", first.reason
            )
        return Message(f"No captions were found in {where}. ", self._advice)

    def complain(self, folder: Path, file: str, reason: str) -> None:
        self.problems.append(Problem(f"{folder.name}/{file}" if self._several else file, reason))


def _merged(first: Example, second: Example) -> Example:
    if first.model_labelled != second.model_labelled:
        captioned = second if first.model_labelled else first
        if captioned.complete:
            return captioned
    one, other = first.record, second.record
    return replace(
        first,
        record=PhotoRecord(
            tuple(dict.fromkeys(one.caption + other.caption)),
            tuple(dict.fromkeys(one.decisions + other.decisions)),
            one.given_again | other.given_again,
            one.blank or other.blank,
            one.emptied or other.emptied,
        ),
        outlines=tuple(dict.fromkeys(first.outlines + second.outlines)),
        outline_files=first.outline_files + second.outline_files,
        complete=first.complete or second.complete,
        exhaustive=first.exhaustive or second.exhaustive,
        model_labelled=first.model_labelled or second.model_labelled,
    )
