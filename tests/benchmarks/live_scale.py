"""How quickly the window searches, sorts and decides, with 100,000 photos and 1,000 words.

    xvfb-run -a python tests/benchmarks/live_scale.py [--photos 100000] [--folder DIR]

The catalog is written directly: vectors of the deep features' size, in bursts of four, and about
five suggestions a photo. One photo in ten has two decisions, so that every word has a lesson.
Each figure is the median of several processes. Exits 1 if one misses its target.
"""

import argparse
import io
import json
import os
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from measuring import in_own_process, peak_megabytes
from PIL import Image
from stalls import (
    CPU_TIME_HELP,
    Stalls,
    now,
    report,
    rest,
    run_afresh,
    run_loop,
    scrolling,
    since,
    wait_for,
)

from patchword_core.store.catalog import decisions, images, results
from patchword_core.store.stores import Stores
from support.catalog_rows import add_photo
from support.vector_library import lexicon_of, store_scores

WORDS, WIDTH, BURST, AT_ONCE, REPEATS = 1000, 893, 4, 2000, 5
DECISION_TARGET_MS = 300


def prepare(folder, count):
    rng, stores, jpeg = np.random.default_rng(0), Stores(), io.BytesIO()
    Image.fromarray(rng.integers(0, 256, (24, 32, 3), "u1")).save(jpeg, "JPEG")
    lexicon = lexicon_of([f"word{number}" for number in range(WORDS)], trained_on=100)
    looks = rng.standard_normal((WORDS, WIDTH), np.float32) / np.float32(WIDTH**0.5)
    usual = -1.2 * np.log(np.arange(1, WORDS + 1))
    folder.mkdir(parents=True)
    for start in range(0, count, AT_ONCE):
        (folder / f"roll{start // AT_ONCE:02}").mkdir()
        scenes = rng.standard_normal((AT_ONCE // BURST, WIDTH), np.float32).repeat(BURST, axis=0)
        vectors = scenes + 0.2 * rng.standard_normal(scenes.shape, np.float32)
        scores = 1 / (1 + np.exp(-usual - 2 * vectors @ looks.T))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        with stores.catalog.writing() as db:
            number, added, edits = results.add_lexicon(db, lexicon), {}, decisions.Edits()
            for at, (vector, own) in enumerate(zip(vectors, scores, strict=True), start):
                file = f"roll{start // AT_ONCE:02}/{at:06}.jpg"
                (folder / file).write_bytes(jpeg.getvalue())
                look = images.Signature(32, 24, 256, b"", rng.bytes(12 * 12 * 3), b"")
                photo = add_photo(db, folder, file, str(at), look)
                images.set_capture_times(db, {photo: 1.5e9 + at // BURST * 3600 + at % BURST})
                store_scores(db, photo, number, lexicon, own.clip(1e-6, 1 - 1e-6))
                added[photo] = vector
                for word, accepted in _decided(at, own, usual):
                    made = decisions.Decision(word, accepted, 1.0 + at, "single")
                    edits.words.append(decisions.WordEdit(photo, word, None, made))
            decisions.apply(db, edits)
        stores.vectors("made-up").add(added)


def _decided(at, scores, usual):
    if at % 10:
        return []
    surprising = np.argmax(np.log(scores) - usual)
    return [(f"word{surprising}", True), (f"word{(surprising + 1) % WORDS}", False)]


class Timing:
    """Rows for what is done in an open window."""

    def __init__(self, window):
        self.window, self.stalls = window, Stalls()
        self.session, self.workspace = window.session, window.workspace
        self.listing = window.session.listing

    def until_listed(self, act):
        """Milliseconds from the act until the list that follows it is painted."""
        from PySide6.QtWidgets import QApplication

        rest()
        start = now()
        act()
        shown = self.listing.shown
        wait_for(lambda: self.listing.shown is not shown)
        QApplication.processEvents()
        taken = 1000 * since(start)
        rest()
        return taken

    def rows(self, title, times, target=None):
        rest()
        yield title.capitalize(), statistics.median(times), "ms", target
        yield self.stalls.row(title)

    def deciding(self, title, act, before=lambda: None):
        """Each decision is undone, which counts for the stall."""
        times = []
        for _ in range(REPEATS):
            before()
            times.append(self.until_listed(act))
            self.session.decisions.undo()
        return self.rows(title, times, DECISION_TARGET_MS)

    def narrowing(self, *arguments, **options):
        from patchword.gui.library.filter import Filter

        return self.until_listed(lambda: self.workspace.narrow(Filter(*arguments, **options)))

    def browsing(self):
        queries = ("word0", "word1 word2", "-word3", "roll07", "")
        yield from self.rows("searching", list(map(self.narrowing, queries)))
        self.window.commands["select_all"].trigger()
        run_loop(0.2)
        yield self.stalls.row("selecting all")
        orders = ("newest", "oldest", "newest", "score")
        times = [self.until_listed(partial(self.listing.sort, order)) for order in orders]
        yield from self.rows("sorting, with all selected", times)
        self.listing.go_to(0)
        run_loop(3, scrolling(self.workspace.library.grid))
        yield self.stalls.row("scrolling")

    def reviewing(self):
        session, listing, commands = self.session, self.listing, self.window.commands

        def accept_shown():
            words = [word.word for word in session.photo.view.words]
            session.decisions.accept_all(listing.frames(), words)

        counts, reject = session.folder.overview.counts, commands["reject"].trigger
        usual = min(counts, key=lambda count: abs(count.suggested - len(listing.files) / 100)).word
        for word in (usual, "word0"):
            self.narrowing(word=word)
            listing.go_to(len(listing.files) // 2)
            yield from self.deciding(f"rejecting one of {len(listing.files):,} suggestions", reject)
        self.narrowing("word0")
        yield from self.deciding(
            "accepting all of a photo's words",
            accept_shown,
            lambda: listing.go_to(listing.row + 9999),
        )
        self.narrowing(word=usual, more=True)
        yield from self.deciding("deciding a page of candidates", commands["reject_page"].trigger)
        similar = [self.until_listed(commands["similar"].trigger) for _ in range(REPEATS)]
        yield from self.rows("finding similar photos", similar)
        self.narrowing()
        yield from self.rows("finding stacks", [self.until_listed(commands["stacks"].trigger)])
        for _ in range(4):
            commands["open_stack"].trigger()
            rest()
        yield self.stalls.row("opening and folding a stack")
        self.narrowing(word=usual)
        yield from self.deciding("rejecting a stack", reject)
        self.until_listed(commands["stacks"].trigger)
        self.narrowing(word="word0")
        commands["select_all"].trigger()
        run_loop(0.05)
        title = f"accepting all {len(listing.files):,} suggestions"
        yield from self.rows(title, [self.until_listed(commands["accept"].trigger)], 3000)
        yield "Peak memory", peak_megabytes(), "MB", 800


def measure(options):
    from patchword.gui.launch import show_main_window, start_application

    app = start_application()
    window = show_main_window(options.folder / "photos", None)
    app.processEvents()
    timing = Timing(window)
    wait_for(lambda: window.session.folder.surveyed)
    rows = [("Every word and lesson, from process start", time.time() - options.started, "s", None)]
    rest()
    rows += [timing.stalls.row("opening"), *timing.browsing(), *timing.reviewing()]
    window.close()
    print(json.dumps(rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="keep the library here, for later runs")
    parser.add_argument("--cpu-time", action="store_true", help=CPU_TIME_HELP)
    parser.add_argument("--started", type=float, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.started:
        return measure(options)
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.folder or Path(scratch)).resolve()
        if not (root / "photos").exists():
            os.environ["PATCHWORD_HOME"] = str(root / "home")
            in_own_process(prepare, root / "photos", options.photos)
        return not report([run_afresh(root) for _ in range(options.runs)])


if __name__ == "__main__":
    sys.exit(main())
