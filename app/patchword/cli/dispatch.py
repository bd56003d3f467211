"""Picks the command, and turns every failure into a sentence and an exit code."""

import ctypes
import io
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from patchword.cli import terminal
from patchword.cli.paths import expanded, with_expanded_paths
from patchword_core.errors import Cancelled, PatchwordError

# The module of each command, in the order of the help.
COMMANDS = {
    "demo": "demo",
    "scan": "scan",
    "train": "train",
    "annotate": "annotating",
    "evaluate": "evaluate",
    "review": "reviewing",
    "spot-check": "reviewing",
    "search": "search",
    "candidates": "likeness",
    "similar": "likeness",
    "read-outlines": "work",
    "words": "words",
    "export": "exporting",
    "write-keywords": "exporting",
    "save-work": "work",
    "load-work": "work",
    "suggest": "annotating",
    "cache": "storage",
    "catalog": "storage",
}
_HELP = """Learns your own words from captioned photos, then annotates and segments the rest.

With no command, `patchword [FOLDER]` opens the window."""
_ERROR_ICON = 0x10


def run(arguments: list[str]) -> NoReturn:
    _prepare_streams()
    try:
        try:
            _dispatch(arguments)
        finally:
            terminal.flush()
    except Cancelled:
        raise KeyboardInterrupt from None
    except terminal.OutputClosed:
        sys.exit(terminal.DONE)
    except PatchwordError as error:
        _fail(str(error))
    except OSError as error:
        _fail(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
    except ImportError as error:
        if "DLL load failed" not in str(error):
            raise
        _fail(
            f"{error} Windows may lack MSVCP140.dll: install the latest Microsoft Visual C++ "
            "Redistributable, and try again."
        )
    except MemoryError:
        _fail("There is not enough memory. Close other programs, or lower --jobs.")
    sys.exit(terminal.DONE)


def build_app(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    app = _new_app()
    app.callback(help=_HELP)(_top_level)
    for name in commands:
        module = import_module(f"patchword.cli.{COMMANDS[name]}")
        command = with_expanded_paths(getattr(module, name.replace("-", "_")))
        summary = str(command.__doc__).partition(". ")[0].splitlines()[0].rstrip(".") + "."
        app.command(name, cls=getattr(module, "Parser", None), short_help=summary)(command)
    return app


def _dispatch(arguments: list[str]) -> None:
    first = arguments[0] if arguments else None
    if first in COMMANDS:
        app = build_app([first])
    elif first is None or _names_a_folder(first):
        app = _new_app()
        app.command()(with_expanded_paths(_window))
    else:
        app = build_app()
    try:
        typer.main.get_command(app).main(arguments, prog_name="patchword")
    except SystemExit as end:
        if end.code in (terminal.DONE, terminal.SOME_UNREADABLE) and not _only_asks(arguments):
            _back_up()
        raise


def _back_up() -> None:
    """Back the catalog up if that is due. A failure here does not undo the command's work."""
    from patchword_core.places import Places
    from patchword_core.store.backups import back_up_if_due

    terminal.flush()
    try:
        with terminal.progress_bar() as progress:
            back_up_if_due(Places.of_user(), progress)
    except (PatchwordError, OSError) as error:
        terminal.tell(f"Warning: the catalog was not backed up. {error}")


def _only_asks(arguments: list[str]) -> bool:
    """Whether the command changes nothing, so that a slow backup can be skipped."""
    return "--help" in arguments or "--version" in arguments or arguments[:1] == ["search"]


def _names_a_folder(argument: str) -> bool:
    """Whether it is meant as a path. A bare word not found on disk is a mistyped command."""
    path = expanded(Path(argument))
    return not argument.startswith("-") and (path.name != argument or path.exists())


def _new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode=None)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        terminal.say(f"patchword {version('patchword')}")
        raise typer.Exit


def _top_level(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def _window(folder: Annotated[Path | None, typer.Argument(metavar="[FOLDER]")] = None) -> None:
    """Open the window, on FOLDER if one is given."""
    from patchword.cli.display import show_window

    if folder is not None and not folder.is_dir():
        raise PatchwordError(f"{folder} is not a folder. Check the path.")
    raise typer.Exit(show_window(folder))


def _prepare_streams() -> None:
    """Make the streams UTF-8 whatever the locale, and give some to a bundle with no console."""
    for name, errors in (("stdout", "surrogateescape"), ("stderr", "backslashreplace")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)


def _fail(message: str) -> NoReturn:
    terminal.tell(f"Error: {message}")
    if sys.platform == "win32" and sys.__stderr__ is None:
        # With no console, the program would seem not to have started.
        ctypes.windll.user32.MessageBoxW(None, message, "Patchword", _ERROR_ICON)
    sys.exit(terminal.FAILED)
