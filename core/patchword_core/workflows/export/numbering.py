"""The numbers that words have in an export. Once given at a destination, a number stays."""

from patchword_core.errors import PatchwordError
from patchword_core.files.exports.coco import read_categories
from patchword_core.files.exports.masks import LABELS_FILE, Labels
from patchword_core.workflows.export.planning import ExportPlan


def labels_for(plan: ExportPlan) -> Labels:
    """The destination's earlier words in their places, and then the folder's new ones."""
    return Labels(plan.library.vocabulary(), fixed=_earlier_words(plan))


def _earlier_words(plan: ExportPlan) -> list[str]:
    if plan.format == "coco":
        return read_categories(plan.destination) if plan.destination.is_file() else []
    # Also a list that was edited or moved: the masks beside it still go by its lines.
    path = plan.destination / LABELS_FILE
    try:
        return path.read_text(encoding="utf-8-sig").rstrip().splitlines() if path.is_file() else []
    except UnicodeDecodeError as error:
        raise PatchwordError(
            f"{path} is not UTF-8 text, so its numbers cannot be kept. "
            "Save it as UTF-8, or export elsewhere."
        ) from error
