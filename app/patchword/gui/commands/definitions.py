"""Everything that the user can ask of the window, as records."""

from dataclasses import dataclass
from typing import Literal

from patchword.gui.guide.goals import GOALS

PageName = Literal["grid", "photo", "word", "tree"]
PAGES: tuple[PageName, ...] = ("grid", "photo", "word", "tree")
# Where a button stands in the row above the photos. A step decides nothing. The next two decide
# the selection or refuse a page, and the last accepts what is on show and goes on.
Place = Literal["step", "accept", "reject", "page"]


@dataclass(frozen=True)
class Command:
    """One thing that the user can ask of the window.

    `needs` names the facts that must hold for it, and `short` is its text on a button.
    Only a command that `repeats` runs again while its key is held: a decision never does.
    """

    text: str
    needs: str = ""
    keys: tuple[str, ...] = ()
    icon: str = ""
    short: str = ""
    hint: str = ""
    checkable: bool = False
    repeats: bool = False
    place: Place = "step"

    @property
    def title(self) -> str:
        return self.text.replace("&", "").rstrip("…")


RANKS = range(1, 6)
WORD_KEYS = range(1, 10)
# Nearly every plain letter has a command already.
SPECIES_KEYS = (*"1234567890", *(f"Shift+{letter}" for letter in "QWERTYUIOPASDFGHJKL"))

