"""Camtrap DP: observations of single media files or of whole events, joined to the media table."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

from patchword_core.errors import UnreadableFile
from patchword_core.formats.reading.findings import LEARN_ANYWAY
from patchword_core.formats.reading.label_file import (
    TEXT_TABLES,
    IsHeader,
    LabelFile,
    Records,
    as_list,
)
from patchword_core.formats.reading.reader import (
    Entry,
    Reader,
    Reading,
    Shapes,
    fraction_box_area,
    shape_source,
)
from patchword_core.formats.tables.grids import plain
from patchword_core.formats.tables.surveys import clock_time, count_in
from patchword_core.images.formats import suffix_of
from patchword_core.outlines.geometry.areas import Frame
from patchword_core.phrasing import counted

_Row = dict[str, str]
_TABLES: dict[str, IsHeader] = {
    "observations": {"deploymentid", "observationtype", "scientificname"}.issubset,
    "media": {"deploymentid", "mediaid", "filepath"}.issubset,
    "deployments": lambda cells: (
        {"deploymentid", "latitude", "longitude"} <= cells
        and not cells.isdisjoint({"deploymentstart", "start"})
    ),
}


class CamtrapDp(Reader):
    """The reader of Camtrap DP packages. Any of a package's files stands for the whole of it."""

    name, suffixes = "Camtrap DP", (".json", *TEXT_TABLES)

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self._done: set[Path] = set()
        self._tables_in = cache(self._find_tables)

    def recognises(self, file: LabelFile) -> bool:
        if suffix_of(file.name) == ".json":
            return file.has_keys("resources") and all(
                f'"{kind}"' in file.head for kind in ("deployments", "observations")
            )
        # One table with both the files and the species needs no join.
        if file.has_header({"filepath", "scientificname"}.issubset):
            return False
        if file.has_header(_TABLES["deployments"]):
            return "observations" in self._tables_in(file.path.parent)
        return any(map(file.has_header, _TABLES.values()))

    def read(self, file: LabelFile) -> Iterator[Entry]:
        folder = file.path.parent
        if suffix_of(file.name) == ".json":
            resources = {one["name"]: one for one in file.json()["resources"]}
            path = next(iter(as_list(resources["observations"].get("path"))), "")
            folder = (folder / path).parent if path and "://" not in path else folder
        if folder in self._done:
            return
        self._done.add(folder)
        media = [row for table in self._read(folder, "media", file) for row in table]
        observations = self._read(folder, "observations", file)
        header = [heading for table in observations for heading in table.header]
        wanted = list(map(plain, self.chosen_columns(file, header)))
        sites = {
            row["deploymentid"]: row.get("locationid") or row.get("locationname")
            for table in self._read(folder, "deployments", file)
            for row in table
            if "deploymentid" in row
        }
        of_medium, of_event = _join(media, [row for table in observations for row in table])
        by_machine = 0
        for number, medium in enumerate(media):
            if medium.get("filemediatype", "image").lower().startswith("image"):
                seen = _best([*of_medium[number], *of_event[number]])
                if not file.is_named and any(map(_is_by_machine, seen)):
                    by_machine, seen = by_machine + 1, []
                events = (row.get("eventid") for row in (*of_event[number], *of_medium[number]))
                deployment = medium.get("deploymentid", "")
                boxed = [row for row in seen if "bboxx" in row and _is_own(row) and not wanted]
                yield replace(
                    _entry(medium, seen, wanted),
                    site=sites.get(deployment) or deployment,
                    deployment=deployment,
                    time=clock_time(medium.get("timestamp", "")),
                    shapes=shape_source(file.path, partial(_shapes, boxed)) if boxed else None,
                    event=medium.get("sequenceid") or next(filter(None, events), ""),
                )
        if by_machine:
            photos = counted(by_machine, "photo")
            self.note(file, f"Left out {photos} that only a machine has classified. ", LEARN_ANYWAY)

    def _find_tables(self, folder: Path) -> dict[str, list[LabelFile]]:
        tables = defaultdict(list)
        for path in sorted(folder.glob("[!.]*")):
            if suffix_of(path.name) in TEXT_TABLES and path.is_file():
                file = LabelFile(path, path.name, self.reading.options, limit=self.limit)
                if kind := next((kind for kind in _TABLES if file.has_header(_TABLES[kind])), None):
                    tables[kind].append(file)
        return dict(tables)

    def _read(self, folder: Path, kind: str, package: LabelFile) -> list[Records]:
        files, tables = self._tables_in(folder).get(kind, []), []
        if not files and kind != "deployments":
            raise UnreadableFile(
                f"Its Camtrap DP package has no {kind} table. Put {kind}.csv, unpacked, beside it."
            )
        for file in files:
            try:
                tables.append(file.records(_TABLES[kind]))
            except UnreadableFile as error:
                raise UnreadableFile(f"{file.name} cannot be read. ", error) from error
            package.doubt = package.doubt or file.doubt
        return tables


