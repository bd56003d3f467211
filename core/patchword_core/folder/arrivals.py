"""Noticing that a folder was moved or copied from a known one, and bringing its work.

A few files suggest where a folder came from. It must then have most of a larger sample, and is:

- *moved*, if they are the very files, or if the old folder is empty and they hold the same photos;
- *vanished*, if they hold the same photos and the old collection is not there to ask;
- *copied*, if the old folder is still there, and this one has nearly all of its photos;
- a *selection* of it otherwise, which brings no work.

A new folder that is made of one collection's very files, under whatever names, has moved too.
Single photos that have moved are found by `recogniser.py`.
"""

import math
import os
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import AnyStr, Literal, NamedTuple

from patchword_core.errors import PatchwordError
from patchword_core.files import file_digest, is_file, is_same_file
from patchword_core.folder.placeholders import is_online
from patchword_core.folder.stamps import Stamp, stamp_of
from patchword_core.folder.whereabouts import (
    contents_of,
    gone_by,
    is_deleted,
    is_other_route,
    photos_in,
)
from patchword_core.store.catalog import collections, images, photos, transfers, words
from patchword_core.store.catalog.collections import Place, as_path, folders_above, place_of
from patchword_core.store.catalog.photos import FileRecord
from patchword_core.store.database import Connection

_SAMPLE, _FILES_READ, _SOURCES_A_FILE = 32, 4, 8
# A copy may lack this share of a folder's photos.
_CULLED = 0.1
# File systems stamp a file with a clock that can lag by this many seconds.
_CLOCK_TICK = 0.02
# Known photos, each with the path and stamp of its namesake in another folder.
_Found = Sequence[tuple[FileRecord, bytes, Stamp]]


class Arrival(NamedTuple):
    """A `folder` that is the `source`, or a copy of it that was made at the step `copied`.

    A source that has `vanished` may have been copied and deleted, or be on a drive that is out.
    """

    source: Place
    folder: bytes
    how: Literal["moved", "copied", "vanished", "selection"]
    copied: float = math.inf


def find_arrivals(db: Connection, folder: bytes, files: Sequence[str]) -> Iterator[Arrival]:
    """The arrivals in or around a folder whose photos are `files`.

    Each is looked for in the catalog as it is by then, so the caller may admit one after another.
    """
    by_folder = defaultdict(list)
    for file in files:
        by_folder[file[: file.rfind("/") + 1]].append(file)
    unrecorded = {
        folder + os.fsencode(subfolder): [folder + os.fsencode(file) for file in some]
        for subfolder, some in by_folder.items()
        if not _is_as_recorded(db, [folder + os.fsencode(file) for file in _probes(some)])
    }
    hints, arrived = _hints(db, unrecorded) if unrecorded else {}, list[bytes]()
    tried = cache(partial(_arrival, db, opened=folder))
    selections: dict[bytes, Arrival] = {}
    for subfolder in sorted(hints):
        if subfolder.startswith(tuple(arrived)):
            continue
        found = set[Arrival]()
        for record, path in hints[subfolder]:
            for arrival in filter(None, (tried(*pair) for pair in _folder_pairs(record, path))):
                if arrival.how != "selection":
                    found.add(arrival)
                    break
                selections.setdefault(arrival.folder, arrival)
        if found:
            best = found.pop() if len(found) == 1 else max(found, key=partial(_rank, db))
            arrived.append(best.folder)
            yield best
            tried.cache_clear()
    if not arrived and (regrouped := _regrouped(db, folder, files)):
        yield regrouped
        return
    for path, selection in sorted(selections.items()):
        if not any(one.startswith(path) or path.startswith(one) for one in arrived):
            arrived.append(path)
            yield selection


def admit(db: Connection, arrival: Arrival) -> None:
    """Make a collection of the arrival, with its work. It may then lie within another."""
    source, folder, how, copied = arrival
    if how == "selection":
        if _has_work(db, source):
            place = place_of(db, folder) or collections.add_collection(db, folder)
            collections.add_notice(db, place.collection, _notice(arrival, is_behind=False))
        return
    for other in collections.collections_within(db, folder):
        if other.root == folder and other.collection != source.collection and _is_stale(db, other):
            collections.set_aside(db, other.collection)
    is_gone = how != "copied" and _is_gone(db, source, folder)
    files = photos.files_within(db, source)
    if how == "moved" and is_gone and not source.subfolder:
        target = transfers.move_collection(db, source, folder)
    elif how == "moved":
        target = transfers.branch_off(db, source, folder)
        moved = [one for one in files if is_gone or _has_gone_to(one, source, folder)]
        transfers.move_photos(db, moved, source, target)
    else:
        target = transfers.branch_off(db, source, folder)
        wanted = files if is_gone else [one for one in files if not one.missing]
        later = transfers.copy_photos(db, wanted, source, target, copied)
        is_behind = words.rewind_choices(db, target.collection, copied) or bool(later)
        if is_gone and not source.subfolder:
            collections.set_successor(db, source.collection, target.collection)
        if _has_work(db, source):
            collections.add_notice(db, target.collection, _notice(arrival, is_behind=is_behind))
    transfers.follow_paths(db, source.path, target, has_left=is_gone)


