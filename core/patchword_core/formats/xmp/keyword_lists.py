"""The keyword lists that a file can have, and which items a word adds to or takes from each.

Each program reads the first list that it knows and ignores the rest, so all are kept in step.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from patchword_core.errors import UnreadableFile
from patchword_core.formats.text.decoding import field_text
from patchword_core.formats.xmp.embedded import pieces_of, spoiled_copies
from patchword_core.formats.xmp.reading import DIGIKAM_ROOT
from patchword_core.formats.xmp.text_lists import (
    CATEGORIES,
    SEMICOLONS,
    SPACED_SEMICOLONS,
    TextForm,
)
from patchword_core.images import iptc
from patchword_core.vocabulary.hierarchy import SEPARATOR, is_nested, leaf, levels, lineage
from patchword_core.vocabulary.spelling import UNWRITABLE, missing_words, word_key

# The journal stores these names.
FLAT = "dc:subject"
PATHS = "lr:hierarchicalSubject"
TAGS = "digiKam:TagsList"
WINDOWS = "MicrosoftPhoto:LastKeywordXMP"
IPTC = "IPTC:Keywords"
EXIF = "EXIF:XPKeywords"
# Holds no keywords, but is edited and undone along with them. See marks.py.
MARKS = "patchword:KeywordMarks"

# Items by list name. A list that the file does not have is absent.
KeywordLists: TypeAlias = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class ListKind:
    """One kind of keyword list. `item` gives "" for a word that the list cannot hold.

    `tag` is ExifTool's name for it. `text` is None for a list that is stored item by item.
    """

    tag: str
    item: Callable[[str], str]
    text: TextForm | None = None


def _slashed(word: str) -> str:
    """The word with slashes between its levels. digiKam writes one in a name as a backslash."""
    return word.replace("/", "\\").replace(SEPARATOR, "/")


def _leaf_between_semicolons(word: str) -> str:
    return "" if ";" in leaf(word) else leaf(word)


XMP_LISTS = {
    FLAT: ListKind("XMP-dc:Subject", leaf),
    PATHS: ListKind("XMP-lr:HierarchicalSubject", str),
    TAGS: ListKind("XMP-digiKam:TagsList", _slashed),
    WINDOWS: ListKind("XMP-microsoft:LastKeywordXMP", _slashed),
    "MicrosoftPhoto:LastKeywordIPTC": ListKind("XMP-microsoft:LastKeywordIPTC", _slashed),
    "mediapro:CatalogSets": ListKind("XMP-mediapro:CatalogSets", str),
    "acdsee:categories": ListKind("XMP-acdsee:Categories", str, CATEGORIES),
    "acdsee:keywords": ListKind("XMP-acdsee:Keywords", leaf),
    "pdf:Keywords": ListKind("XMP-pdf:Keywords", _leaf_between_semicolons, SPACED_SEMICOLONS),
    MARKS: ListKind("XMP-patchword:KeywordMarks", lambda _: ""),
}
LISTS = XMP_LISTS | {
    IPTC: ListKind("IPTC:Keywords", lambda word: iptc.cut_keyword(leaf(word))),
    EXIF: ListKind("IFD0:XPKeywords", _leaf_between_semicolons, SEMICOLONS),
}


def items_to_add(
    lists: KeywordLists, words: Sequence[str], carried: Sequence[str]
) -> dict[str, list[str]]:
    """What each list lacks of `words`, in a file whose keywords are `carried` so far.

    A new word also begins the two lists that most programs read. An empty list would hide the
    others once it had an item, so it gets `carried` first.
    """
    for word in words:
        if UNWRITABLE.search(word):
            raise UnreadableFile(f"The word {word!r} holds a character that XMP cannot store.")
    carried = [word for word in carried if not UNWRITABLE.search(word)]
    any_new = bool(missing_words(words, carried))
    additions = {}
    for name, kind in LISTS.items():
        if present := lists.get(name):
            wanted = words
        elif any_new and (name in lists or name in (FLAT, PATHS)):
            wanted = [*carried, *words]
        else:
            continue
        items = filter(None, map(kind.item, wanted))
        known = {word_key(item) for item in present or ()}
        if name == IPTC:
            # A code page takes fewer bytes than UTF-8, so a keyword may be there uncut.
            known.update(word_key(iptc.cut_keyword(item)) for item in present or ())
        # Other programs leave a slash within a name as it is.
        lacking = (item for item in items if word_key(item.replace("\\", "/")) not in known)
        if missing := missing_words(lacking, known):
            additions[name] = missing
    return additions


def words_among(words: Iterable[str], items: KeywordLists) -> list[str]:
    """Those of `words` that have an item in `items`."""
    return [word for word in words if any(LISTS[name].item(word) in items[name] for name in items)]


def items_to_remove(
    lists: KeywordLists, added: KeywordLists, words: Sequence[str], *, began_file: bool
) -> dict[str, list[str]]:
    """What is left of `added`, the items with which `words` were written.

    The file's earlier keywords, repeated in a list that was begun then, go only with that whole
    list, and never from a file that was begun then. A leaf stays if another hierarchy needs it.
    """
    paths = filter(is_nested, lists.get(PATHS, ()))
    theirs = [path for path in paths if path not in added.get(PATHS, ())]
    removals = {}
    for name, items in added.items():
        present, to_item = lists.get(name, ()), LISTS[name].item
        ours = set(items)
        if name != MARKS and (began_file or not ours.issuperset(present)):
            ours &= set(map(to_item, words))
        ours -= {to_item(path) for path in theirs if to_item(path) == to_item(leaf(path))}
        if left := [item for item in items if item in ours and item in present]:
            removals[name] = left
    return removals


def edited(
    items: Iterable[str], added: Iterable[str] = (), removed: Sequence[str] = ()
) -> list[str]:
    return [*(item for item in items if item not in removed), *added]


def items_of_going(
    lists: KeywordLists,
    going: Sequence[str],
    staying: Sequence[str],
    coming: Sequence[str],
    code_page: str,
) -> dict[str, list[str]]:
    """The items that only the `going` keywords account for.

    Programs repeat a hierarchy's levels as flat items, which would be read as keywords once it had
    gone. An item that a `coming` keyword needs stays only if it is spelled just so.
    """
    removals = {}
    for name in lists.keys() - {MARKS} if going else ():
        kept = set(map(word_key, _forms(name, staying, code_page)))
        unwanted = set(map(word_key, _forms(name, going, code_page))) - kept
        if name in (IPTC, EXIF):
            others = set(map(word_key, lists[name])) - kept
            unwanted |= {item for item in others if _joins_any(item, unwanted, kept)}
        needed = {LISTS[name].item(word) for word in coming}
        if _is_flat(name):
            needed.update(level for word in coming for level in levels(word))
        found = (item for item in lists[name] if word_key(item) in unwanted and item not in needed)
        if items := list(dict.fromkeys(found)):
            removals[name] = items
    return removals


def items_set_free(removed: KeywordLists, staying: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The (list, item) of each staying keyword that was joined into one item with a going one."""
    for name in removed.keys() & {IPTC, EXIF}:
        pieces = {word_key(piece) for item in removed[name] for piece in pieces_of(item)}
        free = (word for word in staying if word_key(leaf(word)) in pieces)
        yield from ((name, LISTS[name].item(word)) for word in free)


def _joins_any(item: str, unwanted: Collection[str], kept: Collection[str]) -> bool:
    """Whether a joined item holds an unwanted keyword. IPTC may have cut its last piece short."""
    *whole, last = pieces_of(item) or [""]
    is_last = last not in kept and any(key.startswith(last) for key in unwanted)
    return bool(whole) and (is_last or any(piece in unwanted for piece in whole))


def _forms(name: str, words: Iterable[str], code_page: str) -> Iterator[str]:
    """Every item that some program makes of the words in this list."""
    for word in words:
        for part in map(leaf, lineage(word)) if _is_flat(name) else [word]:
            item = LISTS[name].item(part)
            yield from (word, item, item.replace("\\", "/"), DIGIKAM_ROOT + item)
            if name == IPTC:
                yield from (field_text(data, code_page) for data in spoiled_copies(part, code_page))


def _is_flat(name: str) -> bool:
    return LISTS[name].item("parent|leaf") == "leaf"
