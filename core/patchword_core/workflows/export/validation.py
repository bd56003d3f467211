"""Choosing the photos that a data set holds out, in whole bursts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from patchword_core.errors import PatchwordError
from patchword_core.files import is_there
from patchword_core.learning.vectors import unit
from patchword_core.library import Library
from patchword_core.options import YOLO_VALIDATION
from patchword_core.progress import Progress
from patchword_core.workflows.export.layout import Layout
from patchword_core.workflows.export.request import PARTS

# With fewer, whole shoots and camera positions could not make up the share that is asked for.
_FEWEST_GROUPS = 8
# With fewer, every photo is needed for training, and a figure from the rest would be noise.
_FEWEST_TO_SPLIT = 10
# The files that are exported, each with its words.
_Photos = Mapping[str, Sequence[str]]


def share_held_out(
    library: Library, photos: _Photos, share: float, progress: Progress
) -> frozenset[str]:
    groups = _grouped(library, list(photos), progress)
    if len(groups) < 2:
        raise PatchwordError(
            "These photos are all one burst, so none can be kept apart for validation. Export "
            "more photos, or without a validation share."
        )
    smallest = min(groups, key=len)
    return _drawn(library, photos, groups, share) or frozenset(smallest)


def usually_held_out(
    layout: Layout, photos: _Photos, is_users: Callable[[Path], bool], progress: Progress
) -> frozenset[str]:
    """YOLO's validation if no share is given. In an earlier split, photos keep their side."""
    request = layout.request
    labels = [
        (file, part, path)
        for file in (photos if is_there(request.destination) else ())
        for earlier in layout.alternatives
        for part in PARTS
        if is_there(path := earlier.path_for(file, part))
    ]
    sides = {file: part for file, part, _ in labels} if request.was_split() else {}
    # A corrected label would be left behind.
    sides |= {file: part for file, part, path in labels if is_users(path)}
    held_out = {file for file, part in sides.items() if part == "val"}
    if len(sides) == len(photos) or (len(photos) < _FEWEST_TO_SPLIT and not held_out):
        return frozenset(held_out)
    groups = _grouped(request.library, list(photos), progress)
    drawn = _drawn(request.library, photos, groups, YOLO_VALIDATION)
    for group in groups:
        earlier_sides = {sides[file] for file in group if file in sides}
        if earlier_sides == {"val"} or (not earlier_sides and group[0] in drawn):
            held_out.update(group)
    return frozenset(held_out)


def _drawn(
    library: Library, photos: _Photos, groups: Sequence[list[str]], share: float
) -> frozenset[str]:
    """About `share` of the photos, in whole groups. Every word keeps a photo to train on.

    Groups are taken in the order of their photos' digests, so adding photos moves few others.
    """
    digests = library.digests(list(photos))
    left = Counter(word for words in photos.values() for word in words)
    wanted, chosen = share * len(photos), list[str]()
    for group in sorted(groups, key=lambda some: min(digests.get(f, f) for f in some)):
        if len(chosen) + len(group) / 2 > wanted or len(chosen) + len(group) >= len(photos):
            continue
        its = Counter(word for file in group for word in photos[file])
        if all(left[word] > count for word, count in its.items()):
            chosen += group
            left.subtract(its)
    return frozenset(chosen)


def _grouped(library: Library, files: Sequence[str], progress: Progress) -> list[list[str]]:
    """The files in groups that must stay on one side."""
    # Slow to import.
    from patchword_core.extraction.clues import read_clues
    from patchword_core.learning.scenes.grouping import find_groups

    progress.stage("Looking for bursts")
    found = library.photo_vectors()
    at = {file: row for row, file in enumerate(library.files)}
    rows = np.array([at[file] for file in files])
    is_described = bool(found.described[rows].all())
    vectors = found.at(rows) if is_described else np.zeros((len(files), 1))
    clues = read_clues(library.stores.catalog, files, library.photos()[rows].tolist(), vectors)
    if not is_described:
        # No model has seen some of them, so likeness is that of their miniatures.
        small = clues.miniatures.reshape(len(files), -1).astype(np.float32)
        clues = replace(clues, vectors=unit(small - small.mean(axis=1, keepdims=True)))
    grouping = find_groups(clues, progress)
    labels = grouping.groups if grouping.groups.max() + 1 >= _FEWEST_GROUPS else grouping.bursts
    members = defaultdict(list)
    for file, label in zip(files, labels.tolist(), strict=True):
        members[label].append(file)
    return list(members.values())
