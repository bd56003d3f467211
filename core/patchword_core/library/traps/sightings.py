"""Sightings: each word of each photo, with its site, its time and how many are seen."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from patchword_core.arrays import Bools
from patchword_core.errors import UnreadableFile
from patchword_core.folder.captions.photo_info import PhotoInfo
from patchword_core.folder.stamps import version_of
from patchword_core.images.clips import open_clip
from patchword_core.images.formats import is_clip
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.index.word_table import WordTable
from patchword_core.library.objects import PhotoObject, predicted_objects, unanswered
from patchword_core.outlines.geometry.outline import Outline
from patchword_core.progress import Progress
from patchword_core.store.cache import Cache
from patchword_core.store.catalog import results
from patchword_core.store.catalog.decisions import Decision, decisions_of
from patchword_core.store.catalog.outlines import outlines_of
from patchword_core.store.database import chunks
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import cleaned, word_key

CountedBy = Literal["user", "caption", "outlines", "model"]
# By a name's key, how many are seen and who says so.
_Numbers = dict[str, tuple[int, CountedBy]]


class Sighting(NamedTuple):
    """One word of one photo. `time` is by the camera's clock, and a clip lasts some `seconds`."""

    file: str
    site: str
    word: str
    is_accepted: bool
    time: float | None
    seconds: float = 0.0
    individuals: int | None = None
    counted_by: CountedBy | None = None

    @property
    def is_count_guessed(self) -> bool:
        return self.counted_by == "model"


def read_sightings(
    cache: Cache,
    folder: FolderFiles,
    table: WordTable,
    among: Bools,
    accepted_only: bool,
    progress: Progress,
) -> Iterator[Sighting]:
    """The sightings in some rows. The words come from the index, and no photo's view is made."""
    words: defaultdict[int, dict[str, bool]] = defaultdict(dict)
    for is_accepted in (True,) if accepted_only else (False, True):
        rows, numbers = table.pairs(among, accepted=is_accepted)
        for row, number in zip(rows.tolist(), numbers.tolist(), strict=True):
            words[row][table.spellings[number]] = is_accepted
    progress.stage("Counting", len(words), "photos")
    times = [None if math.isnan(time) else time for time in folder.capture_times().tolist()]
    for some in map(list, chunks(sorted(words))):
        headers = folder.headers.at(some)
        counted = _numbers(folder, some, headers, words, accepted_only)
        for row, header, own in zip(some, headers, counted, strict=True):
            file, time, site = folder.files[row], times[row], header.site(folder.files[row])
            seconds = _length(cache, folder.recogniser.folder / file) if is_clip(file) else 0.0
            for word, is_accepted in words[row].items():
                count, by = own.get(word_key(word), (None, None)) if own else (None, None)
                yield Sighting(file, site, word, is_accepted, time, seconds, count, by)
        progress.advance(len(some))


def _numbers(
    folder: FolderFiles,
    rows: list[int],
    headers: Sequence[PhotoInfo],
    words: Mapping[int, Mapping[str, bool]],
    accepted_only: bool,
) -> Iterator[_Numbers]:
    """Each row's numbers: the user's, or else a label file's, or else those of its objects."""
    photos = folder.photos[rows].tolist()
    with folder.catalog.reading() as db:
        naming, decided = folder.naming(db), decisions_of(db, photos)
        outlines = outlines_of(db, photos)
        guesses = {
            photo: predicted_objects(found, frame, naming.lexicon(db, key).named.words)
            for photo, key, found, frame in results.objects_of(db, () if accepted_only else photos)
        }
        listed = (photo for photo, header in zip(photos, headers, strict=True) if header.origin)
        # Most photos have nothing that could give a number.
        renames = naming.renames_for(db, [*{*listed, *decided, *outlines, *guesses}])
    for row, photo, header in zip(rows, photos, headers, strict=True):
        its, numbers = renames.get(photo), _Numbers()
        if its:
            objects = outlines.get(photo, ()), guesses.get(photo, ())
            numbers = _of_objects(*objects, words[row], its)
            numbers |= _stated(header, decided[photo].values(), its)
        yield numbers


def _stated(header: PhotoInfo, decided: Iterable[Decision], renames: Renames) -> _Numbers:
    """The numbers that people have given. Those of words that were merged add up."""
    listed, given = Counter[str](), Counter[str]()
    for word, count in header.origin.counts if header.origin else ():
        listed[word_key(renames.name(cleaned(word)))] += count
    for one in decided:
        if one.individuals and not renames.is_removed(one.word, one.made):
            given[word_key(renames.name(one.word))] += one.individuals
    numbers: _Numbers = {key: (count, "caption") for key, count in listed.items() if count}
    return numbers | {key: (count, "user") for key, count in given.items()}


def _of_objects(
    outlines: Sequence[Outline],
    guesses: Sequence[PhotoObject],
    words: Mapping[str, bool],
    renames: Renames,
) -> _Numbers:
    """The numbers of a photo's objects. `words` tells which of its words are accepted."""
    if not (outlines or guesses):
        return {}
    drawn = [
        replace(one, word=one.word and renames.name(one.word))
        for one in outlines
        if one.kind != "answer" and not (one.word and renames.is_removed(one.word, one.made))
    ]
    own = Counter(word_key(one.word) for one in drawn if one.word and one.is_object)
    found = Counter(word_key(one.word) for one in unanswered(guesses, drawn))
    accepted = [word_key(word) for word, is_accepted in words.items() if is_accepted]
    if len(accepted) == 1 and found and not (own or found[accepted[0]]):
        # The model found the animals, and called them "animal" or by the wrong species.
        found[accepted[0]] = max(found.values())
    return {
        key: (count, "model" if found[key] else "outlines") for key, count in (own + found).items()
    }


def _length(cache: Cache, clip: Path) -> float:
    """A clip's seconds, or 0 if it cannot be read just now."""
    key = f"clip-length:{clip!r}:{version_of(clip)}"
    if kept := cache.rows(key):
        return float(kept[0])
    with suppress(UnreadableFile), open_clip(clip) as opened:
        cache.put_rows(key, [opened.seconds])
        return opened.seconds
    return 0.0
