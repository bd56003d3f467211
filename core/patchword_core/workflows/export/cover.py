"""Cover as a table, with a column for each word."""

from collections.abc import Iterator

from patchword_core.formats.tables.writing import header
from patchword_core.library.cover import Cover
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL


def cover_rows(cover: Cover) -> Iterator[list[str | float | None]]:
    yield [*header(["row", "name", "photos", "state"], cover.words, [BACKGROUND_LABEL, "no name"])]
    for kind, rows in (("photo", cover.photos), ("folder", cover.folders)):
        for row in rows:
            state = "accepted" if row.settled else "suggested"
            yield [kind, row.name, row.photos, state, *row.values(cover.words)]
    if any(cover.measured):
        for kind, name in (("error", "cover_error"), ("bias", "cover_bias")):
            figures = [getattr(each, name, None) for each in cover.measured]
            yield [kind, "", cover.quality.complete, "", *figures, None]
