"""`patchword similar`."""

from patchword.cli import terminal
from patchword.cli.options import AsJson, Files, Folder, Jobs
from patchword.cli.paths import photos_named
from patchword.cli.ranked import Features, Limit, describe_new_photos, print_ranked
from patchword_core.store.stores import Stores


def command(
    folder: Folder,
    files: Files,
    limit: Limit = 20,
    as_json: AsJson = False,
    features: Features = "deep",
    jobs: Jobs = None,
) -> None:
    """Print the photos that are most like some others. Needs no trained model."""
    from patchword_core.library import Library

    with terminal.progress_bar() as progress:
        library = Library(Stores(), folder)
        files = photos_named(library, files)
        library.recognise(progress)
        describe_new_photos(library, features, jobs, progress)
    print_ranked(library.similar(files, limit), as_json)
    terminal.finish([*library.contents.problems, *library.problems()])