def _join(media: list[_Row], observations: list[_Row]) -> tuple[list[list[_Row]], list[list[_Row]]]:
    """For each medium, its own observations and those of the events that it lies in."""
    own: list[list[_Row]] = [[] for _ in media]
    shared: list[list[_Row]] = [[] for _ in media]
    numbers: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    deployments = defaultdict(list)
    for number, medium in enumerate(media):
        deployments[medium.get("deploymentid")].append(number)
        for key in ("mediaid", "sequenceid", "eventid"):
            if key in medium:
                numbers[key, medium[key]].append(number)

    @cache
    def timeline(deployment: str | None) -> list[tuple[datetime, int]]:
        return sorted((_time(media[n], "timestamp"), n) for n in deployments[deployment])

    for row in observations:
        if _is_own(row):
            found = numbers["mediaid", row["mediaid"]]
        elif "eventstart" in row:
            times = timeline(row.get("deploymentid"))
            first = bisect_left(times, (_time(row, "eventstart"), 0))
            end = bisect_right(times, (_time(row, "eventend"), len(media)))
            found = [number for _, number in times[first:end]]
        else:
            # Before version 1.0, the media said which sequence they were in.
            key = "sequenceid" if "sequenceid" in row else "eventid"
            found = numbers[key, row.get(key, "")]
        for number in found:
            (own if _is_own(row) else shared)[number].append(row)
    return own, shared


def _time(row: _Row, heading: str) -> datetime:
    try:
        time = datetime.fromisoformat(row.get(heading, ""))
    except ValueError as error:
        raise UnreadableFile(
            f"Events are joined to photos by time, and “{row.get(heading, '')}” is not a time "
            "such as 2024-05-01T03:00:00Z. A spreadsheet may have changed it."
        ) from error
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _type(row: _Row) -> str:
    return row.get("observationtype", "").lower()


def _is_own(row: _Row) -> bool:
    """Whether an observation is of one medium, and not of an event."""
    return "mediaid" in row and row.get("observationlevel", "").lower() != "event"


def _word(row: _Row) -> str:
    """An observation's word, or "" for an animal that nobody could name."""
    return row.get("scientificname") or (_type(row) if _type(row) in ("human", "vehicle") else "")


def _shapes(observations: list[_Row], photo: Frame) -> Shapes:
    for row in observations:
        fractions = (row[f"bbox{side}"].replace(",", ".") for side in ("x", "y", "width", "height"))
        yield _word(row), fraction_box_area(map(float, fractions), photo), "box"


def _is_by_machine(row: _Row) -> bool:
    return row.get("classificationmethod", "").lower() == "machine"


def _best(observations: list[_Row]) -> list[_Row]:
    """The observations that count: a person's over a machine's, and a frame's over its event's."""

    def rank(row: _Row) -> tuple[bool, bool]:
        return not _is_by_machine(row), _is_own(row)

    classified = [row for row in observations if _type(row) != "unclassified"]
    top = max(map(rank, classified), default=None)
    return [row for row in classified if rank(row) == top]


def _entry(medium: _Row, seen: list[_Row], wanted: list[str]) -> Entry:
    if wanted:
        words = [word for row in seen for one in wanted for word in row.get(one, "").split("|")]
    else:
        words = list(map(_word, seen))
    name = medium.get("filename", "")
    in_deployment = name and f"{medium.get('deploymentid')}/{name}"
    names = [medium.get("filepath"), in_deployment, name, medium.get("mediaid")]
    is_empty = bool(seen) and all(_type(row) == "blank" for row in seen)
    # Adults and young, or the sexes, have a row each.
    counts: Counter[str] = Counter()
    for row in filter(_word, seen):
        counts[_word(row)] += count_in(row.get("count", "")) or 0
    return Entry(
        [one for one in names if one],
        [word for word in words if word],
        blank="empty" if is_empty else "unknown",
        counts=+counts,
    )
