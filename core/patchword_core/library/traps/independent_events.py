"""Independent events: the sightings of one word at one site that follow each other closely.

The rule is that of camtrapR's `recordTable` with `deltaTimeComparedTo = "lastRecord"`. These have
nothing to do with the kind of word that is called an event.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import add, attrgetter
from typing import Literal, NamedTuple

from patchword_core.figures import spot_check_figures
from patchword_core.library.traps.sightings import Sighting
from patchword_core.phrasing import counted, some
from patchword_core.records import SpotCheck
from patchword_core.vocabulary.spelling import word_key

_State = Literal["accepted", "suggested", "suggested count"]


class IndependentEvent(NamedTuple):
    """One visit. With no `start` and `end`, it stands for all of a site's photos that have no time.

    `individuals` is the greatest number seen at once, if anything tells it. The state is
    "suggested" if a model gave any of the `files` the word, and "suggested count" if a model gave
    only that number.
    """

    site: str
    word: str
    start: float | None
    end: float | None
    files: tuple[str, ...]
    individuals: int | None
    state: _State


def independent_events(sightings: Iterable[Sighting], gap_minutes: float) -> list[IndependentEvent]:
    """The events by site and time. A new one begins after a pause of the gap or longer."""
    series = defaultdict(list)
    for one in sightings:
        series[one.site, one.word].append(one)
    events = [_event(run) for own in series.values() for run in _runs(own, gap_minutes)]
    return sorted(
        events,
        key=lambda one: (one.site, one.start is None, one.start or 0, word_key(one.word)),
    )


def undated_note(events: Iterable[IndependentEvent]) -> str:
    """A note on the photos that have no time, or ""."""
    files = sorted({file for one in events if one.start is None for file in one.files})
    if not files:
        return ""
    return (
        f"No time is known for {counted(len(files), 'photo')}: {some(files)}. Such photos share "
        "one row for each site and word, with no start or end. A label file can give their times."
    )


def trust_in_events(events: Sequence[IndependentEvent], check: SpotCheck | None) -> str:
    """A sentence or two on how many of the events there are, and how many rest on a model."""
    dated = sum(one.start is not None for one in events)
    states = Counter(one.state for one in events)
    sentences = [f"{counted(dated, 'independent event')}."]
    if rows := states["suggested"]:
        sentences.append(f"A model suggested photos of {counted(rows, 'row')}.")
        sentences += [spot_check_figures(check)] if check and check.checked else []
    if rows := states["suggested count"]:
        sentences.append(f"A model gave only the count of {counted(rows, 'row')}.")
    return " ".join(sentences)


def _runs(sightings: Sequence[Sighting], gap_minutes: float) -> Iterator[list[Sighting]]:
    run: list[Sighting] = []
    end = -math.inf
    for one in sorted((one for one in sightings if one.time is not None), key=attrgetter("time")):
        assert one.time is not None
        # To the millisecond, or 0.1 minutes would be more than 6 seconds. One moment is never two
        # events.
        if run and one.time > end and one.time - end > 60 * gap_minutes - 0.0005:
            yield run
            run = []
        run.append(one)
        if one.time + one.seconds > end:
            end = one.time + one.seconds
    undated = [one for one in sightings if one.time is None]
    yield from filter(None, (run, undated))


def _event(run: Sequence[Sighting]) -> IndependentEvent:
    files, sites, words, accepted, times, seconds, individuals, _ = zip(*run, strict=True)
    count, is_guessed = _greatest_count(run) if any(individuals) else (None, False)
    end = None if times[0] is None else max(map(add, times, seconds))
    state: _State = "suggested count" if is_guessed else "accepted"
    state = state if all(accepted) else "suggested"
    return IndependentEvent(sites[0], words[0], times[0], end, files, count, state)


def _greatest_count(run: Sequence[Sighting]) -> tuple[int, bool]:
    """The greatest number seen at once, and whether a model's numbers were among those compared."""
    known = [one.individuals for one in run if one.individuals and not one.is_count_guessed]
    # Once someone has counted, a model's number matters only where nobody has looked.
    guessed = [
        one.individuals
        for one in run
        if one.individuals and one.is_count_guessed and not (known and one.is_accepted)
    ]
    return max(known + guessed), bool(guessed)
