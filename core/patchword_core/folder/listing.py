"""Finding the photos in a folder, among its clutter and links."""

import os
import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from patchword_core.errors import PatchwordError
from patchword_core.files import extended, is_file, is_there, replacing
from patchword_core.folder import placeholders
from patchword_core.images.clip_headers import is_live_movement
from patchword_core.images.formats import (
    CLIP_SUFFIXES,
    HEIC_SUFFIXES,
    JPEG_SUFFIXES,
    PHOTO_SUFFIXES,
    UNREAD_KINDS,
    is_clip,
    is_raw,
    suffix_of,
    without_suffix,
)
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.remedies import Message, Remedy

# A subfolder that holds one of these is left out. The first is the one that Patchword writes.
MARKERS = (".patchwordignore", ".nomedia")
# Bins and snapshots hold deleted photos and old copies.
_BINS = frozenset({
    "$recycle.bin", "#recycle", "@recycle", "recycler", "recycled", "network trash folder",
    "#snapshot", "@recently-snapshot", "@sharesnap", "~snapshot", "~snapsht",
})  # fmt: skip
# How Samba and Windows name a snapshot.
_SNAPSHOT = "@GMT-"
# What file servers and photo programs keep beside the photos, such as thumbnails.
_CLUTTER_FOLDERS = frozenset({
    "@eadir", "@__thumb", "@transcode", "__macosx", "lost+found", "system volume information",
})  # fmt: skip
_CLUTTER_FOLDER_ENDINGS = (".lrdata", ".lrcat-data")
# Programs that keep photos in a folder of their own expect nobody else to touch it.
_LIBRARY_ENDINGS = (
    ".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary", ".migratedaplibrary",
    ".apvault", ".lrlibrary", ".cocatalog", ".fcpbundle", ".imovielibrary", ".tvlibrary",
    ".musiclibrary", "iphoto library", "photo booth library",
)  # fmt: skip
# Hidden files, and Office's lock files.
_CLUTTER_BEGINNINGS = (".", "~$")
# A Pixel phone names one shot's files like a.RAW-01.MP.COVER.jpg and a.RAW-02.ORIGINAL.dng.
PART_OF_SHOT = re.compile(r"\.(?:RAW-\d\d(?:\.[A-Z]+)*|MP)(?=\.)")


@dataclass(frozen=True)
class FolderContents:
    """A folder's files, as sorted names relative to it, with "/".

    `problems` are what could not be listed. `libraries` are other programs', and were not entered.
    Nor were `bins`, or the subfolders in `left_out`, which gives their markers. `live` are Live
    Photos' clips. `online` are the files of the photos that opening would download.
    """

    photos: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    bins: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    live: list[str] = field(default_factory=list)
    online: list[str] = field(default_factory=list)

    @cached_property
    def twins(self) -> dict[str, str]:
        """The RAW file of each RAW+JPEG pair, with the JPEG that stands for the pair."""
        return raw_twins(self.photos)

    @cached_property
    def shots(self) -> list[str]:
        """One file for each photo: `photos` without the RAW files of pairs."""
        twins = self.twins
        return [file for file in self.photos if file not in twins] if twins else self.photos

    @property
    def unlisted(self) -> list[str]:
        """The subfolders and files that are there, and are kept out of `photos` on purpose."""
        return [*self.left_out, *self.live, *self.online]

    @property
    def notes(self) -> list[str]:
        return [
            *self.online_notes(),
            *(
                f"{name} is another program's library, and was passed over. To use its photos, "
                "export them from that program."
                for name in sorted(self.libraries)
            ),
            *(
                f"{name} is left out. To bring it back, delete the file {marker} in it."
                for name, marker in sorted(self.left_out.items())
            ),
            *self._unread_kinds,
        ]

    def online_notes(self) -> Iterator[str]:
        if self.online:
            photos = counted(len(self.online) - len(raw_twins(self.online)), "online-only photo")
            yield Message(
                f"Passed over: {photos}, such as {self.online[0]}. To download and use them, ",
                Remedy.DOWNLOAD,
                ".",
            )

    @cached_property
    def _unread_kinds(self) -> list[str]:
        """A sentence for each kind of picture or clip that is not among the photos."""
        by_kind = defaultdict(list)
        for file in self.others:
            if kind := UNREAD_KINDS.get(suffix_of(file)):
                by_kind[kind].append(file)
        notes = [
            f"Passed over: {counted(len(files), kind)} ({_suffixes(files)}), such as {files[0]}. "
            "Patchword does not read that format."
            for kind, files in sorted(by_kind.items())
        ]
        if self.bins:
            notes.append(
                f"Passed over: {counted(len(self.bins), 'folder')} of deleted files or snapshots, "
                f"such as {min(self.bins)}. To use one, open it by itself."
            )
        if self.live:
            notes.append(
                f"Passed over: the moving part of {counted(len(self.live), 'Live Photo')}, such "
                f"as {self.live[0]}. The still picture stands for each."
            )
        return notes

    @property
    def passed_over(self) -> list[str]:
        """A sentence for each part of the folder whose photos are not listed."""
        return [f"{problem.file}: {problem.reason}" for problem in self.problems] + self.notes


