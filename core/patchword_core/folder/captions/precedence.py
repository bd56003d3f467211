"""Which keywords count when a photo and its sidecar disagree."""

from collections.abc import Mapping

from patchword_core.formats.xmp.reading import Keywords
from patchword_core.images.formats import is_raw, suffix_of
from patchword_core.phrasing import counted, some
from patchword_core.vocabulary.spelling import missing_words


def pool_keywords(
    sidecars: Mapping[str, Keywords], embedded: Mapping[str, Keywords]
) -> tuple[dict[str, list[str]], list[str]]:
    """Each photo's words, and notes on the photos that hold keywords which their sidecars lack.

    A manager that imported a photo's keywords records a removal only in the sidecar.
    """
    pooled, overruled, doubtful = {}, {}, {}
    for photo in {**sidecars, **embedded}:
        sidecar, inside = sidecars.get(photo, Keywords()), embedded.get(photo, Keywords())
        # A photo's flat keywords may be the levels of a hierarchy in its sidecar.
        words = (sidecar + inside).words()
        if photo in sidecars and photo in embedded:
            if _is_managed(photo, sidecar):
                # Managers pass over some lists, whose words were never theirs to remove.
                kept = (sidecar + Keywords(inside.unmanaged)).words()
                overruled[photo], words = missing_words(words, kept), kept
            doubtful[photo] = missing_words(words, sidecar.words())
        if words:
            pooled[photo] = words
    notes = [
        _note(overruled, "The sidecars are kept by a photo manager, so those count as removed."),
        _note(doubtful, "They may have been removed on purpose, but nothing says so. They count."),
    ]
    return pooled, [note for note in notes if note]


def _is_managed(photo: str, sidecar: Keywords) -> bool:
    """Adobe's programs keep sidecars only for a camera's own RAW files, not for the JPEG beside."""
    if sidecar.managers == ("Adobe",):
        return is_raw(photo) and suffix_of(photo) != ".dng"
    return bool(sidecar.managers)


def _note(extra: Mapping[str, list[str]], verdict: str) -> str | None:
    examples = [f"“{words[0]}” in {photo}" for photo, words in extra.items() if words]
    if not examples:
        return None
    return (
        f"Keywords inside {counted(len(examples), 'photo')} are missing from the sidecars "
        f"({some(examples, 2)}). {verdict}"
    )
