"""A photo whose only keyword has a comma in it, and so may be a whole list."""

from collections.abc import Mapping

from patchword_core.formats.reading.context import Reading
from patchword_core.formats.text.separators import split_keywords
from patchword_core.formats.xmp.reading import Keywords
from patchword_core.phrasing import counted, some
from patchword_core.remedies import Message, Remedy


def with_lone_lists_cut(
    words: Mapping[str, list[str]], embedded: Mapping[str, Keywords], reading: Reading
) -> Mapping[str, list[str]]:
    """Only the separator option cuts them, in the photos and in the sidecars that copy them."""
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
