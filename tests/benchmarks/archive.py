"""Events, places and a workflow word, in archives that are made from MSRC.

    python tests/benchmarks/archive.py [SHAPE…] [--test] [--seed N]

An archive has five outings of three subjects each. Half of its photos have keywords: what they
show, the outing, the place, and at random `to edit`. Later photos, from other days and places,
should get none of the last three. They are a third of the training folder, or the test folder.
"""

import argparse
import csv
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from data_sets import DATA, captions_in, home_of_its_own
from PIL import ExifTags, Image

from patchword_core.library import open_library
from patchword_core.options import TrainOptions
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.train import train_model

WORKFLOW = "to edit"


@dataclass(frozen=True)
class Outing:
    event: str | None
    place: str
    start: str
    position: tuple[float, float]
    days: int = 1


OUTINGS = (
    Outing("Easter 2019", "Wimpole", "2019-04-21 10:00", (52.14, -0.05)),
    Outing("Summer fete", "Duxford", "2020-07-11 11:00", (52.09, 0.13)),
    Outing("Open day", "Cambridge", "2021-09-18 09:30", (52.20, 0.12)),
    Outing("Regatta 2022", "Ely", "2022-06-04 13:00", (52.40, 0.26)),
    Outing("Half term", "Norwich", "2023-02-15 10:15", (52.63, 1.30)),
)


@dataclass(frozen=True)
class Shape:
    outings: tuple[Outing, ...] = OUTINGS
    gps: bool = True
    folder: str = "{time:%Y}/{time:%Y-%m-%d}"
    spelling: object = str


def _changed(*changes):
    """The outings, with some fields of the first few changed."""
    first = (replace(one, **change) for one, change in zip(OUTINGS, changes, strict=False))
    return (*first, *OUTINGS[len(changes) :])


HOME = {"place": "Home", "position": (52.3, -0.4), "event": None}
SHAPES = {
    "gps": Shape(),
    "no-gps": Shape(gps=False),
    "one-folder": Shape(gps=False, folder=""),
    "year-folders": Shape(folder="{time:%Y}"),
    "trip": Shape(_changed({"event": "Walking week", "days": 5})),
    "yearly": Shape(
        _changed(*({"event": "Christmas", "start": f"{year}-12-25 10:00"} for year in (2019, 2020)))
    ),
    "home": Shape(_changed(HOME, HOME, HOME)),
    "one-day": Shape(_changed({}, {"start": "2019-04-21 16:00"}), gps=False, folder=""),
    "lower-case": Shape(spelling=str.lower),
    "capitals": Shape(spelling=str.title, gps=False),
}


@dataclass(frozen=True)
class Photo:
    """`words` are its subjects, and `context` its outing and place. A later one has no context."""

    source: Path
    time: datetime
    position: tuple[float, float]
    words: tuple[str, ...]
    context: tuple[str, ...] = ()
    keyworded: bool = False

    def file(self, shape):
        return Path(shape.folder.format(time=self.time), f"IMG_{self.time:%y%m%d_%H%M%S}.jpg")


def plan(shape, seed, captions, later_captions=None):
    """The archive's photos. Captions go by path, and MSRC's file names begin with the subject."""
    rng, photos, later = np.random.default_rng(seed), [], dict(later_captions or {})
    subjects = rng.permutation(np.arange(1, 21))[:15].reshape(5, 3)
    for outing, three in zip(shape.outings, subjects, strict=True):
        sources = [one for one in captions if int(one.name.split("_")[0]) in three]
        rng.shuffle(sources)
        if not later_captions:
            later |= {one: captions[one] for one in sources[::3]}
        sources = [one for one in sources if one not in later]
        context = tuple(map(shape.spelling, filter(None, (outing.event, outing.place))))
        for number, source in enumerate(sources):
            since = timedelta(days=number * outing.days // len(sources), minutes=3 * number)
            words = (*captions[source], *[WORKFLOW] * (rng.random() < 0.25))
            photos.append(
                Photo(
                    source,
                    datetime.fromisoformat(outing.start) + since,
                    tuple(outing.position + rng.normal(0, 0.002, 2)),
                    tuple(map(shape.spelling, words)),
                    context,
                    keyworded=rng.random() < 0.5,
                )
            )
    for number, (source, words) in enumerate(later.items()):
        time = datetime(2024, 3, 31, 10) + timedelta(days=30 * (number % 4), minutes=number)
        position = (54.0 + number % 4 / 4, -2.0)
        photos.append(Photo(source, time, position, tuple(map(shape.spelling, words))))
    return photos


def build(photos, shape, folder):
    """Copy the photos, with an EXIF block before their own bytes, and write their keywords."""
    for photo in photos:
        exif = Image.Exif()
        taken = f"{photo.time:%Y:%m:%d %H:%M:%S}"
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: taken}
        if shape.gps:
            north, east = map(float, photo.position)
            side = "EW"[east < 0]
            exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (north, 0, 0), 3: side, 4: (abs(east), 0, 0)}
        block, data = exif.tobytes(), photo.source.read_bytes()
        (path := folder / photo.file(shape)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"\xff\xd8\xff\xe1" + (len(block) + 2).to_bytes(2) + block + data[2:])
    with (folder / "captions.csv").open("w", newline="", encoding="utf-8") as stream:
        table = csv.writer(stream)
        table.writerow(["file_name", "keywords"])
        table.writerows(
            [photo.file(shape).as_posix(), ";".join(photo.words + photo.context)]
            for photo in photos
            if photo.keyworded
        )


def figures(photos, shape, suggested):
    """The figures, given each photo's suggested words."""
    unseen = {shape.spelling(WORKFLOW), *(word for photo in photos for word in photo.context)}
    pairs = [(one, unseen & set(words)) for one, words in zip(photos, suggested, strict=True)]
    later = [bool(given) for one, given in pairs if not one.context]
    open_ = [(one, given) for one, given in pairs if one.context and not one.keyworded]
    return {
        "later photos given any": np.mean(later),
        "outings and places found": np.mean(
            [word in given for one, given in open_ for word in one.context]
        ),
        "unkeyworded given a wrong one": np.mean(
            [bool(given - set(one.context)) for one, given in open_]
        ),
    }


def msrc(part):
    folder = DATA / "msrc" / part
    return {folder / file: words for file, words in captions_in(folder).items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    for name in asked.shapes or ("gps", "no-gps"):
        with home_of_its_own() as root:
            shape, folder, stores = SHAPES[name], root / "archive", Stores()
            photos = plan(shape, asked.seed, msrc("train"), asked.test and msrc("test"))
            build(photos, shape, folder)
            training = train_model(stores, [folder], TrainOptions(), workers=1)
            for _ in annotate_folder(stores, folder, training.model, workers=1):
                pass
            views = open_library(stores, folder).views([p.file(shape).as_posix() for p in photos])
            suggested = [[one.word for one in view.words] for view in views]
        print(f"{name}: {len(photos)} photos, {sum(one.keyworded for one in photos)} keyworded")
        for figure, share in figures(photos, shape, suggested).items():
            print(f"  {figure}: {share:.1%}")
        print("  " + ", ".join(f"{k.word}: {k.kind}" for k in training.kinds if k.needs_a_look))


if __name__ == "__main__":
    main()
