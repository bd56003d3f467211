"""The table of keys, and the About box."""

from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from patchword.gui.commands.definitions import COMMANDS, RANKS
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.layouts import hbox, vbox
from patchword.gui.widgets.prompts import show_info
from patchword.gui.widgets.text import Label, native_keys

# fmt: off
_COLUMNS: tuple[dict[str, tuple[str, ...]], ...] = (
    {
        "Moving around": ("view_grid", "view_photo", "view_word", "view_tree", "open_photo", "back",
                          "previous", "next", "find", "similar", "stacks", "open_stack", "zoom_in",
                          "zoom_out", "fit"),
        "Folder and model": ("open", "refresh", "train", "update", "export", "keywords"),
    },
    {
        "Reviewing a photo": ("accept", "reject", "clear", "accept_all", "word_up", "word_down",
                              "add_word", "next_region", "rank_1", "rename", "background", "heat",
                              "overlay", "segments", "undo", "redo"),
        "Review by burst": ("species_1", "nothing_here", "accept_bursts_in_view", "count_more",
                            "count_fewer"),
        "Word by word": ("accept_in_view", "next_word"),
    },
    {
        "Outlining": ("tool_box", "tool_click", "tool_polygon", "tool_brush", "tool_eraser",
                      "tool_fill", "tool_several", "tool_pointer", "give", "give_background",
                      "step_back", "smaller", "larger", "merge", "accept_proposed",
                      "remove_proposed", "finish", "instructive"),
        "Teaching a word": ("new_word", "find_more", "decide_page"),
    },
)
# fmt: on


class KeysDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__("Keys", "", parent)
        columns = (vbox(_table(sections), (None, 0)) for sections in _COLUMNS)
        self.body.addLayout(hbox(*columns, spacing=36))


def _table(sections: dict[str, tuple[str, ...]]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(20)
    grid.setVerticalSpacing(4)
    for title, names in sections.items():
        heading = Label(title, role="heading")
        heading.setContentsMargins(0, 10, 0, 2)
        grid.addWidget(heading, grid.rowCount(), 0, 1, 2)
        for name in names:
            what, keys = COMMANDS[name].title, " or ".join(map(native_keys, COMMANDS[name].keys))
            if name == "rank_1":
                what, keys = "Name the region with a ranked word", f"{RANKS[0]} to {RANKS[-1]}"
            elif name == "species_1":
                keys = f"1 to 0, then {native_keys('Shift+Q')}…"
            row = grid.rowCount()
            grid.addWidget(Label(what), row, 0)
            grid.addWidget(Label(keys, role="muted"), row, 1, Qt.AlignmentFlag.AlignRight)
    return grid


def show_about(parent: QWidget) -> None:
    show_info(
        parent,
        "About Patchword",
        f"Patchword {version('patchword')}\n\n"
        "Learns your own words from captioned photos, then finds them in the rest and shows "
        "where they are. Your photos never leave this computer.\n\n"
        "MIT licence. Built with Qt for Python, under the LGPL.",
    )
