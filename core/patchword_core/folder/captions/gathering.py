"""Every source of captions in a folder, pooled."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.folder.captions.beside import (
    companions_in,
    known_captions,
    match_apart,
    read_sidecars,
    read_text_files,
)
from patchword_core.folder.captions.file_cache import FileCache
from patchword_core.folder.captions.unread import name_unread_files
from patchword_core.folder.companions import Companions
from patchword_core.folder.listing import FolderContents, list_folder
from patchword_core.formats.reading.findings import CaptionSource, Findings
from patchword_core.formats.reading.names import PhotoNames
from patchword_core.formats.reading.reader import Reading
from patchword_core.formats.registry import read_known_file, read_known_files
from patchword_core.formats.tables.table_files import (
    TABLE_SUFFIXES,
    FoundTables,
    read_named_table,
    subfolder_of,
)
from patchword_core.formats.text.decoding import field_code_page
from patchword_core.formats.text.languages import language_code
from patchword_core.formats.text.separators import split_keywords
from patchword_core.formats.text.wording import Caption, to_words
from patchword_core.formats.xmp.embedded import description_of
from patchword_core.formats.xmp.marks import KeywordMarks
from patchword_core.formats.xmp.parsing import parse_xml, read_xml_bytes
from patchword_core.formats.xmp.reading import Keywords, read_sidecar
from patchword_core.images.formats import is_raw, suffix_of, without_suffix
from patchword_core.options import CaptionOptions, SourceKind
from patchword_core.phrasing import counted, some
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
    """One scan's findings, to which each source is added in turn.

    The caption files come first, so that a fault in one shows before the photos are opened.
    `linked` are the photos whose keywords or descriptions were judged together with others'.
    """

    def __init__(
        self, folder: Path, listing: FolderContents, options: CaptionOptions, progress: Progress
    ) -> None:
        self.code_page, self.findings = field_code_page(options), Findings(notes=listing.notes)
        options = replace(options, language=language_code(options.language))
        names = PhotoNames(folder, listing.photos, listing.unlisted)
        self.reading = Reading(folder, listing, names, options, self.findings, progress)
        self.linked: set[str] = set()
        self.sidecars: dict[str, Keywords] = {}
        self._unclaimed: list[str] = []

    def read_caption_files(self, cache: FileCache) -> None:
        """Add the tables, other programs' label files and the text files, which `cache` keeps."""
        reading, options = self.reading, self.reading.options
        if options.file is not None:
            self._read_named(options.file)
            # Whatever its format, the named file is not one of those that lie beside the photos.
            for photo, by_source in self.findings.words.items():
                self.findings.words[photo] = {"tables": list(chain(*by_source.values()))}
            if not options.sources:
                return
        listing = reading.listing
        texts, jsons = companions_in(listing, ".txt"), companions_in(listing, ".json")
        known = known_captions(reading.folder, texts, cache)
        unknown = replace(listing, others=[name for name in listing.others if name not in known])
        left = known.union(read_known_files(replace(reading, listing=unknown)).listing.others)
        reading = replace(reading, listing=replace(listing, others=sorted(left)))
        texts, tables = _among(texts, left), FoundTables(reading)
        if options.reads("tables") and options.file is None:
            tables.read_clear({*texts.owners(), *jsons.owners(), *jsons.clashes})
        if options.reads("text"):
            read_text_files(reading, texts, cache)
        tables.read_doubtful()
        self._unclaimed = sorted(left.difference(tables.known, texts.owners(), texts.clashes))

    def read_sidecars(self, read: Callable[[Path], Keywords]) -> None:
        options, sidecars = self.reading.options, companions_in(self.reading.listing, ".xmp")
        if options.reads("sidecars") or options.reads("descriptions"):
            self.sidecars |= read_sidecars(self.reading, sidecars, read)
        claimed = sidecars.owners() | sidecars.clashes
        self._unclaimed = [name for name in self._unclaimed if name not in claimed]

    def name_unread_files(self) -> None:
        """Note the files that look like labels and were not read, unless the user chose others."""
        if not self.reading.options.sources and self.reading.options.file is None:
            name_unread_files(self.reading, self._unclaimed)

    def add_embedded(self, embedded: Mapping[str, Keywords]) -> None:
        """Add what the photos hold, and then the sources that depend on all the others."""
        options = self.reading.options
        is_named_sidecar = suffix_of(options.file or "") == ".xmp"
        sidecars = self.sidecars if options.reads("sidecars") or is_named_sidecar else {}
        inside = embedded if options.reads("embedded") else {}
        pooled = _pool_keywords(sidecars, inside, self.findings)
        for photo, words in _with_lone_lists_cut(pooled, inside, self.reading).items():
            self.findings.give(photo, "sidecars" if photo in sidecars else "embedded", words)
        if "," in (options.separator or ""):
            self.linked.update(photo for photo, words in pooled.items() if "," in "".join(words))
            self.linked.update(photo for photo in inside if "," in "".join(inside[photo].words()))
        self._credit("sidecars", "XMP sidecars", sidecars)
        self._credit("embedded", "keywords in the photos", inside)
        captioned = self._captioned(self.marks(embedded))
        if options.reads("descriptions"):
            self.findings.descriptions[_OWN_DESCRIPTIONS] = self._descriptions(embedded, captioned)
        if options.reads("descriptions") or options.file is not None:
            self._add_descriptions(captioned)
        if options.reads("folders"):
            photo_folders = {photo: photo.split("/")[:-1] for photo in self.reading.listing.photos}
            names = {
                photo: [name for name in folders if name.lower() not in _PLAIN_FOLDERS]
                for photo, folders in photo_folders.items()
            }
            self.findings.add("folders", "folder names", names)

    def marks(self, embedded: Mapping[str, Keywords]) -> dict[str, tuple[str, ...]]:
        found: dict[str, tuple[str, ...]] = {}
        for photo, keywords in (*self.sidecars.items(), *embedded.items()):
            if keywords.marks:
                found[photo] = found.get(photo, ()) + keywords.marks
        for photo in self.findings.partial:
            # Beside a caption from any other source, an export's words leave nothing open.
            if len(by_source := self.findings.words.get(photo, {})) == 1:
                partial = KeywordMarks(partial=tuple(chain(*by_source.values())))
                found[photo] = (*found.get(photo, ()), *partial.items())
        return found

    def _credit(self, kind: SourceKind, name: str, found: Mapping[str, Keywords]) -> None:
        if photos := sum(bool(keywords.words()) for keywords in found.values()):
            self.findings.sources.append(CaptionSource(kind, name, photos))

    def _captioned(self, marks: Mapping[str, Sequence[str]]) -> set[str]:
        """The photos that need no description. Suggestions or a partial review displace none."""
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
        for photo in {**self.sidecars, **embedded}:
            if photo not in captioned:
                both = self.sidecars.get(photo, Keywords()) + embedded.get(photo, Keywords())
                if description := description_of(both):
                    captions.append((photo, description))
        return captions

    def _add_descriptions(self, captioned: set[str]) -> None:
        """Add those of photos with no other words: prose would blur keywords that were chosen."""
        findings = self.findings
        for source, captions in findings.descriptions.items():
            wanted = [(photo, text) for photo, text in captions if photo not in captioned]
            words, style = to_words(wanted, "description", self.reading, "The descriptions")
            # Those that may be lists share their separators, and all a language that was found.
            are_linked = style not in ("sentences", "keywords and sentences")
            self.linked.update(photo for photo, text in wanted if are_linked or ";" in text)
            findings.add("descriptions", f"{source} (as {style})", words)
            captioned.update(filter(words.get, words))

    def _read_named(self, typed: str) -> None:
        reading = self.reading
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
                self.sidecars[photos[0]] = read_sidecar(path)
            elif suffix == ".txt" and len(photos) == 1:
                read_text_files(reading, Companions({photos[0]: [str(path.absolute())]}))
            else:
                read_named_table(path, reading)
        except UnreadableFile as error:
            raise PatchwordError(f"{path.name}: ", error) from error

    def _read_caption_folder(self, folder: Path) -> None:
        """Read a file for each photo, from a folder that is kept apart from the photos."""
        apart = list_folder(folder)
        self.findings.problems += apart.problems
        self.findings.locked.update(problem.file for problem in apart.problems)
        listing = FolderContents(self.reading.listing.photos, apart.others)
        reading = replace(self.reading, folder=folder, listing=listing)
        reading = read_known_files(reading, are_named=True)
        for name in reading.listing.others:
            if suffix_of(name) in TABLE_SUFFIXES:
                self.findings.pass_over(name, _NAMED_SINGLY)
        read_text_files(reading, match_apart(reading, ".txt"))
        sidecars = read_sidecars(reading, match_apart(reading, ".xmp"), read_sidecar)
        words = {photo: keywords.words() for photo, keywords in sidecars.items()}
        self.findings.add("sidecars", "XMP sidecars", words)


