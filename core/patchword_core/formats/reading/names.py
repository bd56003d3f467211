"""Matching the names in a caption file to the photos in the folder."""

import posixpath
import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from urllib.parse import unquote

from patchword_core.folder.listing import raw_twins
from patchword_core.formats.reading.findings import Findings
from patchword_core.images.formats import PHOTO_SUFFIXES, is_clip, suffix_of, without_suffix
from patchword_core.phrasing import counted, some

# After an extension: what Omeka, spreadsheets and people put between a cell's photos.
_BETWEEN_NAMES = re.compile(r"(?:(?<=\.\w{3})|(?<=\.\w{4}))\s*(?:[,;|\n]|\^\^)\s*")
# Label Studio puts this before an uploaded file's name. All digits could as well be a date.
_UPLOAD_PREFIX = re.compile(r"(?:.*/upload/.*?|.*/|)(?<![^/])(?P<code>[0-9a-f]{8})-(?P<name>[^/]+)")


@dataclass
class Matches:
    photos: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)

    def report(self, file: str, findings: Findings, subject: str = "It has") -> None:
        if self.missing:
            findings.fail(
                file,
                f"{subject} captions for {counted(len(self.missing), 'photo')} missing from the "
                f"folder: {some(self.missing)}.",
            )
        if self.ambiguous:
            findings.fail(
                file,
                f"It is not clear which photo is meant by {some(self.ambiguous)}. Give each its "
                "subfolder and its extension.",
            )


def looks_like_photo(name: str) -> bool:
    return suffix_of(_tidy(name)) in PHOTO_SUFFIXES


def several_names(cell: str) -> list[str]:
    """The files that one cell lists."""
    return [name for name in _BETWEEN_NAMES.split(cell) if name]


