"""A SQLite file that many threads and processes share, and what its failures mean to the user."""

import sqlite3
import time
import weakref
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from patchword_core.errors import PatchwordError
from patchword_core.files import make_folder, move_into_place
from patchword_core.places import Places
from patchword_core.store.drives import is_on_network

Connection = sqlite3.Connection
# SQL, or code for what SQL cannot do.
Statement = str | Callable[[Connection, Places], None]
_Item = TypeVar("_Item")
_PATIENCE_SECONDS = 30.0


class UnusableDatabase(PatchwordError):
    """The file is damaged, or is not one that this release can read."""


class DamagedDatabase(UnusableDatabase):
    """The file is not as Patchword left it."""


class Database:
    """A versioned file. Each step of `migrations` takes it one version on, and never changes."""

    title: ClassVar[str]
    file_name: ClassVar[str]
    application_id: ClassVar[int]
    migrations: ClassVar[Sequence[Sequence[Statement]]]
    remedy: ClassVar[str]

    def __init__(self, places: Places) -> None:
        self.path = self.path_in(places)
        make_folder(self.path.parent)
        self._journal = _journal_mode(self.path)
        self._idle: deque[Connection] = deque()
        self._is_closed = False
        weakref.finalize(self, _close, self._idle)
        try:
            if not self.path.exists():
                self._create()
            # Before SQLite sees it, which would take it for a new one.
            if not self.path.stat().st_size:
                raise self.found_damaged()
            self._check()
            self._choose_journal()
            self._migrate(places)
        except PatchwordError:
            self.close()
            raise

    @classmethod
    def path_in(cls, places: Places) -> Path:
        return places.data / cls.file_name

    def close(self) -> None:
        """Close the file. Work that is under way lets go of it as it ends."""
        self._is_closed = True
        _close(self._idle)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A consistent view.

        On a network drive it holds writers up, and a waiting writer holds up new readers. So keep
        it short, and begin no other transaction on the same file inside it, nor inside `writing`.
        """
        with self._connection() as db, db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self, *, durable: bool = False) -> Iterator[Connection]:
        """A transaction. Every commit survives a crash, and a durable one a power cut too."""
        # With less, a power cut could damage a file that has a rollback journal.
        least = "NORMAL" if self._journal == "WAL" else "FULL"
        with self._connection() as db, db:
            db.execute(f"PRAGMA synchronous = {'EXTRA' if durable else least}")
            db.execute("BEGIN IMMEDIATE")
            yield db

    def select(self, query: str, *values: object) -> list[Any]:
        """The rows of one query."""
        with self.reading() as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Report a failure to unpack stored values as damage, which SQLite does not notice."""
        try:
            yield
        except (ValueError, TypeError, zlib.error) as error:
            raise self.found_damaged() from error

    def copy_to(self, path: Path) -> None:
        """Copy what has been committed to one file, which is either whole or not there."""
        with self._connection() as db, making(path) as copy:
            db.backup(copy)

    def found_damaged(self) -> DamagedDatabase:
        return DamagedDatabase(f"The {self.title} {self.path} is damaged. ", self.remedy)

    def _check(self) -> None:
        """Raise `found_damaged` for what can be found without holding up the opening."""

    def _create(self) -> None:
        """Create the file together with its header, so that an empty one is always damaged."""
        try:
            with making(self.path, unless_there=True) as db:
                db.execute("PRAGMA user_version = 0")
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error
        except OSError as error:
            raise PatchwordError(f"Could not create {self.path}: {error.strerror}.") from error

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            try:
                db = self._idle.pop()
            except IndexError:
                db = sqlite3.connect(
                    self.path, _PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
                )
                db.execute("PRAGMA fullfsync = ON")
            try:
                yield db
            finally:
                self._idle.append(db)
                if self._is_closed:
                    self.close()
        except sqlite3.DatabaseError as error:
            if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
                raise
            raise self._explain(error) from error

    def _migrate(self, places: Places) -> None:
        with self.reading() as db:
            if self._version(db) == len(self.migrations):
                return
        with self.writing(durable=True) as db:
            if 0 < (version := self._version(db)) < len(self.migrations):
                self.copy_to(self.path.parent / "before-upgrade" / f"{version}-{self.file_name}")
            for step in self.migrations[version:]:
                for statement in step:
                    if isinstance(statement, str):
                        db.execute(statement)
                    else:
                        statement(db, places)
            db.execute(f"PRAGMA application_id = {self.application_id}")
            db.execute(f"PRAGMA user_version = {len(self.migrations)}")

    def _version(self, db: Connection) -> int:
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        ours = db.execute("PRAGMA application_id").fetchone()[0] == self.application_id
        if not ours and (version or db.execute("SELECT 1 FROM sqlite_master").fetchone()):
            raise DamagedDatabase(f"{self.path} is not a Patchword {self.title}. ", self.remedy)
        if version > len(self.migrations):
            raise UnusableDatabase(
                f"The {self.title} {self.path} was written by a newer Patchword. "
                "Upgrade Patchword to open it."
            )
        return version

    def _choose_journal(self) -> None:
        with self.reading() as db:
            # Another program's file, or a newer release's, is refused before it is changed.
            self._version(db)
        # SQLite does not wait its turn for this one statement.
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with self._connection() as db:
            while True:
                try:
                    db.execute(f"PRAGMA journal_mode = {self._journal}")
                    return
                except sqlite3.OperationalError as error:
                    if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.01)

    def _explain(self, error: sqlite3.Error) -> PatchwordError:
        subject = f"{self.title} {self.path}"
        match _code(error):
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                return self.found_damaged()
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                return PatchwordError(
                    f"The disk that holds the {subject} is full or failing. "
                    "Free some space and try again; what was saved before is safe."
                )
            case sqlite3.SQLITE_BUSY:
                return PatchwordError(f"Another program is holding the {subject}. Try again.")
        return PatchwordError(
            f"Could not use the {subject}: {error}. "
            "Check its permissions, or set PATCHWORD_HOME to another folder."
        )


