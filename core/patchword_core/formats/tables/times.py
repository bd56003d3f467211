"""The times in a table's column, as spreadsheets and survey programs spell them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from patchword_core.errors import UnreadableFile

_MOMENT = re.compile(
    r"(?P<day>.+?)[T, ]+(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r"\s*(?P<half>[AP]M)?\s*(?:Z|UTC|[-+]\d\d:?(?:\d\d)?)?",
    re.IGNORECASE,
)
# A time of day, or the number that a spreadsheet or a database keeps for one.
_MEANT_AS_TIME = re.compile(r"\d:\d|^\d{5}[.,]\d+$|^\d{10,}$")
# Each is a set of spellings that one column may mix.
_DAY_ORDERS = (
    ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y"),
    ("%d %m %Y", "%d %m %y"),
    ("%m %d %Y", "%m %d %y"),
)
_ADVICE = "Write times as 2024-03-01 21:07:02."


def clock_time(text: str) -> float | None:
    """An ISO 8601 time in seconds since 1970. As with EXIF, its clock is read as if in UTC."""
    try:
        # A day alone is no time.
        return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() if ":" in text else None
    except ValueError:
        return None


def read_times(texts: Iterable[str]) -> dict[str, float]:
    """The `clock_time` of each text that has a day and a time of day, however they are spelled.

    Raises `UnreadableFile` if one is no time, or if the day cannot be told from the month.
    """
    timed = {text: clock_time(text) for text in texts if _MEANT_AS_TIME.search(text)}
    others = {text: _MOMENT.fullmatch(text) for text, time in timed.items() if time is None}
    readings = [
        {text: found and _seconds(found, order) for text, found in others.items()}
        for order in _DAY_ORDERS
    ]
    best = max(readings, key=lambda times: sum(time is not None for time in times.values()))
    if bad := next((text for text in best if best[text] is None), None):
        raise UnreadableFile(f"“{bad}” is not a day and a time. {_ADVICE}")
    for other in (times for times in readings if None not in times.values()):
        # No country that puts the month first writes dots.
        if doubt := next((t for t in best if other[t] != best[t] and "." not in t[:3]), None):
            raise UnreadableFile(f"In “{doubt}”, the day may be first or second. {_ADVICE}")
    times = {text: time for text, time in (timed | best).items() if time is not None}
    # A spreadsheet gives a plain date the time 00:00:00.
    return times if any(time % 86_400 for time in times.values()) else {}


def _seconds(found: re.Match[str], order: tuple[str, ...]) -> float | None:
    day, hour = _day(found["day"], order), int(found["hour"])
    if day is None or hour > 23:
        return None
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].upper() == "PM")
    second = float((found["second"] or "0").replace(",", "."))
    return day + 3600 * hour + 60 * int(found["minute"]) + second


@lru_cache(maxsize=4096)
def _day(text: str, order: tuple[str, ...]) -> float | None:
    for layout in order:
        with suppress(ValueError):
            day = datetime.strptime(re.sub(r"\W+", " ", text).strip(), layout)
            return day.replace(tzinfo=UTC).timestamp()
    return None
