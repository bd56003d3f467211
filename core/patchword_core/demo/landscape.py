"""Composing a scene and drawing its backdrop, so that words go together as they do outdoors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.demo import things
from patchword_core.demo.canvas import HEIGHT, Painting, Scene, rectangle

SIZE = (480, 360)
_EVENING_LIGHT = np.array([1.0, 0.91, 0.9])
_SKIES = (
    ("#4f9fe6", "#86c3f2", "#c9e8fa"),
    ("#5aaee8", "#93d0f3", "#d3eff8"),
    ("#5b9be0", "#8fbff0", "#c4e0f8"),
)
_SUNSETS = (
    ("#c9557e", "#f07f6c", "#fba272"),
    ("#dd5f6c", "#f78c66", "#fca76e"),
    ("#b85a8c", "#ee7c7c", "#fca07e"),
)
_ROCKS = (("#66749b", "#94a3c0"), ("#6c7096", "#9c9fbe"), ("#5d7391", "#8fa6ba"))
_WATERS = (("#2aa3b8", "#0f6f9c"), ("#2b96bd", "#14619a"), ("#27a9b4", "#0e7896"))
_SANDS = (("#f6dfa6", "#e8c17e"), ("#f3d596", "#e3b36f"))
_GRASSES = (("#a3cf5f", "#5fa844"), ("#94ca5c", "#56a047"), ("#aed262", "#6cab40"))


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
    """Draw the scene that belongs to `seed`. `size` is (width, height) in pixels.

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
    _sky(canvas, horizon, evening=evening)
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
        _mountains(canvas, horizon)
    if canvas.chance(setting.balloon):
        things.balloon(canvas, places[2], uniform(84, 100), uniform(125, 155))


def _draw_ground(canvas: Painting, setting: _Setting, horizon: float, shore: float) -> None:
    grounds = {"sand": _sand, "grass": _grass, "lavender": _lavender}
    if setting.far == "water":
        _water(canvas, horizon)
    elif setting.far == setting.near == "grass":
        _grass(canvas, horizon, 12, shaded=True)
    else:
        grounds[setting.far](canvas, horizon, 12)
    if setting.near not in ("water", setting.far):
        grounds[setting.near](canvas, shore, 14)
    elif setting.near in ("grass", "sand"):
        grounds[setting.near](canvas, horizon + 34, 16)


def _draw_foreground(
    canvas: Painting, setting: _Setting, horizon: float, shore: float, places: list[float]
) -> None:
    uniform = canvas.rng.uniform
    waterside = setting.far == "water"
    land = shore + 22 if waterside else horizon + 52
    housed = canvas.chance(setting.house)
    if canvas.chance(setting.path):
        _gravel_path(canvas, land - 4 if housed else horizon + 14, places[0])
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


def _sky(canvas: Painting, horizon: float, *, evening: bool) -> None:
    word, palettes = ("sunset", _SUNSETS) if evening else ("sky", _SKIES)
    outline = rectangle(0, 0, canvas.width, horizon + 30)
    canvas.fill(word, [outline], *canvas.rng.choice(palettes))


def _mountains(canvas: Painting, horizon: float) -> None:
    rng = canvas.rng
    palette = rng.choice(_ROCKS)
    count = int(rng.integers(3, 5))
    places = (np.arange(count) + rng.uniform(0.2, 0.8, count)) * canvas.width / count
    heights = np.sort(rng.uniform(0.3, 0.72, count))[::-1] * horizon
    steps = np.linspace(0, 1, 7)
    for x, height in zip(rng.permutation(places), heights, strict=True):
        top, drop = horizon - height, height + 30
        rows = top + steps * drop
        left, right, spine = (
            np.column_stack([x + steps * slope * drop + rng.normal(0, 6, 7) * (steps > 0), rows])
            for slope in (-rng.uniform(1, 1.4), rng.uniform(1, 1.4), rng.uniform(-0.1, 0.35))
        )
        with canvas.shape("mountain", [np.vstack([left[::-1], right])], *palette) as brush:
            if height > 0.5 * horizon:
                across = x + np.linspace(-70, 70, 13)
                snowline = top + height * (0.22 + 0.05 * (-1) ** np.arange(13) * rng.random(13))
                cap = np.vstack([np.column_stack([across, snowline]), (x, top - 90)])
                brush.polygon(cap, "#eef2fa")
            brush.polygon(np.vstack([spine, right[::-1]]), "#252c5a40")


