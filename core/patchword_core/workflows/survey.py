"""What one folder offers to training."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from patchword_core.catalog.stores import Stores
from patchword_core.files.captions.options import CaptionOptions
from patchword_core.progress import Progress
from patchword_core.scanning.scan import Scan, scan_folder
from patchword_core.training.examples import Example, read_examples
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.workflows.word_choices import follow_moves, word_choices


@dataclass(frozen=True)
class Survey:
    """`examples` are the photos with words, once the user's decisions are applied."""

    scan: Scan
    examples: tuple[Example, ...]
    choices: WordChoices

    @cached_property
    def reviewed(self) -> int:
        """Photos whose words all come from the user's review."""
        return sum(not example.complete for example in self.examples)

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
    """Options that work are remembered for the folder, which is where training finds them."""
    follow_moves(stores, folder)
    scan = scan_folder(stores, folder, options or stores.settings.caption_options(folder), progress)
    if options is not None:
        stores.settings.remember_caption_options(folder, options)
    known = read_examples(stores, folder, scan, {}, progress)
    examples = tuple(example for example in known if example.words)
    return Survey(scan, examples, word_choices(stores, folder))
