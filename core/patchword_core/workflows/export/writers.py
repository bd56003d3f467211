"""The table of export formats: where each one puts its files, and what writes them.

A format's title and options are in `options.FORMATS`, which `--help` can load quickly.
"""

import json
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, BinaryIO

from patchword_core.files import is_there
from patchword_core.folder.recogniser import Recogniser
from patchword_core.formats import coco, labelme, masks, yolo
from patchword_core.formats.masks import Labels
from patchword_core.formats.tables import writing as tables
from patchword_core.formats.writing import ExportedPhoto, ExportedWord, LabelData, json_bytes
from patchword_core.library import PhotoView
from patchword_core.library.counts import Counts, count_objects
from patchword_core.library.cover import Cover, measure_cover
from patchword_core.library.traps.independent_events import (
    IndependentEvent,
    independent_events,
    trust_in_events,
    undated_note,
)
from patchword_core.options import ExportFormat
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL
from patchword_core.progress import Progress
from patchword_core.store.catalog.outline_files import (
    OutlineFile,
    outline_files_of,
    put_outline_file,
)
from patchword_core.store.database import chunks
from patchword_core.vocabulary.hierarchy import SEPARATOR
from patchword_core.vocabulary.spelling import word_key

if TYPE_CHECKING:
    from patchword_core.workflows.export.plan import ExportPlan
    from patchword_core.workflows.export.results import Results

# Photos, each with the contents of its file.
Rendered = list[tuple[ExportedPhoto, LabelData]]
_SCORED_AT_ONCE = 200


@dataclass(frozen=True)
class Writer:
    """How one format is exported. It has either `write`, or `render` and `photo_file`."""

    # Fills the format's one file with some photos, given that file's path.
    write: Callable[["Results", Sequence[str], BinaryIO, Path], None] | None = None
    # Gives the task that makes one photo's file. It is pickled, for another process to run.
    render: Callable[["ExportPlan", ExportedPhoto], Callable[[], LabelData]] | None = None
    # That file's path, from the photo's {name}, its unique {stem} and its {part} of the split.
    photo_file: str = ""
    after_saving: Callable[["ExportPlan", Rendered], None] | None = None
    # The file that names the words' numbers, unless the format's one file does.
    labels_file: str = ""
    write_labels: Callable[[Labels, bool], bytes] | None = None
    read_labels: Callable[[Path], list[str]] | None = None
    # The class numbers in one photo's file.
    numbers_in: Callable[[Path], set[int]] | None = None
    image_folder: str = "images"
    keeps_image_names: bool = False
    # Whether images and labels go in a folder for each part, and are found by way of each other.
    has_part_folders: bool = False
    is_caption_beside_photo: bool = False
    reads_outlines: bool = True
    # Whether it has the segments' scores, which would be most of the cost of one that has not.
    shows_scores: bool = False
    shows_segments: bool = False
    # Whether it keeps objects apart, has no regions beside them, and can mark a crowd.
    shows_objects: bool = False
    only_objects: bool = False
    shows_crowds: bool = True
    counts_empty_photos: bool = False


def _write_csv(results: "Results", files: Sequence[str], stream: BinaryIO, _: Path) -> None:
    tables.write_csv(stream, _words_and_regions(results, files))


def _words_and_regions(results: "Results", files: Sequence[str]) -> Iterator[tables.PhotoRows]:
    """Each photo's words, and then the names of its regions that are not among those."""

    def read(view: PhotoView) -> tuple[tables.PhotoRows, dict[str, float]]:
        words = results.words(view)
        regions = {} if results.request.accepted_only else dict(view.shares)
        for each in words:
            regions.pop(each.word, None)
        return tables.PhotoRows(view.file, view.captured, words), regions

    photos = (read(view) for view in results.views(files) if view.problem is None)
    while batch := list(islice(photos, _SCORED_AT_ONCE)):
        pairs = [(photo.file, word) for photo, regions in batch for word in regions]
        scores = iter(results.request.library.scores(pairs))
        for photo, regions in batch:
            for word, share in regions.items():
                photo.words.append(ExportedWord(word, next(scores), "suggested region", share))
            yield photo


def _write_jsonl(results: "Results", files: Sequence[str], stream: BinaryIO, _: Path) -> None:
    tables.write_jsonl(stream, results.photos_and_problems(files))


