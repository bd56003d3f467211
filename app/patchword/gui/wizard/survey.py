"""What one folder offers to training. No Qt."""

from dataclasses import dataclass
from pathlib import Path

from patchword_core.progress import Progress
from patchword_core.words import word_key
from patchword_core.workflows.caption_options import CaptionOptions
from patchword_core.workflows.library import Library
from patchword_core.workflows.preferences import caption_options, remember_caption_options
from patchword_core.workflows.scan import Scan, scan_folder


@dataclass(frozen=True, slots=True)
class Example:
    folder: Path
    file: str
    words: tuple[str, ...]


@dataclass(frozen=True)
class Survey:
    """`examples` have the user's decisions applied; `reviewed` of them have no caption."""

    scan: Scan
    examples: tuple[Example, ...]
    reviewed: int

    @property
    def unreadable(self) -> int:
        return sum(photo.problem is not None for photo in self.scan.photos)

    @property
    def uncaptioned(self) -> int:
        used = {example.file for example in self.examples}
        return sum(
            photo.problem is None and photo.file not in used and photo.twin_of not in used
            for photo in self.scan.photos
        )


def survey_folder(folder: Path, options: CaptionOptions | None, progress: Progress) -> Survey:
    """Options that work are remembered for the folder, which is where training finds them."""
    scan = scan_folder(folder, options or caption_options(folder), progress)
    if options is not None:
        remember_caption_options(folder, options)
    library = Library(folder)
    library.recognise(progress)
    readable = {photo.file for photo in scan.photos if photo.problem is None}
    captions = {photo.file: photo.words for photo in scan.captioned}
    words = dict(captions)
    for file, decided in library.evidence().items():
        if file in readable:
            rejected = set(map(word_key, decided.rejected))
            given = (*captions.get(file, ()), *decided.accepted)
            words[file] = tuple(word for word in given if word_key(word) not in rejected)
    examples = tuple(Example(folder, file, found) for file, found in words.items() if found)
    return Survey(scan, examples, sum(example.file not in captions for example in examples))
