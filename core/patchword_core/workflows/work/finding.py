"""Finding a work file's photos in a folder, whatever their files are called there."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from patchword_core.errors import UnreadableFile
from patchword_core.folder.recogniser import Recogniser
from patchword_core.folder.signatures import signature_of_image
from patchword_core.images.inspection import inspect_photo
from patchword_core.images.loading import load_image
from patchword_core.library import Library
from patchword_core.progress import Progress
from patchword_core.store.catalog import photos
from patchword_core.workflows.work.work_file import PhotoWork, PixelChecksum


def locate_photos(
    library: Library, numbers: Sequence[int | None], works: Sequence[PhotoWork], progress: Progress
) -> dict[int, dict[int, str]]:
    """For each position in `works` that is found, its photos in the catalog, each with a file.

    Equal bytes find a photo, and failing that equal pixels, as when its metadata has changed.
    `numbers` are the photos of the library's files, where the catalog knows them.
    """
    search = _Search(library, works)
    known = dict(zip(library.files, numbers, strict=True))
    with library.stores.catalog.reading() as db:
        contents = photos.contents_of(db, list({photo for photo in known.values() if photo}))
    progress.stage("Finding the photos", len(known), "photos")
    others = []
    for file, photo in known.items():
        with suppress(UnreadableFile, OSError):
            if not search.by_bytes(file, photo, list(contents[photo]) if photo else []):
                others.append(file)
        progress.advance()
    search.look_for_the_rest(others, progress)
    return search.found


class _Search:
    def __init__(self, library: Library, works: Sequence[PhotoWork]) -> None:
        self._folder, self._works = library.folder, works
        self._recogniser = Recogniser(library.stores.catalog, library.folder)
        self._by_digest = {digest: at for at, work in enumerate(works) for digest in work.contents}
        self._sizes = {size for work in works for size in work.contents.values()}
        self.found: defaultdict[int, dict[int, str]] = defaultdict(dict)

    def by_bytes(self, file: str, photo: int | None, digests: list[str]) -> bool:
        if photo is None and (self._folder / file).stat().st_size in self._sizes:
            digests = [self._recogniser.sight(file).digest]
        places = {self._by_digest[digest] for digest in digests if digest in self._by_digest}
        for at in places:
            self.found[at].setdefault(photo or self._recogniser.identify(file), file)
        return bool(places)

    def look_for_the_rest(self, files: Sequence[str], progress: Progress) -> None:
        lost = {work.pixels: at for at, work in enumerate(self._works) if at not in self.found}
        sides: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
        for pixels in lost:
            sides[pixels.width, pixels.height].add(pixels.side)
        times = {self._works[at].captured for at in lost.values()}
        names = {self._works[at].file for at in lost.values()}
        if lost:
            progress.stage("Comparing pixels", len(files), "photos")
        for file in sorted(files, key=lambda file: file not in names):
            if not lost:
                return
            with suppress(UnreadableFile):
                seen = inspect_photo(self._folder / file)
                size = seen.width, seen.height
                is_likely = file in names or {None, seen.metadata.captured} & times
                for side in sides[size] if is_likely else ():
                    look = signature_of_image(load_image(self._folder / file, side), side)
                    if (
                        at := lost.pop(PixelChecksum(*size, side, look.checksum.hex()), None)
                    ) is not None:
                        self.found[at][self._recogniser.identify(file)] = file
            progress.advance()
