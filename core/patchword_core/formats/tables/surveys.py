"""What a survey's table says besides its words: empty frames, counts, deployments and times."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache, partial

from patchword_core.errors import UnreadableFile
from patchword_core.formats.reading.findings import LEARN_ANYWAY, Findings, Origin
from patchword_core.formats.tables.grids import plain
from patchword_core.formats.tables.layout import (
    BLANKS,
    DEPLOYMENTS,
    SITES,
    Table,
    WordColumns,
    flag_value,
)
from patchword_core.formats.text.wording import common_spellings
from patchword_core.phrasing import counted

# Headings, the most telling first.
_NAMES = "commonname vernacularname species scientificname"
_RANKS = "genus family order class"
_SPECIES = f"{_NAMES} speciesname taxon animal art tierart espece especie soort"
# In other tables, these hold a make, a town or the number of a row.
_SURVEY_SITES = "cameraid camera trap locationid location"
_SURVEY_COUNTS = "number n individuals"
_COUNTS = """count numberofobjects numberofanimals numberofindividuals individualcount animalcount
    speciescount nindividuals groupsize abundance quantity anzahl aantal cantidad"""
_TIMES = "datetimeoriginal datetime timestamp capturetime datetaken"
_EMPTY = """empty blank emptyblank blankempty emptyframe nothing nothinghere none nil noanimal
    noanimals nospecies falsetrigger falsepositive ghost misfire
    leer vide vacio vacia vazio vuoto leeg"""
_EMPTY_WORDS = frozenset(_EMPTY.split())
# What Wildlife Insights and SpeciesNet give a photo that their classifier could not name.
_UNCLASSIFIED = frozenset({"nocvresult", "cvneeded", "cvfailed"})
_MACHINE = "computervision"
_WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:[.,]00?)?")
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
_TIME_ADVICE = "Write times as 2024-03-01 21:07:02."


def means_empty(species: str) -> bool:
    """Whether a survey that gives this as the species means that nothing is there."""
    return plain(species) in _EMPTY_WORDS


def is_unclassified(species: str) -> bool:
    return plain(species) in _UNCLASSIFIED


def count_in(text: str) -> int | None:
    return int(found[1]) if (found := _WHOLE_NUMBER.fullmatch(text)) else None


def is_taxonomy(table: Table) -> bool:
    """Whether each row spells out one species in several columns."""
    return bool(table.headed("genus scientificname")) and len(table.headed(f"{_NAMES} genus")) > 1


def with_one_species(table: Table) -> Table:
    """A taxonomy with each row's most usual name in one column, and the other ranks cleared."""
    names, genus = table.headed(_NAMES), table.headed("genus")
    taxa = names + (table.headed(_RANKS) if genus else [])
    epithets = table.headed("species") if genus else []
    rows = []
    for row in table.rows:
        row = row + [""] * (table.width - len(row))
        for column in epithets:
            if row[column].islower() and " " not in row[column] and not means_empty(row[column]):
                row[column] = f"{row[genus[0]]} {row[column]}".strip()
        name = next((row[column] for column in taxa if row[column] not in BLANKS | {""}), "")
        for column in taxa:
            row[column] = name if column == names[0] else ""
        rows.append(row)
    return replace(table, rows=rows)