def _among(companions: Companions, files: set[str]) -> Companions:
    of = {photo: [file for file in own if file in files] for photo, own in companions.of.items()}
    return Companions(of, {file: own for file, own in companions.clashes.items() if file in files})


def _pool_keywords(
    sidecars: Mapping[str, Keywords], embedded: Mapping[str, Keywords], findings: Findings
) -> dict[str, list[str]]:
    """Each photo's words. The photos that hold keywords which their sidecars lack are noted.

    A manager that imported a photo's keywords records a removal only in the sidecar, and so does a
    sync.
    """
    pooled, overruled, doubtful = {}, {}, {}
    for photo in {**sidecars, **embedded}:
        sidecar, inside = sidecars.get(photo, Keywords()), embedded.get(photo, Keywords())
        if sidecar.marks and (marks := KeywordMarks.read(sidecar.marks)).outdated:
            flat, unmanaged = marks.current(inside.words()), marks.current(inside.unmanaged)
            inside = Keywords(tuple(flat), unmanaged=tuple(unmanaged))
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
    for extra, verdict in (
        (overruled, "The sidecars are kept by a photo manager, so those count as removed."),
        (doubtful, "They may have been removed on purpose, but nothing says so. They count."),
    ):
        if examples := [f"“{words[0]}” in {photo}" for photo, words in extra.items() if words]:
            findings.notes.append(
                f"Keywords inside {counted(len(examples), 'photo')} are missing from the sidecars "
                f"({some(examples, 2)}). {verdict}"
            )
    return pooled


