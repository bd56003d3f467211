"""`patchword words`."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from patchword.cli import terminal
from patchword.cli.options import AsJson, Folder
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.kinds import KINDS
from patchword_core.vocabulary.rewording import Rewording

if TYPE_CHECKING:
    from patchword_core.library import Library

Words = list[str] | None


class Parser(TyperCommand):
    """Reads `--rename A B` as `--rename A --rename B`. Typer cannot repeat a pair by itself."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread, rest = [], iter(args)
        for argument in rest:
            option, has_value, first = argument.partition("=")
            if option not in ("--rename", "--kind"):
                spread.append(argument)
                continue
            values = [first] * bool(has_value)
            values += islice(rest, 2 - len(values))
            if len(values) < 2 or values[1].startswith("--"):
                raise typer.BadParameter("it takes two words.", ctx, param_hint=option)
            spread += [f"{option}={value}" for value in values]
        return super().parse_args(ctx, spread)


def words(
    folder: Folder,
    rename: Annotated[
        Words,
        typer.Option(
            "--rename",
            metavar="OLD NEW",
            help='Rename a word. A NEW that exists merges the two, and "Birds|Tern" nests it.',
        ),
    ] = None,
    remove: Annotated[
        Words, typer.Option("--remove", metavar="WORD", help="Take a word from every photo.")
    ] = None,
    restore: Annotated[
        Words, typer.Option("--restore", metavar="WORD", help="Take a removal or a rename back.")
    ] = None,
    never_suggest: Annotated[
        Words,
        typer.Option("--never-suggest", metavar="WORD", help="Keep it, but never suggest it."),
    ] = None,
    suggest_again: Annotated[
        Words, typer.Option("--suggest-again", metavar="WORD", help="Take --never-suggest back.")
    ] = None,
    kind: Annotated[
        Words,
        typer.Option(
            "--kind",
            metavar="WORD KIND",
            help="Say that a word is a subject, event, place or other. Only subjects are learned.",
        ),
    ] = None,
    tidy: Annotated[
        bool, typer.Option("--tidy", help="List likely duplicates and doubted captions instead.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List a folder's words with their counts, or change them. Each option may be repeated.

    A change takes in the words below, and touches no file: `write-keywords --sync` does that.
    """
    from patchword_core.library import open_library

    done: list[str] = []
    asked = [each or [] for each in (restore, rename, remove, never_suggest, suggest_again, kind)]
    if unknown := [one for one in (kind or [])[1::2] if one not in KINDS]:
        raise typer.BadParameter(
            f"“{unknown[0]}” is not one of {', '.join(KINDS)}.", param_hint="--kind"
        )
    with terminal.progress_bar() as progress:
        library = open_library(Stores(), folder, progress)
        if any(asked):
            library.reword(lambda words: done.extend(_change(words, *asked)))
        for line in done:
            (terminal.tell if as_json else terminal.say)(line)
        if done and (root := library.collection_root()) != library.folder:
            terminal.tell(f"That holds in all of {root}, which this folder is part of.")
        if restore and library.stores.journal.writes():
            terminal.tell(
                "If a sync has already changed the word in the files, undo that write to get it "
                "back there."
            )
        if rename or remove:
            terminal.tell(
                "To change the files' keywords too, run `patchword write-keywords --sync`."
            )
        if tidy:
            _print_slips(library, progress, as_json=as_json)
        elif as_json or not done:
            _print_words(library, as_json=as_json)


def _change(words: Rewording, *asked: list[str]) -> Iterator[str]:
    """Makes each change to the words, and then reports it."""
    restore, rename, remove, never_suggest, suggest_again, kinds = asked
    for word in restore:
        words.restore(word)
        yield f"Restored “{word}”."
    for typed, new in zip(rename[::2], rename[1::2], strict=True):
        old, before = words.find(typed), set(words.names)
        name = words.rename(old, new)
        is_merge = name in before - {old}
        yield f"Merged “{old}” into “{name}”." if is_merge else f"“{old}” is now “{name}”."
    for word in map(words.find, remove):
        words.remove(word)
        yield f"Removed “{word}”."
    for names, wanted in ((never_suggest, False), (suggest_again, True)):
        for word in map(words.find, names):
            words.suggest(word, wanted)
            yield f"“{word}” {'may' if wanted else 'will not'} be suggested."
    for word, kind in zip(map(words.find, kinds[::2]), kinds[1::2], strict=True):
        words.set_kind(word, KINDS[KINDS.index(kind)])
        yield f"The kind of “{word}” is now “{kind}”."


def _print_words(library: "Library", *, as_json: bool) -> None:
    renames, choices = library.renames(), library.word_choices()
    formerly: defaultdict[str, list[str]] = defaultdict(list)
    for word, name in choices.renamed.items():
        formerly[renames.name(word)] += [word] * (word != name)
    tree = library.word_tree()
    tree = [one for one in tree if one.photos or one.never_suggested or formerly[one.word]]
    if as_json:
        for one in (one for one in tree if one.is_word):
            names = ("word", "photos", "accepted", "suggested", "never_suggested", "kind")
            record = {name: getattr(one, name) for name in names}
            terminal.print_json({**record, "formerly": formerly[one.word]})
        return
    rows = []
    for one in tree:
        notes = [str(one.kind)] * (one.kind not in (None, "subject"))
        notes += ["never suggested"] * one.never_suggested
        notes += [f"was {word}" for word in formerly[one.word]]
        counts = (f"{count:,}" for count in (one.photos, one.accepted, one.suggested))
        rows.append((one.word, *counts, "; ".join(notes)))
    if rows:
        terminal.print_table(("Word", "Photos", "Accepted", "Suggested", ""), rows)
    else:
        terminal.tell("No photo here has a word yet.")
    if removed := sorted(set(map(renames.name, choices.removed))):
        terminal.tell(f"Removed, until --restore: {'; '.join(removed)}")


def _print_slips(library: "Library", progress: Progress, *, as_json: bool) -> None:
    from patchword_core.records import rounded
    from patchword_core.workflows.tidy import REASONS, find_doubts, find_duplicates

    duplicates, doubts = find_duplicates(library), find_doubts(library, progress)
    if as_json:
        for duplicate in duplicates:
            terminal.print_json(duplicate._asdict())
        for doubt in doubts:
            terminal.print_json({**doubt._asdict(), "score": rounded(doubt.score)})
        return
    if duplicates:
        rows = [(word, better, REASONS[why]) for word, better, why in duplicates]
        terminal.print_table(("Word", "May be", "Why"), rows)
    if doubts:
        rows = [(file, word, f"{score:.3f}") for file, word, score in doubts]
        terminal.print_table(("Photo", "Doubted word", "Score"), rows)
    if not duplicates and not doubts:
        terminal.tell("Nothing needs tidying.")
