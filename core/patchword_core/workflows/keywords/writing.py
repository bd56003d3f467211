"""Writing words to sidecars and photos. The preview takes the same steps, but for the last."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files import folded, is_file, sync_folder
from patchword_core.folder.collections import folder_settings, remember_captions
from patchword_core.folder.recogniser import Recogniser
from patchword_core.formats.text.decoding import field_code_page
from patchword_core.formats.xmp.embedded import code_page_notes
from patchword_core.formats.xmp.keyword_lists import (
    IPTC,
    MARKS,
    TAGS,
    KeywordLists,
    edited,
    items_of_going,
    items_set_free,
    items_to_add,
    words_among,
)
from patchword_core.formats.xmp.marks import OUTDATED, KeywordMarks, keyword_digest
from patchword_core.formats.xmp.parsing import read_xml_bytes
from patchword_core.formats.xmp.photo_file import (
    INSTALL_ADVICE,
    ExifTool,
    PhotoFile,
    find_exiftool,
    holds_keywords,
)
from patchword_core.formats.xmp.photo_metadata import PhotoMetadata
from patchword_core.formats.xmp.sidecar_file import SidecarFile
from patchword_core.images.formats import HEIC_SUFFIXES, suffix_of
from patchword_core.library import Library, open_library
from patchword_core.options import KeywordOptions
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.store.catalog import decisions
from patchword_core.store.keyword_journal import JournalEntry, KeywordJournal
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.hierarchy import levels
from patchword_core.vocabulary.spelling import missing_words
from patchword_core.workflows.keywords import guards, notes
from patchword_core.workflows.keywords.records import KeywordChange, KeywordReport, Outdated
from patchword_core.workflows.keywords.targets import Destinations, Target, find_targets, mark

_SIDECARS_TRIED = 20
# Fewer than an undo compares, so that a write that was killed is still known by its first files.
_NOTED_AT_ONCE = 16
# Files that are saved together share the wait for the disk.
_SAVING_THREADS = 4
_OUTDATED_MARK = re.compile(f">{OUTDATED}:([0-9a-f]+)<".encode())


@dataclass(frozen=True)
class _Edit:
    """A change that is ready to be made. `new_words` were in none of the file's lists."""

    change: KeywordChange
    target: Target
    path: Path
    file: SidecarFile | PhotoFile
    items: KeywordLists
    removed_items: KeywordLists
    new_words: list[str]
    guesses: list[str]


def can_embed() -> bool:
    return find_exiftool() is not None


def remember_encoding(stores: Stores, folder: Path, encoding: str) -> None:
    """Set the code page in which a folder's IPTC text is read and written."""
    options = replace(folder_settings(stores, folder).captions, encoding=encoding)
    field_code_page(options)  # Refuses a name that is no encoding.
    remember_captions(stores, folder, options)


def plan_keywords(
    stores: Stores,
    folder: Path,
    options: KeywordOptions,
    *,
    files: Sequence[str] | None = None,
    progress: Progress | None = None,
) -> KeywordReport:
    """What `write_keywords` would change now."""
    progress = progress or Progress()
    return _go_through(_open(stores, folder, options, progress), options, files, progress)


def write_keywords(
    stores: Stores,
    folder: Path,
    options: KeywordOptions,
    *,
    files: Sequence[str] | None = None,
    progress: Progress | None = None,
) -> KeywordReport:
    """Write the folder's words. Every file is read afresh, to keep other programs' latest edits."""
    progress = progress or Progress()
    with guards.taking_turns(stores, progress):
        library = _open(stores, folder, options, progress)
        report = _go_through(library, options, files, progress, _Writer(stores, folder.resolve()))
        if any(change.outdated.removed for change in report.changes):
            Library(stores, folder).note_synced(Progress())
    return report


def _open(stores: Stores, folder: Path, options: KeywordOptions, progress: Progress) -> Library:
    if options.embed and not can_embed():
        raise PatchwordError(INSTALL_ADVICE)
    guards.check_not_in_library(folder)
    return open_library(stores, folder, progress)


