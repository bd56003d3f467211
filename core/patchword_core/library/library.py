"""The state of one folder, which the window and the commands share."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.errors import Cancelled, PatchwordError, UnreadableFile
from patchword_core.folder.captions.folder_state import FolderState
from patchword_core.folder.captions.photo_info import PhotoInfo
from patchword_core.folder.listing import list_folder
from patchword_core.images.formats import is_clip
from patchword_core.library import inbox, outlining, reviewing
from patchword_core.library.brief_views import read_brief_views, read_scores
from patchword_core.library.counts import Counts, count_words, known_rows
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.folder_vectors import FolderVectors
from patchword_core.library.inbox import FilesByWord, Inbox
from patchword_core.library.index.offers import Offer
from patchword_core.library.index.word_index import WordIndex
from patchword_core.library.index.word_table import WordCount, WordTable
from patchword_core.library.index.word_tree import Branch, word_tree
from patchword_core.library.naming import NamedLexicon, Naming
from patchword_core.library.pair_counts import PairCounts, count_pairs
from patchword_core.library.reviewing import Change
from patchword_core.library.search import likeness
from patchword_core.library.search.browsing import Scope, Tiles, folded, in_order, in_scope
from patchword_core.library.search.likeness import Candidates, Ranked
from patchword_core.library.search.searching import (
    FileNames,
    Found,
    Phrases,
    RankedFiles,
    Show,
    search,
)
from patchword_core.library.stacks import Stacks
from patchword_core.library.summary import Summary, draw_sample, read_spot_check, summarise
from patchword_core.library.traps.bursts import Burst, clearness, read_burst
from patchword_core.library.traps.sightings import Sighting, read_sightings
from patchword_core.library.view import PhotoView
from patchword_core.library.view_reading import read_views
from patchword_core.library.words import PhotoRecord, ReviewedWord, read_records
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.outline import Outline, ShapeSource
from patchword_core.predictions import Lexicon, check_generosity
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.remedies import Message
from patchword_core.store.catalog import collections
from patchword_core.store.catalog.collections import Place
from patchword_core.store.catalog.decisions import Edits, How
from patchword_core.store.catalog.folder_settings import (
    FolderSettings,
    read_settings,
    write_settings,
)
from patchword_core.store.catalog.outlines import finished_among, outlines_of
from patchword_core.store.catalog.words import (
    ChoiceEdit,
    applied_removals,
    subfolders_with_choices,
    word_choices,
)
from patchword_core.store.database import Connection, UnusableDatabase, chunks
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import Renames, WordChoices
from patchword_core.vocabulary.rewording import Rewording
from patchword_core.vocabulary.spelling import word_key

_VIEWS_AT_ONCE = 50
CLIPS_HAVE_NO_OUTLINES = "A clip takes words, but no outlines, which would fit only one frame."
_EVERYWHERE = Scope()


class Library:
    """An open folder. Any thread may use it, and sees what other threads and processes have saved.

    Opening only lists the folder. The methods that take a `progress` read files, and the first
    question about the whole folder builds an index. `contents` also tells what the listing had to
    pass over.
    """

    def __init__(self, stores: Stores, folder: Path) -> None:
        self.stores = stores
        self._files = FolderFiles(stores, folder)
        self._index = WordIndex(stores, self._files)
        self._names, self._stacks = FileNames(self._files.files), Stacks(stores.cache, self._files)
        self.folder = self._files.recogniser.folder
        self.files, self.contents = self._files.files, self._files.contents
        self.settings = self.read_settings()

    def read_settings(self) -> FolderSettings:
        """The folder's settings now. `settings` has them as they were last read or set here."""
        with self.stores.catalog.reading() as db:
            self.settings = read_settings(db, self._files.place(db))
        return self.settings

    def remember(self, **values: Any) -> None:
        """Set some fields of the folder's settings."""
        with self.stores.catalog.writing(durable=True) as db:
            write_settings(db, place := self._files.place(db), **values)
            self.settings = read_settings(db, place)

    @property
    def generosity(self) -> float:
        return self.settings.generosity

    @generosity.setter
    def generosity(self, value: float) -> None:
        check_generosity(value)
        self.remember(generosity=value)

    def place(self, db: Connection) -> Place:
        return self._files.place(db)

    def take_notices(self) -> list[str]:
        """What has become of the folder's work unasked, as by a copy or a crop."""
        with self.stores.catalog.reading() as db:
            if not collections.has_notices(db, self.place(db).collection):
                return []
        with self.stores.catalog.writing() as db:
            return collections.take_notices(db, self.place(db).collection)

    def tell_notices(self, progress: Progress) -> None:
        for notice in self.take_notices():
            progress.note(notice)

    def path(self, file: str) -> Path:
        return self.folder / file

    def photo_ids(self) -> Ints:
        """The catalog's number for each readable file, or 0 where it has yet to read the file."""
        return self.photos()[self._files.readable()]

    def latest_step(self) -> float:
        with self.stores.catalog.reading() as db:
            return collections.latest_step(db)

    def digests(self, files: Sequence[str]) -> dict[str, str]:
        return self._files.recogniser.digests(files, Progress())

    def photos(self) -> Ints:
        """Each file's photo in the catalog, or 0 if it has not been read. No file is looked at."""
        self._files.catch_up()
        return np.where(self._files.images, self._files.photos, 0)

    def find(self, typed: str) -> str:
        return self._files.find(typed)

    def recognise(
        self, progress: Progress | None = None, state: FolderState | None = None
    ) -> list[int | None]:
        """Find the results and decisions of files that were moved, copied or rewritten.

        Returns each file's photo, where the catalog knows it.
        """
        progress = progress or Progress()
        self._files.recognise(state or FolderState(self.folder, self.contents, progress), progress)
        return [photo or None for photo in self.photos().tolist()]

    def identify(self, file: str) -> int | None:
        """The photo of a file as it is now, if it is readable. Its regions follow any turn."""
        with suppress(UnreadableFile):
            return self._files.recogniser.identify(file)
        return None

    def read_captions(
        self,
        options: CaptionOptions | None = None,
        progress: Progress | None = None,
        state: FolderState | None = None,
    ) -> None:
        """Read the folder's captions, whose words count as accepted, and any detector's results."""
        if not self.files:
            return
        progress = progress or Progress()
        chosen = options or self.read_settings().captions
        progress.stage("Looking for captions")
        try:
            state = state or FolderState(self.folder, list_folder(self.folder, progress), progress)
            source = self._files.header_source(state, chosen)
            self._files.set_headers((kept := source.kept()) or source.read(progress))
            if not kept:
                self._files.store_capture_times()
            if chosen == self.settings.captions:
                self._apply_removals(progress)
            if source.detector_files:
                # Slow to import, and most folders have no such file.
                from patchword_core.library.detections import take_in_detections

                take_in_detections(self.stores.cache, self._files, source.detector_files, progress)
        except PatchwordError as error:
            if options is not None or isinstance(error, Cancelled | UnusableDatabase):
                raise
            progress.note(Message("The folder's captions are left out. ", error))

    def recall_captions(self, progress: Progress) -> None:
        """Take the captions now if no file need be opened, so as not to index without them."""
        # Reading the captions will report whatever is wrong.
        with suppress(PatchwordError):
            state = FolderState(self.folder, self.contents, progress)
            options = self.settings.captions
            if kept := self._files.header_source(state, options).kept():
                self._files.set_headers(kept)

    def photo(self, file: str, *, taught: bool = True) -> PhotoView:
        """One file's view. Unless `taught`, it has no lessons and need not wait for the index."""
        teach = self._index.taught if taught else None
        return read_views(self._files, [file], self.generosity, teach)[0]

    def views(
        self, files: Sequence[str] | None = None, progress: Progress | None = None
    ) -> Iterator[PhotoView]:
        """The views of some files or all, advancing the caller's stage by one for each."""
        for some in chunks(self.files if files is None else files, _VIEWS_AT_ONCE):
            for view in read_views(self._files, some, self.generosity, self._index.taught):
                yield view
                if progress is not None:
                    progress.advance()

    def brief_views(
        self, files: Sequence[str], progress: Progress, with_distributions: bool = False
    ) -> Iterator[PhotoView]:
        """As `views`, and much quicker, for a pass over many photos.

        They may have no scores but those of their `words`. Unless `with_distributions`, their
        segments may have only their names.
        """
        parts = self._files, self._index, files, self.generosity, with_distributions
        for view in read_brief_views(*parts, self.views):
            yield view
            progress.advance()

    def scores(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The score of each (file, word) that is not settled, which a brief view may lack."""
        return read_scores(self._files, self._index, self._table(), pairs)

    def views_by_subfolder(
        self, files: Sequence[str] | None, progress: Progress
    ) -> Iterator[PhotoView]:
        """The files' brief views, each under its subfolder's own word choices if it has any."""
        left = self.files if files is None else files
        with self.stores.catalog.reading() as db:
            place = self.place(db)
            namings = {
                os.fsdecode(below.subfolder.removeprefix(place.subfolder)): Naming(
                    word_choices(db, below), applied_removals(db, below)
                )
                for below in subfolders_with_choices(db, place)
            }
        for subfolder, naming in reversed(namings.items()):
            for some in chunks(
                [file for file in left if file.startswith(subfolder)], _VIEWS_AT_ONCE
            ):
                yield from read_views(self._files, some, self.generosity, None, naming)
                progress.advance(len(some))
            left = [file for file in left if not file.startswith(subfolder)]
        yield from self.brief_views(left, progress)

    def records(self) -> Iterator[tuple[str, PhotoInfo, PhotoRecord, list[Outline]]]:
        """Each file with its header, its record and its stored outlines, before any renames."""
        self._files.catch_up()
        for files in chunks(self.files):
            rows = self._files.rows(files)
            photos, headers = self._files.photos[rows].tolist(), self._files.headers.at(rows)
            with self.stores.catalog.reading() as db:
                records = read_records(db, photos, headers, self._files.naming(db))
                outlines = outlines_of(db, photos)
            yield from zip(
                files, headers, records, (outlines[photo] for photo in photos), strict=True
            )

    def capture_times(self) -> Floats:
        """Each file's capture time: seconds since 1970 by the camera's clock, or NaN."""
        return self._files.capture_times()

    def stars(self, file: str) -> int:
        """The rating that the captions were read with: 0 to 5, or -1. It waits for nothing."""
        files = self._files
        return int(files.headers.stars[files.rows([file])[0]]) if file in files else 0

    def vectors(self, kind: str) -> tuple[Floats, Ints]:
        """The matrix of an extractor's `vector_key`, and each file's row in it or NO_ROW."""
        self._table()
        return self.stores.vectors(kind).load(self._files.images)

    def photo_vectors(self) -> FolderVectors:
        return self._index.vectors()

    def undescribed(self) -> list[str]:
        """The readable files that have no vector, and so take no part in lessons or stacks."""
        described = self.photo_vectors().described
        return self._files.named(np.flatnonzero(self._files.readable() & ~described))

    def lexicon(self) -> Lexicon | None:
        """The lexicon of the latest run on this folder, or the trained one if it has both kinds."""
        lexicon = self._table().lexicon
        return lexicon and lexicon.own

    def vocabulary(self) -> list[str]:
        return sorted(self._table().spellings.values(), key=word_key)

    def source_words(self) -> set[str]:
        """The words, before any renames, that the captions and the latest predictions spell."""
        lexicon = self._index.latest_lexicon()
        return {*self._files.headers.words, *(lexicon.originals if lexicon else ())}

    def spelling(self) -> Callable[[str], str]:
        """A function that spells a word as the vocabulary does. Sources may differ in case."""
        spellings = {word_key(word): word for word in self.vocabulary()}
        return lambda word: spellings.get(word_key(word), word)

    def word_counts(self, scope: Scope = _EVERYWHERE) -> list[WordCount]:
        return self._table().within(self._within(scope)).counts()

    def pair_counts(self, words: Sequence[str], pairs: Ints) -> PairCounts:
        """How many photos have each of the words, and both words of each pair of positions."""
        return count_pairs(self._table(), words, pairs)

    def word_tree(self, scope: Scope = _EVERYWHERE) -> list[Branch]:
        return word_tree(self._table(), self.renames(), self._within(scope))

    def renames(self) -> Renames:
        """The renames that hold for the photos of the latest run."""
        lexicon = self._index.latest_lexicon()
        return lexicon.renames if lexicon else Renames.of(self.word_choices())

    def word_choices(self) -> WordChoices:
        with self.stores.catalog.reading() as db:
            return self._files.naming(db).choices

    def reword(self, change: Callable[[Rewording], object]) -> Change:
        """Rename, merge, move or remove words throughout the folder, as one step."""
        self._know_photos()
        done = reviewing.reword(self._files, self._table(), self._index.latest_lexicon(), change)
        is_removal = any(edit.after and edit.after.removed for edit in done.choices)
        if is_removal and (root := self.collection_root()) != self.folder:
            # It must meet the whole collection's captions now, before any gains the word.
            open_library(self.stores, root)
        if self._files.has_captions:
            self._apply_removals(Progress())
        return done

    def note_synced(self, progress: Progress) -> None:
        """After a sync, let the removed words that it took from the files be given anew."""
        if self.word_choices().removed:
            self.recognise(progress)
            self.read_captions(progress=progress)
            reviewing.note_synced(self._files)

    def collection_root(self) -> Path:
        """The folder of the collection that this one is, or is part of."""
        with self.stores.catalog.reading() as db:
            return collections.as_path(self.place(db).root)

    def take_over(
        self, files: Mapping[int, str], edits: Edits, choices: Sequence[ChoiceEdit]
    ) -> Change:
        """Save work that was done elsewhere, as one step. `files` has a file for each photo."""
        return reviewing.take_over(self._files, files, edits, choices)

    def summary(self) -> Summary:
        return summarise(self._files, self._table(), self.photo_vectors(), self.generosity)

    def summaries(self, files: Sequence[str]) -> list[tuple[ReviewedWord, ...]]:
        return self._index.words(self._files.rows(files), self.generosity)

    def known(self, accepted_only: bool = False) -> list[str]:
        """The files that a caption, the user or else a model says anything about."""
        return self._files.named(np.flatnonzero(known_rows(self._table(), accepted_only)))

    def counts(self, files: Sequence[str], accepted_only: bool = False) -> Counts:
        """How many of the files have each word, by subfolder."""
        table = self._table()
        check = read_spot_check(self._files, table, self.generosity)
        return count_words(self.files, table, self._readable(files), accepted_only, check)

    def sightings(
        self, files: Sequence[str], accepted_only: bool = False, progress: Progress | None = None
    ) -> list[Sighting]:
        """Each word of each of the files, with its site, its time and how many are seen."""
        parts = self._files, self._table(), self._readable(files)
        return [*read_sightings(self.stores.cache, *parts, accepted_only, progress or Progress())]

    def search(self, query: str, show: Show = "all", phrases: Phrases | None = None) -> Found:
        return search(self._files, self._table(), self.renames(), self._names, query, show, phrases)

    def suggestions(self, word: str) -> RankedFiles:
        """The photos where the word awaits a decision, best first."""
        table = self._table()
        return RankedFiles(self._files, *table.suggestions(table.numbers.get(word_key(word), -1)))

    def rare_suggestions(self, most: int, scope: Scope = _EVERYWHERE) -> FilesByWord:
        """The suggestions of the words that have no more than `most`."""
        table = self._table()
        rows, words, scores = table.suggested(self._within(scope))
        rare = np.bincount(words)[words] <= most
        return inbox.by_word(self._files, table, rows[rare], words[rare], scores[rare])

    def offer(self, word: str, scope: Scope = _EVERYWHERE) -> Offer | None:
        """The next day, place or folder of photos that are offered an event or a place."""
        return self._index.offer(self._table().numbers.get(word_key(word), -1), self._within(scope))

    def candidates(self, word: str, limit: int, scope: Scope = _EVERYWHERE) -> Candidates:
        """The undecided photos that are likeliest to show the word, suggested or not."""
        if word_key(word) not in self._table().numbers:
            return Candidates([], [])
        ranking, decisions = self._index.ranking(word)
        return Candidates(
            likeness.best(self.files, *ranking, self._within(scope), limit),
            likeness.latest_verdicts(decisions),
            self.shortage(word, is_decided=bool(decisions)),
        )

    def shortage(self, word: str, *, is_decided: bool = True) -> str:
        """A sentence that says that the word has too few examples to be learned, or else ""."""
        return likeness.shortage(self._table(), self.renames(), word, is_decided=is_decided)

    def similar(self, files: Sequence[str], limit: int, scope: Scope = _EVERYWHERE) -> Ranked:
        """The other photos that are most like these."""
        return likeness.like_files(
            self._files, self.photo_vectors(), files, self._within(scope), limit
        )

    def similar_to(self, vector: Floats, limit: int, scope: Scope = _EVERYWHERE) -> Ranked:
        """The photos that are most like a unit vector of the folder's kind."""
        return likeness.most_like(
            self.files, self.photo_vectors(), vector[None], self._within(scope), limit
        )

    def tiles(
        self,
        files: Sequence[str],
        scope: Scope,
        progress: Progress | None = None,
        *,
        whole: bool = False,
    ) -> Tiles:
        """The tiles of those `files` that are in the scope, as it lays them out.

        A `whole` stack also has its frames that are not among the files.
        """
        if scope == _EVERYWHERE:
            return Tiles(files if isinstance(files, list) else list(files))
        rows = np.array(self._files.rows(files), int)
        rows = in_order(rows[self._within(scope)[rows]], self.capture_times, scope.order)
        if not scope.stacked:
            return folded(self.files, rows, None)
        vectors, table = self.photo_vectors(), self._table()
        stacks = self._stacks.labels(vectors, table, scope.bursts, progress or Progress())
        if whole:
            rows = np.r_[rows, np.setdiff1d(np.flatnonzero(np.isin(stacks, stacks[rows])), rows)]
        return folded(self.files, rows, stacks, clearness(table) if scope.bursts else None)

    def bursts(self, tiles: Mapping[str, Sequence[str]]) -> list[Burst]:
        """What there is to see and decide in some tiles, given the frames of each."""
        sightings = self.sightings([file for frames in tiles.values() for file in frames])
        presence = self._table().presence
        return [
            read_burst(tile, [*self.views(frames)], presence[self._files.rows(frames)], sightings)
            for tile, frames in tiles.items()
        ]

    def problems(self) -> list[Problem]:
        self._table()
        return [
            Problem(self.files[row], why) for row, why in sorted(self._files.problems().items())
        ]

    def decide(
        self,
        files: Sequence[str],
        accept: Sequence[str] = (),
        reject: Sequence[str] = (),
        clear: Sequence[str] = (),
        how: How | None = None,
        individuals: int | None = None,
    ) -> Change:
        """Decide on words. `individuals` counts the accepted ones, and 0 takes a count back."""
        how = how or ("single" if len(files) == 1 else "bulk")
        self._know_photos()
        return reviewing.decide(self._files, files, accept, reject, clear, how, individuals)

    def give_species(self, wanted: Mapping[str, Sequence[str]]) -> Change:
        """Give each file just these subjects, as one step. One that gets none shows nothing."""
        self._know_photos()
        return reviewing.give_species(self._files, wanted, self.summaries(list(wanted)))

    def decide_page(self, word: str, accepted: Sequence[str], rejected: Sequence[str]) -> Change:
        """Accept a word for some files and reject it for others, as one step."""
        return self.decide_words({word: accepted}, {word: rejected})

    def decide_words(
        self,
        accepted: Mapping[str, Sequence[str]],
        rejected: Mapping[str, Sequence[str]],
        how: How = "bulk",
    ) -> Change:
        """As `decide_page`, for many words, each with its own files."""
        return reviewing.decide_words(self._files, accepted, rejected, how)

    def inbox(self, scope: Scope = _EVERYWHERE) -> Inbox:
        """The photos that have come since the user last finished."""
        return inbox.read_inbox(self._files, self._index, self._table(), self._within(scope))

    def finish(self, scope: Scope = _EVERYWHERE) -> None:
        """Empty the inbox. The photos that come from now on are the new ones."""
        self._files.catch_up()
        inbox.finish(self._files, self._within(scope))

    def note_written(self, files: Sequence[str] | None) -> None:
        """Finish with some files or all, now that their keywords are written."""
        table, among = self._table(), self._files.among(self.files if files is None else files)
        inbox.finish(self._files, inbox.written_rows(self._files, table, among))

    def mark_empty(self, files: Sequence[str], empty: bool = True) -> Change:
        """Say that nothing is there, or take that back."""
        how: How = "single" if len(files) == 1 else "bulk"
        return reviewing.mark_empty(self._files, files, empty, how)

    def draw_sample(self, size: int) -> None:
        """Start a spot check, or add photos to it. `summary` has its figures."""
        draw_sample(self._files, self._table(), size)

    def spot_checked(self) -> set[str]:
        """The files of the spot check that have been reviewed."""
        table = self._table()
        return set(self._files.named(np.flatnonzero(table.sampled & ~table.unreviewed)))

    def rename_segment(self, view: PhotoView, segment_id: int, word: str | None) -> Change:
        """Name a segment of the view that the user saw, and accept the word. None unnames it."""
        if word is None:
            outline = outlining.segment_outline(view, segment_id)
            return self.change_outlines(remove={view.file: [outline]})
        return self.change_outlines({view.file: [outlining.named(view, segment_id, word)]})

    def mark_background(self, view: PhotoView, segment_id: int) -> Change:
        """Say that a segment shows none of the words."""
        return self.change_outlines({view.file: [outlining.segment_outline(view, segment_id)]})

    def reject_segment(self, view: PhotoView, segment_id: int) -> Change:
        """Say that a segment is not the word that it has. The photo keeps the word."""
        return self.change_outlines({view.file: outlining.denials(view, segment_id)})

    def change_outlines(
        self,
        add: Mapping[str, Sequence[Outline]] | None = None,
        remove: Mapping[str, Sequence[Outline]] | None = None,
    ) -> Change:
        """Add and remove outlines by file, as one step. Outlining a thing also accepts its word."""
        for file, outlines in (add or {}).items():
            # An answer is about a patch of the frame that training uses, and is never shown.
            if is_clip(file) and any(each.kind != "answer" for each in outlines):
                raise PatchwordError(f"{file}: {CLIPS_HAVE_NO_OUTLINES}")
        return outlining.change_outlines(self._files, add or {}, remove or {})

    def outlines(self) -> dict[str, list[Outline]]:
        """Every file's outlines and answers, oldest first. Files with none are left out."""
        self._table()
        return outlining.read_outlines(self._files)

    def shape_files(self) -> dict[str, list[Path]]:
        """The files of shapes, for each photo that has any among its captions."""
        headers = self._files.headers
        return {
            self.files[row]: [self.folder / name for name in header.shape_files]
            for row, header in zip(
                headers.with_shapes, headers.at(headers.with_shapes), strict=True
            )
        }

    def finished_among(self, files: Sequence[str]) -> set[str]:
        """Those of the files that are finished, if only for a label file's words."""
        self._files.catch_up()
        photos = self._files.photos[self._files.rows(files)].tolist()
        with self.stores.catalog.reading() as db:
            finished = finished_among(db, photos, for_any_word=True)
        return {file for file, photo in zip(files, photos, strict=True) if photo in finished}

    def take_in_outlines(
        self, sources: Mapping[str, Sequence[ShapeSource]], progress: Progress
    ) -> tuple[int, list[Problem]]:
        """Read shapes from files. Returns how many photos changed, and those that failed."""
        # Slow to import, and most folders have no shapes.
        from patchword_core.outlines.label_files import take_in

        of_stills = {file: shapes for file, shapes in sources.items() if not is_clip(file)}
        changed, problems = take_in(self.stores, self._files, of_stills, progress)
        clips = (file for file, shapes in sources.items() if shapes and is_clip(file))
        return changed, [*problems, *(Problem(file, CLIPS_HAVE_NO_OUTLINES) for file in clips)]

    def names_of(self, lexicon: Lexicon) -> tuple[str, ...]:
        """What this folder calls each of a model's words."""
        return NamedLexicon(lexicon, self.word_choices()).named.words

    def undo(self, change: Change) -> None:
        reviewing.replay(self._files, change, backwards=True)

    def redo(self, change: Change) -> None:
        reviewing.replay(self._files, change, backwards=False)

    def _apply_removals(self, progress: Progress) -> None:
        with self.stores.catalog.reading() as db:
            naming = self._files.naming(db)
        if any(step not in naming.applied for step in naming.choices.removed.values()):
            if not self._files.photos.all():
                self.recognise(progress)
            reviewing.apply_removals(self._files, cache(self._subfolder))

    def _subfolder(self, name: str) -> FolderFiles:
        library = Library(self.stores, self.folder / name)
        library.read_captions()
        return library._files

    def _know_photos(self) -> None:
        """Record a new folder's files before its first change, so that a move can be told."""
        self._files.catch_up()
        if not self._files.photos.any():
            self.recognise()

    def _readable(self, files: Sequence[str]) -> Bools:
        return self._files.among(files) & self._files.readable()

    def _within(self, scope: Scope) -> Bools:
        return in_scope(self.files, self.capture_times, self._files.headers.stars, scope)

    def _table(self) -> WordTable:
        return self._index.table(self.generosity)


def open_library(
    stores: Stores,
    folder: Path,
    progress: Progress | None = None,
    captions: CaptionOptions | None = None,
) -> Library:
    """A library that has recognised its files and read their captions."""
    library = Library(stores, folder)
    # It has only just been listed, and one look at each file serves for both.
    state = FolderState(library.folder, library.contents, progress or Progress())
    library.recognise(progress, state)
    library.read_captions(captions, progress, state)
    if progress:
        library.tell_notices(progress)
    return library
