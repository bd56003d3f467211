"""Killing commands at chosen moments, and checking all that they leave behind."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from lxml import etree

from patchword_core.demo import write_scenes
from patchword_core.library import Library
from patchword_core.model.model import load_model
from patchword_core.store.stores import Stores
from support.cli import run

COMMANDS = ("train", "annotate", "review", "write-keywords")
_SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"/>
</rdf:RDF></x:xmpmeta>"""
# The clock starts after the imports, where a kill could harm nothing.
_LAUNCHER = """
import importlib, sys
from patchword.cli.main import main
importlib.import_module("patchword_core." + sys.argv.pop(1))
print("ready", flush=True)
main()
"""
_WORKFLOWS = dict(
    zip(COMMANDS, ("workflows.train", "model.model", "library", "workflows.keywords"), strict=True)
)


class Archive:
    """A trained, annotated and reviewed folder, on which each command has real work to do."""

    def __init__(self, root, jobs):
        self.training, self.photos = root / "training", root / "photos"
        self.model, self.jobs = root / "coast.patchword", jobs
        write_scenes(self.training, range(20), captions=True, size=(96, 72))
        self.files = write_scenes(self.photos, range(20, 38), captions=False, size=(96, 72))
        for file in self.files[::2]:
            (self.photos / f"{file}.xmp").write_text(_SIDECAR)
        self.turn = 0
        self.confirmed = {file: set() for file in self.files}
        self.written = {sidecar: {"4"} for sidecar in self.photos.glob("*.xmp")}

    def attempt(self, command, kill_after=None):
        """Run a command, perhaps kill it, and check. Return its seconds and whether it died."""
        self.turn += 1
        arguments = [_WORKFLOWS[command], command, *map(str, self._prepare(command))]
        process = subprocess.Popen(
            [sys.executable, "-c", _LAUNCHER, *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        process.stdout.readline()
        start = time.monotonic()
        with suppress(subprocess.TimeoutExpired):
            process.wait(kill_after)
        seconds, killed = time.monotonic() - start, process.poll() is None
        process.kill()
        # Workers share these pipes, so an orphan would hold them open.
        _, errors = process.communicate(timeout=60)
        assert killed or process.returncode == 0, errors.decode()
        if command == "review" and not killed:
            self.confirmed[self.files[0]] |= {f"left{self.turn}", f"right{self.turn}"}
        self.check()
        return seconds, killed

    def check(self):
        for path in Path(os.environ["PATCHWORD_HOME"]).rglob("*.sqlite"):
            with closing(sqlite3.connect(path)) as db:
                assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)], path
        assert load_model(self.model).lexicon.words
        for view in Library(Stores(), self.photos).views(self.files):
            decided = {word.word for word in view.words if word.decided}
            assert self.confirmed[view.file] <= decided, f"{view.file} lost a decision"
            assert (f"left{self.turn}" in decided) == (f"right{self.turn}" in decided)
        for sidecar in self.photos.glob("*.xmp"):
            tree = etree.parse(sidecar)
            facts = {*tree.xpath("//*[local-name()='li']/text()|//@*[local-name()='Rating']")}
            assert self.written.get(sidecar, set()) <= facts, f"{sidecar.name} lost something"
            self.written[sidecar] = facts

    def finish(self):
        """After it all, the commands still run, and every decision reaches its sidecar."""
        assert run("annotate", self.photos, "-m", self.model, "--jobs", 1).code == 0
        assert run("write-keywords", self.photos).code == 0
        self.check()
        for file, words in self.confirmed.items():
            assert words <= self.written.get(self.photos / f"{file}.xmp", set())

    def _prepare(self, command):
        word, jobs = f"word{self.turn}", ("--jobs", self.jobs)
        if command == "train":
            if self.turn % 2:
                Stores().cache.clear()
            return self.training, "-o", self.model, "--features", "classic", *jobs
        if command == "annotate":
            seeds = range(100 * self.turn, 100 * self.turn + 8)
            write_scenes(self.photos / "new", seeds, captions=False, size=(96, 72))
            return self.photos, "-m", self.model, *jobs
        if command == "review":
            both = ("--accept", f"left{self.turn}", "--accept", f"right{self.turn}")
            return self.photos, self.files[0], *both
        Library(Stores(), self.photos).decide(self.files, accept=[word])
        for file in self.files:
            self.confirmed[file].add(word)
        return (self.photos,)


def kill_at_random(root, kills, rng, jobs):
    """Each command is killed in turn, at a moment drawn evenly from its own running time."""
    archive = Archive(root, jobs)
    lasts = {command: archive.attempt(command)[0] for command in COMMANDS}
    for number in range(kills):
        command = COMMANDS[number % len(COMMANDS)]
        killed = False
        while not killed:
            seconds, killed = archive.attempt(command, rng.uniform(0, lasts[command]))
        yield command, seconds
    archive.finish()
