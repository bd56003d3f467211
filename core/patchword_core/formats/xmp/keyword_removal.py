"""Which items must leave each of a file's lists, so that a keyword is gone from all of them."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from patchword_core.formats.text.decoding import field_text
from patchword_core.formats.xmp.embedded import pieces_of, spoiled_copies
from patchword_core.formats.xmp.keyword_lists import EXIF, IPTC, LISTS, MARKS, KeywordLists
from patchword_core.formats.xmp.reading import DIGIKAM_ROOT
from patchword_core.vocabulary.hierarchy import leaf, levels, lineage
from patchword_core.vocabulary.spelling import word_key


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
