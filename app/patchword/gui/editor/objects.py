"""The open photo's objects in the editor: the user's, the model's, and lookalikes."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QPointF, Signal

from patchword.gui.editor.layer import EditLayer
from patchword.gui.editor.learning import BackgroundLearning
from patchword.gui.jobs.job import Job
from patchword_core.folder.stamps import Stamp, stamp_of
from patchword_core.library import PhotoObject, PhotoView
from patchword_core.outlines.editing.offers import Offers, updated_offers
from patchword_core.outlines.editing.prompts import Box
from patchword_core.outlines.geometry.areas import SAME_OBJECT, box_ious
from patchword_core.outlines.geometry.outline import Outline
from patchword_core.phrasing import counted
from patchword_core.places import Places

if TYPE_CHECKING:
    from patchword_core.outlines.editing.similar import SimilarObjects


class EditedObjects(QObject):
    """The objects that are `shown`, and the `selected` one.

    While it is finding, there are `offers`: at first the model's doubtful objects, and then
    lookalikes of the words that the user outlines, the latest word first.
    """

    changed = Signal()

    def __init__(self, layer: EditLayer, learning: BackgroundLearning) -> None:
        super().__init__(layer)
        self.shown: list[PhotoObject] = []
        self.selected: PhotoObject | None = None
        self.offers: Mapping[str, Offers] = {}
        self._layer, self._session, self._learning = layer, layer.session, learning
        self._view: PhotoView | None = None
        self._selected_box: tuple[float, ...] = ()
        self._words: list[str] = []
        self._is_finding = False
        # So that undoing an edit brings back the offers that it answered.
        self._earlier: dict[tuple[Outline, ...], Mapping[str, Offers]] = {}
        self._finding = Job(self)
        self._finding.failed.connect(self._session.said)
        self._session.photo.changed.connect(self._follow_photo)
        learning.changed.connect(self._follow_learning)

    @property
    def proposed(self) -> list[PhotoObject]:
        return [one for one in self.shown if one.is_guess]

    def at(self, point: QPointF) -> PhotoObject | None:
        shapes = self._layer.canvas.objects
        return one if shapes and (one := shapes.at(point)) in self.shown else None

    def select(self, one: PhotoObject | None, moving_to: Box | None = None) -> None:
        self.selected, self._selected_box = one, one.box if one else ()
        if moving_to is not None:
            self._selected_box = *moving_to[:2], moving_to.width, moving_to.height
        self.changed.emit()

    def accept(self, one: PhotoObject) -> None:
        self._layer.save(f"Accept “{one.word}”", lambda editing: editing.accept_objects([one]))
        self.select(None)

    def rename(self, word: str | None) -> None:
        """Give the selected object a word. To call it background is to remove it."""
        if (one := self.selected) and word:
            self._layer.save(f"Name an object “{word}”", lambda e: e.rename_object(one, word))
            self.select(None)
        elif one:
            self.remove([one])

    def remove(self, some: list[PhotoObject]) -> None:
        if some:
            what = counted(len(some), "object") if some[1:] else f"“{some[0].word}”"
            self._layer.save(f"Remove {what}", lambda editing: editing.reject_objects(some))
            self.select(None)

    def set_finding(self, is_finding: bool) -> None:
        if is_finding != self._is_finding:
            self._is_finding = is_finding
            self._drop_offers()
            self._follow_learning()
            self._show()

    def set_count(self, count: int) -> None:
        """Propose so many lookalikes of the latest word."""
        if word := next(iter(self.offers), None):
            self._finding.drop()
            self._take({**self.offers, word: self.offers[word].with_count(count)})

    def _follow_photo(self) -> None:
        earlier, self._view = self._view, (view := self._session.photo.view)
        if view is None or earlier is None or view.file != earlier.file:
            self._selected_box = ()
            self._drop_offers()
        elif view.finished:
            self._finding.drop()
            self.offers = {}
        elif view.drawn in self._earlier:
            self._finding.drop()
            self.offers = self._earlier[view.drawn]
        elif view.drawn != earlier.drawn:
            known = set(earlier.objects)
            new = [one.word for one in view.objects if not (one.is_guess or one in known)]
            self._words = list(dict.fromkeys([*new, *self._words]))
            self._find(view)
        self._follow_learning()
        self._show()

    def _follow_learning(self) -> None:
        """Take up the doubtful objects, unless the user has begun on the photo."""
        if (view := self._view) and self._is_finding and not view.drawn:
            offers = self._learning.offers.get(view.file, {})
            if offers != self.offers and not any(one.is_chosen for one in self.offers.values()):
                self._take(offers)

    def _find(self, view: PhotoView) -> None:
        library, words, earlier = self._session.folder.library, self._words, self.offers
        if not (self._is_finding and library and words):
            return
        places, path = self._session.stores.places, library.path(view.file)

        def work(_: object) -> Mapping[str, Offers]:
            finder = _finder(places, path, stamp_of(bytes(path)))
            return updated_offers(finder, view, words, earlier)

        self._finding.run(work, self._take)

    def _take(self, offers: Mapping[str, Offers]) -> None:
        self.offers = offers
        if self._view is not None:
            self._earlier[self._view.drawn] = offers
        self._show()

    def _drop_offers(self) -> None:
        self._finding.drop()
        self.offers, self._words, self._earlier = {}, [], {}

    def _show(self) -> None:
        view, self.shown, self.selected = self._view, [], None
        if view is not None:
            offered = (one for each in self.offers.values() for one in each.proposed(view))
            self.shown = [*view.objects, *offered]
        if self._selected_box and self.shown:
            # An edit makes a new object, which stays selected.
            ious = box_ious(np.array([one.box for one in self.shown]), np.array(self._selected_box))
            self.selected = self.shown[ious.argmax()] if ious.max() >= SAME_OBJECT else None
        self.changed.emit()


@lru_cache(maxsize=1)
def _finder(places: Places, path: Path, _: Stamp | None) -> "SimilarObjects":
    """The encoded photo, which is kept until another is wanted or its file changes."""
    # Slow to import, and so kept off the window's thread.
    from patchword_core.outlines.editing.similar import SimilarObjects

    return SimilarObjects(places, path)
