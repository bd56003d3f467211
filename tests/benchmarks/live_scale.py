"""How quickly a decision reorders the window, with 100,000 photos and 1,000 words.

    xvfb-run -a python tests/benchmarks/live_scale.py [--photos 100000] [--folder DIR]

The catalog is written directly: vectors of the deep features' size, in bursts of four, and about
five suggestions a photo. One photo in ten has two decisions, so that every word has a lesson.
"""

import argparse
import io
import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from measuring import in_own_process, peak_megabytes
from PIL import Image
from window import run_loop, wait_for

from patchword_core.catalog import decisions, photos, results
from patchword_core.catalog.stores import Stores
from patchword_core.photos.recogniser import Recogniser
from patchword_core.photos.stamps import stamp_of
from support.vector_library import lexicon_of, store_scores

WORDS, WIDTH, BURST, AT_ONCE, REPEATS = 1000, 893, 4, 2000, 5


def prepare(folder, count):
    rng, stores, jpeg = np.random.default_rng(0), Stores(), io.BytesIO()
    Image.fromarray(rng.integers(0, 256, (24, 32, 3), "u1")).save(jpeg, "JPEG")
    lexicon = lexicon_of([f"word{number}" for number in range(WORDS)], trained_on=100)
    looks = rng.standard_normal((WORDS, WIDTH), np.float32) / np.float32(WIDTH**0.5)
    usual = -1.2 * np.log(np.arange(1, WORDS + 1))
    folder.mkdir(parents=True)
    key = Recogniser(stores.catalog, folder).key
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
                look = photos.Look(32, 24, 256, b"", rng.bytes(12 * 12 * 3), b"")
                photo = photos.add_photo(db, str(at), look)
                record = photos.FileRecord(key(file), *stamp_of(key(file)), photo, None)
                photos.record_files(db, [record])
                photos.set_capture_times(db, {photo: 1.5e9 + at // BURST * 3600 + at % BURST})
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


def measure(folder):
    from PySide6.QtWidgets import QApplication

    from patchword.gui.jobs.job import running_jobs
    from patchword.gui.launch import show_main_window, start_application
    from patchword.gui.state.filter import Filter

    start_application()
    started = time.perf_counter()
    window = show_main_window(folder, None)
    session, workspace, listing = window.session, window.workspace, window.session.listing
    listing.set_stacked(False)
    wait_for(lambda: session.folder.surveyed)
    print(f"{'Every word and lesson, from opening':<44}{time.perf_counter() - started:>6.1f} s")

    def rest():
        wait_for(lambda: not running_jobs())
        run_loop(0.05)
        wait_for(lambda: not running_jobs())

    def timed(title, act, before=lambda: None, repeats=REPEATS):
        """From the act until the list that follows it is painted. A decision is then undone."""
        times, stalls = [], []
        for _ in range(repeats):
            before()
            rest()
            start = time.perf_counter()
            act()
            shown, acted = listing.shown, time.perf_counter()
            stall = wait_for(lambda shown=shown: listing.shown is not shown)
            QApplication.processEvents()
            times.append(1000 * (time.perf_counter() - start))
            stalls.append(max(stall, 1000 * (acted - start)))
            rest()
            session.decisions.undo()
        print(
            f"{title:<44}{statistics.median(times):>6.0f} ms (slowest {max(times):.0f}, "
            f"longest stall {max(stalls):.0f})",
            flush=True,
        )

    def accept_shown():
        words = [word.word for word in session.photo.view.words]
        session.decisions.accept_all(listing.frames(), words)

    rest()
    counts = session.folder.overview.counts
    usual = min(counts, key=lambda count: abs(count.suggested - len(listing.files) / 100)).word
    for word in (usual, "word0"):
        workspace.narrow(Filter(word=word))
        rest()
        timed(
            f"Rejecting one of {len(listing.files):,} suggestions",
            window.commands["reject_photos"].trigger,
        )
    workspace.narrow(Filter("word0"))
    timed(
        "Accepting all of a photo's words", accept_shown, lambda: listing.go_to(listing.row + 9999)
    )
    workspace.narrow(Filter(word=usual, more=True))
    timed("Deciding a page of candidates", window.commands["decide_page"].trigger)
    timed("Find similar", window.commands["similar"].trigger)
    print(f"{'Peak memory':<44}{peak_megabytes():>6.0f} MB")
    workspace.narrow(Filter())
    timed("Finding stacks", lambda: listing.set_stacked(True), repeats=1)
    workspace.narrow(Filter(word=usual))
    timed("Rejecting a stack", window.commands["reject_photos"].trigger)
    print(f"{'Peak memory, with stacks':<44}{peak_megabytes():>6.0f} MB", flush=True)
    window.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--folder", type=Path, help="keep the library here, for later runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.folder or Path(scratch)).resolve()
        os.environ["PATCHWORD_HOME"] = str(root / "home")
        if not (root / "photos").exists():
            in_own_process(prepare, root / "photos", options.photos)
        in_own_process(measure, root / "photos")


if __name__ == "__main__":
    main()
