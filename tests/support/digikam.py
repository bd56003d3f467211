"""The real digiKam, with a home of its own, driven through its window."""

import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager

# It reads sidecars, and writes to both the photo and its sidecar. Without the last setting, a
# reread only adds to the tags that it has.
_SETTINGS = """
[General Settings]
Version=7.9.0
Show Splash=false
[Album Settings]
Album Monitoring=false
[Database Settings]
Database Type=QSQLITE
Database Name={home}/
Database Name Thumbnails={home}/
Database Name Face={home}/
Database Name Similarity={home}/
[Metadata Settings]
Metadata Writing Mode=2
Use XMP Sidecar For Reading=true
Save Tags=true
Clear Metadata If Rescan=true
"""
# With no window manager, the main window opens in the screen's corner.
_CANCEL_BUTTON, _FIRST_ALBUM, _ALBUM_MENU = ("548", "262"), ("105", "120"), ("92", "10")
_MENU_ITEMS = {"write": ("170", "161"), "reread": ("170", "187")}


class DigiKam:
    def __init__(self, home, collection):
        self._home = home
        # digiKam does not start as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        (home / ".config").mkdir(parents=True)
        (home / ".config/digikamrc").write_text(_SETTINGS.format(home=home))
        (home / "digikam4.db").touch()
        with self._running():
            wait_for("its database", lambda: self._rows("SELECT 1 FROM Settings"))
        with closing(sqlite3.connect(home / "digikam4.db")) as db, db:
            db.execute(
                "INSERT INTO AlbumRoots (label, status, type, identifier, specificPath) "
                "VALUES ('photos', 0, 1, ?, '/')",
                [f"volumeid:?path={collection}"],
            )

    @contextmanager
    def showing_album(self):
        with self._running():
            prompt = wait_for("its offer to download", lambda: _window("Download required"))
            self.settle()
            _xdotool("mousemove", "--window", prompt, *_CANCEL_BUTTON, "click", "1")
            wait_for("the offer to close", lambda: not _window("Download required"))
            _xdotool("mousemove", *_FIRST_ALBUM, "click", "1")
            self.settle()
            yield

    def choose(self, item):
        """Album > Write Metadata to Files, or Reread Metadata From Files."""
        _xdotool("mousemove", *_ALBUM_MENU, "click", "1", "sleep", "1")
        _xdotool("mousemove", *_MENU_ITEMS[item], "sleep", "0.3", "click", "1")

    def settle(self):
        """digiKam gives no sign that a job has ended."""
        time.sleep(3)

    def hand_over(self):
        """Give digiKam's user the files beside its home."""
        for path in (self._home.parent, *self._home.parent.rglob("*")) if self._user else ():
            if not path.is_symlink():
                shutil.chown(path, self._user)

    def stars(self):
        query = "SELECT name, rating FROM Images JOIN ImageInformation ON imageid = id"
        return dict(self._rows(query))

    def tags(self, photo):
        query = """SELECT Tags.name FROM Images JOIN ImageTags ON imageid = Images.id
            JOIN Tags ON tagid = Tags.id WHERE Images.name = ?"""
        return {name for (name,) in self._rows(query, photo)}

    @contextmanager
    def _running(self):
        environment = {name: os.environ[name] for name in ("PATH", "DISPLAY")}
        authority = shutil.copy(os.environ["XAUTHORITY"], self._home)
        environment |= {"HOME": str(self._home), "XAUTHORITY": str(authority), "LANG": "C.UTF-8"}
        # No photo here was taken in this zone, so a date that is converted shows.
        environment["TZ"] = "PST8"
        self.hand_over()
        with (self._home / "log").open("ab") as log:
            process = subprocess.Popen(
                "digikam", cwd=self._home, env=environment, stdout=log, stderr=log, user=self._user
            )
        try:
            yield
        finally:
            process.terminate()
            process.wait()

    def _rows(self, query, *values):
        try:
            with closing(sqlite3.connect(self._home / "digikam4.db")) as db:
                return db.execute(query, values).fetchall()
        except sqlite3.OperationalError:  # not made yet, or locked
            return []


def wait_for(what, condition, seconds=60):
    end = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > end:
            raise TimeoutError(f"digiKam: gave up waiting for {what}.")
        time.sleep(0.5)
    return result


def _window(title):
    return _xdotool("search", "--onlyvisible", "--name", title).partition("\n")[0]


def _xdotool(*arguments):
    command = ["xdotool", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=20).stdout
