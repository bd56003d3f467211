"""Independent events: the sightings of one word at one site that follow each other closely.

The rule is that of camtrapR's `recordTable` with `deltaTimeComparedTo = "lastRecord"`. These have
nothing to do with the kind of word that is called an event.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from patchword_core.figures import spot_check_figures
from patchword_core.library.traps.sightings import Sighting
from patchword_core.phrasing import counted, some
from patchword_core.records import SpotCheck
from patchword_core.vocabulary.spelling import word_key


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
    state: Literal["accepted", "suggested", "suggested count"]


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
    dated = sorted((one.time, at) for at, one in enumerate(sightings) if one.time is not None)
    run: list[Sighting] = []
    end = -math.inf
    for time, at in dated:
        # Rounded, or 0.1 minutes would be more than 6 seconds. One moment is never two events.
        if run and time > end and round(time - end - 60 * gap_minutes, 3) >= 0:
            yield run
            run = []
        run.append(sightings[at])
        end = max(end, time + sightings[at].seconds)
    undated = [one for one in sightings if one.time is None]
    yield from filter(None, (run, undated))


def _event(run: Sequence[Sighting]) -> IndependentEvent:
    known = [one.individuals for one in run if one.individuals and not one.is_count_guessed]
    # Once someone has counted, a model's number matters only where nobody has looked.
    guessed = [
        one.individuals
        for one in run
        if one.individuals and one.is_count_guessed and not (known and one.is_accepted)
    ]
    is_accepted = all(one.is_accepted for one in run)
    return IndependentEvent(
        run[0].site,
        run[0].word,
        run[0].time,
        max((one.time + one.seconds for one in run if one.time is not None), default=None),
        tuple(one.file for one in run),
        max((*known, *guessed), default=None),
        ("suggested count" if guessed else "accepted") if is_accepted else "suggested",
    )
