import pytest
from huggingface_hub import close_session

from patchword_core.errors import PatchwordError
from patchword_core.extraction.backbones import weights
from patchword_core.extraction.backbones.published import DINOV2
from patchword_core.places import Places
from patchword_core.progress import Progress
from support.hub import local_hub


def test_a_missing_certificate_file_is_named(tmp_path, monkeypatch):
    close_session()
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    named = pytest.raises(PatchwordError, match=r"certificates.*SSL_CERT_FILE=.*gone\.pem")
    with local_hub(tmp_path / "hub", monkeypatch), named:
        weights.fetch(Places.of_user(), DINOV2, Progress())
