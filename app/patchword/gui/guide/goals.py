"""The goals, as the welcome screen and the bar name them."""

from typing import NamedTuple

from patchword.gui.state.journey import Goal


class GoalText(NamedTuple):
    name: str
    title: str
    explanation: str
    icon: str


GOALS: dict[Goal, GoalText] = {
    "keywords": GoalText(
        "Keywords",
        "Keyword an archive",
        "Learn your keywords, tidy them, and add them to the other photos.",
        "keywords",
    ),
    "counts": GoalText(
        "Counts",
        "Count by site",
        "Species in each folder, from bursts with many empty frames.",
        "quality",
    ),
    "cover": GoalText(
        "Cover",
        "Measure cover",
        "How much of each photo and folder is coral, canopy or crop.",
        "overlay",
    ),
    "data-set": GoalText(
        "Data set",
        "Build a data set",
        "From tags and a few outlines to exact masks, YOLO or COCO.",
        "polygon",
    ),
}