def _write_coco(results: "Results", files: Sequence[str], stream: BinaryIO, path: Path) -> None:
    plan, request, layout = results.plan, results.request, results.plan.layout
    numbers = plan.numbers

    def render(photo: ExportedPhoto) -> Callable[[], coco.CocoImage]:
        return partial(coco.coco_image, photo, numbers, layout.listed_name(photo.file))

    def images() -> Generator[coco.CocoImage, None, None]:
        for batch in results.rendered(render, files):
            results.destination.claim({layout.path_for(one.file): one.file for one, _ in batch})
            yield from (image for _, image in batch)
        may_keep = plan.others.paths or results.problems or request.out_of_reach
        if may_keep and is_there(path) and request.is_as_exported(path):
            is_kept = results.left_alone()
            earlier = coco.read_images(path)
            yield from (each for each in earlier if is_kept(str(each.image["file_name"])))

    with closing(images()) as records:
        coco.write_coco(stream, records, numbers, _supercategories(plan), path.parent)


def _supercategories(plan: "ExportPlan") -> dict[str, str]:
    """Each class's parent: the word above it, or else that in a COCO file that it came from."""
    library, paths = plan.request.library, set[Path]()
    renames, numbers = library.renames(), library.photos().tolist()
    with library.stores.catalog.reading() as db:
        for photos in chunks(numbers):
            records = outline_files_of(db, photos).values()
            paths.update(each.path for some in records for each in some)
    # A file that is named after a photo is labelme's, and there may be thousands.
    stems = {PurePosixPath(file).stem for file in library.files} if paths else ()
    earlier = [plan.request.destination] if plan.others.paths else []
    parents = {
        word_key(renames.name(word)): parent
        for path in (*earlier, *sorted(paths))
        if path.suffix.lower() == ".json" and path.stem not in stems
        for word, parent in coco.supercategories(path).items()
        if not renames.is_removed(parent)
    }
    above = {word_key(word): word.rpartition(SEPARATOR)[0] for word in plan.numbers.words}
    return parents | {key: parent for key, parent in above.items() if parent}


def _write_objects(results: "Results", files: Sequence[str], stream: BinaryIO, _: Path) -> None:
    # R takes a byte order mark for part of the first column's name.
    tables.write_table(stream, _object_rows(results, files), "utf-8")


def _object_rows(results: "Results", files: Sequence[str]) -> Iterator[list[str | float | None]]:
    plan, accepted_only = results.plan, results.request.accepted_only
    words = plan.classes.spelled(plan.request)
    yield ["file", "time", "site", "word", "count", "state"]
    for view in results.views(files):
        stated = plan.coverage.stated.get(view.file, {})
        for count in () if view.problem else count_objects(view, words, accepted_only, stated):
            yield [view.file, tables.time_text(view.captured), view.site, *count]


def _write_counts(results: "Results", files: Sequence[str], stream: BinaryIO, _: Path) -> None:
    request = results.request
    counts = request.library.counts(results.known(files), request.accepted_only)
    tables.write_table(stream, _count_rows(counts))
    results.trust = "" if request.accepted_only else counts.verdict


def _count_rows(counts: Counts) -> Iterator[list[str | float | None]]:
    yield [*tables.header(["folder", "state", "photos", "empty", "level"], counts.words)]
    for folder in counts.folders:
        for state, tally in (("accepted", folder.accepted), ("suggested", folder.suggested)):
            words = (tally.words[word] for word in counts.words)
            yield [folder.name, state, tally.photos, tally.empty, _level(folder.name), *words]


def _write_events(results: "Results", files: Sequence[str], stream: BinaryIO, _: Path) -> None:
    request, library = results.request, results.request.library
    sightings = library.sightings(results.known(files), request.accepted_only, results.progress)
    events = independent_events(sightings, request.options.gap_minutes)
    tables.write_table(stream, _event_rows(events), "utf-8")
    results.notes += filter(None, [undated_note(events)])
    results.trust = trust_in_events(events, library.summary().spot_check)


def _event_rows(events: Sequence[IndependentEvent]) -> Iterator[list[str | float | None]]:
    yield ["site", "word", "start", "end", "photos", "count", "state"]
    for one in events:
        times = map(tables.time_text, (one.start, one.end))
        yield [one.site, one.word, *times, len(one.files), one.individuals, one.state]


def _write_cover(results: "Results", files: Sequence[str], stream: BinaryIO, _: Path) -> None:
    request = results.request
    cover = measure_cover(request.library, results.views(files), request.accepted_only)
    tables.write_table(stream, _cover_rows(cover))


