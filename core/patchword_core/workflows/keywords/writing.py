"""Adding words to sidecars and photos. The preview takes the same steps, but for the last."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from patchword_core.catalog.keyword_journal import JournalEntry
from patchword_core.catalog.stores import Stores
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files.captions.embedded import embedded_keywords
from patchword_core.files.exiftool import (
    INSTALL_ADVICE,
    ExifTool,
    find_exiftool,
    holds_keywords,
)
from patchword_core.files.xmp.keyword_lists import items_to_add, missing_words
from patchword_core.files.xmp.reading import read_keywords
from patchword_core.files.xmp.sidecar_file import SidecarFile
from patchword_core.library import open_library
from patchword_core.photos.recogniser import Recogniser
from patchword_core.progress import Progress
from patchword_core.workflows.keywords import guards
from patchword_core.workflows.keywords.records import (
    KeywordChange,
    KeywordReport,
)
from patchword_core.workflows.keywords.targets import Target, find_targets
from patchword_core.workflows.output_options import KeywordOptions


@dataclass(frozen=True)
class _Addition:
    """`carried` is what the photo is known by so far. `sidecar` is None for the photo itself."""

    change: KeywordChange
    path: Path
    carried: list[str]
    guesses: list[str]
    photos: Sequence[str]
    sidecar: SidecarFile | None


def can_embed() -> bool:
    return find_exiftool() is not None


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
    """Every file is read afresh, so that another program's latest edit is kept."""
    progress = progress or Progress()
    with (
        guards.taking_turns(stores, progress),
        closing(_Writer(stores, folder.resolve())) as writer,
    ):
        return _go_through(
            stores, folder, options, files, progress, "Writing keywords", writer.write
        )


def _go_through(
    stores: Stores,
    folder: Path,
    options: KeywordOptions,
    files: Sequence[str] | None,
    progress: Progress,
    stage: str,
    apply: Callable[[_Addition], None],
) -> KeywordReport:
    if options.embed and not can_embed():
        raise PatchwordError(INSTALL_ADVICE)
    library = open_library(stores, folder, progress)
    targets, problems = find_targets(library, options, files, progress)
    changes = []
    unchanged: set[str] = set()
    progress.stage(stage, len(targets), "photos")
    for target in targets:
        with guards.listing_failure(target.name, problems):
            if addition := _addition(library.folder, target):
                apply(addition)
                changes.append(addition.change)
            else:
                unchanged.update(target.photos)
        progress.advance()
    unchanged -= {change.file for change in changes}
    notes = _notes(options, changes, any_words=bool(targets or problems))
    return KeywordReport(tuple(changes), len(unchanged), tuple(problems), notes)


def _addition(folder: Path, target: Target) -> _Addition | None:
    photo, path = target.photos[0], guards.real_path(folder, target.name)
    if not (folder / photo).exists():
        raise UnreadableFile("Its photo is no longer there.")
    sidecar = None if target.embedded else SidecarFile(path)
    creates = sidecar is not None and sidecar.before is None
    present = _present_words(folder / photo, sidecar)
    words = missing_words(target.words, present)
    carried = missing_words(present, target.rejected)
    if not words or not items_to_add(sidecar.lists() if sidecar else {}, words, carried):
        return None
    guards.check_writable(path)
    return _Addition(
        KeywordChange(photo, target.name, tuple(words), creates),
        path,
        carried,
        missing_words(words, target.accepted),
        target.photos,
        sidecar,
    )


def _present_words(photo: Path, sidecar: SidecarFile | None) -> list[str]:
    if sidecar is None:
        return embedded_keywords(photo).words()
    if sidecar.before is None:
        # A new sidecar repeats the photo's own keywords, because programs read it in their place.
        with suppress(UnreadableFile):
            return embedded_keywords(photo).words()
    return read_keywords(sidecar.tree).words()


class _Writer:
    """Notes each change in the journal and then makes it, so that a kill leaves none unnoted."""

    def __init__(self, stores: Stores, folder: Path) -> None:
        self._recogniser, self._journal = Recogniser(stores.catalog, folder), stores.journal
        self._write = self._journal.begin(folder)
        self._tool = ExifTool()

    def write(self, addition: _Addition) -> None:
        change, sidecar = addition.change, addition.sidecar
        opened = sidecar or self._tool.copy_of(addition.path)
        items = items_to_add(opened.lists(), change.words, addition.carried)
        if not items:
            return
        opened.add(items)
        before = sidecar.before if sidecar else None
        pictures = self._recogniser.digests(addition.photos, Progress())
        entry = JournalEntry(
            change.target,
            change.file,
            change.words,
            items,
            addition.guesses,
            {file: pictures.get(file, "") for file in addition.photos},
            before,
            opened.digest(),
        )
        self._journal.note(self._write, entry)
        try:
            opened.save()
        except PatchwordError:
            self._journal.forget(self._write, change.target)
            raise

    def close(self) -> None:
        self._tool.close()


def _notes(
    options: KeywordOptions, changes: Sequence[KeywordChange], *, any_words: bool
) -> tuple[str, ...]:
    sidecars = [change for change in changes if change.target != change.file]
    for_lightroom = sidecars if options.style == "lightroom" else []
    notes = {
        "No photo here has a word to write. Annotate the folder, and accept some words or "
        "include the suggested ones.": not any_words,
        "Lightroom reads sidecars only for RAW files. For JPEG, TIFF, PNG and DNG, embed the "
        "keywords in the photos.": any(holds_keywords(change.file) for change in for_lightroom),
        "Some words went to sidecars that were there already, named like photo.raw.xmp. "
        "Lightroom does not read those.": any(
            change.target.lower() == f"{change.file}.xmp".lower() for change in for_lightroom
        ),
        "RAW and BMP files are never changed: their words go to sidecars.": options.embed
        and sidecars,
    }
    return tuple(note for note, applies in notes.items() if applies)
