"""The scenes that a model cannot get right by itself: a burst, boulders and tents."""

from functools import partial
from pathlib import Path

from patchword_core.demo import things
from patchword_core.demo.canvas import LABELS
from patchword_core.demo.folder import save_labels, save_scene, scene_file
from patchword_core.demo.landscape import SIZE, draw_scene
from patchword_core.progress import Progress

NEW_WORD, BURST_WORD = "tent", "balloon"
_BURST_SEED, _BOULDER_SEEDS, _TENT_SEEDS = 1057, range(1059, 1064), range(1066, 1072)
BURST = tuple(f"burst-{frame}.jpg" for frame in range(1, 7))
BOULDERS = tuple(map(scene_file, _BOULDER_SEEDS))
TENTS = tuple(map(scene_file, _TENT_SEEDS))
# Where the things stand, in turn.
_ACROSS, _GROUND = (240, 150, 330, 200, 290, 170), 338
_BOULDER_SIZE, _TENT_SIZE = 125, 185
# A point on the first boulder, as shares of the photo's height and width.
ON_THE_BOULDER = (_GROUND - _BOULDER_SIZE / 2) / SIZE[1], _ACROSS[0] / SIZE[0]
# One zigzag of a brush over the first tent, as (x, y) in pixels, and the brush's radius.
TENT_STROKE = tuple(
    (_ACROSS[0] + x, _GROUND - y)
    for x, y in ((0, 135), (-40, 95), (40, 95), (90, 60), (-90, 60), (-90, 24), (90, 24))
)
TENT_BRUSH = 22


def write_extras(folder: Path, masks: Path, progress: Progress) -> None:
    """Draw the extra scenes. The first boulder and tent are for teaching, and get no mask."""
    progress.stage("Drawing a burst, boulders and tents")
    for frame, name in enumerate(BURST):
        balloon = partial(things.balloon, x=300 + 7 * frame, y=108 - 4 * frame, size=140)
        scene = draw_scene(_BURST_SEED, extra=balloon)
        save_scene(scene, folder / name, None, f"2024:06:01 09:30:{frame:02}")
    for thing, size, seeds in (
        (things.boulder, _BOULDER_SIZE, _BOULDER_SEEDS),
        (things.tent, _TENT_SIZE, _TENT_SEEDS),
    ):
        for seed, x in zip(seeds, _ACROSS, strict=False):
            progress.checkpoint()
            scene = draw_scene(seed, extra=partial(thing, x=x, y=_GROUND, size=size))
            save_scene(scene, folder / scene_file(seed), None if seed == seeds[0] else masks)
    save_labels(LABELS, masks)
