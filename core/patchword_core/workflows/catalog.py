"""Looking after the catalog: checking it, restoring it, and clearing unwanted predictions."""

from pathlib import Path

from patchword_core.folder.stamps import stamp_of
from patchword_core.library import Library
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.store import restoring
from patchword_core.store.backups import copies, earlier_copies, made_at
from patchword_core.store.catalog import results
from patchword_core.store.catalog.collections import collections_within, folder_bytes, place_of
from patchword_core.store.catalog.photos import files_within, touch_files
from patchword_core.store.catalog.schema import Catalog
from patchword_core.store.stores import Stores


def check_catalog(stores: Stores) -> str:
    """Read all of the catalog, and say what backups it has. Raises `DamagedDatabase`."""
    stores.catalog.check_thoroughly()
    dated = copies(stores.places)
    lines = [f"{stores.catalog.path} is sound, and has {counted(len(dated), 'backup')}."]
    lines += [f"  {made_at(copy)}  {copy}" for copy in dated]
    return "\n".join([*lines, *_about_earlier_copies(stores)])


def restoring_offer(stores: Stores) -> str:
    copy = restoring.last_good_copy(stores.places)
    if copy and not Catalog.path_in(stores.places).exists():
        return (
            "The catalog, which held your decisions, is missing. Restoring it uses the copy of "
            f"{made_at(copy)}."
        )
    rest = (
        f"takes the rest from the copy of {made_at(copy)}" if copy else "has no copy for the rest"
    )
    return (
        "The catalog, which holds your decisions, is damaged. Restoring it saves what can still be "
        f"read, and {rest}. The damaged file is kept."
    )


def restore_catalog(stores: Stores) -> str:
    stores.close()
    restored = restoring.restore(stores.places)
    if restored is None:
        sound = "The catalog is sound, so nothing was changed."
        return "\n".join([sound, *_about_earlier_copies(stores)])
    if restored.is_complete:
        sentences = ["The catalog is restored, with all your decisions."]
    elif restored.copy:
        when = made_at(restored.copy)
        sentences = [f"The catalog is restored. Decisions made after {when} may be missing."]
    else:
        sentences = ["There was no copy, so the catalog holds only what could still be read."]
    if not restored.has_predictions:
        sentences.append("Annotate again to get the suggestions back.")
    if restored.kept:
        sentences.append(f"The earlier file is kept as {restored.kept}.")
    return " ".join(sentences)


def forget_deleted(stores: Stores, folder: Path, progress: Progress | None = None) -> int:
    """Clear the predictions of a folder's deleted photos, and return their number.

    The folder may itself be gone. Decisions are always kept.
    """
    if folder.is_dir():
        Library(stores, folder).recognise(progress)
    path = folder_bytes(folder.resolve())
    with stores.catalog.reading() as db:
        place = place_of(db, path)
        places = [place] if place else collections_within(db, path)
        files = [file for each in places for file in files_within(db, each)]
    gone = [file.photo for file in files if file.missing or not stamp_of(file.full_path)]
    with stores.catalog.writing() as db:
        return len(results.forget(db, gone))


def forget_suggested(library: Library, progress: Progress | None = None) -> int:
    """Delete what `suggest` predicted for the folder. Returns the number of photos."""
    photos = list(filter(None, library.recognise(progress)))
    with library.stores.catalog.writing() as db:
        touch_files(db, had := results.forget(db, photos, "suggested"))
    return len(had)


def _about_earlier_copies(stores: Stores) -> list[str]:
    lines = [f"  {made_at(copy)}  {copy}" for copy in earlier_copies(stores.places)]
    heading = (
        "These copies are of a catalog that was here before it. To go back to one, save your "
        "newer work with `patchword save-work`, and put the copy in the catalog's place."
    )
    return [heading, *lines] if lines else []
