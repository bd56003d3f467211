"""Writing words to sidecars and photos. The preview takes the same steps, but for the last."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from patchword_core.errors import PatchwordError, UnreadableFile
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
from patchword_core.store.catalog import decisions
from patchword_core.store.keyword_journal import JournalEntry, KeywordJournal
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.hierarchy import levels
from patchword_core.vocabulary.spelling import missing_words
from patchword_core.workflows.keywords import guards, notes
from patchword_core.workflows.keywords.records import KeywordChange, KeywordReport, Outdated
from patchword_core.workflows.keywords.targets import Destinations, Target, find_targets, mark

_SIDECARS_TRIED = 20
_OUTDATED_MARK = re.compile(f">{OUTDATED}:([0-9a-f]+)<".encode())


@dataclass(frozen=True)
class _Edit:
    """A change that is ready to be made. `new_words` were in none of the file's lists."""

    change: KeywordChange
    target: Target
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
    return _go_through(stores, folder, options, files, progress, "Reading keywords", lambda _: None)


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
        write = _Writer(stores, folder.resolve()).write
        report = _go_through(stores, folder, options, files, progress, "Writing keywords", write)
        if any(change.outdated.removed for change in report.changes):
            Library(stores, folder).note_synced(Progress())
    return report


def _go_through(
    stores: Stores,
    folder: Path,
    options: KeywordOptions,
    files: Sequence[str] | None,
    progress: Progress,
    stage: str,
    apply: Callable[[_Edit], None],
) -> KeywordReport:
    if options.embed and not can_embed():
        raise PatchwordError(INSTALL_ADVICE)
    guards.check_not_in_library(folder)
    library = open_library(stores, folder, progress)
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
    unchanged: set[str] = set()
    progress.stage(stage, len(targets), "photos")
    with closing(ExifTool()) as tool:
        planner = _Planner(folder, options, tool, code_page)
        for target in targets.values():
            with guards.listing_failure(target.name, problems):
                if edit := planner.plan(target):
                    apply(edit)
                    changes.append(edit.change)
                    planner.note_made(edit)
                else:
                    unchanged.update(target.photos)
            progress.advance()
    unchanged -= {change.file for change in changes}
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

    def note_made(self, edit: _Edit) -> None:
        if edit.target.embedded and edit.change.outdated:
            self._taken_out[edit.target.name] = edit.change.outdated.names

    def plan(self, target: Target) -> _Edit | None:
        photo = (target.photos or target.owners)[0]
        path = guards.real_path(self._folder, target.name)
        if not (self._folder / photo).exists():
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
        outdated, left_inside = self._outdated(target, photo, file, marked)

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
        return _Edit(change, target, file, items, removed, new_words, marking.new_guesses)

    def _outdated(
        self, target: Target, photo: str, file: SidecarFile | PhotoFile, marks: KeywordMarks
    ) -> tuple[Outdated, tuple[str, ...]]:
        """The keywords that this write drops or renames, and the file's `outdated` marks after it.

        The marks are for keywords inside the photo that the write cannot reach.
        """
        present, inside = file.words(), self._out_of_reach(target, file)
        # One that a manager has overruled must not come back under its new name.
        ignored = missing_words(inside or (), (one.text for one in target.keywords))
        counting = missing_words(marks.current(inside or ()), ignored)
        outdated = target.outdated([*present, *missing_words(counting, present)])
        if not self._options.sync:
            self.leftovers.unsynced |= {(photo, word): None for word in outdated.names}
            return Outdated(), marks.outdated
        if inside is None:
            return outdated, marks.outdated
        # A photo may repeat a hierarchy's levels, which would be keywords once that had gone.
        going = [*outdated.names, *(level for word in outdated.names for level in levels(word))]
        staying = outdated.staying([*present, *counting])
        unwanted = {*marks.outdated, *map(keyword_digest, going)}
        unwanted -= {*map(keyword_digest, [*staying, *target.accepted])}
        left_inside = tuple(sorted(unwanted.intersection(map(keyword_digest, inside))))
        if isinstance(file, PhotoFile):
            self.leftovers.fixed |= {photo: None} if left_inside else {}
            return outdated, left_inside
        if left_inside and not self._options.embed and holds_keywords(photo):
            self.leftovers.inside[photo] = None
        # A sidecar with no keywords only repeats its photo's, and has none to lose.
        is_bare = file.before is not None and not file.has_own_keywords
        stays_bare = not (outdated.staying(present) or outdated.renamed or target.words)
        if is_bare and stays_bare and not left_inside:
            return Outdated(), ()
        return outdated, left_inside

    def _out_of_reach(self, target: Target, file: SidecarFile | PhotoFile) -> list[str] | None:
        """The keywords inside the target's photos that stay there, or None if those are unknown."""
        if isinstance(file, PhotoFile):
            return file.fixed_words()
        if not (self._options.sync or target.outdated(one.text for one in target.keywords)):
            return None
        words: list[str] = []
        for owner in target.owners:
            try:
                inside = PhotoMetadata(self._folder / owner, self._code_page).words()
            except UnreadableFile:
                return None
            words += (word for word in inside if word not in self._taken_out.get(owner, ()))
        return words


class _Writer:
    """Notes each change in the journal and then makes it, so that a kill leaves none unnoted."""

    def __init__(self, stores: Stores, folder: Path) -> None:
        self._recogniser, self._journal = Recogniser(stores.catalog, folder), stores.journal
        self._write = self._journal.begin(folder)

    def write(self, edit: _Edit) -> None:
        change, file = edit.change, edit.file
        photos = list(dict.fromkeys([*edit.target.photos, *edit.target.owners]))
        file.edit(added=edit.items, removed=edit.removed_items)
        digest = file.digest()
        if isinstance(file, PhotoFile):
            self._recogniser.expect(change.file, digest, file.size())
        known = self._recogniser.digests(photos, Progress())
        entry = JournalEntry(
            change.target,
            change.file,
            change.words,
            edit.items,
            edit.new_words,
            edit.guesses,
            {photo: known.get(photo, "") for photo in photos},
            file.before if isinstance(file, SidecarFile) else None,
            digest,
            edit.removed_items,
            change.outdated.names,
        )
        self._journal.note(self._write, entry)
        self._settle_merges(photos, change.outdated.renamed.values())
        try:
            file.save()
        except PatchwordError:
            self._journal.forget(self._write, change.target)
            raise

    def _settle_merges(self, files: Sequence[str], names: Collection[str]) -> None:
        """Drop earlier rejections of the names that merged keywords are about to become."""
        if names and (photos := [*filter(None, self._recogniser.known(files, Progress()))]):
            with self._recogniser.catalog.writing() as db:
                for photo in photos:
                    decisions.forget_rejections(db, photo, names)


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
