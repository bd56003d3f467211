"""Chooses what a scene holds and where, so that words go together as they do outdoors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from patchword_core.demo import backdrop, things
from patchword_core.demo.canvas import HEIGHT, Painting, Scene

SIZE = (480, 360)
_EVENING_LIGHT = np.array([1.0, 0.91, 0.9])
_GROUNDS = {"sand": backdrop.sand, "grass": backdrop.grass, "lavender": backdrop.lavender}


@dataclass(frozen=True)
class _Setting:
    """The far and near ground, how common the setting is, and each thing's chance in it."""

    far: str
    near: str
    weight: float
    mountain: float = 0.0
    path: float = 0.0
    tree: float = 0.0
    house: float = 0.0
    boat: float = 0.0
    balloon: float = 0.15


_SETTINGS = (
    _Setting("water", "water", 2, mountain=0.35, boat=0.8),
    _Setting("water", "sand", 3, mountain=0.2, tree=0.1, house=0.15, boat=0.55),
    _Setting("water", "grass", 2, mountain=0.7, tree=0.55, house=0.2, boat=0.35),
    _Setting("sand", "sand", 1.6, mountain=0.5, path=0.35, tree=0.1, balloon=0.45),
    _Setting("sand", "sand", 0.4, boat=0.8),
    _Setting("grass", "grass", 4, mountain=0.4, path=0.55, tree=0.6, house=0.5, balloon=0.3),
    _Setting("grass", "lavender", 1, mountain=0.3, tree=0.5, house=0.35, balloon=0.3),
    _Setting("lavender", "lavender", 2, mountain=0.3, path=0.35, tree=0.4, house=0.35, balloon=0.3),
)


def draw_scene(
    seed: int, size: tuple[int, int] = SIZE, extra: Callable[[Painting], None] | None = None
) -> Scene:
    """The same seed gives the same scene. `size` is (width, height) in pixels.

    `extra` paints something more in front.
    """
    canvas = Painting(size, seed)
    weights = np.array([setting.weight for setting in _SETTINGS])
    setting = _SETTINGS[canvas.rng.choice(len(_SETTINGS), p=weights / weights.sum())]
    horizon = canvas.rng.uniform(0.48, 0.6) * HEIGHT
    shore = horizon + canvas.rng.uniform(0.42, 0.55) * (HEIGHT - horizon)
    # Things take separate thirds of the scene, so that they seldom hide each other.
    thirds = canvas.rng.permutation([0.19, 0.5, 0.81]) + canvas.rng.uniform(-0.04, 0.04, 3)
    places = (thirds * canvas.width).tolist()
    _draw_distance(canvas, setting, horizon, places)
    _draw_ground(canvas, setting, horizon, shore)
    _draw_foreground(canvas, setting, horizon, shore, places)
    if extra:
        extra(canvas)
    return canvas.finish()


def _draw_distance(
    canvas: Painting, setting: _Setting, horizon: float, places: list[float]
) -> None:
    uniform = canvas.rng.uniform
    evening = canvas.chance(0.33)
    mountainous = canvas.chance(setting.mountain)
    backdrop.sky(canvas, horizon, evening=evening)
    if canvas.chance(0.6 if evening else 0.22):
        low = evening and not mountainous
        things.sun(canvas, places[1], horizon - uniform(30, 65) if low else 64, uniform(88, 112))
    if evening:
        canvas.light = _EVENING_LIGHT
    if canvas.chance(0.25 if evening else 0.55):
        things.cloud(canvas, places[0], uniform(82, 110), uniform(58, 74))
        if canvas.chance(0.5):
            things.cloud(canvas, places[2], uniform(60, 125), uniform(36, 52))
    if mountainous:
        backdrop.mountains(canvas, horizon)
    if canvas.chance(setting.balloon):
        things.balloon(canvas, places[2], uniform(84, 100), uniform(125, 155))


def _draw_ground(canvas: Painting, setting: _Setting, horizon: float, shore: float) -> None:
    if setting.far == "water":
        backdrop.water(canvas, horizon)
    elif setting.far == setting.near == "grass":
        backdrop.grass(canvas, horizon, 12, shaded=True)
    else:
        _GROUNDS[setting.far](canvas, horizon, 12)
    if setting.near not in ("water", setting.far):
        _GROUNDS[setting.near](canvas, shore, 14)
    elif setting.near in ("grass", "sand"):
        _GROUNDS[setting.near](canvas, horizon + 34, 16)


def _draw_foreground(
    canvas: Painting, setting: _Setting, horizon: float, shore: float, places: list[float]
) -> None:
    uniform = canvas.rng.uniform
    waterside = setting.far == "water"
    land = shore + 22 if waterside else horizon + 52
    housed = canvas.chance(setting.house)
    if canvas.chance(setting.path):
        backdrop.gravel_path(canvas, land - 4 if housed else horizon + 14, places[0])
    if canvas.chance(setting.boat):
        keel = shore - 20 if waterside and setting.near != "water" else shore + uniform(0, 30)
        things.boat(canvas, places[2 if housed else 0], keel, uniform(130, 165))
    if housed:
        things.brick_house(canvas, places[0], land, uniform(105, 130))
    if canvas.chance(setting.tree):
        x = places[1]
        if canvas.chance(0.5):
            things.tree(canvas, x + np.sign(x - places[0]) * 52, land - 4, uniform(95, 120))
        things.tree(canvas, x, land + uniform(4, 20), uniform(150, 190))