def find_photos(folder: Path) -> list[str]:
    return list_folder(folder).shots


def library_around(path: Path) -> Path | None:
    """The other program's library that a path is, or lies in, if any."""
    names = enumerate(path.parts, 1)
    return next((Path(*path.parts[:depth]) for depth, name in names if _is_library(name)), None)


def list_folder(folder: Path, progress: Progress | None = None) -> FolderContents:
    """Every file below `folder`. A linked folder is entered once, and never one above."""
    listing = FolderContents()
    root = Path(os.path.realpath(folder))
    seen, asked_for = set(root.parents), library_around(root)
    # Links wait at the far end, so that a folder is listed under its real name.
    waiting = deque([("", root)])
    while waiting:
        prefix, path = waiting.popleft()
        if path in seen:
            continue
        seen.add(path)
        try:
            subfolders = _list_files(path, prefix, listing, progress)
        except OSError as error:
            if not prefix:
                raise PatchwordError(_why_not(folder, error)) from error
            listing.problems.append(
                Problem(prefix[:-1], f"The folder cannot be opened: {error.strerror}.")
            )
            continue
        for name in sorted(subfolders):
            if name.lower() in _BINS or name.startswith(_SNAPSHOT):
                listing.bins.append(prefix + name)
                continue
            real = Path(os.path.realpath(path / name))
            # A link may lead into a library, unless that is where the user has sent us.
            if _is_library(name) or library_around(real) not in (None, asked_for):
                listing.libraries.append(prefix + name)
                continue
            if marker := next((one for one in MARKERS if is_there(real / one)), None):
                listing.left_out[prefix + name] = marker
                continue
            add = waiting.appendleft if real == path / name else waiting.append
            add((f"{prefix}{name}/", real))
    if listing.online:
        _leave_online_shots(listing)
    listing.others.sort()
    listing.photos[:] = sorted(_without_exported_masks(listing))
    listing.live.extend(_live_movements(root, listing.photos))
    if live := set(listing.live):
        listing.photos[:] = [photo for photo in listing.photos if photo not in live]
    return listing


def leave_out(folder: Path) -> None:
    """Mark a subfolder, so that it is no longer listed. The work on its photos is kept."""
    with replacing(folder / MARKERS[0]) as stream:
        stream.write(b"Patchword leaves this folder out for as long as this file is here.\n")


def bring_back(folder: Path) -> None:
    """Delete the marker that `leave_out` wrote. Another program's is not Patchword's to delete."""
    try:
        (folder / MARKERS[0]).unlink(missing_ok=True)
    except OSError as error:
        raise PatchwordError(f"Could not delete {error.filename}: {error.strerror}.") from error


def raw_twins(photos: Collection[str]) -> dict[str, str]:
    """For each RAW+JPEG pair, the RAW file and the JPEG (or HEIC) that the camera made of it."""
    twins, suffixes = {}, {photo[photo.rfind(".") :] for photo in photos}
    has_raws = any(is_raw(f"_{one}") for one in suffixes)
    for group in _by_shot(photos).values() if has_raws else ():
        if len(group) > 1:
            raws = [photo for photo in group if is_raw(photo)]
            made = [photo for photo in group if suffix_of(photo) in JPEG_SUFFIXES]
            made += [photo for photo in group if suffix_of(photo) in HEIC_SUFFIXES]
            if len(raws) == 1 and made:
                twins[raws[0]] = made[0]
    return twins


