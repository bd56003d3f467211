"""Which training photos are held out together, and which are from one site or day."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.errors import PatchwordError
from patchword_core.extraction.clues import read_clues
from patchword_core.formats.reading.findings import Origin
from patchword_core.learning.context.occasions import DAY, numbered
from patchword_core.learning.partitions import membership, renumbered
from patchword_core.learning.scenes.grouping import find_groups, find_runs, join
from patchword_core.learning.words.pooling import Frames
from patchword_core.options import GroupBy
from patchword_core.progress import Progress
from patchword_core.remedies import Remedy
from patchword_core.store.database import Database
from patchword_core.training.examples import Example
from patchword_core.vocabulary.spelling import word_key

# A folder is a label if this share of its photos have one word, and it holds this share of those.
_LABEL_SHARE = 0.8
# With fewer groups than this, too little would be left to learn from while one is held out.
FEWEST_SITES = 5
# A figure is a new site's or day's only if this share of the photos are held out with their own.
_IN_PLACE = 0.75

_SiteKind = Literal["folder", "day", "site"]


@dataclass(frozen=True, eq=False)
class Sites:
    """Each photo's site, or what stands in for one: its folder or its day."""

    kind: _SiteKind
    labels: Ints

    @classmethod
    def of(cls, kind: _SiteKind, labels: Ints, groups: Ints) -> "Sites | None":
        """The sites, with each group moved whole to the label of most of its photos.

        None if that moves many photos. A camera that stands for a month is no one day's.
        """
        labels = renumbered(labels)
        moved = (membership(groups) @ membership(labels).T).argmax(axis=1)[groups]
        return cls(kind, renumbered(moved)) if np.mean(moved == labels) >= _IN_PLACE else None


@dataclass(frozen=True, eq=False)
class TrainingGroups:
    """Each photo's run, burst, group and site. Runs and bursts lie in groups, groups in sites.

    `visits` are the runs as they are told if the cameras are fixed.
    """

    frames: Frames
    visits: Ints
    bursts: Ints
    groups: Ints
    sites: Sites | None


def group_examples(
    catalog: Database,
    examples: Sequence[Example],
    photos: Sequence[int],
    vectors: Floats,
    present: Bools,
    words: Sequence[str],
    group_by: GroupBy,
    progress: Progress,
) -> TrainingGroups:
    """Group the examples. `photos` are the catalog's numbers, and `present` their `words`."""
    if group_by == "none":
        singles = np.arange(len(examples))
        return TrainingGroups(Frames.of(vectors, singles), singles, singles, singles, None)
    progress.stage("Finding photos that belong together")
    roots = {folder: folder.resolve() for folder in {example.folder for example in examples}}
    paths = [roots[example.folder] / example.file for example in examples]
    clues = read_clues(catalog, [path.as_posix() for path in paths], photos, vectors)
    # The catalog learns a time only when it decodes a photo, so the scan's may be newer.
    scanned = np.array([example.captured for example in examples], float)
    clues = replace(clues, times=np.where(np.isnan(scanned), clues.times, scanned))
    levels = _folder_levels(paths, present, words)
    found = find_groups(clues, progress, levels[-1] if levels else None)
    origins = [example.origin or Origin() for example in examples]
    events = [
        one.event and (each.folder, one.event) for one, each in zip(origins, examples, strict=True)
    ]
    places = [one.site for one in origins]
    place_count = len(set(filter(None, places)))
    groups = _joined(found.groups, events)
    if place_count >= FEWEST_SITES:
        groups = _joined(groups, places)
    dated = ~np.isnan(clues.times)
    days = np.where(dated, np.nan_to_num(clues.times) // DAY, -1).astype(np.int64)
    if group_by == "folder":
        groups = numbered([path.parent for path in paths])
    elif group_by == "day":
        if not dated.any():
            raise PatchwordError(
                "No photo says when it was taken, so they cannot be grouped by day. Use ",
                Remedy.GROUP_OTHERWISE,
                ".",
            )
        groups = _both(days, np.where(dated, -1, groups))

    sites = None
    if place_count > 1:
        sites = Sites.of("site", numbered(places), groups)
    if levels and not sites:
        sites = Sites.of("folder", levels[0], groups)
    if dated.mean() > 0.5 and not sites:
        sites = Sites.of("day", days, groups)
    runs, visits = np.empty_like(groups), np.empty_like(groups)
    order = np.array(sorted(range(len(paths)), key=lambda row: paths[row].parts))
    by_name = clues.take(order)
    runs[order], visits[order] = find_runs(by_name), find_runs(by_name, fixed=True)
    frames = Frames.of(vectors, _both(runs, groups))
    bursts = _both(_joined(found.bursts, events), groups)
    return TrainingGroups(frames, _both(visits, groups), bursts, groups, sites)


def _folder_levels(paths: Sequence[Path], present: Bools, words: Sequence[str]) -> list[Ints]:
    """The photos' folders at each depth that divides them, outermost first, leaving out labels."""
    keys, worded = set(map(word_key, words)), present.any(axis=1)
    folders = {
        folder: [name for name in folder.parts if word_key(name) not in keys]
        for folder in {path.parent for path in paths}
    }
    names = [folders[path.parent] for path in paths]
    levels: list[Ints] = []
    above: Ints = np.zeros(len(paths), np.intp)
    for depth in range(max(map(len, folders.values()))):
        here = numbered([tuple(each[depth : depth + 1]) for each in names])
        level = _both(above, here)
        divides = len(np.unique(level[worded])) > len(np.unique(above[worded]))
        if divides and not _are_labels(renumbered(here[worded]), present[worded]):
            levels.append(above := level)
    return levels


def _are_labels(folders: Ints, present: Bools) -> bool:
    """Whether most photos lie in a folder that stands for one word."""
    counts, sizes = membership(folders) @ present, np.bincount(folders)
    own = (counts >= _LABEL_SHARE * sizes[:, None]) & (counts >= _LABEL_SHARE * counts.sum(axis=0))
    return bool(own.any(axis=1)[folders].mean() > 0.5)


def _joined(labels: Ints, names: Sequence[object]) -> Ints:
    """`labels` with the rows that share a name made one. An empty name is nobody's."""
    firsts: dict[object, int] = {}
    heads = [firsts.setdefault(name, row) if name else row for row, name in enumerate(names)]
    return join(labels, (np.arange(len(heads)), np.array(heads)))


def _both(first: Ints, second: Ints) -> Ints:
    return renumbered(np.column_stack([first, second]))
