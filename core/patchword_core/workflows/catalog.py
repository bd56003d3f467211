"""Checking, backing up and restoring the catalog, and saying what came of it."""

from patchword_core.phrasing import counted
from patchword_core.store import restoring
from patchword_core.store.backups import back_up_if_due, copies, made_at
from patchword_core.store.stores import Stores

__all__ = ["back_up_if_due", "check_catalog", "restore_catalog", "restoring_offer"]


def check_catalog(stores: Stores) -> str:
    """Reads all of it. Raises `DamagedDatabase`."""
    stores.catalog.check_thoroughly()
    dated = copies(stores.places)
    lines = [f"{stores.catalog.path} is sound, and has {counted(len(dated), 'backup')}."]
    return "\n".join([*lines, *(f"  {made_at(copy)}  {copy}" for copy in dated)])


def restoring_offer(stores: Stores) -> str:
    copy = restoring.last_good_copy(stores.places)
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
        return "The catalog is sound, so nothing was changed."
    if restored.is_complete:
        sentences = ["The catalog is restored, with all your decisions."]
    elif restored.copy:
        when = made_at(restored.copy)
        sentences = [f"The catalog is restored. Decisions made after {when} may be missing."]
    else:
        sentences = ["There was no copy, so the catalog holds only what could still be read."]
    if not restored.has_predictions:
        sentences.append("Annotate again to get the suggestions back.")
    return " ".join([*sentences, f"The earlier file is kept as {restored.kept}."])
