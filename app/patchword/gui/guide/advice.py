"""One step to suggest."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Advice:
    """A sentence or two, and the command that acts on them, if there is one.

    The button reads `label`, or else the command's own text. A step that has another behind it can
    be skipped, and `skipped_as` is the name by which that is remembered.
    """

    text: str
    command: str = ""
    label: str = ""
    skipped_as: str = ""
