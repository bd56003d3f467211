"""The exact files of the pretrained models, as their publishers released them."""

from dataclasses import dataclass
from pathlib import Path

from patchword_core.remedies import Message, Remedy

TENSORS = "model.safetensors"
TOKENIZER = "tokenizer.json"


@dataclass(frozen=True)
class PublishedFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Published:
    """One revision of a model on Hugging Face. `telltale` names a tensor that only it has."""

    title: str
    repository: str
    revision: str
    files: tuple[PublishedFile, ...]
    telltale: str
    alternative: str = ""

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    def snapshot(self, hub_cache: Path) -> Path:
        repository = "models--" + self.repository.replace("/", "--")
        return hub_cache / repository / "snapshots" / self.revision


DINOV2 = Published(
    title="DINOv2",
    repository="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    files=(
        PublishedFile(
            TENSORS, 88_249_960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
        ),
    ),
    telltale="encoder.layer.0.layer_scale1.lambda1",
    alternative=Message(
        "Training with ", Remedy.CLASSIC, " needs no download, but is less accurate."
    ),
)
SIGLIP = Published(
    title="SigLIP",
    repository="google/siglip-base-patch16-224",
    revision="7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    files=(
        PublishedFile(
            TOKENIZER, 2_399_357, "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920"
        ),
        PublishedFile(
            TENSORS, 812_672_320, "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8"
        ),
    ),
    telltale="vision_model.head.probe",
)
SAM = Published(
    title="SAM 2.1",
    repository="facebook/sam2.1-hiera-tiny",
    revision="de431c4043854a71d8101e17995dfe596bf101a5",
    files=(
        PublishedFile(
            TENSORS, 155_908_064, "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7"
        ),
    ),
    telltale="vision_encoder.backbone.pos_embed_window",
)