def _go_through(
    library: Library,
    options: KeywordOptions,
    files: Sequence[str] | None,
    progress: Progress,
    writer: "_Writer | None" = None,
) -> KeywordReport:
    stores = library.stores
    folder, listing = library.folder, library.contents
    destinations = Destinations(listing, options)
    marked = _marked_inside(folder, destinations.sidecars, progress) if options.sync else {}
    if options.sync and options.embed:
        # A HEIC file carries such marks itself.
        marked = {one: set() for one in listing.photos if suffix_of(one) in HEIC_SUFFIXES} | marked
    targets, problems = find_targets(library, destinations, options, files, marked, progress)
    captions = folder_settings(stores, folder).captions
    code_page = field_code_page(captions)
    for name in _incomplete_sidecars(folder, destinations.sidecars, code_page, progress):
        targets.setdefault(name, Target(name, destinations.sidecars[name])).completes = True

    changes = []
    progress.stage("Writing keywords" if writer else "Reading keywords", len(targets), "photos")
    with closing(ExifTool()) as tool:
        planner = _Planner(folder, options, tool, code_page)
        for batch in planner.batches(targets.values(), problems, progress):
            for edit in writer.write(batch, problems) if writer else batch:
                changes.append(edit.change)
                planner.note_made(edit)
    unchanged = planner.unchanged - {change.file for change in changes}
    if writer:
        failed = {problem.file for problem in problems}
        failed.update(*(targets[name].photos for name in failed & targets.keys()))
        library.note_written(
            [f for f in (library.files if files is None else files) if f not in failed]
        )
    said = (
        *notes.notes_on_incomplete(
            _other_folders_to_complete(stores.journal, folder.resolve(), code_page)
        ),
        *([] if targets or problems or options.sync else [notes.NO_WORDS]),
        *planner.leftovers.notes(),
        *planner.warnings.notes(),
        *([] if captions.encoding else code_page_notes(planner.samples, code_page)),
        *notes.notes_on_places(options, changes, destinations),
        *listing.notes,
    )
    problems = [*listing.problems, *problems]
    left = len(planner.leftovers.unsynced)
    return KeywordReport(tuple(changes), len(unchanged), tuple(problems), said, left=left)


