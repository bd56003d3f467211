"""The editor's state: which tool is in hand, and what its keys and the mouse do."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from patchword.gui.commands.definitions import WORD_KEYS
from patchword.gui.editor.layer import EditLayer
from patchword.gui.editor.learning import BackgroundLearning
from patchword.gui.editor.objects import EditedObjects
from patchword.gui.editor.outline_files import OutlineFiles
from patchword.gui.editor.palette import WordPalette
from patchword.gui.editor.tools.box import BoxTool
from patchword.gui.editor.tools.brush import SIZES, Brush, Eraser
from patchword.gui.editor.tools.click import ClickTool
from patchword.gui.editor.tools.polygon import Polygon
from patchword.gui.editor.tools.regions import Fill, SelectRegions
from patchword.gui.editor.tools.tool import Tool
from patchword.gui.state.session import Session
from patchword.gui.viewer.canvas import Canvas
from patchword_core.library import PhotoObject
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL, Area
from patchword_core.phrasing import counted

_Type = QEvent.Type


class Editor(QObject):
    """The outline editor. With no `tool`, it only paints, and the canvas answers the mouse.

    The middle button, and a drag with Ctrl, always go to the canvas, which pans.
    """

    changed = Signal()
    tool_taken = Signal()

    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._session, self._canvas = session, canvas
        self.layer, self.words = layer, words = EditLayer(session, canvas), WordPalette(session)
        self.learning = BackgroundLearning(session, self._is_untouched)
        self.files = OutlineFiles(session, canvas)
        self.objects = EditedObjects(layer, self.learning)
        self.boxes = BoxTool(layer, words, self.objects)
        self.clicks, self.several = ClickTool(layer, words), SelectRegions(layer, words)
        self.tools: dict[str, Tool] = {
            "box": self.boxes,
            "click": self.clicks,
            "polygon": Polygon(layer, words),
            "brush": Brush(layer, words),
            "eraser": Eraser(layer, words),
            "fill": Fill(layer, words),
            "several": self.several,
        }
        self.tool: Tool | None = None
        self._pressed = Qt.MouseButton.NoButton
        self._file: str | None = None
        self._hidden = self._has_backbone = False
        canvas.installEventFilter(self)
        for tool in self.tools.values():
            tool.changed.connect(self._follow_tool)
        self.objects.changed.connect(self.changed)
        session.listing.current_changed.connect(self._interrupt)
        session.photo.changed.connect(self._follow_photo)
        session.photo.focus_changed.connect(self._update_layer)

    def handlers(self) -> dict[str, Callable[[], object]]:
        return {
            "tool_pointer": partial(self.take, None),
            **{f"tool_{name}": partial(self.take, tool) for name, tool in self.tools.items()},
            **{f"give_{key}": partial(self._give_numbered, key) for key in WORD_KEYS},
            "give": self._give_marked,
            "give_background": partial(self.give, BACKGROUND_LABEL),
            "give_typed": self.words.wanted.emit,
            "mark_up": partial(self.words.step, -1),
            "mark_down": partial(self.words.step, 1),
            "step_back": self.step_back,
            "remove": self._remove,
            "remove_proposed": lambda: self.objects.remove(self.objects.proposed),
            "merge": self._merge,
            "smaller": partial(self._resize, -1),
            "larger": partial(self._resize, 1),
            "accept_proposed": self._accept_proposed,
            "finish": self._finish,
            "reopen": lambda: self.layer.save("Reopen the photo", lambda e: e.reopen()),
            "read_outlines": self.files.choose,
            "instructive": self.learning.go_to_instructive,
        }

    def facts(self) -> dict[str, object]:
        """What holds in the editor now, in the terms of the commands' `needs`."""
        view, tool, proposed = self._session.photo.view, self.tool, self.objects.proposed
        regions = (s for s in view.segments if s.id not in view.renamed) if view else ()
        words = {each.word for each in regions if each.word}
        return {
            "outlining": tool is not None,
            "draft": tool is not None and tool.has_draft,
            "word-marked": self.words.label,
            "clicking": tool is self.clicks,
            "needs-download": tool is self.clicks and not self.clicks.available,
            "learning": self.learning.is_learning,
            "sized": isinstance(tool, Brush),
            "several": self.several.has_draft,
            "selection": self.several.has_draft or self.objects.selected,
            "proposed": proposed,
            "finished": view and view.finished,
            "guesses": proposed or (view and words - view.detected_words),
            "readable": view and not view.problem,
        }

    def take(self, tool: Tool | None) -> None:
        if tool is not self.tool:
            self._interrupt()
            self.tool = tool
            if tool is not None:
                self._session.photo.focus_word(None)
            self.clicks.set_in_use(tool is self.clicks)
            self.objects.select(None)
            self.set_has_backbone(self._has_backbone)
            self._follow_photo()
            self.tool_taken.emit()
        self._follow_tool()

    def set_has_backbone(self, is_here: bool) -> None:
        """Say whether lookalikes and a first model need no download."""
        self._has_backbone = is_here
        # Cover is of stuff, which has no others like it.
        is_of_things = self._session.tracker.goal != "cover"
        self.objects.set_finding(is_here and is_of_things and self.tool is not None)
        self.learning.set_active(self.tool is not None, is_here)

    def pick(self, one: PhotoObject) -> None:
        """Select an object to adjust, and bring it into view."""
        self.take(self.boxes)
        self.objects.select(one)
        x, y = one.corners.mean(axis=0) / one.frame[::-1]
        self._canvas.bring_into_view(QPointF(x, y))

    def set_hidden(self, hidden: bool) -> None:
        """Hide or show the regions. A draft stays visible."""
        self._hidden = hidden
        self._update_layer()

    def give(self, label: str | None) -> None:
        """Make this the word to paint with, and give it to the draft if there is one."""
        if label and self.tool is not None:
            self.words.mark(label)
            self.tool.name(self.words.label or label)

    def step_back(self) -> bool:
        """Takes back the draft's last step. False if there is no draft."""
        if self.tool is None or not self.tool.has_draft:
            return False
        self.tool.step_back()
        return True

    def escape(self) -> None:
        """Drops the draft or the stroke under way, or the selection, or else puts the tool down."""
        if self.tool is not None and (self.tool.has_draft or self._pressed):
            self._pressed = Qt.MouseButton.NoButton
            self.tool.clear()
        elif self.objects.selected:
            self.objects.select(None)
        else:
            self.take(None)

    def set_size(self, step: int) -> None:
        """Set the brush's or the eraser's size, as a position in `SIZES`."""
        if isinstance(self.tool, Brush):
            self.tool.size = SIZES[min(max(step, 0), len(SIZES) - 1)]
            self._follow_tool()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self.tool is None or not isinstance(event, QMouseEvent) or self.layer.view is None:
            return False
        point = self.layer.to_screen.inverted()[0].map(event.position())
        if event.type() == _Type.MouseMove:
            self.tool.move(point, event)
            return bool(self._pressed) or not event.buttons()
        if event.type() == _Type.MouseButtonRelease and event.button() == self._pressed:
            self._pressed = Qt.MouseButton.NoButton
            self.tool.release(point, event)
            return True
        pans = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        is_press = event.type() in (_Type.MouseButtonPress, _Type.MouseButtonDblClick)
        is_free = not (self._pressed or self.tool.has_draft)
        if is_press and is_free and event.button() == Qt.MouseButton.RightButton:
            if one := self.objects.at(point):
                self.objects.remove([one])
        elif is_press and event.button() & self.tool.buttons and not (pans or self._pressed):
            self._pressed = event.button()
            self._canvas.setFocus()
            self.tool.press(point, event)
        return bool(self._pressed)

    def paint(self, painter: QPainter) -> None:
        if self._canvas.layer_has_regions:
            self.layer.paint(painter)
        self.layer.pending.paint(painter)
        if self.tool is not None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.tool.paint(painter)

    def _give_numbered(self, key: int) -> None:
        self.give(self.words.keys.get(key))

    def _give_marked(self) -> None:
        if one := self.objects.selected:
            self.objects.accept(one)
        else:
            self.give(self.words.require())

    def _remove(self) -> None:
        if one := self.objects.selected:
            self.objects.remove([one])
        else:
            self.several.remove()

    def _merge(self) -> None:
        if label := self.words.require():
            self.several.name(label, merge=True)

    def _resize(self, step: int) -> None:
        if isinstance(self.tool, Brush):
            self.set_size(SIZES.index(self.tool.size) + step)

    def _accept_proposed(self) -> None:
        proposed, masks = self.objects.proposed, self._masks()
        view_for = self.clicks.encoder() if self.tool is self.clicks else None
        self.layer.save("Accept the proposals", lambda e: e.accept_all(proposed, masks(), view_for))

    def _finish(self) -> None:
        if self.tool is not None and self.tool.has_draft:
            self._session.said.emit("Name the outline first, or drop it with Esc.")
        elif self.layer.view is not None:
            self._interrupt()
            proposed, masks = self.objects.proposed, self._masks()
            self.layer.save("Finish the photo", lambda editing: editing.finish(proposed, masks()))
            session = self._session
            # Cover is measured on these photos, and neighbours are often alike.
            if session.tracker.goal == "cover" and session.model.path:
                self.learning.go_to_instructive()
            else:
                session.listing.go_to(session.listing.row + 1)

    def _masks(self) -> Callable[[], dict[PhotoObject, Area]]:
        """What gives a job SAM's masks of the proposals. Words that have only boxes keep them."""
        shaped = {one.word for one in self.objects.shown if not one.is_box}
        is_clicking, view_for = self.tool is self.clicks, self.clicks.encoder()
        wanted = [one for one in self.objects.proposed if is_clicking or one.word in shaped]
        if view_for is None or not wanted:
            return dict
        self._session.said.emit(f"Outlining {counted(len(wanted), 'object')}…")

        def work() -> dict[PhotoObject, Area]:
            # Slow to import, and so kept off the window's thread.
            from patchword_core.outlines.editing.sharpening import object_masks

            return object_masks(wanted, view_for)

        return work

    def _is_untouched(self) -> bool:
        view, tool = self.layer.view, self.tool
        busy = self._pressed or self._session.decisions.saving.busy or (tool and tool.has_draft)
        return not (busy or (view and view.drawn))

    def _interrupt(self) -> None:
        self._pressed = Qt.MouseButton.NoButton
        if self.tool is not None:
            self.tool.interrupt()

    def _follow_photo(self) -> None:
        photo = self._session.photo
        file = photo.view.file if photo.view and self.tool else None
        earlier, self._file = self._file, file
        if file and (file != earlier or self.words.label is None):
            self.words.rank(None)
        if file and file != earlier:
            # Word by word, each photo opens on a heat map, which would hide the outlines.
            photo.focus_word(None)
        self._update_layer()

    def _update_layer(self) -> None:
        photo, tool = self._session.photo, self.tool
        # The viewer paints objects itself, but has only the coarse map of other drawn outlines.
        drawn = photo.view.drawn if photo.view else ()
        is_exact = any(each.kind == "drawn" and not each.is_object for each in drawn)
        shown = bool(tool or is_exact) and not (self._hidden or photo.heat_word)
        self._canvas.set_layer(self.paint, has_regions=shown, has_names=tool is not None)
        # Even hidden regions are rendered for a tool, which finds by them what it points at.
        self.layer.show(
            shown or tool is not None,
            by_segment=tool.by_segment if tool else photo.by_segment,
            by_pixel=tool is not None and tool.by_pixel,
            named=tool is not None,
        )

    def _follow_tool(self) -> None:
        self._canvas.set_resting_cursor(self.tool.cursor() if self.tool else None)
        self.changed.emit()
