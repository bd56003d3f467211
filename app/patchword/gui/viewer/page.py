"""The current photo above a film strip."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QPointF, QSize
from PySide6.QtGui import QHideEvent, QImage, QShowEvent
from PySide6.QtWidgets import QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.editor.editor import Editor
from patchword.gui.editor.panel import ToolStrip
from patchword.gui.jobs.job import Job
from patchword.gui.library.grid import FilmStrip
from patchword.gui.state.session import Session
from patchword.gui.viewer.canvas import Canvas
from patchword.gui.viewer.objects import ObjectShapes
from patchword.gui.viewer.overlay import Overlay, gives_way, heat_styles, word_styles
from patchword.gui.viewer.segments import SegmentShapes, trace_segments
from patchword.gui.widgets.frame_slider import FrameSlider
from patchword.gui.widgets.layouts import hbox, vbox
from patchword.gui.widgets.painting import brightened, to_image
from patchword_core.folder.thumbnails import display_image
from patchword_core.library import PhotoObject, PhotoView

_SCREEN_SIDE = 2560
_DETAIL_SIDE = 6400


@dataclass(frozen=True)
class _Decoded:
    image: QImage
    full_size: QSize
    frame_time: float | None


def _decode(path: Path, side: int, frame_time: float | None, brightness: float) -> _Decoded:
    loaded = display_image(path, side, frame_time)
    image = brightened(to_image(loaded.pixels), brightness)
    return _Decoded(image, QSize(loaded.width, loaded.height), loaded.frame_time)


class ViewerPage(QWidget):
    """The page for one photo: its thumbnail at once, then the photo, and detail when zoomed."""

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self.canvas = Canvas()
        self.editor = Editor(session, self.canvas)
        self.frames, self.strip = FrameSlider(), FilmStrip(session)
        self._session, self._thumbnails = session, session.thumbnails
        self._decoding, self._tracing, self._identifying = Job(self), Job(self), Job(self)
        self._path: Path | None = None
        self._best_frame: float | None = None
        self._side = 0
        self._traced: tuple[tuple[int, ...], bytes] | None = None
        self._segments: SegmentShapes | None = None
        self._shaping = Job(self)
        self._shaped: tuple[str, list[PhotoObject]] = "", []
        self._objects: ObjectShapes | None = None
        self._overlay_shown = True
        self.tool_strip = ToolStrip(self.editor, actions)
        beside = hbox(self.tool_strip, (self.canvas, 1), spacing=0)
        vbox((beside, 1), self.frames, self.strip, on=self, margins=0, spacing=0)
        self.setFocusProxy(self.canvas)
        self._decoding.failed.connect(self.canvas.show_problem)
        self._decoding.ended.connect(self._add_detail)
        self.frames.moved.connect(self._show_frame)
        session.burst_pictures.brightened.connect(self._show_frame)
        self.canvas.zoomed.connect(self._add_detail)
        self.canvas.segment_clicked.connect(session.photo.select_segment)
        self.canvas.object_clicked.connect(session.photo.select_object)
        session.photo.changed.connect(self._follow_photo)
        session.photo.focus_changed.connect(self._follow_photo)
        self.editor.tool_taken.connect(self._follow_photo)
        self.editor.objects.changed.connect(self._follow_photo)

    def set_overlay_shown(self, shown: bool) -> None:
        self._overlay_shown = shown
        self.editor.set_hidden(not shown)
        self._paint_overlay()

    def step_segment(self, step: int) -> None:
        photo = self._session.photo
        photo.step_segment(step)
        if self._segments is not None and photo.segment is not None:
            x, y = self._segments.shapes[photo.segment].anchors[0].tolist()
            self.canvas.bring_into_view(QPointF(x, y))

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_photo()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._decoding.drop()
            self._path = None

    def _follow_photo(self) -> None:
        library, view = self._session.folder.library, self._session.photo.view
        if not self.isVisible() or library is None or view is None:
            return
        if (library.path(view.file), view.frame_time) != (self._path, self._best_frame):
            self._open(library.path(view.file), view)
        segment_map = view.segment_map
        self._shape_objects(view)
        has_none = all(gives_way(view, each) for each in view.segments)
        if (self.editor.tool is not None or has_none) and self._session.photo.heat_word is None:
            # The editor paints the regions itself, and tracing would slow the next stroke.
            self._tracing.drop()
            self._traced = self._segments = None
        elif (traced := (segment_map.shape, segment_map.tobytes())) != self._traced:
            self._traced, self._segments = traced, None
            self._tracing.run(lambda _: trace_segments(segment_map), self._take_segments)
        self._paint_overlay()

    def _open(self, path: Path, view: PhotoView) -> None:
        self._path, self._best_frame = path, view.frame_time
        self.frames.show_photo(path, view.frame_time)
        preview = self._thumbnails.image(view.file)
        known = QSize(view.width, view.height) if view.width and view.height else preview.size()
        self.canvas.show_image(preview, known)
        self._decode(path, _SCREEN_SIDE)
        self.canvas.fit()
        self._session.annotate_current_first()

    def _decode(self, path: Path, side: int) -> None:
        self._side, frame_time = side, self.frames.frame_time
        brightness = self._session.burst_pictures.brightness
        self._decoding.run(
            lambda _: _decode(path, side, frame_time, brightness), self._show_decoded
        )

    def _show_frame(self) -> None:
        if self._path is not None:
            self._decode(self._path, _SCREEN_SIDE)
            self._paint_overlay()

    def _show_decoded(self, decoded: _Decoded) -> None:
        self.canvas.show_image(decoded.image, decoded.full_size)
        self.frames.note_shown(decoded.frame_time)
        folder, view = self._session.folder, self._session.photo.view
        library = folder.library
        # Another program has changed the file since the folder was read.
        if view and view.width not in (None, decoded.full_size.width()) and library:
            file = view.file
            self._identifying.run(lambda _: library.identify(file), lambda _: folder.refresh())

    def _add_detail(self) -> None:
        if self._path is None or self._side == _DETAIL_SIDE or self._decoding.busy:
            return
        camera, held = self.canvas.camera, self.canvas.image.width()
        if 0 < held < min(camera.frame.width() * self.devicePixelRatioF(), camera.photo.width()):
            self._decode(self._path, _DETAIL_SIDE)

    def _strays(self, view: PhotoView) -> set[str]:
        """The words that are not shown on a survey's photo, as they would contradict the panel."""
        if not self._session.tracker.is_survey:
            return set()
        return {*view.shares, *view.detected_words} - {one.word for one in view.words}

    def _shape_objects(self, view: PhotoView) -> None:
        every, tool = self.editor.objects.shown, self.editor.tool
        by_pixel = tool is not None and tool.by_pixel
        wanted = [one for one in every if one.is_guess or one.is_box or not by_pixel]
        strays = self._strays(view) if tool is None else set()
        wanted = [one for one in wanted if not (one.is_guess and one.word in strays)]
        if (view.file, wanted) == self._shaped:
            return
        self._shaping.drop()
        if view.file != self._shaped[0] or not wanted:
            self._objects = None
        self._shaped = view.file, wanted
        colours = {word: self._session.folder.colour(word) for word in {one.word for one in wanted}}
        if wanted:
            self._shaping.run(lambda _: ObjectShapes(wanted, colours, every), self._take_objects)

    def _take_objects(self, objects: ObjectShapes) -> None:
        self._objects = objects
        self._paint_overlay()

    def _take_segments(self, segments: SegmentShapes) -> None:
        self._segments = segments
        self._paint_overlay()

    def _paint_overlay(self) -> None:
        photo, segments = self._session.photo, self._segments
        # A clip's regions and objects fit only its best frame.
        view = photo.view if self.frames.is_on_best else None
        if not self.isVisible():
            return
        are_shown = view is not None and self._overlay_shown and photo.heat_word is None
        self.canvas.show_objects(self._objects if are_shown else None, photo.object)
        if view is None or segments is None or not segments.shapes or not self._overlay_shown:
            self.canvas.show_overlay(None, None)
            return
        if (word := photo.heat_word) is not None:
            overlay = Overlay(segments, heat_styles(view, word), word)
        else:
            overlay = Overlay(
                segments, word_styles(view, self._session.folder.colour, self._strays(view))
            )
        self.canvas.show_overlay(overlay, photo.segment)