class _Planner:
    """Works out one file's change after another, and gathers what the user should know."""

    def __init__(
        self, folder: Path, options: KeywordOptions, tool: ExifTool, code_page: str
    ) -> None:
        self._folder, self._options, self._tool, self._code_page = folder, options, tool, code_page
        # For each photo whose text was read in the code page, some of that text.
        self.samples: dict[str, str] = {}
        self.warnings, self.leftovers = notes.WordWarnings(), notes.Leftovers()
        # The keywords that this write has taken out of each photo, or in a preview would have.
        self._taken_out: dict[str, Collection[str]] = {}
        self.unchanged: set[str] = set()

    def batches(
        self, targets: Iterable[Target], problems: list[Problem], progress: Progress
    ) -> Iterator[list[_Edit]]:
        """The edits, in batches that can be planned before any of them is made.

        An edit that takes a keyword out, or that goes into a photo, ends its batch.
        """
        batch: dict[str, _Edit] = {}
        for target in targets:
            edit = None
            with guards.listing_failure(target.name, problems):
                path = guards.real_path(self._folder, target.name)
                # Links can lead two targets to one file.
                if (key := folded(str(path))) in batch:
                    yield list(batch.values())
                    batch = {}
                if edit := self._plan(target, path):
                    batch[key] = edit
                else:
                    self.unchanged.update(target.photos)
            if edit and (target.embedded or edit.change.outdated or len(batch) == _NOTED_AT_ONCE):
                yield list(batch.values())
                batch = {}
            progress.advance()
        yield list(batch.values())

    def note_made(self, edit: _Edit) -> None:
        if edit.target.embedded and edit.change.outdated:
            self._taken_out[edit.target.name] = edit.change.outdated.names

    def _plan(self, target: Target, path: Path) -> _Edit | None:
        photo = (target.photos or target.owners)[0]
        if not is_file(self._folder / photo):
            raise UnreadableFile("Its photo is no longer there.")
        owners = [self._folder / owner for owner in target.owners]
        page = self._code_page
        file = (
            PhotoFile(path, self._tool, page)
            if target.embedded
            else SidecarFile(path, owners, page)
        )
        creates = isinstance(file, SidecarFile) and file.before is None
        completes = target.completes and isinstance(file, SidecarFile) and file.complete()
        lists, present = file.lists(), file.words()
        old_marks = lists.get(MARKS, ())
        marked = KeywordMarks.read(old_marks)
        outdated, left_inside = self._outdated(target, photo, file, present, marked)

        staying, names = outdated.staying(present), list(outdated.renamed.values())
        coming = [*names, *target.words]
        removed = items_of_going(lists, list(outdated.names), staying, coming, page)
        self.leftovers.in_digikam |= TAGS in removed
        remaining = {name: edited(lists[name], removed=removed.get(name, ())) for name in lists}
        wanted = items_to_add(remaining, coming, staying)
        for name, item in items_set_free(removed, staying):
            if missing_words([item], [*remaining[name], *wanted.get(name, ())]):
                wanted.setdefault(name, []).append(item)
        items = dict(file.storable(wanted))
        words = missing_words(words_among(target.words, items), names)
        if creates and owners[1:]:
            # A pair's new sidecar starts with the JPEG's keywords, which its RAW file may lack.
            in_raw = PhotoMetadata(owners[0], page).words()
            words += missing_words(target.words, [*words, *names, *in_raw])
        left_out = missing_words(wanted.get(IPTC, ()), items.get(IPTC, ()))
        self.warnings.check(words_among(coming, wanted), lists, left_out)

        marking = mark(target, marked, present, outdated)
        new_marks = replace(marking.marks, outdated=left_inside).items()
        if gained := [item for item in new_marks if item not in old_marks]:
            items[MARKS] = gained
        if lost := [item for item in old_marks if item not in new_marks]:
            removed[MARKS] = lost
        if not (words or completes or outdated or ((gained or lost) and not creates)):
            return None
        guards.check_writable(path, is_photo=target.embedded)
        if sample := file.code_page_sample():
            self.samples[photo] = sample
        change = KeywordChange(photo, target.name, tuple(words), creates, completes, outdated)
        new_words = missing_words(words, present)
        return _Edit(change, target, path, file, items, removed, new_words, marking.new_guesses)

    def _outdated(
        self,
        target: Target,
        photo: str,
        file: SidecarFile | PhotoFile,
        present: Sequence[str],
        marks: KeywordMarks,
    ) -> tuple[Outdated, tuple[str, ...]]:
        """The keywords that this write drops or renames, and the file's `outdated` marks after it.

        The marks are for keywords inside the photo that the write cannot reach.
        """
        inside = self._out_of_reach(target, file)
        counting = _counting(inside or [], marks, target)
        outdated = target.outdated([*present, *missing_words(counting, present)])
        if not self._options.sync:
            self.leftovers.unsynced |= {(photo, word): None for word in outdated.names}
            return Outdated(), marks.outdated
        if inside is None:
            return outdated, marks.outdated
        wanted = [*outdated.staying([*present, *counting]), *target.accepted]
        if left_inside := _unwanted_inside(inside, marks, outdated, wanted):
            if isinstance(file, PhotoFile):
                self.leftovers.fixed[photo] = None
            elif not self._options.embed and holds_keywords(photo):
                self.leftovers.inside[photo] = None
        elif _is_bare(file) and not (outdated.staying(present) or outdated.renamed or target.words):
            # It only repeats its photo's keywords, and so has none to lose.
            return Outdated(), ()
        return outdated, left_inside

    def _out_of_reach(self, target: Target, file: SidecarFile | PhotoFile) -> list[str] | None:
        """The keywords inside the target's photos that stay there, or None if those are unknown."""
        if isinstance(file, PhotoFile):
            return file.fixed_words()
        if not (self._options.sync or target.outdated(target.texts)):
            return None
        words: list[str] = []
        for owner in target.owners:
            try:
                inside = PhotoMetadata(self._folder / owner, self._code_page).words()
            except UnreadableFile:
                return None
            words += (word for word in inside if word not in self._taken_out.get(owner, ()))
        return words


def _counting(inside: Sequence[str], marks: KeywordMarks, target: Target) -> list[str]:
    """Those of the keywords inside a photo that are read as the photo's."""
    # One that a manager has overruled must not come back under its new name.
    return missing_words(marks.current(inside), missing_words(inside, target.texts))


def _unwanted_inside(
    inside: Sequence[str], marks: KeywordMarks, outdated: Outdated, wanted: Sequence[str]
) -> tuple[str, ...]:
    """The digests of the keywords inside a photo that are outdated now, or were before."""
    # A photo may repeat a hierarchy's levels, which would be keywords once that had gone.
    going = [*outdated.names, *(level for word in outdated.names for level in levels(word))]
    unwanted = {*marks.outdated, *map(keyword_digest, going)} - {*map(keyword_digest, wanted)}
    return tuple(sorted(unwanted.intersection(map(keyword_digest, inside))))


def _is_bare(file: SidecarFile | PhotoFile) -> bool:
    """Whether it is a sidecar that is there already, and has no keywords."""
    return isinstance(file, SidecarFile) and file.before is not None and not file.has_own_keywords


