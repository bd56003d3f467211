"""A collection's settings. A new one is a field of `FolderSettings`, and nothing else.

They are stored at the collection's root. A subfolder has a value of its own only for a setting
that is not shared, or where it disagreed with the collection when it joined.
"""

import json
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import msgspec

from patchword_core.options import GAP_MINUTES, CaptionOptions, ExportFormat, KeywordOptions
from patchword_core.store.catalog.collections import Place
from patchword_core.store.database import Connection


def _setting(title: str, default: Any, *, shared: bool = True) -> Any:
    return field(default=default, metadata={"title": title, "shared": shared})


@dataclass(frozen=True)
class ExportChoices:
    """The fields of the export dialog. None is the format's own default."""

    format: ExportFormat
    accepted_only: bool = False
    finished_only: bool = False
    images: bool | None = None
    keep_metadata: bool = False
    validation: float | None = None
    labels: str | None = None


@dataclass(frozen=True)
class FolderSettings:
    """What is remembered for a folder. Paths are absolute, and follow the folder when it moves."""

    model: str | None = _setting("model", None)
    # Tables and folder names are read only from within the folder that is opened.
    captions: CaptionOptions = _setting("caption options", CaptionOptions(), shared=False)  # noqa: RUF009
    generosity: float = _setting("amount of suggestions", 0.0)
    own_words: str = _setting("words to suggest", "")
    distinct_words: tuple[tuple[str, str], ...] = _setting("pairs of words that are different", ())
    job: str | None = _setting("job", None)
    skipped_steps: tuple[str, ...] = _setting("skipped steps", ())
    gap_minutes: float = _setting("gap between independent events", GAP_MINUTES)
    # The words in the order of their keys: in the editor, and in review by burst.
    word_keys: tuple[str, ...] = _setting("number keys", ())
    stacks: bool | None = _setting("choice of stacks", None)
    # As the window last wrote them.
    keywords: KeywordOptions | None = _setting("options for writing keywords", None)  # noqa: RUF009
    # As the window last exported. No work file has them, as they can give a photo's GPS away.
    export: ExportChoices | None = _setting("options for exporting", None)  # noqa: RUF009
    # Whether the user has ever finished here, so that the photos which come later are new.
    has_inbox: bool = _setting("watch for new photos", False)
    # For planning an update: the steps up to which words and outlines were last learned, from how
    # many photos, and the times that were measured.
    learned_step: float = _setting("last learning", 0.0)
    outlines_step: float = _setting("last learning of outlines", 0.0)
    learned_photos: int | None = _setting("number of photos learned", None)
    seconds_to_learn: float | None = _setting("time to learn", None)
    seconds_a_photo: float | None = _setting("time for a photo", None)

    @property
    def model_file(self) -> Path | None:
        """The model's file, unless it has gone."""
        return Path(self.model) if self.model and Path(self.model).is_file() else None

    def unplanned(self) -> "FolderSettings":
        """The settings without what is noted for planning, which holds only on this computer."""
        return replace(self, **{name: getattr(DEFAULTS, name) for name in PLANNING})


TITLES: dict[str, str] = {one.name: one.metadata["title"] for one in fields(FolderSettings)}
SHARED = frozenset(one.name for one in fields(FolderSettings) if one.metadata["shared"])
DEFAULTS = FolderSettings()
# Patchword's own notes, which are no choices of the user's.
PLANNING = "learned_step", "outlines_step", "learned_photos", "seconds_to_learn", "seconds_a_photo"


def read_settings(db: Connection, place: Place) -> FolderSettings:
    values = {
        name: value
        for layer in place.layers
        for name, value in stored_settings(db, place._replace(subfolder=layer)).items()
        if name in SHARED or layer == place.subfolder
    }
    return msgspec.convert(values, FolderSettings)


def write_settings(db: Connection, place: Place, **values: Any) -> None:
    """Set some settings for the whole collection, or for the subfolder that has its own."""
    changed = msgspec.to_builtins(replace(DEFAULTS, **values))
    for name in values:
        subfolder = place.subfolder
        if name in SHARED:
            layers = (place._replace(subfolder=layer) for layer in place.layers)
            own = [one.subfolder for one in layers if name in stored_settings(db, one)]
            subfolder = own[-1] if own else b""
            db.execute(
                "DELETE FROM settings WHERE collection = ? AND subfolder >= ? AND subfolder < ? "
                "AND name = ?",
                (*place.span, name),
            )
        put_setting(db, place._replace(subfolder=subfolder), name, changed[name])


def stored_settings(db: Connection, place: Place) -> dict[str, Any]:
    """The JSON values that are stored for this very subfolder."""
    query = "SELECT name, value FROM settings WHERE collection = ? AND subfolder = ?"
    rows = db.execute(query, (place.collection, place.subfolder))
    return {name: json.loads(value) for name, value in rows}


def subfolders_with_settings(db: Connection, place: Place) -> list[bytes]:
    """The subfolders that have settings of their own, by their paths from the folder."""
    query = (
        "SELECT DISTINCT subfolder FROM settings "
        "WHERE collection = ? AND subfolder > ? AND subfolder < ? ORDER BY 1"
    )
    return [sub.removeprefix(place.subfolder) for (sub,) in db.execute(query, place.span)]


def put_setting(
    db: Connection, place: Place, name: str, value: object, local: bool = False
) -> None:
    """Store a JSON value. A `local` one stays with its folder when that joins a collection."""
    row = place.collection, place.subfolder, name, json.dumps(value), local
    db.execute("REPLACE INTO settings VALUES (?, ?, ?, ?, ?)", row)
