"""Recommending features and detail, for the wizard and for `scan`."""

from collections.abc import Mapping
from functools import partial

from patchword_core.folder.captions.scan import Scan
from patchword_core.options import default_min_count
from patchword_core.outlines.geometry.outline import Outline
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.training.recommendation import (
    Material,
    Recommendation,
    recommend_detail,
    recommend_features,
)
from patchword_core.workflows.downloads import features_within_reach


def recommend(
    stores: Stores,
    material: Material,
    counts: Mapping[str, int],
    language: str,
    progress: Progress,
) -> Recommendation:
    """The features and detail to use. `counts` are the examples of each word to learn."""
    features, why = recommend_features(counts, language, features_within_reach(stores))
    detail, why_detail = recommend_detail(material, progress)
    return Recommendation(features, detail, f"{why} {why_detail}")


def recommend_for_scan(
    stores: Stores, scan: Scan, language: str, progress: Progress
) -> Recommendation | None:
    """A recommendation from captions and their shapes alone. None if no word could be learned."""
    least = default_min_count(len(scan.captioned))
    counts = {word: count for word, count in scan.word_counts().items() if count >= least}
    if not counts:
        return None

    def outlines(file: str) -> list[Outline]:
        size = scan.shots[file][0].width or 0, scan.shots[file][0].height or 0
        return [one for source in scan.shapes[file] for one in source.outlines(*size)]

    material = Material(
        [scan.shots[file][0] for file in (*scan.captioned, *scan.empty)],
        len(scan.empty),
        [partial(outlines, file) for file in scan.captioned if file in scan.shapes],
    )
    return recommend(stores, material, counts, language, progress)