class _Writer:
    """Notes changes in the journal and then makes them, so that a kill leaves none unnoted."""

    def __init__(self, stores: Stores, folder: Path) -> None:
        self._recogniser, self._journal = Recogniser(stores.catalog, folder), stores.journal
        self._write = self._journal.begin(folder)

    def write(self, edits: Sequence[_Edit], problems: list[Problem]) -> list[_Edit]:
        """Make the edits, and return those that could be made."""
        ready, made = [], []
        for edit in edits:
            with guards.listing_failure(edit.target.name, problems):
                digest = self._prepare(edit)
                self._settle_merges(edit.target.files, edit.change.outdated.renamed.values())
                ready.append((edit, digest))
        files = [file for edit, _ in ready for file in edit.target.files]
        known = self._recogniser.digests(files, Progress())
        self._journal.note(self._write, [_entry(edit, digest, known) for edit, digest in ready])
        with ThreadPoolExecutor(_SAVING_THREADS) as threads:
            saves = [(edit, threads.submit(edit.file.save)) for edit, _ in ready]
        for folder in {edit.path.parent for edit, _ in ready}:
            sync_folder(folder)
        for edit, save in saves:
            # After any other failure, the file may have been changed.
            if isinstance(save.exception(), PatchwordError):
                self._journal.forget(self._write, edit.target.name)
        for edit, save in saves:
            with guards.listing_failure(edit.target.name, problems):
                save.result()
                made.append(edit)
        return made

    def _prepare(self, edit: _Edit) -> str:
        """Edit the file in memory or in a copy, and return the digest that it will have."""
        file = edit.file
        file.edit(added=edit.items, removed=edit.removed_items)
        digest = file.digest()
        if isinstance(file, PhotoFile):
            self._recogniser.expect(edit.change.file, digest, file.size())
        return digest

    def _settle_merges(self, files: Sequence[str], names: Collection[str]) -> None:
        """Drop earlier rejections of the names that merged keywords are about to become."""
        if names and (photos := [*filter(None, self._recogniser.known(files, Progress()))]):
            with self._recogniser.catalog.writing() as db:
                for photo in photos:
                    decisions.forget_rejections(db, photo, names)


def _entry(edit: _Edit, digest: str, photos: Mapping[str, str]) -> JournalEntry:
    change, file = edit.change, edit.file
    return JournalEntry(
        change.target,
        change.file,
        change.words,
        edit.items,
        edit.new_words,
        edit.guesses,
        {photo: photos.get(photo, "") for photo in edit.target.files},
        file.before if isinstance(file, SidecarFile) else None,
        digest,
        edit.removed_items,
        change.outdated.names,
    )


def _marked_inside(
    folder: Path, sidecars: Mapping[str, Sequence[str]], progress: Progress
) -> dict[str, set[str]]:
    """By photo, the digests of the keywords in it that a sidecar marks as outdated."""
    found: dict[str, set[str]] = {}
    for sidecar, photos in sidecars.items():
        progress.checkpoint()
        with suppress(UnreadableFile):
            for digest in _OUTDATED_MARK.findall(read_xml_bytes(folder / sidecar)):
                for photo in photos:
                    found.setdefault(photo, set()).add(digest.decode())
    return found


def _incomplete_sidecars(
    folder: Path, sidecars: Mapping[str, Sequence[str]], code_page: str, progress: Progress
) -> list[str]:
    """The sidecars of release 0.1.0, which hold only keywords and so hide all else.

    They are told by their contents, so that moved ones are found too.
    """
    found = []
    for sidecar, photos in sidecars.items():
        progress.checkpoint()
        if _is_incomplete(folder / sidecar, [folder / photo for photo in photos], code_page):
            found.append(sidecar)
    return found


def _other_folders_to_complete(journal: KeywordJournal, folder: Path, code_page: str) -> list[Path]:
    """The folders outside this one where the journal knows of incomplete sidecars."""
    found = (
        place
        for write, place in journal.writes()
        if not place.is_relative_to(folder)
        and any(
            _is_incomplete(place / sidecar, [place / photo], code_page)
            for sidecar, photo in journal.unseeded_sidecars(write, _SIDECARS_TRIED)
        )
    )
    return list(dict.fromkeys(found))


def _is_incomplete(sidecar: Path, photos: Sequence[Path], code_page: str) -> bool:
    with suppress(UnreadableFile):
        return SidecarFile(sidecar, photos, code_page).complete()
    return False
