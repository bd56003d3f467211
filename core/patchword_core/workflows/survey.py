"""What one folder offers to training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from patchword_core.folder.captions.scan import Scan, ScannedPhoto, scan_folder
from patchword_core.folder.collections import folder_settings, remember_captions
from patchword_core.library import open_library
from patchword_core.options import CaptionOptions
from patchword_core.progress import Progress
from patchword_core.store.catalog.folder_settings import stored_settings
from patchword_core.store.stores import Stores
from patchword_core.training.examples import Example, read_examples
from patchword_core.training.outlined import with_file_outlines
from patchword_core.training.recommendation import Material
from patchword_core.vocabulary.renames import WordChoices


@dataclass(frozen=True)
class Survey:
    """What a folder offers to training. `examples` are its photos with words.

    The user has said of the `marked` files that they show nothing. The folder `had_options` if
    it has been trained from, or its caption options have been set.
    """

    folder: Path
    options: CaptionOptions
    scan: Scan
    examples: tuple[Example, ...]
    marked: tuple[str, ...]
    choices: WordChoices
    had_options: bool

    def with_blanks(self, empty: bool) -> "Survey":
        """The survey with another meaning for blank captions. Nothing need be read again."""
        options = replace(self.options, blank_is_empty=empty)
        return replace(self, options=options, scan=replace(self.scan, blank_is_empty=empty))

    @cached_property
    def photos(self) -> list[ScannedPhoto]:
        """All that training would describe: the examples, and the empty ones."""
        files = (*(example.file for example in self.examples), *self.marked, *self.scan.empty)
        return [self.scan.shots[file][0] for file in dict.fromkeys(files)]

    @cached_property
    def reviewed(self) -> int:
        """The number of photos whose words all come from the user's review."""
        return sum(not (example.complete or example.record.caption) for example in self.examples)

    @cached_property
    def unreadable(self) -> int:
        return sum(photo.problem is not None for photo in self.scan.photos)

    @cached_property
    def uncaptioned(self) -> int:
        used = {example.file for example in self.examples}
        return sum(
            photo.problem is None and photo.file not in used and photo.twin_of not in used
            for photo in self.scan.photos
        )


def survey_folder(
    stores: Stores, folder: Path, options: CaptionOptions | None, progress: Progress
) -> Survey:
    """Survey a folder. Options that work are remembered for it, where training finds them."""
    chosen = options or folder_settings(stores, folder).captions
    scan = scan_folder(stores, folder, chosen, progress)
    library = open_library(stores, folder, progress, chosen)
    with stores.catalog.reading() as db:
        had_options = "captions" in stored_settings(db, library.place(db))
    known = read_examples(library, scan, {})
    known = with_file_outlines(stores, folder, scan, chosen, known, progress)
    if options is not None:
        remember_captions(stores, folder, options)
    examples = tuple(example for example in known if example.words and not example.is_empty)
    marked = tuple(example.file for example in known if example.is_empty and example.record.emptied)
    return Survey(folder, chosen, scan, examples, marked, library.word_choices(), had_options)


def material_of(surveys: Sequence[Survey], for_regions: bool) -> Material:
    photos = [photo for survey in surveys for photo in survey.photos]
    examples = [example for survey in surveys for example in survey.examples]
    outlines = [example.every_outline for example in examples if example.is_outlined]
    return Material(photos, len(photos) - len(examples), outlines, for_regions)
