"""Decisions stay with their photo, whatever happens to the files."""

import os
import random
import shutil
from dataclasses import astuple, dataclass, field
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageDraw

from patchword_core.folder import stamps
from patchword_core.library import open_library
from patchword_core.outlines.geometry.outline import Area, Outline
from patchword_core.store.catalog.images import TURNS
from patchword_core.store.stores import Stores
from support.cli import run
from support.made_up import words_of
from support.photo_edits import brightened, cropped, edit, halved, save_again, scene, tag

SIZES = [(600, 400), (400, 600), (640, 480), (640, 360), (500, 400), (384, 384), (903, 301)]
ORIENTATION, ARTIST = 0x0112, 0x013B


def sky(size, bird=None):
    image = Image.linear_gradient("L").resize(size).point(lambda level: 150 + level // 4)
    if bird:
        ImageDraw.Draw(image).ellipse((*bird, bird[0] + 20, bird[1] + 15), 40)
    return image.convert("RGB")


def decide(folder, file, **words):
    open_library(Stores(), folder).decide([file], **words)


def accepted(folder):
    views = open_library(Stores(), folder).views()
    return {view.file: set(words_of(view, "accepted")) for view in views}


@dataclass
class Shoebox:
    """A folder that is worked on at random, and the words that each file should have."""

    folder: object
    rng: random.Random
    size: tuple
    words: dict = field(default_factory=dict)
    count: int = 0
    has_copies: bool = False

    def name(self, suffix):
        self.count += 1
        return f"{self.count}{suffix}"

    def replace(self, file):
        self.count += 1
        scene(self.count, self.size).save(self.folder / file, quality=92)
        self.words[file] = set()

    def rename(self, file, subfolder=""):
        new = subfolder + self.name(file[-4:])
        (self.folder / new).parent.mkdir(exist_ok=True)
        (self.folder / file).rename(self.folder / new)
        self.words[new] = self.words.pop(file)

    def move(self, file):
        self.rename(file, f"{self.rng.randrange(2)}/")

    def copy(self, file):
        self.check()
        shutil.copy2(self.folder / file, self.folder / (new := self.name(file[-4:])))
        self.words[new], self.has_copies = set(), True

    def swap(self, file):
        other = self.rng.choice([each for each in self.words if each[-4:] == file[-4:]])
        spare = (self.folder / file).rename(self.folder / "spare")
        if other != file:
            (self.folder / other).rename(self.folder / file)
        spare.rename(self.folder / other)
        self.words[file], self.words[other] = self.words[other], self.words[file]

    def turn(self, file):
        tag(self.folder / file, {ORIENTATION: self.rng.randint(1, 8)})

    def turn_pixels(self, file):
        self.save_again(file, self.rng.choice(list(Image.Transpose)))

    def save_again(self, file, turn=None):
        save_again(self.folder / file, turn)

    def edit_metadata(self, file):
        tag(self.folder / file, {ARTIST: self.name(" people")})

    def decide(self, file):
        word = self.rng.choice("abcdef")
        decide(self.folder, file, **{"reject" if word in self.words[file] else "accept": [word]})
        self.words[file] ^= {word}

    def check(self, _=None):
        assert accepted(self.folder) == self.words


STEPS = [
    *(Shoebox.rename, Shoebox.move, Shoebox.copy, Shoebox.swap, Shoebox.turn, Shoebox.turn_pixels),
    *(Shoebox.save_again, Shoebox.edit_metadata, Shoebox.replace, Shoebox.decide, Shoebox.check),
]


@pytest.mark.parametrize("seed", range(len(SIZES)))
def test_any_sequence_keeps_each_decision_with_its_photo(tmp_path, seed):
    box = Shoebox(tmp_path, random.Random(seed), SIZES[seed % len(SIZES)])
    for suffix in (".jpg", ".jpg", ".png"):
        box.replace(file := box.name(suffix))
        box.decide(file)
    for step in box.rng.choices(STEPS, k=25):
        step(box, box.rng.choice(sorted(box.words)))
        # Two copies that are both renamed and rewritten unseen cannot be told apart.
        if box.has_copies:
            box.check()
    box.check()


def test_turns_compose_and_reverse():
    array = np.arange(6).reshape(2, 3)
    for first, second in product(TURNS, TURNS):
        assert np.array_equal(first.then(second)(array), second(first(array)))
        assert np.array_equal(first.back(first(array)), array)


def forget_what_the_first_release_did_not_keep():
    with Stores().catalog.writing() as db:
        db.execute("DELETE FROM details")
        db.execute("UPDATE photos SET ctime = 0")


@pytest.mark.parametrize("released", [False, True])
def test_turning_there_and_back_keeps_what_was_decided_in_between(tmp_path, released):
    scene(0, (3000, 2000)).save(path := tmp_path / "a.jpg")
    original = path.read_bytes()
    decide(tmp_path, "a.jpg", accept=["gull", "tern"])
    if released:
        forget_what_the_first_release_did_not_keep()
    tag(path, {ORIENTATION: 6})
    assert accepted(tmp_path) == {"a.jpg": {"gull", "tern"}}
    decide(tmp_path, "a.jpg", accept=["sea"], reject=["tern"])
    if released:
        forget_what_the_first_release_did_not_keep()
    path.write_bytes(original)
    assert accepted(tmp_path) == {"a.jpg": {"gull", "sea"}}


@pytest.mark.parametrize("suffix", ["bmp", "tif"])
@pytest.mark.parametrize("how", ["renamed", "copied over", "renamed on a memory card"])
def test_words_do_not_stay_with_the_names_of_equal_files(tmp_path, monkeypatch, suffix, how):
    if "card" in how:
        stamp_of = stamps.stamp_of
        timeless = lambda path: stamp_of(path)._replace(ctime=0)  # noqa: E731
        monkeypatch.setattr("patchword_core.folder.recogniser.stamp_of", timeless)
    one, two, spare = (tmp_path / name for name in (f"1.{suffix}", f"2.{suffix}", "spare"))
    for seed, path in enumerate((one, two)):
        scene(seed, (90, 60)).save(path)
        os.utime(path, (1e9, 1e9))
        decide(tmp_path, path.name, accept=[path.stem])
    for source, target in ((one, spare), (two, one), (spare, two)):
        (shutil.copy2 if how == "copied over" else os.replace)(source, target)
    assert accepted(tmp_path) == {one.name: {"2"}, two.name: {"1"}}


@pytest.mark.parametrize("size", [(640, 480), (3000, 2000), (6000, 4000)])
def test_an_empty_sky_is_not_the_sky_with_a_bird(tmp_path, size):
    sky(size, bird=(size[0] // 2 - 10, size[1] // 4 - 7)).save(tmp_path / "a.jpg")
    decide(tmp_path, "a.jpg", accept=["bird"])
    save_again(tmp_path / "a.jpg")
    assert accepted(tmp_path) == {"a.jpg": {"bird"}}
    sky(size).save(tmp_path / "a.jpg")
    assert accepted(tmp_path) == {"a.jpg": set()}


def test_frames_of_a_still_scene_stay_apart(tmp_path):
    def shoot(name, quality, time=None):
        exif = Image.Exif()
        exif.get_ifd(0x8769).update({0x9003: f"2024:05:01 {time}"} if time else {})
        scene(0, (600, 400)).save(tmp_path / name, quality=quality, exif=exif)

    shoot("1.jpg", 90, "12:00:00")
    decide(tmp_path, "1.jpg", accept=["keep"])
    shoot("2.jpg", 91)
    assert accepted(tmp_path) == {"1.jpg": {"keep"}, "2.jpg": set()}
    shoot("1.jpg", 92, "12:00:01")
    assert accepted(tmp_path)["1.jpg"] == set()


def test_a_renamed_and_edited_photo_is_found_among_many_unseen_ones(tmp_path, hashed):
    for seed in range(60):
        scene(seed, (90, 60)).save(tmp_path / f"{seed}.jpg")
    decide(tmp_path, "7.jpg", accept=["gull"])
    tag((tmp_path / "7.jpg").rename(tmp_path / "best.jpg"), {ORIENTATION: 8})
    assert accepted(tmp_path)["best.jpg"] == {"gull"}
    assert len(hashed) < 30


def test_an_outline_can_be_undone_after_the_photo_was_turned_and_reviewed(tmp_path):
    scene(0, SIZES[0]).save(tmp_path / "a.png")
    library = open_library(Stores(), tmp_path)
    library.decide(["a.png"], accept=["kite"])
    kite = Outline("kite", Area.of(np.eye(4, 6, dtype=bool)))
    outlining = library.change_outlines({"a.png": [kite]})
    save_again(tmp_path / "a.png", Image.Transpose.ROTATE_90)
    library.decide(["a.png"], accept=["sky"])
    assert len(library.outlines()["a.png"]) == 1
    library.undo(outlining)
    assert library.outlines() == {}


@pytest.fixture
def outlined(tmp_path):
    """A photo with a word and an outline of its top left quarter."""
    scene(0, (900, 600)).save(path := tmp_path / "a.jpg", quality=92)
    library = open_library(Stores(), tmp_path)
    library.decide(["a.jpg"], accept=["gull"])
    library.change_outlines(
        {"a.jpg": [Outline("kite", Area.of(np.ones((300, 450), bool), (600, 900)))]}
    )
    return path


@pytest.mark.parametrize("change", [brightened, halved])
def test_words_and_outlines_stay_through_an_edit_in_place(outlined, change):
    edit(outlined, change)
    assert astuple(run("search", outlined.parent, "gull kite")) == (0, "a.jpg\n", "")
    view = open_library(Stores(), outlined.parent).photo("a.jpg")
    assert (view.width, view.share("kite")) == (450 if change is halved else 900, 0.25)


def test_a_crop_keeps_the_words_and_reports_the_outlines_which_return_with_the_file(outlined):
    original = outlined.read_bytes()
    edit(outlined, cropped)
    found = run("search", outlined.parent, "gull kite")
    assert found.out == "a.jpg\n" and "Cropped since being outlined: a.jpg" in found.err
    assert run("search", outlined.parent, "gull").err == ""
    assert open_library(Stores(), outlined.parent).outlines() == {}
    decide(outlined.parent, "a.jpg", accept=["sea"])
    outlined.write_bytes(original)
    view = open_library(Stores(), outlined.parent).photo("a.jpg")
    assert (words_of(view), view.share("kite")) == (["gull", "kite", "sea"], 0.25)


def test_another_picture_in_its_place_is_reported_but_a_renumbering_is_not(outlined):
    outlined.rename(outlined.with_name("b.jpg"))
    scene(1, (900, 600)).save(outlined)
    assert astuple(run("search", outlined.parent, "gull")) == (0, "b.jpg\n", "")
    scene(2, (900, 600)).save(outlined.with_name("b.jpg"))
    found = run("search", outlined.parent, "")
    assert "Another picture has taken the place of b.jpg" in found.err
    assert accepted(outlined.parent) == {"a.jpg": set(), "b.jpg": set()}


def test_a_deleted_outline_comes_back_upright_when_undone_after_a_turn(outlined):
    library = open_library(Stores(), outlined.parent)
    deleting = library.change_outlines(remove=library.outlines())
    save_again(outlined, Image.Transpose.ROTATE_180)
    library.identify("a.jpg")
    library.undo(deleting)
    assert library.outlines()["a.jpg"][0].area.box == (300, 450, 300, 450)