def _is_managed(photo: str, sidecar: Keywords) -> bool:
    """Whether a manager keeps the sidecar. Adobe's do so only for a camera's own RAW files."""
    if sidecar.managers == ("Adobe",):
        return is_raw(photo) and suffix_of(photo) != ".dng"
    return bool(sidecar.managers)


def _with_lone_lists_cut(
    words: Mapping[str, list[str]], embedded: Mapping[str, Keywords], reading: Reading
) -> Mapping[str, list[str]]:
    """The words, with a photo's only keyword cut at its commas if the separator option says so.

    Such a keyword may be a whole list. It is cut in the sidecars that copy it too.
    """
    lone = {
        photo: found[0]
        for photo, keywords in embedded.items()
        if len(found := keywords.words()) == 1 and "," in found[0]
    }
    lists, separator = set(lone.values()), reading.options.separator
    if lone and separator is None:
        reading.findings.notes.append(
            Message(
                f"The only keyword in {counted(len(lone), 'photo')} has a comma in it: "
                f"“{some([*lone.values()][:1])}”. To cut such keywords, use ",
                Remedy.SEPARATOR,
                ' ",;".',
            )
        )
    if not lone or "," not in (separator or ""):
        return words
    return {
        photo: [
            one
            for word in found
            for one in (split_keywords(word, ",") if word in lists else [word])
        ]
        for photo, found in words.items()
    }
