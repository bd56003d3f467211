"""A training folder's outlines from files: masks, and the shapes beside its captions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from patchword_core.files import file_digest
from patchword_core.folder.captions.scan import Scan
from patchword_core.folder.recogniser import Recogniser
from patchword_core.formats.masks import MaskFolder
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.outline import Outline, ShapeSource
from patchword_core.outlines.label_files import is_taken_in
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.training.examples import Example
from patchword_core.vocabulary.renames import NO_RENAMES
from patchword_core.vocabulary.spelling import word_key

# A mask that labels this much of its photo is taken to list all of the photo's words.
_COMPLETE = 0.9


def with_file_outlines(
    stores: Stores,
    folder: Path,
    scan: Scan,
    options: CaptionOptions,
    examples: Sequence[Example],
    progress: Progress,
) -> list[Example]:
    """The examples with the way to read their outlines, and one more for each uncaptioned mask."""
    by_file = {example.file: example for example in examples}
    sizes = {file: (shot[0].width or 0, shot[0].height or 0) for file, shot in scan.shots.items()}
    own = _not_exported(stores, scan.shapes.values())
    taken_in = partial(is_taken_in, Recogniser(stores.catalog, folder))
    renames = examples[0].renames if examples else NO_RENAMES
    names = map(renames.name, {word for example in examples for word in example.words})
    words = {word_key(name) for name in names if renames.suggests(name)}
    for file, sources in scan.shapes.items():
        kept = [each for each in sources if each.path in own and not taken_in(file, each.path)]
        # A data set's photo with no objects has no words, and teaches what is not an object.
        if kept and (file in by_file or (file in sizes and any(each.classes for each in kept))):
            example = by_file.get(file, Example(folder, file, complete=False))
            finishing = (each.finishing(words, renames.name) for each in kept)
            readers = tuple(partial(each.outlines, *sizes[file]) for each in finishing)
            by_file[file] = replace(example, outline_files=readers)
    if options.masks is not None:
        masks = MaskFolder(Path(options.masks))
        paths = masks.find(list(scan.shots))
        progress.stage("Reading masks", len(paths), "photos")
        for file, path in paths.items():
            example = by_file.get(file, Example(folder, file, complete=False))
            shares = masks.shares(masks.read(path, *sizes[file]))
            if shares:
                objects = partial(masks.source(path).outlines, *sizes[file])
                read = list if taken_in(file, path) else objects
                by_file[file] = _with_mask(example, shares, read)
            progress.advance()
        progress.note(f"From {masks.folder.name}: {counted(len(paths), 'mask')}.")
    return [by_file[file] for file in scan.shots if file in by_file]


def _not_exported(stores: Stores, sources: Iterable[Sequence[ShapeSource]]) -> set[Path]:
    """The files that are no unedited export, whose guesses must not teach the next model."""
    digests = {path: file_digest(path) for path in {f.path for some in sources for f in some}}
    exported = stores.ledger.exported(list(digests.values())) if digests else set()
    return {path for path, digest in digests.items() if digest not in exported}


def _with_mask(
    example: Example, shares: dict[str | None, float], read: Callable[[], list[Outline]]
) -> Example:
    is_complete = sum(shares.values()) >= _COMPLETE
    caption = tuple(dict.fromkeys((*example.record.caption, *filter(None, shares))))
    is_blank = example.record.blank or (is_complete and not any(shares))
    return replace(
        example,
        record=example.record._replace(caption=caption, blank=is_blank),
        complete=example.complete or is_complete,
        exhaustive=example.exhaustive or is_complete,
        outline_files=(*example.outline_files, read),
    )
