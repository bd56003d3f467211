"""Choosing the validation photos of a data set, so that no burst lies on both sides."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.errors import PatchwordError
from patchword_core.extraction.clues import read_clues
from patchword_core.folder.recogniser import Recogniser
from patchword_core.learning.scenes.grouping import find_groups
from patchword_core.learning.vectors import unit
from patchword_core.library import Library
from patchword_core.progress import Progress

# With fewer, whole shoots and camera positions could not make up the share that is asked for.
_FEWEST_GROUPS = 8


def validation_files(
    library: Library, files: Sequence[str], share: float, progress: Progress
) -> frozenset[str]:
    """About `share` of the files. Every word keeps a photo to train on.

    Groups are taken in the order of their photos' digests, so adding photos moves few others.
    """
    progress.stage("Looking for bursts")
    members = defaultdict(list)
    for file, group in zip(files, _groups(library, files, progress).tolist(), strict=True):
        members[group].append(file)
    digests = library.digests(files)
    words = dict(zip(files, library.summaries(files), strict=True))
    left = Counter(each.word for some in words.values() for each in some)
    groups = sorted(members.values(), key=lambda some: min(digests.get(f, f) for f in some))
    wanted, chosen = share * len(files), list[str]()
    for group in groups:
        its = Counter(each.word for file in group for each in words[file])
        is_closer = len(chosen) + len(group) / 2 <= wanted and len(chosen) + len(group) < len(files)
        if is_closer and all(left[word] > count for word, count in its.items()):
            chosen, left = chosen + group, left - its
    if len(groups) < 2:
        raise PatchwordError(
            "These photos are all one burst, so none can be kept apart for validation. Export "
            "more photos, or without a validation share."
        )
    smallest = min(groups, key=len)
    return frozenset(chosen or smallest)


def _groups(library: Library, files: Sequence[str], progress: Progress) -> Ints:
    found = library.photo_vectors()
    at = {file: row for row, file in enumerate(library.files)}
    rows = np.array([at[file] for file in files])
    is_described = bool(found.described[rows].all())
    vectors = found.at(rows) if is_described else np.zeros((len(files), 1))
    photos = Recogniser(library.stores.catalog, library.folder).known(files, progress)
    clues = read_clues(library.stores.catalog, files, [photo or 0 for photo in photos], vectors)
    if not is_described:
        # No model has seen some of them, so likeness is that of their miniatures.
        small = clues.miniatures.reshape(len(files), -1).astype(np.float32)
        clues = replace(clues, vectors=unit(small - small.mean(axis=1, keepdims=True)))
    grouping = find_groups(clues, progress)
    return grouping.groups if grouping.groups.max() + 1 >= _FEWEST_GROUPS else grouping.bursts
