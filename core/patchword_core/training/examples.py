"""What a folder's photos are known to show: captions, with the user's decisions applied."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from patchword_core.library import Evidence, Library, SegmentDecision
from patchword_core.progress import Progress
from patchword_core.scanning.scan import Scan
from patchword_core.scanning.written_words import Written, read_written
from patchword_core.vocabulary.spelling import word_key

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
    return {file: words for file, (words, _) in _captions(folder, scan, progress).items() if words}


def read_evidence(folder: Path, progress: Progress) -> dict[str, Evidence]:
    library = Library(folder)
    library.recognise(progress)
    return library.evidence()


def examples_of(
    folder: Path, scan: Scan, evidence: Mapping[str, Evidence], guesses: Guesses, progress: Progress
) -> list[Example]:
    """Decisions win over a caption, and a caption over guesses. A RAW+JPEG pair is one example."""
    captions = _captions(folder, scan, progress)
    examples = []
    for file, photos in scan.shots.items():
        decided = [evidence[one.file] for one in photos if one.file in evidence]
        accepted = tuple(word for one in decided for word in one.accepted)
        rejected = tuple(word for one in decided for word in one.rejected)
        caption, written = captions.get(file, ((), set()))
        # A word that was accepted and then written out says nothing of the words left open.
        caption = _without(caption, written.intersection(map(word_key, accepted)))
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


def _captions(
    folder: Path, scan: Scan, progress: Progress
) -> dict[str, tuple[tuple[str, ...], set[str]]]:
    """Each captioned photo's own words, and the keys of those that Patchword wrote out."""
    by_file = {photo.file: photo.by_source for photo in scan.photos if photo.by_source}
    found, captions = read_written(folder, by_file, progress), {}
    for file in scan.captioned:
        files = [photo.file for photo in scan.shots[file] if photo.by_source]
        # A RAW+JPEG pair may share its sidecar.
        shared = Written()
        for one in files:
            shared.add(found[one].words, found[one].guesses)
        words = (
            replace(shared, exports=found[one].exports).without_guesses(by_file[one])
            for one in files
        )
        captions[file] = tuple(dict.fromkeys(chain(*words))), shared.words
    return captions


def _without(words: Sequence[str], unwanted: Iterable[str]) -> tuple[str, ...]:
    keys = set(map(word_key, unwanted))
    return tuple(word for word in dict.fromkeys(words) if not keys or word_key(word) not in keys)