class Survey:
    """The rows of a table whose words are in `columns`. Most tables have nothing more to say.

    `species` are the columns in which "empty" is no word, and `read` all that this has used.
    """

    def __init__(self, table: Table, columns: WordColumns, findings: Findings, label: str) -> None:
        self._table, self._columns, self._note = table, columns, partial(findings.note, label)
        # Without a deployment, the class "empty" may be that of a shelf or a parking space.
        labels = " label class category" * bool(table.headed(f"{DEPLOYMENTS} humanverified"))
        self.species = [c for c in table.headed(_SPECIES + labels) if c in columns.texts]
        self.read = set(self.species)

    def without_guesses(self, photos: list[str | None], *, is_named: bool) -> list[str | None]:
        """Each row's photo, or None where no person has said what it shows."""
        unknown = self._rows_where(self.species, is_unclassified)
        guessed = self._rows_where(self._use("identifiedby"), lambda by: plain(by) == _MACHINE)
        guessed |= self._rows_where(self._use("humanverified"), lambda is_so: not flag_value(is_so))
        if not is_named and (guessed := guessed - unknown):
            unknown |= guessed
            rows = counted(len(guessed), "row")
            self._note(f"Left out {rows} that only computer vision has identified. ", LEARN_ANYWAY)
        return [None if row in unknown else photo for row, photo in enumerate(photos)]

    def empty_rows(self) -> set[int]:
        if not self.species:
            return set()
        return (
            self._rows_where(self.species, means_empty)
            | self._rows_where(self._use("observationtype"), means_empty)
            | self._rows_where(self._use("isblank isempty blank empty"), flag_value)
        )

    def origins(self, photos: Sequence[str | None]) -> dict[str, Origin]:
        more = _SURVEY_SITES if self.species else ""
        sites = self._first(f"{SITES} {more}")
        spellings = common_spellings(sites)
        sites = [spellings.get(site, "") for site in sites]
        events = self._first("sequenceid seqid eventid" if self.species else "")
        times, counts = self._times(), self._counts(photos)
        return {
            photo: Origin(site, event, site, time, tuple(counts.get(photo, {}).items()))
            for photo, site, event, time in zip(photos, sites, events, times, strict=True)
            if photo and (site or event or time or photo in counts)
        }

    def _times(self) -> list[float | None]:
        texts = self._first(_TIMES)
        if not any(texts):
            days, clocks = self._first("date datum"), self._first("time uhrzeit")
            texts = [
                f"{day.removesuffix(' 00:00:00')} {clock}".strip() if clock else day
                for day, clock in zip(days, clocks, strict=True)
            ]
        try:
            return list(map(read_times(texts).get, texts))
        except UnreadableFile as error:
            self._note("Its times were left out. ", str(error))
            return [None] * len(texts)

    def _counts(self, photos: Sequence[str | None]) -> dict[str, dict[str, int]]:
        """How many of each word a photo has. Rows add up, as those of adults and young do."""
        table, texts = self._table, self._columns.texts
        counts: defaultdict[str, dict[str, int]] = defaultdict(dict)
        # A count belongs to the words before it: "Species 1", "Count 1", "Species 2", "Count 2".
        vague = [c for c in table.headed(_SURVEY_COUNTS) if c - 1 in self.species]
        owners: dict[int, int] = {}
        for column in [*self._use(_COUNTS), *vague] if texts else ():
            before = [c for c in self.species or texts if c < column]
            owners.setdefault(max(before, default=(self.species or texts)[0]), column)
        pairs = [(table.cells(owner), column) for owner, column in owners.items()]
        pairs += [([table.heading(c)] * len(photos), c) for c in self._columns.counts]
        for words, column in pairs:
            cells = table.cells(column)
            numbers = {text: count_in(text) for text in set(cells) - BLANKS - {""}}
            for photo, word, text in zip(photos, words, cells, strict=True):
                if photo and word and (number := numbers.get(text)):
                    counts[photo][word] = counts[photo].get(word, 0) + number
            if odd := min((text for text in numbers if numbers[text] is None), default=None):
                self._note(
                    f"Counts under {table.title(column)} that are no whole number were left out, "
                    f"such as “{odd}” in line {table.lines[cells.index(odd)]:,}."
                )
        return counts

    def _use(self, headings: str) -> list[int]:
        taken = self._table.file_column, *self._columns.flags
        columns = [column for column in self._table.headed(headings) if column not in taken]
        self.read.update(columns)
        return columns

    def _first(self, headings: str) -> list[str]:
        for column in self._use(headings):
            return ["" if text in BLANKS else text for text in self._table.cells(column)]
        return [""] * len(self._table.rows)

    def _rows_where(self, columns: list[int], holds: Callable[[str], object]) -> set[int]:
        rows: set[int] = set()
        for cells in map(self._table.cells, columns):
            wanted = set(filter(holds, set(cells)))
            rows.update(row for row, text in enumerate(cells) if text in wanted)
        return rows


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
        raise UnreadableFile(f"“{bad}” is not a day and a time. {_TIME_ADVICE}")
    for other in (times for times in readings if None not in times.values()):
        # No country that puts the month first writes dots.
        if doubt := next((t for t in best if other[t] != best[t] and "." not in t[:3]), None):
            raise UnreadableFile(f"In “{doubt}”, the day may be first or second. {_TIME_ADVICE}")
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
