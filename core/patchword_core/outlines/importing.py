"""Reading outlines from files: those that lie with a folder's photos, or any others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from patchword_core.errors import PatchwordError
from patchword_core.folder.recogniser import Recogniser
from patchword_core.formats.masks import LABELS_FILE, MaskFolder, labels_file_in
from patchword_core.images.formats import suffix_of, without_suffix
from patchword_core.library import Library
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.outline import ShapeSource
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.vocabulary.spelling import word_key

if TYPE_CHECKING:
    from patchword_core.folder.captions.scan import Scan

Sources = Mapping[str, Sequence[ShapeSource]]
_SHAPE_FILES = (".json", ".xml")


@dataclass(frozen=True)
class OutlinesRead:
    """The result of reading outline files. `photos` counts those whose outlines changed."""

    photos: int = 0
    problems: tuple[Problem, ...] = ()

    @property
    def summary(self) -> str:
        said = [f"Read new outlines for {counted(self.photos, 'photo')}."] * bool(self.photos)
        if self.problems:
            first = self.problems[0]
            failed = counted(len(self.problems), "photo")
            said.append(f"The outlines of {failed} cannot be read. {first.file}: {first.reason}")
        return " ".join(said)


def follow_outline_files(
    library: Library, progress: Progress, files: Sequence[str] | None = None
) -> OutlinesRead:
    """Takes in what has changed in the folder's shape files and in the masks that it trains on.

    The library must have read its captions.
    """
    options = library.read_settings().captions
    wanted = library.files if files is None else files
    masks: Sources = {}
    problems: tuple[Problem, ...] = ()
    if options.masks is not None:
        try:
            masks = _mask_sources(library, Path(options.masks))
        except PatchwordError as error:
            progress.note(f"The folder's masks are left out. {error}")
            problems = (Problem(options.masks, str(error)),)
    shape_files = library.shape_files()
    paths = {
        file: [*shape_files.get(file, ()), *(each.path for each in masks.get(file, ()))]
        for file in wanted
        if file in shape_files or file in masks
    }
    if not paths:
        return OutlinesRead(0, problems)
    # Slow to import, and most folders have no shapes.
    from patchword_core.outlines.label_files import unread

    if not (changed := unread(Recogniser(library.stores.catalog, library.folder), paths, progress)):
        return OutlinesRead(0, problems)
    shapes = _shape_sources(library, options, progress) if changed & shape_files.keys() else {}
    sources = {f: [*shapes.get(f, ()), *masks.get(f, ())] for f in wanted if f in changed}
    read = _read(library, sources, progress)
    if read.summary:
        progress.note(read.summary)
    return replace(read, problems=problems + read.problems)


def unreadable_label_files(library: Library, progress: Progress) -> list[Problem]:
    """The damaged files of the kinds that hold shapes, each under its photo if it has one."""
    suffixes = (*_SHAPE_FILES, ".txt")
    if not any(suffix_of(name) in suffixes for name in library.contents.others):
        return []
    scan = _scan(library, library.read_settings().captions, progress)
    damaged = {each.file: each for each in scan.problems if suffix_of(each.file) in suffixes}
    reasons = ((photo.file, photo.caption_problem or "") for photo in scan.photos)
    photos = [Problem(file, why) for file, why in reasons if why.partition(": ")[0] in damaged]
    named = {each.reason.partition(": ")[0] for each in photos}
    return photos + [each for file, each in damaged.items() if file not in named]


def import_outlines(library: Library, source: Path, progress: Progress) -> OutlinesRead:
    """Import outlines from a folder of masks, or from a file or folder of shapes."""
    source = source.resolve()
    if not source.exists():
        raise PatchwordError(f"There is no file or folder {source}.")
    masks = source.parent if source == labels_file_in(source.parent) else source
    if _holds_masks(library, masks):
        return _read(library, _mask_sources(library, masks), progress)
    usual = library.read_settings().captions
    options = CaptionOptions(file=str(source), language=usual.language)
    found = _shape_sources(library, options, progress)
    base = source if source.is_dir() else source.parent
    named = {f: [s for s in some if s.path.is_relative_to(base)] for f, some in found.items()}
    if not any(named.values()):
        raise PatchwordError(
            f"{source} has no shapes for the photos in {library.folder}. Give a COCO file, a "
            "table of boxes, a folder of labelme or VOC files, or a folder of masks with their "
            f"{LABELS_FILE}."
        )
    return _read(library, named, progress)


def with_its_siblings(library: Library, chosen: Path) -> Path:
    """The chosen file, or its folder if it is one of a set that is named after the photos."""
    stems = {word_key(Path(file).stem) for file in library.files}
    return chosen.parent if word_key(chosen.stem) in stems else chosen


def _holds_masks(library: Library, folder: Path) -> bool:
    """Whether this is a folder of masks.

    A folder of labelme or VOC files may have a labels.txt too, and photos that are PNGs.
    """
    if not (labels_file_in(folder) and any(folder.rglob("*.png"))):
        return False
    stems = map(without_suffix, library.files)
    return not any((folder / f"{stem}{end}").is_file() for stem in stems for end in _SHAPE_FILES)


def _read(library: Library, sources: Sources, progress: Progress) -> OutlinesRead:
    renames = library.renames()
    words = {word_key(word) for word in library.vocabulary() if renames.suggests(word)}
    sources = {
        file: [each.finishing(words, renames.name) for each in some]
        for file, some in sources.items()
    }
    photos, problems = library.take_in_outlines(sources, progress)
    return OutlinesRead(photos, tuple(problems))


def _scan(library: Library, options: CaptionOptions, progress: Progress) -> "Scan":
    from patchword_core.folder.captions.scan import scan_folder

    stores, folder = library.stores, library.folder
    return scan_folder(stores, folder, options, progress, check_pixels=False, only_changed=True)


def _shape_sources(library: Library, options: CaptionOptions, progress: Progress) -> Sources:
    scan, folder = _scan(library, options, progress), library.folder
    readable = set(library.files) & {photo.file for photo in scan.photos if not photo.problem}
    shapes = dict(scan.shapes)
    if options.file is not None and (listing := folder / options.file).is_file() and shapes:
        # A photo that it lists with no shapes may have lost its last one.
        shapes = dict.fromkeys(scan.blank, (ShapeSource(listing, lambda *_: []),)) | shapes
    return {
        file: [replace(each, path=each.path.absolute()) for each in sources]
        for file, sources in shapes.items()
        if file in readable
    }


def _mask_sources(library: Library, folder: Path) -> Sources:
    masks = MaskFolder(folder)
    return {file: [masks.source(path)] for file, path in masks.find(library.files).items()}
