"""What the user says about an object, in pixels of the upright photo at its full size."""

from typing import NamedTuple


class Click(NamedTuple):
    """A point on the object or off it. The middle of the top left pixel is (0.5, 0.5)."""

    x: float
    y: float
    inside: bool = True


class Box(NamedTuple):
    """A rectangle around an object, or the part of a photo that is in view."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def sized(cls, x: float, y: float, width: float, height: float) -> "Box":
        return cls(x, y, x + width, y + height)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def holds(self, other: "Prompt") -> bool:
        left, top, right, bottom = other if isinstance(other, Box) else other[:2] * 2
        return (
            self.left <= left and self.top <= top and right <= self.right and bottom <= self.bottom
        )

    def within(self, other: "Box") -> "Box":
        """The part of the box that lies in `other`. With none, a side is not positive."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))


Prompt = Click | Box