def _cover_rows(cover: Cover) -> Iterator[list[str | float | None]]:
    before, after = ["row", "name", "photos", "state", "level"], [BACKGROUND_LABEL, "no name"]
    yield [*tables.header(before, cover.words, after)]
    for kind, rows in (("photo", cover.photos), ("folder", cover.folders)):
        for row in rows:
            state = "accepted" if row.settled else "suggested"
            level = _level(row.name) if kind == "folder" else kind
            yield [kind, row.name, row.photos, state, level, *row.values(cover.words)]
    if any(cover.measured):
        for kind, name in (("error", "cover_error"), ("bias", "cover_bias")):
            figures = [getattr(each, name, None) for each in cover.measured]
            yield [kind, "", cover.quality.complete, "", "", *figures, None]


def _level(folder: str) -> int:
    """How deep a folder lies. The rows of one level count no photo twice."""
    return len(PurePosixPath(folder).parts)


def _render_labelme(plan: "ExportPlan", photo: ExportedPhoto) -> Callable[[], LabelData]:
    if plan.request.has_images:
        return partial(_labelme_file, photo, plan.layout.image_for(photo.file).name, None)
    image, folder = plan.request.library.path(photo.file), plan.layout.path_for(photo.file).parent
    # Windows has no relative path from one drive to another.
    route = Path(os.path.relpath(image, folder)) if image.drive == folder.drive else image
    return partial(_labelme_file, photo, route.as_posix(), image)


def _labelme_file(photo: ExportedPhoto, route: str, embedded: Path | None) -> LabelData:
    copy = labelme.image_data(embedded, max(photo.width, photo.height)) if embedded else None
    return LabelData(labelme.labelme_json(photo, route, copy))


def _remember_shapes(plan: "ExportPlan", batch: Rendered) -> None:
    """Store each file's shapes, so that those which someone adds or deletes can be told."""
    library, files = plan.request.library, [photo.file for photo, _ in batch]
    catalog = library.stores.catalog
    photos = Recogniser(catalog, library.folder).known(files, Progress())
    with catalog.writing() as db:
        for number, (photo, made) in zip(photos, batch, strict=True):
            shapes = json_bytes(json.loads(made.data) | {"imageData": None})
            if number is not None:
                put_outline_file(
                    db, number, OutlineFile(plan.layout.path_for(photo.file), exported=shapes)
                )


_YOLO = Writer(
    render=lambda plan, photo: partial(yolo.label_file, photo, plan.numbers),
    photo_file="labels/{part}/{stem}.txt",
    labels_file=yolo.DATA_FILE,
    write_labels=yolo.data_yaml,
    read_labels=yolo.read_data_yaml,
    numbers_in=yolo.classes_in,
    has_part_folders=True,
    shows_objects=True,
    shows_crowds=False,
)
WRITERS: dict[ExportFormat, Writer] = {
    "csv": Writer(_write_csv),
    "jsonl": Writer(_write_jsonl, shows_scores=True, shows_segments=True),
    "cover": Writer(_write_cover),
    "counts": Writer(_write_counts, counts_empty_photos=True),
    "events": Writer(_write_events, counts_empty_photos=True),
    "objects": Writer(_write_objects, only_objects=True),
    "coco": Writer(
        _write_coco,
        photo_file="{name}",
        read_labels=coco.read_categories,
        keeps_image_names=True,
        shows_scores=True,
        shows_objects=True,
    ),
    "labelme": Writer(
        render=_render_labelme,
        photo_file="{stem}.json",
        after_saving=_remember_shapes,
        image_folder="",
        shows_objects=True,
        is_caption_beside_photo=True,
    ),
    "txt": Writer(
        render=lambda _, photo: partial(tables.caption_file, photo),
        photo_file="{stem}.txt",
        is_caption_beside_photo=True,
        reads_outlines=False,
    ),
    "masks": Writer(
        render=lambda plan, photo: partial(masks.mask_file, photo, plan.numbers),
        photo_file="{name}.png",
        labels_file=masks.LABELS_FILE,
        write_labels=lambda labels, _: labels.text(),
        read_labels=masks.read_labels_file,
        numbers_in=masks.values_in,
        keeps_image_names=True,
    ),
    "yolo": _YOLO,
    "yolo-boxes": replace(
        _YOLO,
        render=lambda plan, photo: partial(yolo.label_file, photo, plan.numbers, as_boxes=True),
        only_objects=True,
    ),
}