def chunks(items: Sequence[_Item], size: int = 500) -> Iterator[Sequence[_Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def select_among(db: Connection, query: str, keys: Sequence[object]) -> Iterator[sqlite3.Row]:
    """Run a query that has `IN ({})` in it, for any number of keys."""
    for some in chunks(keys):
        yield from db.execute(query.format(",".join("?" * len(some))), some)


@contextmanager
def making(path: Path, *, unless_there: bool = False) -> Iterator[Connection]:
    """A new database, which becomes `path` once the block ends without an error."""
    from filelock import FileLock

    unfinished = path.with_name("unfinished.tmp")
    make_folder(path.parent)
    with FileLock(path.with_name("unfinished.lock")):
        try:
            delete_database(unfinished)
            with closing(sqlite3.connect(unfinished)) as db:
                db.execute("PRAGMA journal_mode = OFF")
                db.execute("PRAGMA fullfsync = ON")
                yield db
                db.commit()
                db.execute(f"PRAGMA journal_mode = {_journal_mode(path)}")
            if not (unless_there and path.exists()):
                # SQLite would play an earlier file's log into this one.
                for log in log_files(path):
                    log.unlink(missing_ok=True)
                move_into_place(unfinished, path)
        finally:
            delete_database(unfinished)


def delete_database(path: Path) -> None:
    for file in (path, *log_files(path)):
        file.unlink(missing_ok=True)


def log_files(path: Path) -> list[Path]:
    """What SQLite keeps beside a database that is open, or whose process was killed."""
    return [path.with_name(path.name + suffix) for suffix in ("-wal", "-shm", "-journal")]


def is_damage(error: sqlite3.Error) -> bool:
    """Whether an error means damage, given a query that is known to work on a sound file."""
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def _journal_mode(path: Path) -> str:
    """A write-ahead log, except on a network drive, where SQLite's does not work."""
    return "DELETE" if is_on_network(path) else "WAL"


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF


def _close(connections: deque[Connection]) -> None:
    while connections:
        connections.pop().close()
