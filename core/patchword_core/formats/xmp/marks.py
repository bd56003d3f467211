"""What Patchword notes in a file about its keywords, so that this travels with the file.

Each mark is one item of the list `patchword:KeywordMarks`, such as `suggested:sky`.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

_KINDS = ("suggested", "partial", "confirmed")
_STANDS_FOR = "stands-for"


@dataclass(frozen=True)
class KeywordMarks:
    """Keywords that are no ordinary caption.

    Nobody has reviewed the `suggested` ones. The `partial` ones are right, but the photo may have
    more. A `confirmed` one was suggested, until a keyword of the user's was merged into it.
    `stands_for` gives the word behind a keyword whose spelling is also another word's.
    """

    suggested: tuple[str, ...] = ()
    partial: tuple[str, ...] = ()
    confirmed: tuple[str, ...] = ()
    stands_for: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, items: Iterable[str]) -> "KeywordMarks":
        """The marks in a file's list. Items of unknown kinds are passed over."""
        found: dict[str, list[str]] = {kind: [] for kind in (*_KINDS, _STANDS_FOR)}
        for item in items:
            kind, _, text = item.partition(":")
            found.get(kind, []).append(text)
        stands_for = {}
        for pair in found.pop(_STANDS_FOR):
            with suppress(ValueError, TypeError, RecursionError):
                keyword, word = map(str, json.loads(pair))
                stands_for[keyword] = word
        suggested, partial, confirmed = map(tuple, found.values())
        return cls(suggested, partial, confirmed, stands_for)

    def items(self) -> list[str]:
        return [f"{kind}:{word}" for kind in _KINDS for word in getattr(self, kind)] + [
            f"{_STANDS_FOR}:{json.dumps(pair)}" for pair in self.stands_for.items()
        ]


def respellings(word: str) -> list[str]:
    """What a photo manager may turn a keyword into: digiKam at a slash, darktable at a comma."""
    forms = (word.replace("/", "\\"), word.replace("/", "|"), word.partition(",")[0].strip())
    return [form for form in dict.fromkeys(forms) if form and form != word]
