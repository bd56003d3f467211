"""What a person should know about a write of keywords before making it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from patchword_core.formats.xmp.keyword_lists import EXIF, IPTC, KeywordLists
from patchword_core.formats.xmp.photo_file import holds_keywords
from patchword_core.images import iptc
from patchword_core.options import KeywordOptions
from patchword_core.phrasing import counted, some
from patchword_core.remedies import Message, Remedy
from patchword_core.vocabulary.hierarchy import leaf
from patchword_core.workflows.keywords.records import KeywordChange
from patchword_core.workflows.keywords.targets import Destinations

NO_WORDS = (
    "No photo here has a word to write. Annotate the folder, and accept some words or include the "
    "suggested ones."
)


class WordWarnings:
    """Collects the words that another program will cut, change or not see."""

    def __init__(self) -> None:
        self._words: dict[str, dict[str, None]] = {}

    def check(self, words: Iterable[str], lists: KeywordLists, left_out: Sequence[str]) -> None:
        """Note the words' troubles in a file with these `lists`, whose IPTC lacks `left_out`."""
        for word in words:
            if not (IPTC in lists or EXIF in lists or "," in word or "/" in word):
                continue
            name, cut = leaf(word), iptc.cut_keyword(leaf(word))
            warnings = {
                "darktable cuts a keyword at its comma": "," in word,
                "digiKam changes a slash to a backslash": "/" in word,
                "Windows shows no keyword with a semicolon": ";" in name and EXIF in lists,
                f"Programs that read IPTC see only a keyword's first {iptc.KEYWORD_BYTES} bytes": (
                    cut != name and IPTC in lists
                ),
                "Some photos' IPTC holds only one alphabet, so programs that read it miss": (
                    cut in left_out
                ),
            }
            for warning in filter(warnings.get, warnings):
                self._words.setdefault(warning, {})[f"“{word}”"] = None

    def notes(self) -> list[str]:
        return [f"{warning}: {some(list(words))}." for warning, words in self._words.items()]


class Leftovers:
    """Collects outdated keywords that a write leaves: for want of a sync, or in other places."""

    def __init__(self) -> None:
        self.unsynced: dict[tuple[str, str], None] = {}
        self.inside: dict[str, None] = {}
        self.fixed: dict[str, None] = {}
        self.in_digikam = False

    def notes(self) -> Iterator[str]:
        if self.unsynced:
            words = some(list(dict.fromkeys(f"“{word}”" for _, word in self.unsynced)))
            yield Message(
                f"The files still hold {counted(len(self.unsynced), 'keyword')} that you have "
                f"rejected, removed or renamed: {words}. To change those too, ",
                Remedy.SYNC,
                ".",
            )
        if self.in_digikam:
            yield (
                "digiKam keeps its old tags when it rereads a file, and later writes them back. "
                "First tick “Clean up the metadata from the database when rescan files” in its "
                "settings."
            )
        if self.fixed:
            yield (
                f"Old keywords stay in the IPTC of {some(list(self.fixed))}, because ExifTool "
                "cannot change that in a HEIC file. They are marked for Patchword to ignore."
            )
        if self.inside:
            yield Message(
                f"The old keywords are still inside {counted(len(self.inside), 'photo')}: "
                f"{some(list(self.inside))}. The sidecars tell Patchword to ignore them. To take "
                "them out of the photos too, ",
                Remedy.EMBED,
                ".",
            )


def notes_on_places(
    options: KeywordOptions, changes: Sequence[KeywordChange], destinations: Destinations
) -> list[str]:
    """Notes on the words that went where the user's program may not look."""
    # Each sidecar that gains words, with each photo file that depends on it for them.
    sidecars = [
        (change.target, file)
        for change in changes
        if change.target != change.file and change.words
        for file in destinations.owners(change.target, change.file)
        if not destinations.embeds(file)
    ]
    for_lightroom = sidecars if options.style == "lightroom" else []
    notes = {
        "Lightroom reads sidecars only for RAW files. For JPEG, TIFF, PNG and DNG, embed the "
        "keywords in the photos.": any(holds_keywords(file) for _, file in for_lightroom),
        "Some words went to sidecars that were there already, named like photo.raw.xmp. "
        "Lightroom does not read those.": any(
            sidecar.lower() == f"{file}.xmp".lower() for sidecar, file in for_lightroom
        ),
        "RAW and BMP files are never changed: their words go to sidecars.": options.embed
        and sidecars,
    }
    return [note for note, applies in notes.items() if applies]


def notes_on_incomplete(folders: Sequence[Path]) -> Iterator[str]:
    if folders:
        yield (
            f"Sidecars that Patchword 0.1.0 made in {some([*map(str, folders)])} hide their "
            "photos' stars, titles and rights. Write keywords there too, which completes them."
        )
