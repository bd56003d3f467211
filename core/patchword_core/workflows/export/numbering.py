"""The numbers that words have in an export. Once given at a destination, a number stays."""

from pathlib import Path

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.formats.coco import read_categories
from patchword_core.formats.masks import LABELS_FILE, Labels
from patchword_core.formats.text.decoding import read_text
from patchword_core.formats.yolo import DATA_FILE
from patchword_core.formats.yolo_classes import read_classes
from patchword_core.limits import MAX_TEXT_BYTES
from patchword_core.options import CaptionOptions
from patchword_core.vocabulary.spelling import word_key
from patchword_core.vocabulary.word_lists import checked, parse_words
from patchword_core.workflows.export.plan import ExportPlan


def labels_for(plan: ExportPlan) -> Labels:
    """The user's list. Or else the destination's earlier words, and then the folder's new ones."""
    if plan.labels is not None:
        return Labels((), fixed=plan.labels)
    return Labels(plan.library.vocabulary(), fixed=earlier_words(plan))


def read_label_list(path: Path) -> tuple[str, ...]:
    """One word a line, or all on one line with commas."""
    try:
        lines = read_text(path, MAX_TEXT_BYTES, CaptionOptions()).content.strip().splitlines()
        # Lines that are all spaced out alike can mean only one thing.
        if not any(map(str.strip, lines[1::2])) and len(lines) > 3:
            lines = lines[::2]
        if blank := next((n for n, line in enumerate(lines, 1) if not line.strip()), 0):
            raise UnreadableFile(
                f"Line {blank} is empty, which leaves the later words' numbers in doubt. Remove "
                "it, or write a word there."
            )
        return parse_words(lines[0]) if len(lines) == 1 else checked(lines)
    except PatchwordError as error:
        raise PatchwordError(f"The list of labels {path} cannot be used. ", error) from error


def check_labels(plan: ExportPlan) -> None:
    """A fixed list must fit the folder, and must not renumber files that this export leaves."""
    if plan.labels is None:
        return
    keys = list(map(word_key, plan.labels))
    if not set(keys).intersection(map(word_key, plan.library.vocabulary())):
        raise PatchwordError(
            f"The list of labels has none of the folder's words. It begins “{plan.labels[0]}”, "
            "and must have one word a line."
        )
    earlier = list(map(word_key, earlier_words(plan))) if plan.format != "coco" else []
    if plan.is_selection and earlier != keys[: len(earlier)]:
        raise PatchwordError(
            f"The files in {plan.destination} number their words in another way than the list of "
            "labels. Export all the photos, or export elsewhere."
        )


def earlier_words(plan: ExportPlan) -> list[str]:
    if plan.format == "coco":
        return read_categories(plan.destination) if plan.destination.is_file() else []
    # Also a list that was edited or moved: the files beside it still go by its lines.
    path = plan.destination / (DATA_FILE if plan.format == "yolo" else LABELS_FILE)
    if not path.is_file():
        return []
    try:
        if plan.format != "yolo":
            return read_text(path, MAX_TEXT_BYTES, CaptionOptions()).content.rstrip().splitlines()
        names = classes.names if (classes := read_classes(path, CaptionOptions())) else {}
        if sorted(names) != list(range(len(names))):
            raise UnreadableFile("Its classes are not numbered from 0 without a gap.")
        return [names[number] for number in sorted(names)]
    except UnreadableFile as error:
        raise PatchwordError(f"The numbers in {path} cannot be kept. {error}") from error
