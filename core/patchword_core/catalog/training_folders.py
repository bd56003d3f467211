"""Where a model's examples came from. This stays on the machine, out of the model's file."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from patchword_core.atomic import replacing
from patchword_core.catalog import settings as preferences
from patchword_core.files.captions.options import CaptionOptions
from patchword_core.places import data_folder
from patchword_core.training.examples import Guesses


@dataclass(frozen=True)
class TrainingFolder:
    """`guesses` are fixed at the first training, so that a model never learns from its own."""

    folder: Path
    captions: CaptionOptions
    guesses: Guesses | None = None

    @classmethod
    def remembered(cls, folder: Path, captions: CaptionOptions | None = None) -> "TrainingFolder":
        return cls(folder, captions or preferences.caption_options(folder) or CaptionOptions())


def remember_origin(model_id: str, sources: Sequence[TrainingFolder]) -> None:
    stored = [{**asdict(source), "folder": str(source.folder.resolve())} for source in sources]
    with replacing(_file(model_id)) as stream:
        stream.write(json.dumps(stored).encode())


def recall_origin(model_id: str) -> list[TrainingFolder]:
    """Empty for a model that was trained elsewhere."""
    path = _file(model_id)
    return [
        TrainingFolder(
            Path(item["folder"]), CaptionOptions.from_json(item["captions"]), item["guesses"]
        )
        for item in (json.loads(path.read_bytes()) if path.exists() else ())
    ]


def _file(model_id: str) -> Path:
    # The id comes from a model file, which may be anyone's.
    name = hashlib.sha256(ascii(model_id).encode()).hexdigest()[:32]
    return data_folder() / "origins" / f"{name}.json"
