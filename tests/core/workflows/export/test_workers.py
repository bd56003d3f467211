"""A large export shares its photos among processes, and writes just what a small one does."""

import multiprocessing
import pickle

import pytest

from patchword_core.extraction import workers
from patchword_core.workflows.export import results
from support.exporting import export, outline
from support.folders import snapshot
from support.painted import GREEN, RED, annotate, paint


@pytest.fixture
def folder(tmp_path):
    for number in range(workers.HANDFUL + 3):
        paint(tmp_path / f"photos/{number}.jpg", GREEN, RED, box=(0, 0, 30 + 6 * number, 20))
    folder = annotate(tmp_path / "photos").folder
    outline(folder, "2.jpg", "kite")
    return folder


def test_workers_keep_the_order_and_end_with_the_export(folder, monkeypatch):
    alone = export(folder, "coco", "--images", to="alone/out.json")
    monkeypatch.setattr(results, "_BATCH", 1)
    monkeypatch.setattr(results, "_WORKERS", 2)
    before = set(multiprocessing.active_children())
    shared = export(folder, "coco", "--images", to="shared/out.json")
    assert snapshot(shared.parent) == snapshot(alone.parent)
    assert set(multiprocessing.active_children()) <= before


@pytest.mark.parametrize("format", ["coco", "labelme", "masks", "txt", "yolo", "yolo-boxes"])
def test_each_formats_tasks_take_plain_pickle_which_is_all_that_a_bundle_has(
    folder, monkeypatch, format
):
    def sent(value):
        return pickle.loads(pickle.dumps(value))

    alone = export(folder, format, to="alone/out")
    monkeypatch.setattr(workers, "in_order", lambda tasks, _: (sent(sent(t)()) for t in tasks))
    assert snapshot(export(folder, format, to="shared/out").parent) == snapshot(alone.parent)
