"""Any sequence of work and of changes to the files leaves the words that a simple model expects."""

import random
import shutil
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from operator import methodcaller
from pathlib import Path

import pytest
from PIL import Image

from patchword_core.library import open_library
from patchword_core.options import KeywordOptions
from patchword_core.places import Places
from patchword_core.store.stores import Stores
from patchword_core.workflows.keywords import write_keywords
from patchword_core.workflows.work import load_work, save_work
from support.intake import words, write, xmp
from support.made_up import words_of
from support.photo_edits import brightened, edit, scene

SUBFOLDER = "sub/"


@dataclass
class Folder:
    """The model: each file's words, and the names that have been renamed away or removed."""

    path: Path
    words: dict = field(default_factory=dict)
    former: set = field(default_factory=set)
    removed: set = field(default_factory=set)


class World:
    def __init__(self, root, seed):
        self.root, self.rng, self.numbers, self.log = root, random.Random(seed), count(), []
        self.folders = [Folder(root / name) for name in "AB"]
        for folder in self.folders:
            (folder.path / SUBFOLDER).mkdir(parents=True)
            for within in ("", "", SUBFOLDER, SUBFOLDER):
                self.add_photo(folder, within, {self.rng.choice(["bike", "cow", "sky"])})
        self.check()

    def fresh(self, pattern="word {}"):
        return pattern.format(next(self.numbers))

    def add_photo(self, folder, within, keywords):
        file = within + self.fresh("{}.jpg")
        scene(next(self.numbers), (240, 160)).save(folder.path / file, quality=92)
        write(folder.path / f"{file}.xmp", xmp(sorted(keywords)))
        folder.words[file] = set(keywords)

    def pick(self, folder):
        """The folder or its subfolder as a library, and a file name there and in the folder."""
        within = self.rng.choice(["", SUBFOLDER])
        library = open_library(Stores(), folder.path / within)
        file = self.rng.choice(library.files)
        return library, file, within + file

    def accept(self, folder):
        library, file, key = self.pick(folder)
        word = self.rng.choice(
            [self.fresh(), *sorted(folder.removed.union(*folder.words.values()))]
        )
        library.decide([file], accept=[word])
        folder.words[key].add(word)

    def reject(self, folder):
        library, file, key = self.pick(folder)
        for word in sorted(folder.words[key])[:1]:
            library.decide([file], reject=[word])
            folder.words[key].remove(word)

    def rename(self, folder):
        library, _, key = self.pick(folder)
        for old in sorted(folder.words[key])[:1]:
            library.reword(methodcaller("rename", old, new := self.fresh()))
            self._renamed(folder, old, new)

    def merge(self, folder):
        library = open_library(Stores(), folder.path)
        if len(names := sorted(set().union(*folder.words.values()) - folder.removed)) > 1:
            old, new = self.rng.sample(names, 2)
            library.reword(lambda words: words.rename(old, new))
            self._renamed(folder, old, new)

    def _renamed(self, folder, old, new):
        for found in folder.words.values():
            if old in found:
                found.symmetric_difference_update({old, new} - (found & {new}))
        folder.former.add(old)
        if old in folder.removed:
            folder.removed ^= {old, new}

    def remove(self, folder):
        library, _, key = self.pick(folder)
        for word in sorted(folder.words[key])[:1]:
            library.reword(methodcaller("remove", word))
            folder.removed.add(word)
            for found in folder.words.values():
                found.discard(word)

    def sync(self, folder, within=None):
        within = self.rng.choice(["", SUBFOLDER]) if within is None else within
        write_keywords(Stores(), folder.path / within, KeywordOptions(sync=True))
        for file, written in words(folder.path).items():
            assert not file.startswith(within) or set(written) == folder.words[file], self.log

    def another_program_adds_a_photo(self, folder):
        open_library(Stores(), folder.path)
        word = self.rng.choice([self.fresh(), *sorted(folder.removed)])
        self.add_photo(folder, self.rng.choice(["", SUBFOLDER]), {word})

    def copy_folder(self, folder):
        # Of folders that are exactly alike, a copy is taken to be of the one opened last.
        open_library(Stores(), folder.path)
        copy = deepcopy(folder)
        copy.path = shutil.copytree(folder.path, self.root / self.fresh("copy {}"))
        open_library(Stores(), copy.path / self.rng.choice(["", SUBFOLDER]))
        shutil.rmtree(self.other(folder).path)
        self.folders = [folder, copy]

    def move_folder(self, folder):
        open_library(Stores(), folder.path)
        free = [self.root / name for name in "ABC" if not (self.root / name).exists()]
        new = self.rng.choice(free)
        if self.rng.random() < 0.5:
            folder.path.rename(new)
        else:
            shutil.copytree(folder.path, new, copy_function=shutil.copyfile)
            shutil.rmtree(folder.path)
        folder.path = new
        open_library(Stores(), new / self.rng.choice(["", SUBFOLDER]))

    def copy_photo(self, folder):
        file, target = self.rng.choice(sorted(folder.words)), self.rng.choice(self.folders)
        shutil.copy2(folder.path / file, target.path / (new := self.fresh("{}.jpg")))
        target.words[new] = set()
        open_library(Stores(), target.path)

    def move_photo(self, folder):
        file, target = self.rng.choice(sorted(folder.words)), self.rng.choice(self.folders)
        is_last = (
            sum(each.startswith(SUBFOLDER) == file.startswith(SUBFOLDER) for each in folder.words)
            < 2
        )
        # A word that the other folder has renamed goes by that folder's name.
        if not is_last and not (target is not folder and folder.words[file] & target.former):
            self.sync(folder, "")
            new = self.rng.choice(["", SUBFOLDER]) + self.fresh("{}.jpg")
            for suffix in ("", ".xmp"):
                if (folder.path / (file + suffix)).exists():
                    (folder.path / (file + suffix)).rename(target.path / (new + suffix))
            target.words[new] = folder.words.pop(file)
            open_library(Stores(), target.path)

    def edit_photo(self, folder):
        changes = brightened, lambda image: image.transpose(Image.Transpose.ROTATE_90)
        edit(folder.path / self.rng.choice(sorted(folder.words)), self.rng.choice(changes))
        open_library(Stores(), folder.path)

    def save_and_load(self, folder):
        """Into itself it changes nothing, and on another computer it gives the same words."""
        path = self.root / self.fresh("{}.patchwork")
        save_work(library := open_library(Stores(), folder.path), path)
        load_work(library, path)
        home = self.root / self.fresh("home {}")
        elsewhere = Stores(Places(home / "data", home / "cache", home / "settings"))
        load_work(open_library(elsewhere, folder.path), path)
        assert shown(elsewhere, folder.path) == folder.words, self.log

    def other(self, folder):
        return next(each for each in self.folders if each is not folder)

    def check(self, _=None):
        for folder in self.folders:
            inside = {
                f.removeprefix(SUBFOLDER): w
                for f, w in folder.words.items()
                if f.startswith(SUBFOLDER)
            }
            assert shown(Stores(), folder.path) == folder.words, self.log
            assert shown(Stores(), folder.path / SUBFOLDER) == inside, self.log


def shown(stores, path):
    return {view.file: set(words_of(view)) for view in open_library(stores, path).views()}


STEPS = [
    *(World.accept, World.accept, World.reject, World.rename, World.merge, World.remove),
    *(World.sync, World.another_program_adds_a_photo, World.copy_folder, World.move_folder),
    *(World.copy_photo, World.move_photo, World.edit_photo, World.save_and_load, World.check),
]


@pytest.mark.parametrize(
    "seed", [*range(10), 41, 55, 100, 115, 171, 179, 255, 482, 525, 656, 657, 695, 749]
)
def test_any_sequence_leaves_each_photo_the_words_that_it_should_have(tmp_path, seed):
    world = World(tmp_path, seed)
    for step in world.rng.choices(STEPS, k=30):
        folder = world.rng.choice(world.folders)
        world.log.append((step.__name__, folder.path.name))
        step(world, folder)
    world.check()
