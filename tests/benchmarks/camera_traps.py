"""Looking at the animal, on the Missouri camera traps, whose test sites are new.

    python tests/benchmarks/camera_traps.py [empty] [default] [one] [cost] [--sheet FILE]

empty: with --blank-is-empty. default: with blank rows left out of training, and scored with them.
one: the three busiest training sites, each as a survey of its own. The first half of each burst
teaches, and the rest tests. cost: the CPU time of annotating a frame. The sheet shows fifty test
frames with the boxes that the `empty` model gives them.
"""

import argparse
import shutil
import time
from collections import Counter, defaultdict
from pathlib import Path
from unittest.mock import patch

import numpy as np
from data_sets import DATA, captions_in, home_of_its_own, linked
from PIL import Image, ImageDraw
from scenes import show, write_captions

from patchword_core import train
from patchword_core.options import CaptionOptions
from patchword_core.predictions import to_annotation
from patchword_core.store.stores import Stores
from patchword_core.workflows import train as training
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.evaluate import evaluate_model

TRAPS, TILE = DATA / "missouri", 300


def on_test(model, folder, blank_is_empty=True):
    captions = CaptionOptions(blank_is_empty=blank_is_empty)
    return evaluate_model(Stores(), folder, model, captions=captions, workers=1).quality


def at_new_sites(blank_is_empty):
    model = train(TRAPS / "train", blank_is_empty=blank_is_empty, jobs=1)
    print(f"\nBlank is empty: {blank_is_empty}. Looks at the animal: {bool(model.learned.animals)}")
    show("reported", model.quality)
    show("test", on_test(model, TRAPS / "test"))
    if not blank_is_empty:
        show("test, without blank rows", on_test(model, TRAPS / "test", False))
    return model


def of_whole_frames(folder):
    with patch.object(training, "may_look_at_animals", lambda _: False):
        return train(folder, blank_is_empty=True, jobs=1)


def one_camera(scratch):
    captions, bursts = captions_in(TRAPS / "train"), defaultdict(list)
    for file in sorted(captions):
        bursts[file.rpartition("/")[0]].append(file)
    for site, _ in Counter(file.split("/")[0] for file in captions).most_common(3):
        its = [files for burst, files in bursts.items() if burst.startswith(f"{site}/")]
        early = [file for files in its for file in files[: len(files) // 2]]
        late = [file for files in its for file in files[len(files) // 2 :]]
        for name, files in (("train", early), ("test", late)):
            folder = linked(TRAPS / "train", files, scratch / site / name)
            write_captions(folder, {file: captions[file] for file in files})
        folder = scratch / site / "train"
        models = of_whole_frames(folder), train(folder, blank_is_empty=True, jobs=1)
        for name, model in zip(("whole frames", "as chosen"), models, strict=True):
            found = annotate_folder(Stores(), scratch / site / "test", model, workers=1)
            right = [set(words_of(one, model)) == set(captions[one.file]) for one in found]
            looks = "the animal" if model.learned.animals else "the frame"
            print(f"{site}, {name} ({looks}): {sum(right)} of {len(right)} frames are right")


def words_of(annotated, model):
    return [one.word for one in to_annotation(annotated.prediction(), model.lexicon).words]


def cost(model, scratch):
    files, seconds = sorted(captions_in(TRAPS / "train"))[:60], []
    for number, one in enumerate((of_whole_frames(TRAPS / "train"), model)):
        folder = scratch / f"cost{number}"
        for file in files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(TRAPS / "train" / file, folder / file)
            # A new ending makes a file that the cache does not have.
            with (folder / file).open("ab") as stream:
                stream.write(str(time.time_ns()).encode())
        one.annotate(folder / files[0])
        start = time.process_time()
        list(annotate_folder(Stores(), folder, one, workers=1))
        seconds.append((time.process_time() - start) / len(files))
    whole, animal = seconds
    print(f"\n{1 / animal:.1f} frames a second a core: {animal / whole:.1f} times a whole frame")


def draw_sheet(model, path):
    captions = captions_in(TRAPS / "test")
    found = list(annotate_folder(Stores(), TRAPS / "test", model, workers=1))
    sheet = Image.new("RGB", (10 * TILE, 5 * TILE))
    for place, row in enumerate(np.linspace(0, len(found) - 1, 50).astype(int)):
        seen = to_annotation(found[row].prediction(), model.lexicon)
        with Image.open(TRAPS / "test" / found[row].file) as photo:
            tile = photo.convert("RGB").resize((TILE, TILE))
        pen = ImageDraw.Draw(tile)
        for one in seen.objects:
            x, y, width, height = np.divide(one.box, (seen.width, seen.height) * 2) * TILE
            pen.rectangle((x, y, x + width, y + height), outline="red", width=2)
        given = ", ".join(one.word for one in seen.words)
        text = f"true: {', '.join(captions[found[row].file])}\ngiven: {given}"
        pen.text((4, TILE - 52), text, "yellow", font_size=17, stroke_width=2, stroke_fill="black")
        sheet.paste(tile, (place % 10 * TILE, place // 10 * TILE))
    sheet.save(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["empty", "default", "one", "cost"])
    parser.add_argument("--sheet", type=Path)
    arguments = parser.parse_args()
    with home_of_its_own() as scratch:
        if {"empty", "cost"} & {*arguments.parts} or arguments.sheet:
            with_empty = at_new_sites(blank_is_empty=True)
        if arguments.sheet:
            draw_sheet(with_empty, arguments.sheet)
        if "default" in arguments.parts:
            at_new_sites(blank_is_empty=False)
        if "cost" in arguments.parts:
            cost(with_empty, scratch)
        if "one" in arguments.parts:
            one_camera(scratch)
