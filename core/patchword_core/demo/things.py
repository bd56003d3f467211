"""What stands, floats or flies in a scene. Each is placed at (x, y) and is about `size` tall."""

import numpy as np
from numpy.typing import ArrayLike

from patchword_core.arrays import Floats
from patchword_core.demo.canvas import Painting, ellipse, rectangle
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL

_LEAVES = (("#2f8a52", "#14573c"), ("#3a8c48", "#1a5a36"))
_BALLOONS = (("#e6337f", "#ffd9e6"), ("#d92b8f", "#ffc9df"), ("#ec3a6e", "#ffe0d9"))


def sun(canvas: Painting, x: float, y: float, size: float) -> None:
    canvas.fill("sun", [ellipse(x, y, size / 2, size / 2)], "#fff08a", "#ffd83d")
    canvas.fill("sun", [ellipse(x, y, size * 0.42, size * 0.42)], "#ffe94f", "#ffd426")


def cloud(canvas: Painting, x: float, y: float, size: float) -> None:
    puffs = []
    for offset, radius in ((-1.1, 0.22), (-0.62, 0.37), (0, 0.54), (0.62, 0.39), (1.1, 0.24)):
        reach = radius * size * canvas.rng.uniform(0.88, 1.15)
        puffs.append(ellipse(x + offset * size, y - reach, reach * 1.2, reach))
    base = rectangle(x - 1.1 * size, y - 0.3 * size, x + 1.1 * size, y)
    canvas.fill("cloud", [*puffs, base], "#ffffff", "#fbfcff", "#e2eaf6")


def balloon(canvas: Painting, x: float, y: float, size: float) -> None:
    along = np.linspace(0, 1, 40)
    rows = -0.5 + 0.41 * (1 - np.cos(along * np.pi))
    taper = np.interp(rows, (-0.5, -0.1, 0.32), (1, 1, 0.72))
    girth = 0.38 * np.sin(along * np.pi) * taper + 0.07 * along**3

    def gore(left: float, right: float) -> Floats:
        sides = np.column_stack([girth * left, rows]), np.column_stack([girth * right, rows])[::-1]
        return _at(x, y, size, np.vstack(sides))

    ropes = [_at(x, y, size, rectangle(left, 0.3, left + 0.01, 0.42)) for left in (-0.06, 0.05)]
    basket = _at(x, y, size, [(-0.07, 0.4), (0.07, 0.4), (0.055, 0.5), (-0.055, 0.5)])
    canvas.fill("balloon", [*ropes, basket], "#6d4630", "#94623c")
    cloth, stripe = canvas.rng.choice(_BALLOONS)
    with canvas.shape("balloon", [gore(-1, 1)], cloth) as brush:
        for left, right in ((-0.82, -0.68), (-0.34, -0.14), (0.14, 0.34), (0.68, 0.82)):
            brush.polygon(gore(left, right), stripe)
        brush.polygon(gore(0.5, 1.1), "#50104026")


def tree(canvas: Painting, x: float, y: float, size: float) -> None:
    rng = canvas.rng
    trunk = [(-0.05, 0), (-0.028, -0.12), (-0.025, -0.5), (0.025, -0.5), (0.028, -0.12), (0.05, 0)]
    canvas.fill("tree", [_at(x, y, size, trunk)], "#3f2c22", "#6b4a32")
    if canvas.chance(0.35):
        tiers = ((-0.12, 0.33), (-0.32, 0.27), (-0.52, 0.2), (-0.7, 0.13))
        crown = [np.array([(-half, low), (0, low - 0.4), (half, low)]) for low, half in tiers]
    else:
        angles = np.linspace(0, 2 * np.pi, 8, endpoint=False) + rng.random()
        crown = [ellipse(0, -0.6, 0.28, 0.28)] + [
            ellipse(0.24 * np.cos(angle), 0.23 * np.sin(angle) - 0.6, radius, radius)
            for angle, radius in zip(angles, rng.uniform(0.13, 0.19, 8), strict=True)
        ]
    outlines = [_at(x, y, size, part) for part in crown]
    with canvas.shape("tree", outlines, *rng.choice(_LEAVES)) as brush:
        leaves = _at(x, y, size, canvas.scatter(240, (-0.43, -1.1), (0.43, -0.1)))
        radii = canvas.scatter(240, (2.5, 1.6), (4.5, 2.8))
        brush.dabs(leaves, radii, ("#58ac6277", "#0e463277"))


