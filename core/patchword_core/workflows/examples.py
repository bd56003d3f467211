"""What a folder's photos are known to show: captions, with the user's decisions applied."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from patchword_core.catalog.keyword_journal import KeywordJournal
from patchword_core.progress import Progress
from patchword_core.words import word_key
from patchword_core.workflows.library import Evidence, Library, SegmentDecision
from patchword_core.workflows.scan import Scan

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


def captions_of(folder: Path, scan: Scan) -> dict[str, tuple[str, ...]]:
    """The scan's captions, less the unreviewed keywords that Patchword itself wrote."""
    written = KeywordJournal().guesses(folder.resolve())
    captions = {
        photo.file: _without(photo.words, written.get(photo.file, ())) for photo in scan.captioned
    }
    return {file: words for file, words in captions.items() if words}


def read_evidence(folder: Path, progress: Progress) -> dict[str, Evidence]:
    library = Library(folder)
    library.recognise(progress)
    return library.evidence()


def examples_of(
    folder: Path, scan: Scan, evidence: Mapping[str, Evidence], guesses: Guesses
) -> list[Example]:
    """Decisions win over a caption, and a caption over guesses."""
    captions, examples = captions_of(folder, scan), []
    undecided = Evidence((), (), (), ())
    for photo in scan.photos:
        decided = evidence.get(photo.file, undecided)
        caption = captions.get(photo.file, ())
        guessed = () if caption or photo.twin_of else tuple(guesses.get(photo.file, ()))
        words = _without((*caption, *guessed, *decided.accepted), decided.rejected)
        if not photo.problem and (words or decided.rejected):
            examples.append(
                Example(
                    folder,
                    photo.file,
                    words,
                    decided.rejected,
                    decided.segments,
                    complete=bool(caption or guessed),
                    model_labelled=bool(_without(guessed, decided.accepted + decided.rejected)),
                )
            )
    return examples


def _without(words: Sequence[str], unwanted: Iterable[str]) -> tuple[str, ...]:
    keys = set(map(word_key, unwanted))
    return tuple(word for word in dict.fromkeys(words) if not keys or word_key(word) not in keys)
