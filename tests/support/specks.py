"""Photos of small things on a ground that their captions leave out, with exact masks."""

import numpy as np
from PIL import Image, ImageDraw

from patchword_core.outlines.geometry.outline import Area, Outline

THINGS = {"poppy": (220, 30, 30), "pond": (30, 60, 220), "tent": (245, 225, 40)}
LABELS = (*THINGS, "background")
SIZE = (160, 120)


def draw_specks(seed, size=SIZE, things=None, radius=0.15):
    """A photo and its mask. By default it has one thing, which covers about 5% of it."""
    rng = np.random.default_rng(seed)
    ground = (rng.integers(70, 130, (3, 4, 1)) + rng.integers(0, 25, (3, 4, 3))).astype(np.uint8)
    photo = Image.fromarray(ground).resize(size, Image.Resampling.BILINEAR)
    mask = Image.new("L", size, len(LABELS))
    radius *= size[1]
    for word in things or [LABELS[seed % len(THINGS)]]:
        centre = tuple(rng.uniform(radius, np.subtract(size, radius)))
        colour = THINGS.get(word, (250, 250, 250))
        ImageDraw.Draw(photo).circle(centre, radius, colour)
        ImageDraw.Draw(mask).circle(centre, radius, LABELS.index(word) + 1 if word in THINGS else 0)
    return photo, np.asarray(mask)


def write_specks(folder, seeds, *, captions=True, masks=None, size=SIZE, radius=0.15):
    folder.mkdir(parents=True, exist_ok=True)
    rows = ["file_name,keywords"]
    for seed in seeds:
        photo, mask = draw_specks(seed, size, radius=radius)
        photo.save(folder / f"{seed:03}.png")
        rows.append(f"{seed:03}.png,{LABELS[mask.min() - 1]}")
        if masks:
            masks.mkdir(parents=True, exist_ok=True)
            Image.fromarray(mask).save(masks / f"{seed:03}.png.png")
            (masks / "labels.txt").write_text("\n".join(LABELS))
    if captions:
        (folder / "captions.csv").write_text("\n".join(rows))
    return folder


def outlines_in(mask):
    words = [None, *THINGS, None]
    return [Outline(words[value], Area.of(mask == value)) for value in np.unique(mask) if value]


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


def named(annotation, word):
    """The pixels of a map that have the word."""
    return np.array([each.word == word for each in annotation.segments])[annotation.segment_map]
