import os
import sys
import threading
import time
from concurrent import futures
from dataclasses import dataclass, replace

import numpy as np
import pytest
from joblib.externals import loky
from threadpoolctl import threadpool_info

from patchword_core.errors import Cancelled, PatchwordError
from patchword_core.extraction.extracting import extract
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder, annotate_photo
from patchword_core.workflows.cache import cache_usage
from support.made_up import StripeDescriber, paint_stripes

FILES = [f"{number:02}.jpg" for number in range(40)]


@pytest.fixture
def many(tmp_path):
    for file in FILES:
        paint_stripes(tmp_path / "many" / file, "otter", "water")
    return tmp_path / "many"


def extractor_that(behaves):
    # A class made in a function travels to the workers whole, with no import of this module.
    @dataclass(frozen=True)
    class Behaving(StripeDescriber):
        def describe(self, image):
            return StripeDescriber.describe(self, image) | behaves()

    return Behaving()


def test_any_number_of_jobs_gives_one_result(many, model):
    (many / FILES[3]).write_bytes(b"")
    (many / FILES[9]).write_bytes((many / FILES[9]).read_bytes()[:700])

    def outcome(jobs):
        Stores().cache.clear()
        return [
            (item.file, item.problem, item.features and item.features["colours"].tobytes())
            for item in extract(Stores(), many, FILES, model.extractor, workers=jobs)
        ]

    in_workers = outcome(2)
    assert os.getpid() not in model.extractor.calls()
    assert [file for file, problem, _ in in_workers if problem] == [FILES[3], FILES[9]]
    assert [file for file, *_ in in_workers] == FILES
    assert outcome(1) == in_workers


def test_workers_have_no_qt_and_one_thread(many):
    pytest.importorskip("PySide6.QtCore")

    def facts():
        threads = max(pool["num_threads"] for pool in threadpool_info())
        return {"facts": np.array(["PySide6" in sys.modules, threads])}

    results = extract(Stores(), many, FILES[:10], extractor_that(facts), workers=2)
    assert {tuple(item.features["facts"]) for item in results} == {(0, 1)}


def test_only_new_photos_are_computed_and_a_handful_needs_no_pool(many, model, hashed):
    list(annotate_folder(Stores(), many, model, workers=1))
    for number in range(3):
        paint_stripes(many / f"{number}5 new.png", "seal")
    hashed.clear()
    results = list(annotate_folder(Stores(), many, model, workers=2))
    assert [result.file for result in results] == sorted(path.name for path in many.iterdir())
    assert sum(result.fresh for result in results) == len(set(hashed)) == 3
    assert model.extractor.calls() == [os.getpid()] * 43


def test_a_stored_prediction_equals_a_fresh_one(folder, model):
    first, second = (
        [r.prediction() for r in annotate_folder(Stores(), folder, model)] for _ in range(2)
    )
    for fresh, stored in zip(first, second, strict=True):
        assert all(np.array_equal(value, vars(stored)[name]) for name, value in vars(fresh).items())


def test_other_settings_are_cached_apart(folder, model):
    for stripes in (2, 3, 2):
        (item,) = extract(Stores(), folder, ["both.png"], replace(model.extractor, stripes=stripes))
        assert len(item.features["colours"]) == stripes
    assert len(model.extractor.calls()) == 2


def test_a_pause_holds_the_workers_and_a_cancel_keeps_their_work(many, model, monkeypatch):
    tasks, submit = [], loky.ProcessPoolExecutor.submit

    def noting(pool, *task):
        tasks.append(submit(pool, *task))
        return tasks[-1]

    monkeypatch.setattr(loky.ProcessPoolExecutor, "submit", noting)
    # One worker must not do every photo while the other, which has the first, is starting.
    monkeypatch.setattr("patchword_core.extraction.extracting._LOOKAHEAD", 16)
    progress = Progress()
    stream = extract(Stores(), many, FILES, model.extractor, workers=2, progress=progress)
    next(stream)
    progress.pause()
    assert not futures.wait(tasks, timeout=60).not_done
    # The delay only gives a pause that does not hold the time to show it.
    threading.Timer(0.5, progress.cancel).start()
    with pytest.raises(Cancelled):
        list(stream)
    finished = len(model.extractor.calls())
    assert 8 <= finished == len(tasks) < len(FILES)
    assert cache_usage(Stores()).kinds["features"][0] == finished
    list(extract(Stores(), many, FILES, model.extractor, workers=1))
    assert len(model.extractor.calls()) == len(FILES)


def test_a_cancel_does_not_wait_for_slow_photos(many, tmp_path):
    begun, progress = tmp_path / "begun", Progress()

    def never_ends():
        begun.touch()
        threading.Event().wait()

    def cancel_once_begun():
        while not begun.exists():
            time.sleep(0.02)
        progress.cancel()

    threading.Thread(target=cancel_once_begun, daemon=True).start()
    with pytest.raises(Cancelled):
        list(
            extract(Stores(), many, FILES, extractor_that(never_ends), workers=2, progress=progress)
        )


def test_a_dead_worker_is_explained(many):
    with pytest.raises(PatchwordError, match=r"worker process stopped while on 00\.jpg or 01\.jpg"):
        list(extract(Stores(), many, FILES, extractor_that(lambda: os._exit(1)), workers=2))


def test_the_open_photo_does_not_wait_for_the_batch(many, model):
    batch = annotate_folder(Stores(), many, model, workers=1)
    next(batch)
    assert annotate_photo(Stores(), many, FILES[-1], model).prediction().width == 60
    list(batch)
    assert len(model.extractor.calls()) == len(FILES)


def test_a_folder_without_photos_is_an_error(tmp_path, model):
    with pytest.raises(PatchwordError, match="no photos"):
        list(annotate_folder(Stores(), tmp_path, model))
