"""How many photos are worked on at once, as set in Preferences."""

from patchword_core.workflows.preferences import recall, remember


def chosen_workers() -> int | None:
    """None leaves it to the workflow."""
    count = recall("jobs")
    return count if isinstance(count, int) else None


def choose_workers(count: int | None) -> None:
    remember("jobs", count)