class PhotoNames:
    """Finds photos by names that may use either slash and any case, and lack folders or suffix.

    `left_out` has the subfolders and files that are not listed on purpose, and so are not missing.
    """

    def __init__(self, folder: Path, photos: Sequence[str], left_out: Iterable[str] = ()) -> None:
        self._left_out = frozenset(map(_fold, left_out))
        self._folder = _fold(folder.resolve().as_posix())
        self._photos = photos
        self._exact = frozenset(photos)
        self._searched: dict[tuple[str, str], list[str]] = {}

    def candidates(self, name: str, base: str = "") -> list[str]:
        """The photos that `name` could mean, in a caption file in the subfolder `base`."""
        if (beside := f"{base}/{name}" if base else name) in self._exact:
            return [beside]
        # It must not pass for a listed photo of the same name.
        if self._is_left_out(name, base):
            return []
        if (name, base) not in self._searched:
            tidy = _tidy(name)
            found = self._search(tidy, base) or self._before_upload(tidy)
            if not found and "://" in name and not several_names(name)[1:]:
                # A server's folders say nothing of where the photos were downloaded to.
                found = self._search(posixpath.basename(tidy), base)
            self._searched[name, base] = found
        return self._searched[name, base]

    def _is_left_out(self, name: str, base: str) -> bool:
        if not self._left_out:
            return False
        path = _fold(posixpath.normpath(posixpath.join(base, _tidy(name))))
        parts = path.removeprefix(f"{self._folder}/").split("/")
        return not self._left_out.isdisjoint(accumulate(parts, "{}/{}".format))

    def _before_upload(self, tidy: str) -> list[str]:
        parts = _UPLOAD_PREFIX.fullmatch(tidy)
        if not parts or (parts["code"].isdecimal() and "/upload/" not in tidy):
            return []
        # The photo may have been copied out of the upload folder, with its prefix.
        names = (f"{parts['code']}-{parts['name']}", parts["name"])
        return next(filter(None, (self._uploaded.get(_as_uploaded(name)) for name in names)), [])

    @cached_property
    def _uploaded(self) -> dict[str, list[str]]:
        photos, twins = defaultdict(list), raw_twins(self._photos)
        for photo in self._photos:
            if photo not in twins:
                name = _as_uploaded(posixpath.basename(photo))
                photos[name].append(photo)
                photos[without_suffix(name)].append(photo)
        return photos

    def _search(self, tidy: str, base: str) -> list[str]:
        parts = _fold(tidy).split("/")
        if parts[-1] not in self._last_names:
            return []
        whole, tails = self._index
        # A caption file among photos speaks of those, unless it spells out the way to others.
        scope = f"{base}/" if self._holds_photos(base) else ""
        paths = [posixpath.normpath(posixpath.join(base, tidy))]
        if "/" in tidy or not scope:
            paths.append(tidy)
        if exact := next((path for path in paths if path in self._exact), None):
            return [exact]
        paths += [scope + "/".join(parts[start:]) for start in range(len(parts))]
        found = next(filter(None, (whole.get(_fold(path)) for path in paths)), None)
        if found is None:
            deeper = tails.get("/".join(part for part in parts if part != ".."), ())
            found = [photo for photo in deeper if photo.startswith(scope)]
        if len(found) < 2:
            return found
        # A short name goes to a still picture rather than to its RAW file or its clip.
        twins, stills = raw_twins(found), {without_suffix(f) for f in found if not is_clip(f)}
        clips = {file for file in found if is_clip(file) and without_suffix(file) in stills}
        return [photo for photo in found if photo not in twins and photo not in clips]

    def match(self, names: Iterable[str], base: str = "") -> Matches:
        matches = Matches()
        for name in dict.fromkeys(names):
            found = self.candidates(name, base)
            if len(found) == 1:
                matches.photos[name] = found[0]
            elif not self._is_left_out(name, base):
                (matches.ambiguous if found else matches.missing).append(name)
        claims, contested = Counter(matches.photos.values()), defaultdict(list)
        for name, photo in matches.photos.items():
            if claims[photo] > 1:
                contested[photo].append(name)
        for photo, claimants in contested.items():
            self._settle(photo, claimants, matches)
        return matches

    def _settle(self, photo: str, claimants: list[str], matches: Matches) -> None:
        """Leave a photo to the names whose folders fit it: a/1.jpg and b/1.jpg cannot both."""
        home = "/" + posixpath.dirname(f"{self._folder}/{_fold(photo)}")
        folders = {name: posixpath.dirname(_fold(_tidy(name))) for name in claimants}
        if len(set(folders.values())) > 1:
            others = [
                name
                for name, folder in folders.items()
                if folder and not home.endswith("/" + folder.lstrip("./"))
            ]
            (matches.ambiguous if others == claimants else matches.missing).extend(others)
            for name in others:
                del matches.photos[name]

    def _holds_photos(self, base: str) -> bool:
        first = bisect_left(self._photos, f"{base}/")
        return first < len(self._photos) and self._photos[first].startswith(f"{base}/")

    @cached_property
    def _last_names(self) -> set[str]:
        """Each photo's own name, with and without its extension. Far cheaper than the index."""
        names = [path.rpartition("/")[2] for path in _fold("\0".join(self._photos)).split("\0")]
        return {*names, *(name.rpartition(".")[0] for name in names)}

    @cached_property
    def _index(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """Photos by whole path, and by each shorter tail of it, with and without the extension."""
        whole, tails = defaultdict(list), defaultdict(list)
        for photo in self._photos:
            for path in (folded := _fold(photo), without_suffix(folded)):
                whole[path].append(photo)
                while path := path.partition("/")[2]:
                    tails[path].append(photo)
        return whole, tails


def _tidy(name: str) -> str:
    if "/local-files/?d=" in name:
        name = unquote(name.partition("?d=")[2])
    elif "://" in name or name.startswith("/data/upload/"):
        name = unquote(name.partition("?")[0])
    name = name.strip().strip("\0\u200b\ufeff")
    if "#" in name:
        # Flickr8k numbers a photo's captions: "a.jpg#0".
        name = re.sub(r"(?<=\.\w{3})#\d+$", "", name)
    return posixpath.normpath(name.replace("\\", "/"))


def _as_uploaded(name: str) -> str:
    """What Django, and so Label Studio, leaves of a file's name."""
    return re.sub(r"[^-\w.]", "", _fold(name).replace(" ", "_"))


def _fold(path: str) -> str:
    return unicodedata.normalize("NFKC", path).casefold()
