"""The kinds of word, and what a word's spelling hints about its kind."""

import re
from typing import Literal, get_args

from patchword_core.vocabulary.hierarchy import leaf, levels
from patchword_core.vocabulary.spelling import word_key

# A subject can be seen in a photo. An event goes with a time, and a place with a position.
Kind = Literal["subject", "event", "place", "other"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_PARENTS: dict[Kind, str] = {
    "event": "event events occasions ereignis ereignisse anlässe veranstaltungen événements "
    "évènements eventos eventi evenementen wydarzenia события イベント 事件 活动",
    "place": "place places location locations where ort orte lieu lieux lugares luoghi locais "
    "plaatsen platser miejsca места 場所 地点",
    "other": "workflow status",
}
_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")


def hinted_kind(name: str) -> Kind | None:
    """The kind that a parent such as `Places`, or else a year, points to."""
    parents = set(levels(word_key(name))[:-1])
    kinds = (kind for kind, names in _PARENTS.items() if parents.intersection(names.split()))
    return next(kinds, "event" if _YEAR.search(leaf(name)) else None)


def is_capitalised(name: str) -> bool:
    return leaf(name)[:1].isupper()
