"""Every source of captions in a folder, pooled."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.folder.captions.beside import (
    match_apart,
    read_sidecar,
    read_sidecars,
    read_text_files,
)
from patchword_core.folder.captions.lone_lists import with_lone_lists_cut
from patchword_core.folder.captions.precedence import pool_keywords
from patchword_core.folder.captions.unread import name_unread_files
from patchword_core.folder.companions import Companions, match_companions, match_sidecars
from patchword_core.folder.listing import FolderContents, list_folder
from patchword_core.formats.reading.context import Reading
from patchword_core.formats.reading.findings import CaptionSource, Findings
from patchword_core.formats.reading.names import PhotoNames
from patchword_core.formats.registry import read_known_file, read_known_files
from patchword_core.formats.tables.table_files import (
    TABLE_SUFFIXES,
    FoundTables,
    read_named_table,
    subfolder_of,
)
from patchword_core.formats.text.languages import language_code
from patchword_core.formats.text.wording import Caption, to_words
from patchword_core.formats.xmp.embedded import description_of
from patchword_core.formats.xmp.marks import KeywordMarks
from patchword_core.formats.xmp.parsing import parse_xml, read_xml_bytes
from patchword_core.formats.xmp.reading import Keywords
from patchword_core.images.formats import suffix_of, without_suffix
from patchword_core.options import CaptionOptions, SourceKind
from patchword_core.progress import Progress
from patchword_core.remedies import Message, Remedy
from patchword_core.vocabulary.spelling import missing_words

# Folders that divide a data set or a memory card say nothing about the photos.
_PLAIN_FOLDERS = frozenset({
    "train", "training", "test", "testing", "val", "valid", "validation", "images", "photos",
    "jpegimages", "dcim",
})  # fmt: skip
_NAMED_SINGLY = Message("To read a table, name the file itself with ", Remedy.CAPTIONS, ".")
_OWN_DESCRIPTIONS = "descriptions in photos and sidecars"


class Gathering:
    """The caption files come first, so that a fault in one shows before the photos are opened."""

    def __init__(
        self, folder: Path, listing: FolderContents, options: CaptionOptions, progress: Progress
    ) -> None:
        names = PhotoNames(folder, listing.photos)
        self.findings = Findings(notes=listing.notes)
        self._reading = Reading(folder, listing, names, _checked(options), self.findings, progress)
        self._sidecars: dict[str, Keywords] = {}

    def read_files(self, open_sidecar: Callable[[Path], Keywords]) -> None:
        reading, options = self._reading, self._reading.options
        if options.file is not None:
            self._read_named(options.file)
            # Whatever its format, the named file is not one of those that lie beside the photos.
            for photo, by_source in self.findings.words.items():
                self.findings.words[photo] = {"tables": list(chain(*by_source.values()))}
            if not options.sources:
                return
        reading = read_known_files(reading)
        listing, tables = reading.listing, FoundTables(reading)
        texts, jsons = match_companions(listing, ".txt"), match_companions(listing, ".json")
        sidecars = match_sidecars(listing)
        if options.reads("tables") and options.file is None:
            tables.read_clear({*texts.owners(), *jsons.owners(), *jsons.clashes})
        if options.reads("text"):
            read_text_files(reading, texts)
        tables.read_doubtful()
        if options.reads("sidecars") or options.reads("descriptions"):
            self._sidecars |= read_sidecars(reading, sidecars, open_sidecar)
        if not options.sources:
            known = tables.known.union(*(c.owners() | c.clashes for c in (texts, sidecars)))
            name_unread_files(reading, (name for name in listing.others if name not in known))

    def add_embedded(self, embedded: Mapping[str, Keywords]) -> None:
        """Add what the photos hold, and then the sources that depend on all the others."""
        options = self._reading.options
        is_named_sidecar = suffix_of(options.file or "") == ".xmp"
        sidecars = self._sidecars if options.reads("sidecars") or is_named_sidecar else {}
        inside = embedded if options.reads("embedded") else {}
        pooled, notes = pool_keywords(sidecars, inside)
        for photo, words in with_lone_lists_cut(pooled, inside, self._reading).items():
            self.findings.give(photo, "sidecars" if photo in sidecars else "embedded", words)
        self.findings.notes += notes
        self._credit("sidecars", "XMP sidecars", sidecars)
        self._credit("embedded", "keywords in the photos", inside)
        captioned = self._captioned(self.marks(embedded))
        if options.reads("descriptions"):
            self.findings.descriptions[_OWN_DESCRIPTIONS] = self._descriptions(embedded, captioned)
        if options.reads("descriptions") or options.file is not None:
            self._add_descriptions(captioned)
        if options.reads("folders"):
            photo_folders = {photo: photo.split("/")[:-1] for photo in self._reading.listing.photos}
            names = {
                photo: [name for name in folders if name.lower() not in _PLAIN_FOLDERS]
                for photo, folders in photo_folders.items()
            }
            self.findings.add("folders", "folder names", names)

    def marks(self, embedded: Mapping[str, Keywords]) -> dict[str, tuple[str, ...]]:
        found: dict[str, tuple[str, ...]] = {}
        for photo, keywords in (*self._sidecars.items(), *embedded.items()):
            if keywords.marks:
                found[photo] = found.get(photo, ()) + keywords.marks
        return found

    def _credit(self, kind: SourceKind, name: str, found: Mapping[str, Keywords]) -> None:
        if photos := sum(bool(keywords.words()) for keywords in found.values()):
            self.findings.sources.append(CaptionSource(kind, name, photos))

    def _captioned(self, marks: Mapping[str, Sequence[str]]) -> set[str]:
        """Suggestions and a part of a review, which Patchword wrote, displace no description."""
        captioned = {*self.findings.words, *self.findings.empty}
        for photo in self.findings.words.keys() & marks.keys():
            marked, words = KeywordMarks.read(marks[photo]), self.findings.words[photo]
            if words.keys() <= {"sidecars", "embedded"} and not missing_words(
                chain(*words.values()), (*marked.suggested, *marked.partial)
            ):
                captioned.remove(photo)
        return captioned

    def _descriptions(self, embedded: Mapping[str, Keywords], captioned: set[str]) -> list[Caption]:
        captions = []
        for photo in {**self._sidecars, **embedded}:
            if photo not in captioned:
                both = self._sidecars.get(photo, Keywords()) + embedded.get(photo, Keywords())
                if description := description_of(both):
                    captions.append((photo, description))
        return captions

    def _add_descriptions(self, captioned: set[str]) -> None:
        """Only for photos with no other words: keywords were chosen, and prose would blur them."""
        findings = self.findings
        for source, captions in findings.descriptions.items():
            wanted = [(photo, text) for photo, text in captions if photo not in captioned]
            words, style = to_words(wanted, "description", self._reading, "The descriptions")
            findings.add("descriptions", f"{source} (as {style})", words)
            captioned.update(filter(words.get, words))

    def _read_named(self, typed: str) -> None:
        reading = self._reading
        places = (Path(typed).expanduser(), reading.folder / typed)
        path = next((place for place in places if place.exists()), None)
        if path is None:
            raise PatchwordError(f"The caption file {typed} does not exist. Check its name.")
        suffix = suffix_of(path.name)
        photos = reading.names.candidates(without_suffix(path.name))
        name = posixpath.join(subfolder_of(path, reading), path.name)
        try:
            if path.is_dir():
                self._read_caption_folder(path)
            elif read_known_file(path, name, reading):
                return
            elif suffix == ".xml":
                parse_xml(read_xml_bytes(path))
                raise UnreadableFile("It is neither a Pascal VOC file nor a CVAT one.")
            elif suffix == ".xmp":
                if len(photos) != 1:
                    raise UnreadableFile("It is not named after exactly one photo in the folder.")
                self._sidecars[photos[0]] = read_sidecar(path)
            elif suffix == ".txt" and len(photos) == 1:
                read_text_files(reading, Companions({photos[0]: [str(path.absolute())]}))
            else:
                read_named_table(path, reading)
        except UnreadableFile as error:
            raise PatchwordError(f"{path.name}: ", error) from error

    def _read_caption_folder(self, folder: Path) -> None:
        """A file for each photo, laid out like the photos but kept apart from them."""
        listing = FolderContents(self._reading.listing.photos, list_folder(folder).others)
        reading = replace(self._reading, folder=folder, listing=listing)
        reading = read_known_files(reading, are_named=True)
        for name in reading.listing.others:
            if suffix_of(name) in TABLE_SUFFIXES:
                self.findings.pass_over(name, _NAMED_SINGLY)
        read_text_files(reading, match_apart(reading, ".txt"))
        sidecars = read_sidecars(reading, match_apart(reading, ".xmp"), read_sidecar)
        words = {photo: keywords.words() for photo, keywords in sidecars.items()}
        self.findings.add("sidecars", "XMP sidecars", words)


def _checked(options: CaptionOptions) -> CaptionOptions:
    if options.encoding:
        try:
            b"text".decode(options.encoding, "ignore")
        except LookupError as error:
            raise PatchwordError(
                f"“{options.encoding}” is not an encoding. Try utf-8, utf-16, cp1252 or cp1250."
            ) from error
    return replace(options, language=language_code(options.language))
