"""What Patchword notes in a file about its keywords, so that this travels with the file.

Each mark is one item of the list `patchword:KeywordMarks`, such as `suggested:sky`.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from patchword_core.vocabulary.spelling import word_key

OUTDATED = "outdated"
_KINDS = ("suggested", "partial", "confirmed", OUTDATED)
_STANDS_FOR = "stands-for"


@dataclass(frozen=True)
class KeywordMarks:
    """Keywords that are no ordinary caption.

    Nobody has reviewed the `suggested` ones. The `partial` ones are right, but the photo may have
    more. A `confirmed` one was suggested, until a keyword of the user's was merged into it.
    `stands_for` gives the word behind a keyword whose spelling is also another word's.
    `outdated` has the `keyword_digest` of each keyword that a sync could not take out of the photo.
    """

    suggested: tuple[str, ...] = ()
    partial: tuple[str, ...] = ()
    confirmed: tuple[str, ...] = ()
    stands_for: Mapping[str, str] = field(default_factory=dict)
    outdated: tuple[str, ...] = ()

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
        suggested, partial, confirmed, outdated = map(tuple, found.values())
        return cls(suggested, partial, confirmed, stands_for, outdated)

    def current(self, inside: Iterable[str]) -> list[str]:
        """Those of the keywords inside a photo that still count."""
        if not self.outdated:
            return list(inside)
        return [word for word in inside if keyword_digest(word) not in self.outdated]

    def items(self) -> list[str]:
        return [f"{kind}:{word}" for kind in _KINDS for word in getattr(self, kind)] + [
            f"{_STANDS_FOR}:{json.dumps(pair)}" for pair in self.stands_for.items()
        ]


def keyword_digest(keyword: str) -> str:
    """A name for a keyword that does not spell it out, since a removed one may be private."""
    return hashlib.sha256(word_key(keyword).encode(errors="replace")).hexdigest()[:16]


def respellings(word: str) -> list[str]:
    """What a photo manager may turn a keyword into: digiKam at a slash, darktable at a comma."""
    forms = (word.replace("/", "\\"), word.replace("/", "|"), word.partition(",")[0].strip())
    return [form for form in dict.fromkeys(forms) if form and form != word]
