"""The names behind YOLO's class numbers: data.yaml, or a list with one name a line."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from patchword_core.errors import UnreadableFile
from patchword_core.formats.class_lists import class_lists_in
from patchword_core.formats.text.decoding import read_text
from patchword_core.limits import MAX_TEXT_BYTES
from patchword_core.options import CaptionOptions

_NUMBERED = re.compile(r"(\d+)[ \t:,]+(.+)")


@dataclass(frozen=True)
class Classes:
    """Where `has_keypoints`, a line's box is followed by a pose."""

    path: Path
    names: dict[int, str]
    has_keypoints: bool = False
    doubt: str | None = None


def classes_in(folder: Path, options: CaptionOptions) -> Classes | None:
    """Raises `UnreadableFile`."""
    for paths in class_lists_in(folder):
        found = [classes for path in paths if (classes := read_classes(path, options))]
        if other := next((one for one in found if one.names != found[0].names), None):
            raise UnreadableFile(
                f"{found[0].path.name} and {other.path.name} name different classes. Keep one, "
                "as data.yaml or classes.txt."
            )
        if found:
            return found[0]
    return None


def read_classes(path: Path, options: CaptionOptions) -> Classes | None:
    try:
        text = read_text(path, MAX_TEXT_BYTES, options)
        if path.suffix.lower() not in (".yaml", ".yml"):
            names, has_keypoints = _from_lines(text.content), False
        elif re.search(r"\bnames\b", text.content, re.IGNORECASE):
            names, has_keypoints = _from_yaml(text.content)
        else:
            return None
    except UnreadableFile as error:
        raise UnreadableFile(f"The classes in {path.name} cannot be read. ", error) from error
    return Classes(path, names, has_keypoints, text.doubt) if names else None


def _from_lines(text: str) -> dict[int, str]:
    lines = [name for line in text.splitlines() if (name := line.strip())]
    numbered = {int(found[1]): found[2] for line in lines if (found := _NUMBERED.fullmatch(line))}
    return numbered if list(numbered) == list(range(len(lines))) else dict(enumerate(lines))


def _from_yaml(text: str) -> tuple[dict[int, str], bool]:
    """From the nodes, since loading would make False of a class called "no", and 7 of "007"."""
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"Line {mark.line + 1:,}" if mark else "It"
        raise UnreadableFile(f"{where} is not valid YAML.") from error
    pairs = root.value if isinstance(root, yaml.MappingNode) else ()
    fields = {key.value.lower(): value for key, value in pairs if isinstance(key, yaml.ScalarNode)}
    if (names := fields.get("names")) is None:
        return {}, False
    if isinstance(names, yaml.MappingNode):
        nodes = [(key.value, value) for key, value in names.value]
    else:
        nodes = [(str(number), value) for number, value in enumerate(names.value)]
    if not all(
        isinstance(key, str) and key.isdecimal() and isinstance(value, yaml.ScalarNode)
        for key, value in nodes
    ):
        raise UnreadableFile("Under “names” there must be a list, or a name for each number.")
    return {int(key): value.value for key, value in nodes}, "kpt_shape" in fields
