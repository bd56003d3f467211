"""What the keywords dialog says of a planned write, of a finished one, and before an undo."""

from patchword.gui.widgets.remedies import worded
from patchword_core.phrasing import counted
from patchword_core.workflows.keywords import KeywordReport


def preview_text(plan: KeywordReport) -> str:
    """For a plan with changes."""
    parts = [f"{_amount(plan)} to add to {_photos(plan)}"] * bool(plan.keywords)
    if plan.removed or plan.renamed:
        parts = [f"{plan.summary(planned=True).lower()} in {_photos(plan)}"]
    marked = counted(plan.only_marked, "file")
    parts += [f"{marked} to mark with what you have reviewed"] * bool(plan.only_marked)
    parts += [f"{_sidecars(plan)} to complete"] * bool(plan.completed)
    return f"Preview: {', and '.join(parts)}"


def outcome_text(done: KeywordReport, plan: KeywordReport | None, *, undone: bool) -> str:
    """The notes that were in the `plan` have been seen, and are left out."""
    sentences = []
    if done.removed or done.renamed:
        sentences.append(f"{done.summary(planned=False, undone=undone)} in {_photos(done)}.")
    elif done.keywords or not done.completed:
        outcome = "Took {} back from {}." if undone else "Added {} to {}."
        sentences.append(outcome.format(_amount(done), _photos(done)))
    if done.completed:
        sentences.append(f"Completed {_sidecars(done)}.")
    if done.problems:
        sentences.append(f"{counted(len(done.problems), 'file')} had problems.")
    seen = plan.notes if plan else ()
    return " ".join([*sentences, *(worded(note) for note in done.notes if note not in seen)])


def undo_question(last: KeywordReport) -> str:
    if last.removed or last.renamed:
        undoing = last.summary(planned=True, undone=True).lower()
        return f"Put the keywords of {_photos(last)} back as they were? That {undoing}."
    if last.keywords:
        return (
            f"Take back the {_amount(last)} that the last write added to {_photos(last)}? "
            "All other keywords stay."
        )
    if last.completed:
        return "Put the sidecars that were completed back as they were?"
    return "Take back the marks of what you have reviewed?"


def _amount(report: KeywordReport) -> str:
    return counted(report.keywords, "keyword")


def _photos(report: KeywordReport) -> str:
    files = {change.file for change in report.changes if change.words or change.outdated}
    return counted(len(files), "photo")


def _sidecars(report: KeywordReport) -> str:
    return counted(report.completed, "sidecar")
