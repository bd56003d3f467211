"""Counts as a table, with a column for each word."""

from collections.abc import Iterator

from patchword_core.formats.tables.writing import header
from patchword_core.library.counts import Counts


def count_rows(counts: Counts) -> Iterator[list[str | float | None]]:
    yield [*header(["folder", "state", "photos", "empty"], counts.words)]
    for folder in counts.folders:
        for state, tally in (("accepted", folder.accepted), ("suggested", folder.suggested)):
            words = (tally.words[word] for word in counts.words)
            yield [folder.name, state, tally.photos, tally.empty, *words]
