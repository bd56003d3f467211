"""What a folder's photos are known to show: captions, with the user's decisions applied."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from patchword_core.progress import Progress
from patchword_core.words import word_key
from patchword_core.workflows.library import Evidence, Library, SegmentDecision
from patchword_core.workflows.scan import Scan
from patchword_core.workflows.written import Written, read_written

# For each file, words that a model guessed and that the user asked to have taken as captions.
Guesses = Mapping[str, Sequence[str]]


@dataclass(frozen=True, slots=True)
class Example:
    """A `complete` example lacks every word that it does not list; any other leaves them open."""

    folder: Path
    file: str
    words: tuple[str, ...]
    rejected: tuple[str, ...] = ()
    segments: tuple[SegmentDecision, ...] = ()
    complete: bool = True
    model_labelled: bool = False


def captions_of(folder: Path, scan: Scan, progress: Progress) -> dict[str, tuple[str, ...]]:
    """The scan's captions, less the unreviewed suggestions that Patchword itself wrote."""
    written = _written(folder, scan, progress)
    captions = {
        photo.file: _without(photo.words, written[photo.file].guesses) for photo in scan.captioned
    }
    return {file: words for file, words in captions.items() if words}


def read_evidence(folder: Path, progress: Progress) -> dict[str, Evidence]:
    library = Library(folder)
    library.recognise(progress)
    return library.evidence()


def examples_of(
    folder: Path, scan: Scan, evidence: Mapping[str, Evidence], guesses: Guesses, progress: Progress
) -> list[Example]:
    """Decisions win over a caption, and a caption over guesses. A RAW+JPEG pair is one example."""
    written = _written(folder, scan, progress)
    captions = {photo.file: photo.words for photo in scan.captioned}
    examples = []
    for file, photos in scan.shots.items():
        decided = [evidence[one.file] for one in photos if one.file in evidence]
        accepted = tuple(word for one in decided for word in one.accepted)
        rejected = tuple(word for one in decided for word in one.rejected)
        caption = _without(captions.get(file, ()), written[file].guesses)
        # A word that was accepted and then written out says nothing of the words left open.
        caption = _without(caption, written[file].words.intersection(map(word_key, accepted)))
        guessed = () if caption else tuple(guesses.get(file, ()))
        words = _without((*caption, *guessed, *accepted), rejected)
        if words or rejected:
            examples.append(
                Example(
                    folder,
                    file,
                    words,
                    rejected,
                    tuple(segment for one in decided for segment in one.segments),
                    complete=bool(caption or guessed),
                    model_labelled=bool(_without(guessed, accepted + rejected)),
                )
            )
    return examples


def _written(folder: Path, scan: Scan, progress: Progress) -> dict[str, Written]:
    """For each readable photo, with its RAW twin's."""
    found = read_written(folder, [photo.file for photo in scan.photos if photo.words], progress)
    pooled = {file: Written() for file in scan.shots}
    for file, photos in scan.shots.items():
        for photo in photos:
            if one := found.get(photo.file):
                pooled[file].add(one.words, one.guesses)
    return pooled


def _without(words: Sequence[str], unwanted: Iterable[str]) -> tuple[str, ...]:
    keys = set(map(word_key, unwanted))
    return tuple(word for word in dict.fromkeys(words) if not keys or word_key(word) not in keys)
