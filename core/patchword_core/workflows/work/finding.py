"""Finding a work file's photos in a folder, whatever their files are called there."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from patchword_core.errors import UnreadableFile
from patchword_core.files import extended, file_digest
from patchword_core.folder.signatures import signature_of_image
from patchword_core.images.inspection import inspect_photo
from patchword_core.images.loading import load_image
from patchword_core.library import Library
from patchword_core.progress import Progress
from patchword_core.store.catalog import images
from patchword_core.workflows.work.work_file import PhotoWork, PixelChecksum


def locate_photos(
    library: Library, works: Sequence[PhotoWork[Any]], progress: Progress
) -> dict[int, str]:
    """The file of each of the `works` that is found, by its position.

    Equal bytes find a photo, and failing that equal pixels, as when its metadata has changed.
    Copies of a photo each have their own work, so a file of the same name comes first.
    """
    known = dict(zip(library.files, library.recognise(progress), strict=True))
    with library.stores.catalog.reading() as db:
        contents = images.contents_of(db, list(filter(None, known.values())))
    sizes = {size for work in works for size in work.contents.values()}
    holders = defaultdict(list)
    progress.stage("Finding the photos", len(known), "photos")
    for file, photo in known.items():
        with suppress(OSError):
            is_likely = not photo and extended(library.path(file)).stat().st_size in sizes
            for digest in [file_digest(library.path(file))] if is_likely else contents[photo or 0]:
                holders[digest].append(file)
        progress.advance()
    candidates = [[file for digest in work.contents for file in holders[digest]] for work in works]
    found = {at: work.file for at, work in enumerate(works) if work.file in candidates[at]}
    taken = set(found.values())
    for at, files in enumerate(candidates):
        if at not in found and (file := next((f for f in files if f not in taken), "")):
            found[at] = file
            taken.add(file)
    lost = {at: work for at, work in enumerate(works) if at not in found}
    others = [file for file in library.files if file not in taken]
    return found | dict(_by_pixels(library, lost, others, progress))


def _by_pixels(
    library: Library, lost: dict[int, PhotoWork[Any]], files: Sequence[str], progress: Progress
) -> Iterator[tuple[int, str]]:
    by_pixels: defaultdict[PixelChecksum, list[int]] = defaultdict(list)
    sides = defaultdict(set)
    for at, work in lost.items():
        by_pixels[work.pixels].append(at)
        sides[work.pixels[:2]].add(work.pixels.side)
    times, names = {work.captured for work in lost.values()}, {work.file for work in lost.values()}
    if lost:
        progress.stage("Comparing pixels", len(files), "photos")
    for file in sorted(files, key=lambda file: file not in names):
        if not lost:
            return
        with suppress(UnreadableFile):
            seen = inspect_photo(library.path(file))
            size = seen.width, seen.height
            for side in (
                sides[size] if file in names or {None, seen.metadata.captured} & times else ()
            ):
                checksum = signature_of_image(load_image(library.path(file), side), side).checksum
                if equal := [
                    at for at in by_pixels[PixelChecksum(*size, side, checksum.hex())] if at in lost
                ]:
                    del lost[at := next((one for one in equal if lost[one].file == file), equal[0])]
                    yield at, file
                    break
        progress.advance()