# fmt: off
COMMANDS = {
    "open": Command("&Open a folder…", "", ("Ctrl+O",), "open"),
    "refresh": Command("&Look for new photos", "folder idle", ("F5",)),
    "download": Command("&Download online photos…", "online idle"),
    "close": Command("&Close the folder", "folder", ("Ctrl+W",)),
    "reveal": Command("Show in the &file manager", "photo"),
    "export": Command("&Export…", "words", ("Ctrl+E",), "export",
                      hint="Save words and regions as a table, masks or a data set"),
    "keywords": Command("Write &keywords…", "words", ("Ctrl+K",), "keywords",
                        hint="Write accepted words as XMP, for Lightroom, darktable or digiKam"),
    "save_work": Command("&Save work…", "folder", (), "save",
                         hint="One file with this folder's decisions, words, settings and model"),
    "load_work": Command("Lo&ad work…", "folder idle"),
    "forget_deleted": Command("Clear &deleted photos…", "folder idle"),
    "forget_suggested": Command("Clear &general suggestions…", "folder idle"),
    "preferences": Command("&Preferences…", "", ("Ctrl+,",), "settings"),
    "quit": Command("&Quit", "", ("Ctrl+Q",)),

    "undo": Command("&Undo", "undo", ("Ctrl+Z",), "undo"),
    "redo": Command("&Redo", "redo", ("Ctrl+Shift+Z", "Ctrl+Y"), "redo"),
    "find": Command("&Search", "folder", ("Ctrl+F",), "search"),
    "tidy": Command("&Tidy up the words…", "words",
                    hint="Find likely duplicates and wrong captions"),
    "show_all": Command("Show all &photos", "folder", (), "grid"),
    "similar": Command("Find si&milar", "photo", ("Ctrl+Shift+F",), "search",
                       hint="Photos like the selected ones, or like the selected region"),
    "select_all": Command("Select &all", "thumbnails photo", ("Ctrl+A",)),

    "view_grid": Command("&Library", "folder", ("G",), "grid", checkable=True),
    "view_photo": Command("&Photo", "photo", ("P",), "photo", checkable=True),
    "view_word": Command("&Word by word", "some-word", ("W",), "review", checkable=True,
                         hint="Accept or reject one word for many photos at once"),
    "view_tree": Command("Label &tree", "folder", ("L",), "tree", checkable=True),
    "stacks": Command("Stac&ks", "photos", ("Ctrl+G",), "stack", checkable=True,
                      hint="Fold bursts and near-copies into one tile, and decide them as one"),
    "open_stack": Command("Open or fol&d the stack", "thumbnails stack", ("S",), "stack"),
    "open_photo": Command("Open the photo", "grid photo", ("Return",)),
    "back": Command("&Back", "folder", ("Esc",), "back"),
    "previous": Command("Pre&vious photo", "photo", ("Left", "A"), "previous", repeats=True),
    "next": Command("&Next photo", "photo", ("Right", "D"), "next", repeats=True),
    "zoom_in": Command("Zoom &in", "zoomable", ("Ctrl++", "Ctrl+="), "zoom-in", repeats=True),
    "zoom_out": Command("Zoom &out", "zoomable", ("Ctrl+-",), "zoom-out", repeats=True),
    "fit": Command("&Reset the zoom", "zoomable", ("Ctrl+0",), "fit"),
    "overlay": Command("&Hide the regions", "viewer", ("H",), "overlay", checkable=True),
    "heat": Command("Heat &map of the word", "viewer regions", ("M",), "heat", checkable=True),
    "segments": Command("Show the &segments", "viewer regions", ("S",), checkable=True,
                        hint="The pieces that the regions are made of, to name one at a time"),
    "counts": Command("C&ounts…", "words", (), hint="Each folder's photos, counted by word"),
    "events": Command("Independent e&vents…", "words", (), "date", short="Events…",
                      hint="Each visit of a species to a site, with how many were seen at once"),
    "cover": Command("&Cover…", "words", (), hint="Each word's share, by subfolder and by photo"),

    "accept": Command("&Accept", "deciding photo", ("Return",), "accept", place="accept",
                      hint="Accept the word for the selected photos, or the marked word or region"),
    "reject": Command("&Reject", "deciding photo", ("Del", "Backspace"), "reject", place="reject",
                      hint="Reject the word for the selected photos, or the marked word or region"),
    "clear": Command("Take the decision &back", "viewer", ("U",)),
    "accept_all": Command("Accept and &go on", "whole photo", ("Space",), place="page",
                          hint="Accept all the words of this photo or burst, and go to the next"),
    "nothing_here": Command("N&othing here", "inspector photo", ("X",), "empty", place="reject",
                            hint="The selected photos show none of your words"),
    "add_word": Command("A&dd a word", "inspector photo", ("T",), "add"),
    "word_up": Command("Mark the word above", "viewer", ("Up",), repeats=True),
    "word_down": Command("Mark the word below", "viewer", ("Down",), repeats=True),
    "next_region": Command("&Next region", "viewer regions", ("Tab",)),
    "previous_region": Command("&Previous region", "viewer regions", ("Shift+Tab",)),
    "rename": Command("Rena&me the region", "viewer regions", ("R", "F2"), "rename"),
    "background": Command("The region is ba&ckground", "viewer region", ("0",), place="reject",
                          short="Background", hint="It shows none of your words"),
    **{
        f"rank_{rank}": Command(f"Name the region with word {rank}", "viewer region", (str(rank),))
        for rank in RANKS
    },
    "accept_in_view": Command("Accept those in view", "suggestions photo", ("Space",), place="page",
                              hint="Then the next ones come, and after them the next word"),
    "review_rare": Command("Review the rare words…", "folder",
                           hint="The words that have only a few suggestions, on one sheet"),
    "show_new": Command("Show them", "folder", hint="Find words for the new photos"),
    "accept_sure": Command("Accept the sure", "grid", place="page",
                           hint="Measured on held-out photos, and by your earlier decisions"),
    "check_doubtful": Command("Check the doubtful…", "grid"),
    "finish_new": Command("Done with these", "grid", place="reject",
                          hint="Take these off the list of new photos, and write nothing"),
    "review_bursts": Command("Review by burst", "photos",
                             hint="A tile for each burst or clip, and a key for each species"),
    **{f"species_{key}": Command("Give the burst a species", "bursts photo", (key,))
       for key in SPECIES_KEYS},
    "accept_bursts_in_view": Command("Accept the bursts in view", "bursts grid photo",
                                     ("Shift+Space",), short="Accept those in view", place="page"),
    "count_more": Command("Count one more", "bursts photo", ("+", "=")),
    "count_fewer": Command("Count one fewer", "bursts photo", ("-",)),
    "empty_in_view": Command("These are empty", "grid photo", place="reject",
                             hint="Say that nothing is in the photos in view"),
    "review_empty": Command("Look through them", "folder"),
    "next_word": Command("Next word", "by-word", ("N",)),
    "new_word": Command("N&ew word from this photo…", "photo", ("Ctrl+N",), "add",
                        short="New word…", hint="Name something, and find its other photos"),
    "find_more": Command("Find more", "by-word", ("F",),
                         hint="The likeliest photos for this word, suggested or not"),
    "decide_page": Command("Accept the picked, reject the rest", "paged picked", ("Shift+Return",),
                           short="Pick some first", place="page"),
    "reject_page": Command("None of these", "paged photo unpicked", place="reject",
                           hint="Reject the word for every photo on this page"),
    "next_page": Command("Rank again", "paged", (), "retrain",
                         hint="A new page, by all your decisions so far"),

    "spot_check": Command("&Spot check", "annotated idle", (), "quality",
                          hint="Review a random sample, to measure the suggestions in this folder"),

    "tool_pointer": Command("&Look and review", "viewer tools", ("V",), "pointer", checkable=True),
    "tool_box": Command("Bo&x, and adjust", "viewer tools", ("N",), "box", checkable=True,
                        hint="Draw boxes, or click any object to move it and its corners"),
    "tool_click": Command("&Click to outline", "viewer tools", ("C",), "wand", checkable=True),
    "tool_brush": Command("&Brush", "viewer tools", ("B",), "brush", checkable=True),
    "tool_eraser": Command("&Eraser", "viewer tools", ("E",), "eraser", checkable=True),
    "tool_polygon": Command("P&olygon", "viewer tools", ("O",), "polygon", checkable=True),
    "tool_fill": Command("&Fill a segment", "viewer tools", ("F",), "fill", checkable=True),
    "tool_several": Command("&Select several regions", "viewer tools", ("K",), "several",
                            checkable=True),
    "give": Command("Give the marked word", "outlining", ("Return", "Space")),
    **{f"give_{key}": Command(f"Give word {key}", "outlining", (str(key),)) for key in WORD_KEYS},
    "give_background": Command("Give the background", "outlining", ("0",)),
    "give_typed": Command("Type a word", "outlining", ("T", "R", "F2")),
    "mark_up": Command("Mark the word above", "outlining", ("Up",), repeats=True),
    "mark_down": Command("Mark the word below", "outlining", ("Down",), repeats=True),
    "step_back": Command("Take back a click or corner", "outlining draft", ("Backspace",)),
    "smaller": Command("Sm&aller brush", "outlining sized", ("[", "-"), repeats=True),
    "larger": Command("Lar&ger brush", "outlining sized", ("]", "+", "="), repeats=True),
    "merge": Command("&Merge the selected regions", "outlining several", ("J",)),
    "remove": Command("&Remove the selection", "outlining selection", ("Del",)),
    "accept_proposed": Command("Accept the &proposals", "viewer tools guesses", ("Shift+Return",),
                               short="Accept", hint="Make all that is dashed yours, and stay here"),
    "remove_proposed": Command("Remo&ve the proposed objects", "viewer tools proposed",
                               ("Shift+Del",)),
    "finish": Command("F&inish and go on", "viewer readable tools", ("Ctrl+Return",), "finished",
                      short="Accept and finish", place="page",
                      hint="Accept the proposed objects, make the rest background, and go on"),
    "start_outlining": Command("Start &outlining", "photo"),
    "read_outlines": Command("Read outlines from a &file…", "photos", (), "open",
                             hint="COCO, labelme, VOC, or the labels.txt of a folder of masks"),
    "reopen": Command("&Not finished after all", "viewer finished", (), "undo"),
    "instructive": Command("Go to a photo that would &teach most", "viewer tools model", ("I",),
                           "next"),

    "update": Command("&Update words", "photos idle", ("Ctrl+R",), "annotate",
                      hint="Look at new photos, and learn from your work when there is enough"),
    "update_options": Command("Other &ways to update…", "photos idle",
                              hint="Suggest words of your own choosing, or learn now"),
    "train": Command("&Train from a folder…", "", ("Ctrl+T",), "train",
                     hint="Train a model from a folder of captioned photos"),
    "choose_model": Command("&Choose a model…", "", (), "model"),
    "check_regions": Command("Check the &regions…", "words model idle", (), "quality",
                             hint="Two minutes of questions that teach the model where words are"),
    "quality": Command("&Quality of the model…", "model", (), "quality"),

    "manual": Command("&Manual", "", (), "info"),
    "keys": Command("&Keys", "", ("F1",), "help"),
    "demo": Command("Try the &demo", "idle", (), "demo"),
    "tutorial": Command("The demo's next step", "folder"),
    **{f"job_{key}": Command(goal.title, "folder", hint=goal.explanation)
       for key, goal in GOALS.items()},
    "skip": Command("Skip", "folder", hint="Skip this step. The job's menu brings it back"),
    "check_catalog": Command("&Check the catalog", "idle"),
    "about": Command("&About Patchword", "", (), "info"),
}

# "" is a separator. The window lists the recent folders, the models and the tables itself.
MENUS = {
    "&File": ("open", "recent", "refresh", "download", "close", "",
              "keywords", "own tables", "export", "", "save_work", "load_work", "",
              "preferences", "quit"),
    "&Edit": ("undo", "redo", "", "accept", "reject", "clear", "add_word", "nothing_here", "",
              "select_all", "find", "similar"),
    "&View": ("view_grid", "view_photo", "view_word", "view_tree", "", "zoom_in", "zoom_out", "fit",
              "", "overlay", "heat"),
    "&Words": ("update", "update_options", "train", "models", "", "quality", "spot_check", "",
               "new_word", "tidy"),
    "&Outline": ("accept_proposed", "remove_proposed", "merge", "", "finish", "reopen",
                 "instructive"),
    "&Advanced": ("start_outlining", "read_outlines", "check_regions", "segments", "",
                  "other tables", "", "forget_deleted", "forget_suggested", "check_catalog"),
    "&Help": ("manual", "keys", "demo", "", "about"),
}
# fmt: on
