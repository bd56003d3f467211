"""A made-up camera-trap survey: fixed views, and bursts in which a coloured disc passes."""

import numpy as np
from PIL import Image, ImageDraw

ANIMALS = {"fox": (235, 90, 20), "jay": (30, 70, 240)}
FRAMES, WITH_ANIMAL = 5, 3


def centre_of(site, frame):
    return 25 + 9 * frame + site % 7 * 4, 30 + site % 3 * 8


def write_survey(folder, sites):
    """One burst at each site. The last frames of each are empty, and have blank captions."""
    rows = ["file_name,keywords"]
    for site in sites:
        rng, animal = np.random.default_rng(site), list(ANIMALS)[site % 2]
        cells = rng.integers(40, 170, (6, 8, 1)) + rng.integers(0, 25, (6, 8, 3))
        view = np.asarray(Image.fromarray(cells.astype(np.uint8)).resize((96, 72)))
        (folder / f"site{site:02}").mkdir(parents=True)
        for frame in range(FRAMES):
            photo = Image.fromarray((view + rng.integers(0, 3, view.shape)).astype(np.uint8))
            if frame < WITH_ANIMAL:
                ImageDraw.Draw(photo).circle(centre_of(site, frame), 8, ANIMALS[animal])
            file = f"site{site:02}/IMG_{frame + 1:04}.png"
            photo.save(folder / file)
            rows.append(f"{file},{animal * (frame < WITH_ANIMAL)}")
    (folder / "captions.csv").write_text("\n".join(rows))
    return folder