def brick_house(canvas: Painting, x: float, y: float, size: float) -> None:
    facing = canvas.rng.choice([-1, 1])

    def part(points: ArrayLike) -> Floats:
        return _at(x, y, size, np.asarray(points) * (facing, 1))

    gable = part([(-0.62, 0), (-0.62, -0.6), (-0.27, -0.98), (0.08, -0.6), (0.08, 0)])
    wing, chimney = part(rectangle(0, -0.6, 0.66, 0)), part(rectangle(0.22, -1.08, 0.35, -0.8))
    with canvas.shape("brick house", [gable, wing, chimney], "#c4573c", "#ad4733") as brush:
        courses = np.arange(-1.1, 0, 0.055)
        starts = np.column_stack([np.full_like(courses, -0.7), courses])
        brush.strokes(part(starts), part(starts * (-1, 1)), 0.7, ("#ecc3a8aa",))
        across = np.arange(-0.7, 0.7, 0.12) + 0.06 * (np.arange(len(courses))[:, None] % 2)
        joints = np.column_stack([across.ravel(), courses.repeat(across.shape[1])])
        brush.strokes(part(joints), part(joints + np.array([0, 0.055])), 0.7, ("#ecc3a8aa",))
        brush.polygon(part(rectangle(0.08, -0.6, 0.66, 0)), "#40101030")
        brush.polygon(part(rectangle(-0.37, -0.35, -0.17, 0)), "#f6e7d2")
        brush.polygon(part(rectangle(-0.35, -0.33, -0.19, 0)), "#58302a")
        for left, top in ((-0.34, -0.68), (0.17, -0.42), (0.43, -0.42)):
            brush.polygon(part(rectangle(left, top, left + 0.14, top + 0.18)), "#f6e7d2")
            for pane in (left + 0.015, left + 0.077):
                glass = rectangle(pane, top + 0.015, pane + 0.048, top + 0.165)
                brush.polygon(part(glass), "#47506b")
    roof = part([(-0.27, -1.01), (0.22, -0.97), (0.42, -0.95), (0.74, -0.55), (0.1, -0.55)])
    eave = part([(-0.27, -1.01), (-0.24, -0.96), (-0.65, -0.53), (-0.69, -0.56)])
    canvas.fill("brick house", [roof, eave], "#86362c", "#6e2b27")


def boat(canvas: Painting, x: float, y: float, size: float) -> None:
    facing = canvas.rng.choice([-1, 1])

    def part(points: ArrayLike) -> Floats:
        return _at(x, y, size, np.asarray(points) * (facing, 1))

    along = np.linspace(0, 1, 16)
    belly = 0.07 * np.sin(along * np.pi)
    mainsail = np.column_stack([-0.02 - 0.44 * along - belly, -1 + 0.78 * along])
    jib = np.column_stack([0.025 + 0.42 * along + belly, -0.9 + 0.68 * along])
    sails = [part(np.vstack([mainsail, (-0.02, -0.22)])), part(np.vstack([jib, (0.025, -0.22)]))]
    canvas.fill("boat", [part(rectangle(-0.012, -1.04, 0.012, -0.1))], "#4a3328")
    with canvas.shape("boat", sails, "#ff9a1f", "#f97c12") as brush:
        for top in (-0.62, -0.42):
            brush.polygon(part(rectangle(-0.6, top, 0.6, top + 0.035)), "#ffe6bf")
    hull = [(-0.52, -0.17), (0.6, -0.19), (0.5, -0.07), (0.38, 0), (-0.42, 0), (-0.49, -0.07)]
    with canvas.shape("boat", [part(hull)], "#e2660f", "#a8420e") as brush:
        brush.polygon(part(rectangle(-0.6, -0.2, 0.6, -0.145)), "#fff3df")


def tent(canvas: Painting, x: float, y: float, size: float) -> None:
    wall = _at(x, y, size, rectangle(-0.62, -0.42, 0.62, 0))
    roof = _at(x, y, size, [(-0.7, -0.4), (-0.2, -0.7), (0, -1), (0.2, -0.7), (0.7, -0.4)])
    with canvas.shape("tent", [wall, roof], "#f2101c", "#d90814") as brush:
        for left in np.arange(-0.6, 0.6, 0.22):
            stripe = [(left, 0), (left, -0.4), (0, -1), (left + 0.06, -0.4), (left + 0.06, 0)]
            brush.polygon(_at(x, y, size, stripe), "#ffe21f")
        brush.polygon(_at(x, y, size, [(-0.1, 0), (0, -0.34), (0.1, 0)]), "#8f0610")


def boulder(canvas: Painting, x: float, y: float, size: float) -> None:
    """Draw a boulder, which is none of the words."""
    angles = np.linspace(0, np.pi, 9)
    reach = canvas.rng.uniform(0.88, 1.08, (9, 1))
    outline = _at(x, y, size, reach * np.column_stack([0.75 * np.cos(angles), -np.sin(angles)]))
    with canvas.shape(BACKGROUND_LABEL, [outline], "#4a4a50", "#2b2b30") as brush:
        flecks = canvas.scatter(90, outline.min(axis=0), outline.max(axis=0))
        brush.dabs(flecks, canvas.scatter(90, (2, 1), (5, 2)), ("#66666c66", "#18181c66"))


def _at(x: float, y: float, size: float, points: ArrayLike) -> Floats:
    return np.asarray(np.multiply(points, size) + np.array([x, y]))