def _notice(arrival: Arrival, *, is_behind: bool) -> str:
    old, new = as_path(arrival.source.path), as_path(arrival.folder)
    if arrival.how == "vanished":
        return f"The photos in {new} were last seen in {old}. Their work has come with them."
    if arrival.how == "selection":
        return (
            f"{new} has only some of the photos of {old}, and so none of its work. To bring that, "
            "save the work there and load it here."
        )
    said = f"{new} is a copy of {old}, and starts with a copy of its work. The two are now apart."
    return said + " What was changed there since the copying is left out." * is_behind


def _regrouped(db: Connection, folder: bytes, files: Sequence[str]) -> Arrival | None:
    """The move that made a new folder, if most of its files have left one known collection."""
    if place_of(db, folder):
        return None
    paths = [folder + os.fsencode(file) for file in files[:: 1 + len(files) // _SAMPLE]]
    sources = Counter(
        Place(record.collection, record.root)
        for path in paths
        if (stamp := stamp_of(path))
        for record in photos.files_stamped(db, stamp)[:1]
        if not record.is_unchanged() and not record.root.startswith(folder)
    )
    most = (source for source, count in sources.items() if 2 * count > len(paths))
    return next((Arrival(source, folder, "moved") for source in most), None)


def _probes(files: Sequence[AnyStr]) -> list[AnyStr]:
    return list(dict.fromkeys([files[0], files[len(files) // 2], files[-1]]))


def _is_as_recorded(db: Connection, paths: Sequence[bytes]) -> bool:
    """Whether any of one folder's files is unchanged since the catalog saw it there."""
    if place := place_of(db, folders_above(paths[0])[-1]):
        records = photos.files_at(db, place, [path.removeprefix(place.path) for path in paths])
        return any(one and not one.missing and one.is_unchanged() for one in records)
    return False


def _hints(
    db: Connection, unrecorded: dict[bytes, list[bytes]]
) -> dict[bytes, list[tuple[FileRecord, bytes]]]:
    """For each folder, known photos with the path of a file there that could be theirs."""
    pairs, by_name = [], defaultdict(list)
    for paths in unrecorded.values():
        for path in paths:
            by_name[_name(path)].append(path)
        for path in _probes(paths):
            if stamp := stamp_of(path):
                records = photos.files_stamped(db, stamp)
                records += photos.files_of_size(db, stamp.size, _SOURCES_A_FILE)
                pairs += [(one, path) for one in records if _name(one.path) == _name(path)]
    # A collection's files may all have been rewritten, or only a few of them be known.
    for record in photos.first_and_last_files(db):
        is_gone = not os.path.lexists(record.root)
        namesakes = (
            path
            for path in by_name.get(_name(record.path), ())
            if is_gone or _size(path) == record.stamp.size
        )
        pairs += [(record, path) for path in islice(namesakes, _SOURCES_A_FILE)]
    hints = defaultdict(list)
    for record, path in pairs:
        hints[folders_above(path)[-1]].append((record, path))
    return hints


def _folder_pairs(record: FileRecord, path: bytes) -> list[tuple[Place, bytes]]:
    """The old and new folders from which the file has the same path, outermost first."""
    return [
        (Place(record.collection, record.root, subfolder), path.removesuffix(rest))
        for subfolder in (b"", *folders_above(record.path))
        if path.endswith(b"/" + (rest := record.path.removeprefix(subfolder)))
    ]


def _arrival(db: Connection, source: Place, folder: bytes, opened: bytes) -> Arrival | None:
    """How `folder` came from `source`, if it did."""
    here = place_of(db, folder)
    if here == source:
        return None
    sample = photos.sample_files(db, source, _SAMPLE)
    paths = ((one, folder + one.path.removeprefix(source.subfolder)) for one in sample)
    found = [(one, path, stamp) for one, path in paths if (stamp := stamp_of(path))]
    # A linked subfolder is shared between collections, and says nothing of where either came from.
    if source.subfolder or not _is_respelled(source.root, folder):
        found = [each for each in found if not is_other_route(*each[:2])]
    if 2 * len(found) <= len(sample):
        return None
    # A folder above the opened one has arrived only if more than the opened one is in it.
    if not folder.startswith(opened) and all(path.startswith(opened) for _, path, _ in found):
        return None
    same = [stamp == one.stamp for one, path, stamp in found if _is_recorded_file(one, path, stamp)]
    # A new file may get a deleted one's inode, but never its change time.
    if 2 * len(same) > len(found) and (any(same) or not _has_own_photos(db, folder, source)):
        return Arrival(source, folder, "moved")
    is_there = any(stamp_of(one.full_path) or is_online(as_path(one.full_path)) for one in sample)
    if _has_own_photos(db, folder, None if is_there else source) or not _holds_the_same(db, found):
        return None
    if not is_there and as_path(source.root).is_dir():
        # A collection that is still there shows that its drive is in.
        return Arrival(source, folder, "moved" if source.subfolder else "vanished")
    if not is_there and is_deleted(db, found[0][0]):
        return Arrival(source, folder, "vanished")
    copied = _time_of_copying(folder, found)
    theirs = _photos_before(source.path, folder, copied) if is_there else _recorded(db, source)
    ours = set(photos_in(folder))
    # One photo is no sign of a folder, and nor are some among mostly others.
    if len(theirs & ours) <= max(1, len(ours) / 2):
        return None
    if len(theirs - ours) > _CULLED * len(theirs):
        return Arrival(source, folder, "selection")
    if not is_there:
        return Arrival(source, folder, "vanished")
    # The counter may have run ahead of the clock.
    return Arrival(
        source, folder, "copied", copied + max(collections.latest_step(db) - time.time(), 0)
    )


def _is_recorded_file(record: FileRecord, path: bytes, stamp: Stamp) -> bool:
    """Whether this is the very file that the catalog saw, and not a second hard link to it."""
    if not stamp.inode or stamp.identity != record.stamp.identity:
        return False
    there = stamp_of(record.full_path)
    return not there or there.inode != stamp.inode or is_other_route(record, path)


def _has_own_photos(db: Connection, folder: bytes, vanished: Place | None) -> bool:
    """Whether the folder has work of its own, which a lookalike elsewhere may not displace.

    It yields only to a folder that has `vanished` and was in use later, and only if its own files
    have all been replaced, as when a folder comes back from another drive.
    """
    for place in filter(None, [place_of(db, folder), *collections.collections_within(db, folder)]):
        if sample := photos.sample_files(db, place, _SAMPLE):
            if not vanished:
                return True
            since = [collections.opened_since(db, one.collection) for one in (vanished, place)]
            is_later = since[0] < since[1]
            stamps = ((stamp_of(one.full_path), one.stamp) for one in sample)
            is_replaced = not any(now and now.identity == then.identity for now, then in stamps)
            if not (collections.successor_of(db, place.collection) or (is_later and is_replaced)):
                return True
    return False


def _time_of_copying(folder: bytes, found: _Found) -> float:
    times = [stamp.ctime for record, _, stamp in found if stamp.ctime != record.stamp.ctime]
    # On Windows a program such as Robocopy gives a copy all its original's times, but no folder.
    if not times and (own := stamp_of(folder)):
        times = [own.ctime]
    return statistics.median(times or [0]) / 1e9 + _CLOCK_TICK


def _holds_the_same(db: Connection, found: _Found) -> bool:
    """Whether most of a few files hold what the catalog's did. None is downloaded for that."""
    few = sorted(found, key=lambda one: (is_online(as_path(one[1])), not one[0].image))[
        :_FILES_READ
    ]
    # Sizes prove little where all are equal, as a scanner's can be.
    sizes_tell, agreeing = len({stamp.size for *_, stamp in found}) > 1, 0
    for record, path, stamp in few:
        old, new, then = as_path(record.full_path), as_path(path), record.stamp
        looks_alike = stamp.size == then.size and (sizes_tell or stamp.mtime == then.mtime)
        if is_online(new):
            agreeing += looks_alike
            continue
        with suppress(OSError, PatchwordError):
            digest, is_at_hand = file_digest(new), is_file(old) and not is_online(old)
            if images.has_held(db, record.photo, images.image_with(db, digest)) or (
                is_at_hand and file_digest(old) == digest
            ):
                agreeing += 1
            elif record.image:
                # Imported late because of Pillow.
                from patchword_core.folder.matching import closest_turn

                agreeing += bool(closest_turn(new, images.signature_of(db, record.photo)))
            elif not is_at_hand:
                agreeing += looks_alike
    return 2 * agreeing > len(few)


def _photos_before(old: bytes, new: bytes, copied: float) -> set[str]:
    """The old folder's photos, less those that the new one lacks because they came later."""
    before = set()
    for file in photos_in(old):
        path, stamp = old + os.fsencode(file), stamp_of(new + os.fsencode(file))
        is_own = not (new.startswith(old) and path.startswith(new))
        if is_own and (stamp or ((there := stamp_of(path)) and there.ctime / 1e9 < copied)):
            before.add(file)
    return before


def _recorded(db: Connection, source: Place) -> set[str]:
    present = (one for one in photos.files_within(db, source) if not one.missing)
    return {os.fsdecode(one.path.removeprefix(source.subfolder)) for one in present}


def _is_respelled(root: bytes, folder: bytes) -> bool:
    """Whether a folder is the root itself, which was known by another path or by a link."""
    return is_same_file(as_path(root), path := as_path(folder)) and path.resolve() == path


def _rank(db: Connection, arrival: Arrival) -> tuple[object, ...]:
    """What ranks the possible sources of one folder, which may all be copies of each other.

    Its very files decide, and then likeness. Of equals it is one that went after the files here
    were written, as in a move, and then the one that was opened last.
    """
    source, folder, how, _ = arrival
    here, sidecars = _sizes(folder)
    known = {
        one.path.removeprefix(source.subfolder): one.stamp
        for one in photos.files_within(db, source)
        if not one.missing
    }
    stamps = {file: stamp for file in list(known)[:_SAMPLE] if (stamp := stamp_of(folder + file))}
    is_certain = how == "moved" and any(stamp == known[file] for file, stamp in stamps.items())
    recorded: set[tuple[bytes, int | None]] = {(file, stamp.size) for file, stamp in known.items()}
    there = _sizes(source.path) if how == "copied" else (recorded, sidecars)
    likeness = -len(folder), -len(here ^ there[0]), -len(sidecars ^ there[1])
    went_later = how != "copied" and any(
        stamp.ctime < gone_by(source.path) for stamp in stamps.values()
    )
    lateness = collections.opened_since(db, source.collection)
    return is_certain, likeness, went_later, -lateness


def _sizes(folder: bytes) -> tuple[set[tuple[bytes, int | None]], set[tuple[bytes, int | None]]]:
    """The name and size of each of a folder's photos, and of each of its other files."""
    contents = contents_of(folder)
    shots, others = (
        {(name, _size(folder + name)) for name in map(os.fsencode, files)}
        for files in (contents.photos + contents.online, contents.others)
    )
    return shots, others


def _is_gone(db: Connection, source: Place, folder: bytes) -> bool:
    """Whether the source is no longer at its path. A folder that was only emptied still is."""
    old = as_path(source.path)
    if not old.is_dir() or is_same_file(old, as_path(folder)):
        return True
    return (
        not folder.startswith(source.path)
        and _is_stale(db, source)
        and bool(contents_of(source.path).photos)
    )


def _is_stale(db: Connection, collection: Place) -> bool:
    """Whether other files have taken the place of all of a collection's."""
    sample = photos.sample_files(db, collection, _SAMPLE)
    return bool(sample) and not any(one.is_unchanged() for one in sample)


def _has_gone_to(record: FileRecord, source: Place, folder: bytes) -> bool:
    is_here = stamp_of(folder + record.path.removeprefix(source.subfolder)) is not None
    return is_here and not record.is_unchanged()


def _has_work(db: Connection, place: Place) -> bool:
    query = (
        f"SELECT 1 FROM photos JOIN reviews ON photo = id WHERE {photos.WITHIN} "
        "UNION ALL SELECT 1 FROM word_choices WHERE collection = ?1 "
        "UNION ALL SELECT 1 FROM settings WHERE collection = ?1"
    )
    return db.execute(query, place.span).fetchone() is not None


def _size(path: bytes) -> int | None:
    stamp = stamp_of(path)
    return stamp.size if stamp else None


def _name(path: bytes) -> bytes:
    return path.rpartition(b"/")[2]
