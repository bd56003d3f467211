"""A stand-in for SAM, for tests of what stands around it."""

import threading

import numpy as np
from PIL import Image


class ColourSam:
    """Takes the pixels that have the colour under a click. Encodes once `gate` is open."""

    def __init__(self):
        self.gate, self.boxes = threading.Event(), []
        self.gate.set()

    def encode(self, pixels, box):
        assert self.gate.wait(30)
        self.boxes.append(box)
        return np.asarray(Image.fromarray(pixels).resize((256, 256), box=box), float)

    def decode(self, colours, points, earlier):
        inside = np.zeros((256, 256), bool)
        if points[-1].role == 3:
            (left, top, _), (right, bottom, _) = points[-2:]
            points = [((left + right) / 2, (top + bottom) / 2, 1), *points[:-2]]
        for x, y, role in points:
            alike = np.abs(colours - colours[int(y * 256), int(x * 256)]).sum(axis=2) < 120
            inside = inside | alike if role else inside & ~alike
        return np.tile(np.where(inside, 9, -9).astype(np.float32), (4, 1, 1)), np.ones(4, "f")
