"""RAW+JPEG pairs. The JPEG's photo holds the work on the shot for as long as they lie together."""

from collections.abc import Mapping
from contextlib import suppress

from patchword_core.errors import UnreadableFile
from patchword_core.folder.recogniser import Recogniser
from patchword_core.store.catalog import decisions, photos, transfers
from patchword_core.store.database import chunks


def pair(recogniser: Recogniser, twins: Mapping[str, str]) -> None:
    """Have the JPEG of each pair, by its RAW file, take over the work on the whole shot."""
    for raws in chunks(list(twins)):
        recogniser.register(raws)
        with recogniser.catalog.reading() as db:
            worked_on = [
                raw
                for raw, record in zip(raws, recogniser.records(db, raws), strict=True)
                if record and decisions.is_reviewed(db, record.photo)
            ]
        for raw in worked_on:
            with suppress(UnreadableFile):
                recogniser.identify(twins[raw])
        with recogniser.catalog.writing(durable=bool(worked_on)) as db:
            jpegs = recogniser.records(db, [twins[raw] for raw in raws])
            for raw, record, jpeg in zip(raws, recogniser.records(db, raws), jpegs, strict=True):
                if record and jpeg and (jpeg.image or raw not in worked_on):
                    if raw in worked_on:
                        transfers.add_work(db, record.photo, jpeg.photo, keep=False)
                    photos.set_twin(db, record.photo, jpeg.photo)


def unpair(recogniser: Recogniser, raw: str, jpeg: int) -> None:
    """Give a RAW file a copy of the work on its shot, now that its JPEG has left it."""
    with recogniser.catalog.reading() as db:
        is_reviewed = decisions.is_reviewed(db, jpeg)
    with suppress(UnreadableFile):
        photo = recogniser.identify(raw) if is_reviewed else None
        with recogniser.catalog.writing(durable=is_reviewed) as db:
            if photo:
                transfers.add_work(db, jpeg, photo, keep=True)
            for record in filter(None, recogniser.records(db, [raw])):
                photos.set_twin(db, record.photo, None)
