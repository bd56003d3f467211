"""An export's own record of which of its entries are a model's guesses.

An entry is known by its content, so it stays a guess on any computer and however its file is laid
out, until someone changes it. The JSON formats hold their own record, and the others have a file.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files import delete_file, extended, is_there, make_folder, replacing, sync_file
from patchword_core.formats.class_lists import GUESSES_FILE
from patchword_core.formats.text.decoding import read_text
from patchword_core.limits import MAX_JSON_BYTES
from patchword_core.options import CaptionOptions

_as_json = json.JSONEncoder(sort_keys=True).encode


class Guesses(msgspec.Struct, frozen=True, omit_defaults=True):
    """What one label file guesses: `words`, and `shapes` by their fingerprints.

    With neither, it guesses that its photo shows nothing. `accepted` are those words of the
    guessed shapes that the user gave the photo. An `unfinished` file has only the user's shapes
    and guesses nothing, but its photo may show more.
    """

    words: tuple[str, ...] = ()
    shapes: tuple[str, ...] = ()
    accepted: tuple[str, ...] = ()
    unfinished: bool = False


def fingerprint(*content: object) -> str:
    return _digest(_as_json(content))


def fingerprints(labels: Iterable[object], *shape: object) -> list[str]:
    """The `fingerprint` of a shape under each label. The shape is put into text only once."""
    rest = _as_json(shape)[1:]
    return [_digest(f"[{_as_json(label)}, {rest}") for label in labels]


def read_guesses(folder: Path) -> dict[str, Guesses]:
    """A folder's record, by each label file's name within it. Raises `UnreadableFile`."""
    path, found = folder / GUESSES_FILE, dict[str, Guesses]()
    if not is_there(path):
        return found
    try:
        text = read_text(path, MAX_JSON_BYTES, CaptionOptions(encoding="utf-8")).content
        lines = msgspec.json.Decoder(tuple[str, Guesses]).decode_lines(text)
    except (msgspec.DecodeError, UnreadableFile) as error:
        raise UnreadableFile(
            f"{path} cannot be read, so a model's guesses cannot be told from a person's labels. "
            "Put a good copy there, or export to a new place."
        ) from error
    for name, new in lines:
        # A stopped export leaves two lines for a file, which may be the old one or the new.
        old = found.get(name, Guesses())
        words, shapes = old.words + new.words, old.shapes + new.shapes
        found[name] = Guesses(words, shapes, new.accepted, new.unfinished)
    return found


def add_guesses(folder: Path, guesses: Mapping[str, Guesses]) -> None:
    """Append to a folder's record, since writing all of it for each batch would be quadratic."""
    try:
        make_folder(folder)
        with extended(folder / GUESSES_FILE).open("ab") as stream:
            stream.write(_lines(guesses))
            sync_file(stream)
    except OSError as error:
        raise PatchwordError(f"Could not export to {folder}: {error.strerror}.") from error


def settle_guesses(folder: Path, written: Mapping[str, Guesses | None]) -> None:
    """Leave one line for each file that has guesses. None is for a file that now has none."""
    record = {name: its for name, its in {**read_guesses(folder), **written}.items() if its}
    if record:
        with replacing(folder / GUESSES_FILE) as stream:
            stream.write(_lines(record))
    else:
        delete_file(folder / GUESSES_FILE)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _lines(record: Mapping[str, Guesses]) -> bytes:
    return msgspec.json.Encoder().encode_lines(sorted(record.items()))
