"""The catalog's tables. A change is a new step at the end of `migrations`, never an edit."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from patchword_core.remedies import Message, Remedy
from patchword_core.store.catalog.upgrades import from_version_1, from_version_2
from patchword_core.store.checking import SCHEMA, damaged_tables, small_tables, table_names
from patchword_core.store.database import Connection, DamagedDatabase, Database, Statement

# Up to this size, checking or copying a whole catalog takes no time that anyone would notice.
SMALL_CATALOG_BYTES = 16_000_000
BACKUPS, BACKUP_NAMES = "backups", "catalog-????-??-??.sqlite"

_VERSION_1 = (
    # A photo, wherever it lies and whatever metadata surrounds it.
    """CREATE TABLE photos (
        id INTEGER PRIMARY KEY, digest TEXT NOT NULL,
        width INTEGER NOT NULL, height INTEGER NOT NULL,
        side INTEGER NOT NULL, checksum BLOB NOT NULL, miniature BLOB NOT NULL)""",
    # Each sequence of bytes that has been seen to hold a photo.
    """CREATE TABLE contents (
        digest TEXT PRIMARY KEY, size INTEGER NOT NULL,
        photo INTEGER NOT NULL REFERENCES photos) WITHOUT ROWID""",
    "CREATE INDEX contents_by_size ON contents (size)",
    # What lay at a path when it was last read. With a problem, `photo` is what lay there before.
    """CREATE TABLE files (
        serial INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL UNIQUE,
        size INTEGER NOT NULL, mtime INTEGER NOT NULL, inode INTEGER NOT NULL,
        photo INTEGER REFERENCES photos, problem TEXT)""",
    "CREATE INDEX files_by_inode ON files (inode, size, mtime)",
    "CREATE INDEX files_by_photo ON files (photo)",
    """CREATE TABLE lexicons (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
        words TEXT NOT NULL, arrays BLOB NOT NULL)""",
    """CREATE TABLE predictions (
        photo INTEGER PRIMARY KEY REFERENCES photos, word_arrays BLOB NOT NULL,
        distributions BLOB NOT NULL, segment_arrays BLOB NOT NULL)""",
    # The few words of a prediction that could be chosen, so that a search need not read the rest.
    """CREATE TABLE shortlists (
        serial INTEGER PRIMARY KEY AUTOINCREMENT, photo INTEGER NOT NULL UNIQUE REFERENCES photos,
        lexicon INTEGER NOT NULL REFERENCES lexicons, doubt REAL NOT NULL,
        entries BLOB NOT NULL)""",
    """CREATE TABLE word_decisions (
        photo INTEGER NOT NULL REFERENCES photos, key TEXT NOT NULL, word TEXT NOT NULL,
        accepted INTEGER NOT NULL, PRIMARY KEY (photo, key)) WITHOUT ROWID""",
    """CREATE TABLE segment_decisions (
        id INTEGER PRIMARY KEY AUTOINCREMENT, photo INTEGER NOT NULL REFERENCES photos,
        word TEXT NOT NULL, mask BLOB NOT NULL)""",
    "CREATE INDEX segment_decisions_by_photo ON segment_decisions (photo)",
    # When each photo's decisions last changed, so that an open window can follow a command.
    """CREATE TABLE reviews (
        serial INTEGER PRIMARY KEY AUTOINCREMENT,
        photo INTEGER NOT NULL UNIQUE REFERENCES photos)""",
)

_VERSION_2 = (
    # `key` is equal for spellings that differ only in case. The parent of Birds|Tern is Birds.
    """CREATE TABLE words (
        id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, spelling TEXT NOT NULL,
        parent INTEGER REFERENCES words)""",
    # What a folder calls a word, whether its training leaves the word out, when it was removed,
    # and whether it is never suggested. A row outweighs those of the folders above.
    """CREATE TABLE word_choices (
        folder TEXT NOT NULL, word INTEGER NOT NULL REFERENCES words, name TEXT,
        left_out INTEGER NOT NULL, removed REAL, never_suggested INTEGER NOT NULL,
        PRIMARY KEY (folder, word)) WITHOUT ROWID""",
    """CREATE TABLE decisions (
        photo INTEGER NOT NULL REFERENCES photos, word INTEGER NOT NULL REFERENCES words,
        accepted INTEGER NOT NULL, made REAL NOT NULL, how TEXT,
        PRIMARY KEY (photo, word)) WITHOUT ROWID""",
    "CREATE INDEX decisions_by_word ON decisions (word, accepted)",
    "CREATE INDEX decisions_by_name ON decisions (word) WHERE made = 0",
    # An outline with no word is of the background. A later id lies on top of an earlier one.
    """CREATE TABLE outlines (
        id INTEGER PRIMARY KEY AUTOINCREMENT, photo INTEGER NOT NULL REFERENCES photos,
        word INTEGER REFERENCES words, area BLOB NOT NULL, kind TEXT NOT NULL,
        denied INTEGER NOT NULL, made REAL NOT NULL)""",
    "CREATE INDEX outlines_by_photo ON outlines (photo)",
    """CREATE TABLE training_folders (
        id INTEGER PRIMARY KEY, model TEXT NOT NULL, path BLOB NOT NULL)""",
    # Suggestions that a model took as captions, fixed so that no successor learns from its own.
    """CREATE TABLE guesses (
        folder INTEGER NOT NULL REFERENCES training_folders, file BLOB NOT NULL,
        word INTEGER NOT NULL REFERENCES words)""",
    "CREATE INDEX guesses_by_folder ON guesses (folder)",
    """CREATE TABLE matrices (
        id INTEGER PRIMARY KEY, kind TEXT NOT NULL UNIQUE, width INTEGER NOT NULL)""",
    """CREATE TABLE vectors (
        matrix INTEGER NOT NULL REFERENCES matrices, row INTEGER NOT NULL,
        photo INTEGER NOT NULL REFERENCES photos,
        PRIMARY KEY (matrix, row), UNIQUE (matrix, photo)) WITHOUT ROWID""",
    """CREATE TABLE capture_times (
        photo INTEGER PRIMARY KEY REFERENCES photos, captured REAL NOT NULL)""",
    # Photos in which the user found nothing.
    """CREATE TABLE empty_photos (
        photo INTEGER PRIMARY KEY REFERENCES photos, made REAL NOT NULL)""",
    # Photos for which the user wants no more suggestions while they have that `model`'s prediction.
    """CREATE TABLE done_photos (
        photo INTEGER PRIMARY KEY REFERENCES photos, model TEXT NOT NULL)""",
    "ALTER TABLE shortlists ADD COLUMN presence REAL NOT NULL DEFAULT 1",
    "ALTER TABLE shortlists ADD COLUMN familiar INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE shortlists ADD COLUMN sampled INTEGER NOT NULL DEFAULT 0",
    "CREATE TABLE details (photo INTEGER PRIMARY KEY REFERENCES photos, detail BLOB NOT NULL)",
    # Photos with one `original` are that photo, turned or saved again.
    """CREATE TABLE versions (
        photo INTEGER PRIMARY KEY REFERENCES photos, original INTEGER NOT NULL REFERENCES photos,
        turn INTEGER NOT NULL)""",
    "CREATE INDEX versions_by_original ON versions (original)",
    # What a file of shapes held for a photo when it was last read or written.
    """CREATE TABLE outline_files (
        photo INTEGER NOT NULL REFERENCES photos, path BLOB NOT NULL, stamp TEXT,
        shapes TEXT, exported BLOB, PRIMARY KEY (photo, path))""",
    "ALTER TABLE files ADD COLUMN ctime INTEGER",
    "CREATE INDEX contents_by_photo ON contents (photo)",
    "DROP INDEX files_by_inode",
    "CREATE INDEX files_by_stamp ON files (size, mtime, inode)",
    "ALTER TABLE lexicons ADD COLUMN renamed TEXT",
    "ALTER TABLE lexicons ADD COLUMN regions TEXT",
    from_version_1,
    "DROP TABLE word_decisions",
    "DROP TABLE segment_decisions",
)

# The tables that are laid out afresh. `from_version_2` reads them as `old_…`.
_REBUILT = (
    "files", "versions", "word_choices", "decisions", "outlines", "outline_files", "empty_photos",
    "done_photos", "reviews", "predictions", "shortlists",
)  # fmt: skip
_VERSION_3: tuple[Statement, ...] = (
    # What was a photo is now an image, which any number of photos may hold.
    "ALTER TABLE photos RENAME TO images",
    *(
        f"ALTER TABLE {table} RENAME COLUMN photo TO image"
        for table in ("contents", "details", "capture_times", "vectors")
    ),
    *(f"ALTER TABLE {table} RENAME TO old_{table}" for table in _REBUILT),
    # One that is not `current` has had its root taken by another folder. The one that was
    # opened last has the highest `used`. `device` is the drive that it was then on, or 0.
    """CREATE TABLE collections (
        id INTEGER PRIMARY KEY AUTOINCREMENT, root BLOB NOT NULL,
        current INTEGER NOT NULL DEFAULT 1, successor INTEGER, used INTEGER NOT NULL DEFAULT 0,
        device INTEGER NOT NULL DEFAULT 0)""",
    "CREATE INDEX collections_by_root ON collections (root)",
    """CREATE TABLE settings (
        collection INTEGER NOT NULL REFERENCES collections, subfolder BLOB NOT NULL,
        name TEXT NOT NULL, value TEXT NOT NULL, local INTEGER NOT NULL,
        PRIMARY KEY (collection, subfolder, name)) WITHOUT ROWID""",
    # What a word is called, whether training leaves it out, the step at which it was removed,
    # whether it is never suggested, and its kind as the user chose it and as training judged it.
    """CREATE TABLE word_choices (
        collection INTEGER NOT NULL REFERENCES collections, subfolder BLOB NOT NULL,
        word INTEGER NOT NULL REFERENCES words, name TEXT, left_out INTEGER NOT NULL,
        removed REAL, never_suggested INTEGER NOT NULL, local INTEGER NOT NULL,
        kind TEXT, judged TEXT,
        PRIMARY KEY (collection, subfolder, word)) WITHOUT ROWID""",
    # What held `until` a step, for a copy of the folder that was made before it.
    """CREATE TABLE earlier_choices (
        collection INTEGER NOT NULL REFERENCES collections, subfolder BLOB NOT NULL,
        word INTEGER NOT NULL REFERENCES words, until REAL NOT NULL, name TEXT,
        left_out INTEGER NOT NULL, removed REAL, never_suggested INTEGER NOT NULL,
        kind TEXT, judged TEXT,
        PRIMARY KEY (collection, subfolder, word, until)) WITHOUT ROWID""",
    # A change to a row gives it the highest `serial`. A RAW file's `twin` stands for its shot.
    """CREATE TABLE photos (
        id INTEGER PRIMARY KEY AUTOINCREMENT, collection INTEGER NOT NULL REFERENCES collections,
        path BLOB NOT NULL, size INTEGER NOT NULL, mtime INTEGER NOT NULL, inode INTEGER NOT NULL,
        ctime INTEGER NOT NULL, serial INTEGER NOT NULL, image INTEGER REFERENCES images,
        problem TEXT, missing INTEGER NOT NULL DEFAULT 0, twin INTEGER)""",
    "CREATE INDEX photos_by_path ON photos (collection, path)",
    "CREATE INDEX photos_by_stamp ON photos (size, mtime, inode)",
    "CREATE INDEX photos_by_serial ON photos (serial)",
    # A photo's versions with one `frame` show the same extent, each after its own `turn`.
    """CREATE TABLE versions (
        photo INTEGER NOT NULL REFERENCES photos, image INTEGER NOT NULL REFERENCES images,
        frame INTEGER NOT NULL, turn INTEGER NOT NULL, PRIMARY KEY (photo, image)) WITHOUT ROWID""",
    "CREATE INDEX versions_by_image ON versions (image)",
    """CREATE TABLE decisions (
        photo INTEGER NOT NULL REFERENCES photos, word INTEGER NOT NULL REFERENCES words,
        accepted INTEGER NOT NULL, made REAL NOT NULL, how TEXT,
        PRIMARY KEY (photo, word)) WITHOUT ROWID""",
    # An outline with no word is of the background. A later id lies on top of an earlier one.
    """CREATE TABLE outlines (
        id INTEGER PRIMARY KEY AUTOINCREMENT, photo INTEGER NOT NULL REFERENCES photos,
        image INTEGER NOT NULL REFERENCES images, word INTEGER REFERENCES words,
        area BLOB NOT NULL, kind TEXT NOT NULL, denied INTEGER NOT NULL, made REAL NOT NULL,
        source TEXT NOT NULL)""",
    """CREATE VIEW shown_outlines AS
        SELECT outlines.id, outlines.photo, photos.image, word, area, kind, denied, made, source,
        drawn.turn AS drawn_turn, now.turn
        FROM outlines CROSS JOIN photos ON photos.id = outlines.photo
        CROSS JOIN versions drawn ON drawn.photo = photos.id AND drawn.image = outlines.image
        CROSS JOIN versions now ON now.photo = photos.id AND now.image = photos.image
        WHERE drawn.frame = now.frame""",
    """CREATE TABLE outline_files (
        photo INTEGER NOT NULL REFERENCES photos, path BLOB NOT NULL, stamp TEXT,
        shapes TEXT, exported BLOB, PRIMARY KEY (photo, path))""",
    """CREATE TABLE empty_photos (
        photo INTEGER PRIMARY KEY REFERENCES photos, made REAL NOT NULL)""",
    """CREATE TABLE done_photos (
        photo INTEGER PRIMARY KEY REFERENCES photos, model TEXT NOT NULL)""",
    # The photos whose captions had a word when it was removed, and where that has been looked up.
    # `words.py` explains them.
    """CREATE TABLE removals (
        photo INTEGER NOT NULL REFERENCES photos, step REAL NOT NULL,
        synced INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (photo, step)) WITHOUT ROWID""",
    """CREATE TABLE applied_removals (
        collection INTEGER NOT NULL REFERENCES collections, subfolder BLOB NOT NULL,
        step REAL NOT NULL, PRIMARY KEY (collection, subfolder, step)) WITHOUT ROWID""",
    """CREATE TABLE reviews (
        serial INTEGER PRIMARY KEY AUTOINCREMENT,
        photo INTEGER NOT NULL UNIQUE REFERENCES photos)""",
    """CREATE TABLE predictions (
        id INTEGER PRIMARY KEY, word_arrays BLOB NOT NULL, distributions BLOB NOT NULL,
        segment_arrays BLOB NOT NULL)""",
    """CREATE TABLE shortlists (
        serial INTEGER PRIMARY KEY AUTOINCREMENT, photo INTEGER NOT NULL REFERENCES photos,
        kind TEXT NOT NULL, prediction INTEGER NOT NULL REFERENCES predictions,
        lexicon INTEGER NOT NULL REFERENCES lexicons, doubt REAL NOT NULL, entries BLOB NOT NULL,
        presence REAL NOT NULL, familiar INTEGER NOT NULL, sampled INTEGER NOT NULL,
        UNIQUE (photo, kind))""",
    "CREATE INDEX shortlists_by_prediction ON shortlists (prediction)",
    "CREATE TABLE counter (latest REAL NOT NULL)",
    # What the user has yet to be told.
    """CREATE TABLE notices (
        collection INTEGER NOT NULL REFERENCES collections, photo INTEGER REFERENCES photos,
        text TEXT NOT NULL)""",
    # The work files that each collection has saved or loaded, and so may replace.
    """CREATE TABLE work_files (
        collection INTEGER NOT NULL REFERENCES collections, digest TEXT NOT NULL, how TEXT NOT NULL,
        PRIMARY KEY (collection, digest)) WITHOUT ROWID""",
    # What earlier releases kept under the hash of a path, until a folder with that hash is opened.
    "CREATE TABLE unplaced (key TEXT PRIMARY KEY, settings TEXT NOT NULL, choices TEXT NOT NULL)",
    from_version_2,
    *(f"DROP TABLE old_{table}" for table in _REBUILT),
    "CREATE INDEX decisions_by_word ON decisions (word, accepted)",
    "CREATE INDEX outlines_by_photo ON outlines (photo)",
)

_VERSION_4 = (
    "ALTER TABLE outlines ADD COLUMN crowd INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE decisions ADD COLUMN individuals INTEGER",
    # The step at which a model first came. It cannot have learned from later decisions.
    "ALTER TABLE lexicons ADD COLUMN added REAL NOT NULL DEFAULT 0",
    "UPDATE lexicons SET added = (SELECT latest FROM counter)",
    # Photos that have come since the user last finished with their collection.
    "CREATE TABLE new_photos (photo INTEGER PRIMARY KEY REFERENCES photos)",
    "DROP VIEW shown_outlines",
    """CREATE VIEW shown_outlines AS
        SELECT outlines.id, outlines.photo, photos.image, word, area, kind, denied, made, source,
        crowd, drawn.turn AS drawn_turn, now.turn
        FROM outlines CROSS JOIN photos ON photos.id = outlines.photo
        CROSS JOIN versions drawn ON drawn.photo = photos.id AND drawn.image = outlines.image
        CROSS JOIN versions now ON now.photo = photos.id AND now.image = photos.image
        WHERE drawn.frame = now.frame""",
)


class Catalog(Database):
    title = "catalog"
    file_name = "catalog.sqlite"
    application_id = int.from_bytes(b"PWct")
    migrations = (_VERSION_1, _VERSION_2, _VERSION_3, _VERSION_4)
    remedy = Message(Remedy.RESTORE, ", which uses its last good copy and keeps the damaged file.")

    def check_thoroughly(self) -> None:
        with self.reading() as db:
            if damaged_tables(db, [*table_names(db), SCHEMA]):
                raise self.found_damaged()
        self._suspicion.unlink(missing_ok=True)

    def found_damaged(self) -> DamagedDatabase:
        with suppress(OSError):
            self._suspicion.touch()
        return super().found_damaged()

    @property
    def _suspicion(self) -> Path:
        """A marker file. While it is there, even a large catalog is checked whole as it opens."""
        return self.path.with_suffix(".suspect")

    def _create(self) -> None:
        """Make a new catalog, unless that would hide the loss of one that has backups."""
        backups = self.path.with_name(BACKUPS)
        if any(backups.glob(BACKUP_NAMES)):
            raise DamagedDatabase(
                f"The catalog {self.path}, which held your decisions, is missing. ",
                Remedy.RESTORE,
                f" to get it back from its last copy. To start afresh, move {backups} away.",
            )
        super()._create()

    def _check(self) -> None:
        try:
            with self.reading() as db:
                self._version(db)
                is_large = self.path.stat().st_size > SMALL_CATALOG_BYTES
                if is_large and damaged_tables(db, small_tables(db)):
                    raise self.found_damaged()
            if not is_large or self._suspicion.exists():
                self.check_thoroughly()
        except UnicodeDecodeError as error:
            raise self.found_damaged() from error


def last_serial(db: Connection, table: Literal["photos", "shortlists", "reviews"]) -> int:
    """A table's highest serial. Every change to it gets a higher one than all before."""
    return int(db.execute(f"SELECT coalesce(max(serial), 0) FROM {table}").fetchone()[0])