def _by_shot(files: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for file in files:
        groups[without_suffix(PART_OF_SHOT.sub("", file))].append(file)
    return dict(groups)


def _leave_online_shots(listing: FolderContents) -> None:
    """Leave out what goes with an online photo: its RAW file, its movement and its sidecars."""
    stills = [one for one in listing.online if suffix_of(one) in JPEG_SUFFIXES | HEIC_SUFFIXES]
    shots = _by_shot(stills)
    parts = _by_shot(photo for photo in listing.photos if is_raw(photo) or is_clip(photo))
    listing.online.extend(file for shot in shots.keys() & parts for file in parts[shot])
    listing.online.sort()
    online = set(listing.online)
    listing.photos[:] = [photo for photo in listing.photos if photo not in online]
    names = online | ({*map(without_suffix, online)} - {*map(without_suffix, listing.photos)})
    listing.others[:] = [file for file in listing.others if without_suffix(file) not in names]


def _live_movements(root: Path, photos: Sequence[str]) -> Iterator[str]:
    """The clips that are part of the JPEG or HEIC of the same name."""
    endings = tuple(one for suffix in CLIP_SUFFIXES - {".avi"} for one in (suffix, suffix.upper()))
    if clips := [photo for photo in photos if photo.endswith(endings)]:
        suffixes = JPEG_SUFFIXES | HEIC_SUFFIXES
        stills = {without_suffix(photo) for photo in photos if suffix_of(photo) in suffixes}
        for clip in clips:
            # Downloads from iCloud name the movement of a.HEIC a_HEVC.MOV.
            stem = without_suffix(clip).removesuffix("_HEVC")
            if stem in stills and is_live_movement(root / clip):
                yield clip


def _suffixes(files: Iterable[str]) -> str:
    return ", ".join(sorted(set(map(suffix_of, files))))


def _list_files(
    path: Path, prefix: str, listing: FolderContents, progress: Progress | None
) -> list[str]:
    """Add one folder's files to `listing`, and return the names of its subfolders."""
    subfolders = []
    with os.scandir(extended(path)) as entries:
        for entry in entries:
            if progress:
                progress.checkpoint()
            name = entry.name
            if name.startswith(_CLUTTER_BEGINNINGS):
                if suffix_of(stubbed := placeholders.stubbed_name(name)) in PHOTO_SUFFIXES:
                    listing.online.append(prefix + stubbed)
                continue
            try:
                is_file, is_folder = entry.is_file(), entry.is_dir()
            except OSError:  # a link that leads to itself
                continue
            is_photo = is_file and suffix_of(name) in PHOTO_SUFFIXES
            if not name.isascii() and (shown := name.encode(errors="replace").decode()) != name:
                if is_photo or is_folder:
                    reason = "The name is not valid Unicode. Rename it."
                    listing.problems.append(Problem(prefix + shown, reason))
            elif is_photo and placeholders.is_placeholder(entry):
                listing.online.append(prefix + name)
            elif is_file:
                (listing.photos if is_photo else listing.others).append(prefix + name)
            elif is_folder and not _is_clutter_folder(name.lower()):
                subfolders.append(name)
            elif entry.is_symlink() and not is_folder and suffix_of(name) in {"", *PHOTO_SUFFIXES}:
                reason = "The link leads nowhere. Check that its drive is in."
                listing.problems.append(Problem(prefix + name, reason))
    return subfolders


def _is_library(name: str) -> bool:
    return name.lower().endswith(_LIBRARY_ENDINGS)


def _is_clutter_folder(name: str) -> bool:
    return name in _CLUTTER_FOLDERS or name.endswith(_CLUTTER_FOLDER_ENDINGS)


def _without_exported_masks(listing: FolderContents) -> list[str]:
    """The photos less any exported masks, which are `b.jpg.png` below a `labels.txt`."""
    exports = tuple(
        file.removesuffix("labels.txt")
        for file in listing.others
        if f"/{file}".endswith("/labels.txt")
    )
    return [
        photo
        for photo in listing.photos
        if not (
            photo.startswith(exports)
            and photo.endswith(".png")
            and suffix_of(without_suffix(photo)) in PHOTO_SUFFIXES
        )
    ]


def _why_not(folder: Path, error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return f"The folder {folder} does not exist. Check the name, and that its drive is in."
    if is_file(folder):
        return f"{folder} is a file. Give the folder that holds the photos."
    return f"The folder {folder} cannot be opened: {error.strerror}."
