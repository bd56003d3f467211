"""The photos of a collection that a model has yet to look at, or to learn from."""

from patchword_core.store.database import Connection


def lacking_prediction(db: Connection, collection: int, lexicon_id: str) -> list[int]:
    query = (
        "SELECT id FROM photos WHERE collection = ? AND NOT EXISTS (SELECT 1 FROM shortlists "
        "WHERE photo = photos.id AND lexicon = (SELECT id FROM lexicons WHERE name = ?))"
    )
    return [photo for (photo,) in db.execute(query, (collection, lexicon_id))]


def latest_suggested(db: Connection, collection: int) -> int | None:
    """The number of the lexicon of the latest general suggestions, if there are any."""
    query = (
        "SELECT lexicon FROM shortlists JOIN photos ON photos.id = photo "
        "WHERE collection = ? AND kind = 'suggested' ORDER BY shortlists.serial DESC LIMIT 1"
    )
    return next((lexicon for (lexicon,) in db.execute(query, (collection,))), None)


def decided_since(db: Connection, step: float) -> list[int]:
    query = (
        "SELECT photo FROM decisions WHERE made > :step "
        "UNION SELECT photo FROM empty_photos WHERE made > :step"
    )
    return [photo for (photo,) in db.execute(query, {"step": step})]


def outlined_since(db: Connection, step: float) -> list[int]:
    """The photos with later outlines of the user's. A label file's come with its captions."""
    query = "SELECT DISTINCT photo FROM shown_outlines WHERE made > ? AND source = 'user'"
    return [photo for (photo,) in db.execute(query, (step,))]
