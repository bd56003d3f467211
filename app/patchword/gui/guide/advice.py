"""One step to suggest."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Advice:
    """A sentence or two, and the command that acts on them, if there is one.

    The button reads `label`, or else the command's own text. A step is `skippable` if another
    waits behind it.
    """

    text: str
    command: str = ""
    label: str = ""
    skippable: bool = False