def _water(canvas: Painting, top: float) -> None:
    outline = rectangle(0, top, canvas.width, HEIGHT)
    with canvas.shape("water", [outline], *canvas.rng.choice(_WATERS)) as brush:
        starts, nearness = _strewn(canvas, 170, top)
        ends = starts + nearness * canvas.scatter(170, (10, 0), (42, 0))
        brush.strokes(starts, ends, 1.3, ("#ffffff55", "#0a4f8044", "#a5e6ee66"))


def _sand(canvas: Painting, top: float, swell: float) -> None:
    crest = _crest(canvas, top, swell)
    with canvas.shape("sand", [_below(canvas, crest)], *canvas.rng.choice(_SANDS)) as brush:
        for depth in range(14, int(HEIGHT - top), 17):
            ripple = crest + np.array([0, depth])
            ripple[:, 1] += 2.5 * np.sin(ripple[:, 0] / 21 + depth)
            brush.strokes(ripple[:-1], ripple[1:], 1.2, ("#c9955038",))
        brush.strokes(crest[:-1], crest[1:], 5, ("#fff4d6",))
        grains, nearness = _strewn(canvas, 150, top)
        brush.dabs(grains, nearness * 0.9, ("#c99c5c", "#fdf0cc"))


def _grass(canvas: Painting, top: float, swell: float, *, shaded: bool = False) -> None:
    outline = _below(canvas, _crest(canvas, top, swell))
    with canvas.shape("grass", [outline], *canvas.rng.choice(_GRASSES)) as brush:
        if shaded:
            brush.polygon(outline, "#2f7f5540")
        count = int(3.5 * (HEIGHT - top))
        tufts, nearness = _strewn(canvas, count, top - swell)
        for lean in (-3, 3):
            tips = tufts + nearness * canvas.scatter(count, (lean - 2, -10), (lean + 2, -5))
            brush.strokes(tufts, tips, 0.9, ("#478f3c", "#bfe07c", "#5aa343"))


def _lavender(canvas: Painting, top: float, swell: float) -> None:
    outline = _below(canvas, _crest(canvas, top, swell))
    vanishing = np.array([canvas.rng.uniform(0.25, 0.75) * canvas.width, top - 75])
    with canvas.shape("lavender", [outline], "#a98be0", "#7a52bf") as brush:
        for x in vanishing[0] + np.arange(-12, 13) * 84.0:
            brush.polygon(np.array([vanishing, (x - 9, HEIGHT), (x + 9, HEIGHT)]), "#45307f88")
        spikes, nearness = _strewn(canvas, int(7 * (HEIGHT - top)), top - swell)
        brush.dabs(spikes, nearness * (1.5, 3.4), ("#c7aef2", "#6a44b0", "#a582e3"))


def _gravel_path(canvas: Painting, top: float, x: float) -> None:
    """A path that starts at (x, top) and winds towards the viewer."""
    rng = canvas.rng
    along = np.linspace(0, 1, 40)
    rows = top + along * (HEIGHT - top)
    bend = rng.choice([-1, 1]) * rng.uniform(25, 50) * np.sin(along * rng.uniform(4, 6))
    middle = x + along * (canvas.width / 2 - x) * 0.7 + bend * np.sqrt(along)
    half = 9 + along**1.2 * rng.uniform(85, 115)
    left, right = np.column_stack([middle - half, rows]), np.column_stack([middle + half, rows])
    outline = np.vstack([left, right[::-1]])
    with canvas.shape("gravel path", [outline], "#c4bfb8", "#a5a09c") as brush:
        pebbles = canvas.scatter(1000, outline.min(axis=0), outline.max(axis=0))
        radii = _nearness(pebbles, top) * canvas.scatter(1000, (1.6, 1.1), (3.6, 2.2))
        brush.dabs(pebbles, radii, ("#85817f", "#dedad3", "#96918c", "#cdc8c0"))


def _crest(canvas: Painting, level: float, swell: float) -> Floats:
    """A rolling line that keeps within `swell` of `level`."""
    across = np.linspace(0, canvas.width, 60)
    long, short = canvas.rng.uniform(0, 2 * np.pi, 2)
    wave = 0.75 * np.sin(across / 95 + long) + 0.25 * np.sin(across / 43 + short)
    return np.column_stack([across, level + swell * wave])


def _below(canvas: Painting, crest: Floats) -> Floats:
    return np.vstack([crest, (canvas.width, HEIGHT), (0, HEIGHT)])


def _strewn(canvas: Painting, count: int, top: float) -> tuple[Floats, Floats]:
    points = canvas.scatter(count, (-10, top), (canvas.width, HEIGHT + 5))
    return points, _nearness(points, top)


def _nearness(points: Floats, top: float) -> Floats:
    """A column of sizes that grow towards the viewer."""
    return 0.45 + 0.65 * (points[:, 1:] - top) / (HEIGHT - top)
