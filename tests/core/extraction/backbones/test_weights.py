import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from huggingface_hub import constants, try_to_load_from_cache

from patchword_core.errors import Cancelled, PatchwordError
from patchword_core.extraction.backbones import weights
from patchword_core.extraction.backbones.dinov2 import Dinov2
from patchword_core.extraction.backbones.published import DINOV2, SIGLIP, TENSORS
from patchword_core.places import Places
from patchword_core.progress import Note, Progress, Step
from patchword_core.store.stores import Stores
from patchword_core.workflows import downloads
from support.hub import local_hub
from support.pretrained import write_tiny_dinov2, write_tiny_siglip


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    with local_hub(tmp_path / "hub", monkeypatch) as hub:
        yield hub


@pytest.fixture
def model(hub, tmp_path):
    write_tiny_dinov2(tmp_path / "published")
    return hub.publish(DINOV2, tmp_path / "published")


def fetch_whole(model, hub):
    reports = []
    found = weights.fetch(Places.of_user(), model, Progress(reports.append))
    assert found.tensors.read_bytes() == hub.files[TENSORS]
    *_, last, note, stage = reports
    assert last.done == last.total == model.files[0].size
    assert "Downloading" not in note.text + stage.stage
    return reports


def test_the_first_use_says_what_it_downloads_and_the_second_is_offline(model, hub):
    note, first_step, *_ = fetch_whole(model, hub)
    assert isinstance(note, Note)
    assert "facebook/dinov2-small, 2 MB" in note.text
    assert first_step.unit == "bytes"
    assert weights.bytes_to_download(Places.of_user(), model) == 0
    assert weights.fetch(Places.of_user(), model, Progress()).sha256 == model.files[0].sha256
    assert hub.ranges == [0]


def test_other_programs_find_the_download_in_the_hubs_cache(model):
    found = weights.fetch(Places.of_user(), model, Progress())
    cached = try_to_load_from_cache(model.repository, TENSORS, revision=model.revision)
    assert cached == str(found.tensors)


@pytest.mark.parametrize("resumes", [True, False])
def test_a_broken_connection_carries_on_next_time(model, hub, resumes):
    hub.hang_up_after = 600_000
    with pytest.raises(PatchwordError, match="try again"):
        weights.fetch(Places.of_user(), model, Progress())
    assert weights.bytes_to_download(Places.of_user(), model) > 0
    hub.hang_up_after, hub.resumes = None, resumes
    fetch_whole(model, hub)
    assert 0 < hub.ranges[1] <= 600_000


def test_a_cancelled_download_carries_on_next_time(model, hub):
    def cancel_once_begun(report):
        if isinstance(report, Step) and report.done:
            progress.cancel()

    progress = Progress(cancel_once_begun)
    with pytest.raises(Cancelled):
        weights.fetch(Places.of_user(), model, progress)
    fetch_whole(model, hub)
    assert hub.ranges[1] > 0


def test_wrong_bytes_are_never_kept(model, hub):
    right = hub.files[TENSORS]
    hub.files[TENSORS] = right[::-1]
    with pytest.raises(PatchwordError, match="not the published file"):
        weights.fetch(Places.of_user(), model, Progress())
    hub.files[TENSORS] = right
    fetch_whole(model, hub)


def test_a_sign_in_page_does_not_spoil_a_begun_download(model, hub):
    right = hub.files[TENSORS]
    hub.resumes, hub.hang_up_after = False, 600_000
    for answer in (right, b"<html>Sign in to this network</html>"):
        hub.files[TENSORS] = answer
        with pytest.raises(PatchwordError):
            weights.fetch(Places.of_user(), model, Progress())
    hub.files[TENSORS], hub.resumes, hub.hang_up_after = right, True, None
    fetch_whole(model, hub)
    assert hub.ranges[-1] > 0


def test_two_at_once_download_once(model, hub):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(
            weights.fetch, [Places.of_user()] * 2, [model] * 2, [Progress(), Progress()]
        )
    assert first == second
    assert hub.ranges == [0]


@pytest.mark.parametrize("offline", [True, False])
def test_with_no_weights_the_message_names_every_remedy(hub, monkeypatch, offline):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", offline)
    with pytest.raises(PatchwordError) as failure:
        Dinov2.load(Places.of_user())
    for remedy in ("Connect to the internet", "PATCHWORD_WEIGHTS", "--features classic"):
        assert remedy in str(failure.value)
    assert len(hub.ranges) == (0 if offline else 1)


@pytest.mark.parametrize(
    "place",
    [
        ".",
        "dinov2-small",
        "facebook/dinov2-small",
        f"models--facebook--dinov2-small/snapshots/{DINOV2.revision}",
    ],
)
def test_a_local_folder_needs_no_network(hub, tmp_path, place):
    assert downloads.needed_for_training(Stores(), "deep").size_text == "88 MB"
    write_tiny_dinov2(tmp_path / "local" / place)
    downloads.set_weights_folder(Stores(), tmp_path / "local")
    assert downloads.needed_for_training(Stores(), "deep") is None
    assert downloads.needed_for_suggestions(Stores()).size_text == "815 MB"
    assert Dinov2.load(Places.of_user()).weights.folder == tmp_path / "local" / place
    assert hub.ranges == []


def test_classic_features_need_no_download():
    assert downloads.needed_for_training(Stores(), "classic") is None


def test_the_variable_overrides_the_remembered_folder(tmp_path, monkeypatch):
    write_tiny_dinov2(tmp_path / "remembered")
    downloads.set_weights_folder(Stores(), tmp_path / "remembered")
    monkeypatch.setenv(downloads.WEIGHTS_VARIABLE, str(tmp_path / "named"))
    assert downloads.weights_folder(Stores()) == tmp_path / "named"
    with pytest.raises(PatchwordError, match=r"it is not in .*named"):
        Dinov2.load(Places.of_user())
    monkeypatch.delenv(downloads.WEIGHTS_VARIABLE)
    downloads.set_weights_folder(Stores(), None)
    assert downloads.weights_folder(Stores()) is None


def test_the_identity_follows_the_file_and_is_hashed_once(tmp_path, monkeypatch):
    write_tiny_dinov2(tmp_path / "local")
    downloads.set_weights_folder(Stores(), tmp_path / "local")
    first = Dinov2.load(Places.of_user())
    with monkeypatch.context() as patch:
        patch.setattr(weights, "file_digest", lambda path: pytest.fail("hashed again"))
        assert Dinov2.load(Places.of_user()).weights.sha256 == first.weights.sha256
    write_tiny_dinov2(tmp_path / "other", seed=1)
    shutil.copyfile(tmp_path / "other" / TENSORS, tmp_path / "local" / TENSORS)
    assert Dinov2.load(Places.of_user()).weights.sha256 != first.weights.sha256


def test_unusable_folders_are_refused_with_the_cause(tmp_path):
    folder = tmp_path / "local"
    with pytest.raises(PatchwordError, match="holds no pretrained model"):
        downloads.set_weights_folder(Stores(), folder)
    write_tiny_siglip(folder / SIGLIP.name)
    (folder / SIGLIP.name / "tokenizer.json").unlink()
    with pytest.raises(PatchwordError, match=r"lacks tokenizer\.json"):
        downloads.set_weights_folder(Stores(), folder)
    tensors = folder / SIGLIP.name / TENSORS
    tensors.write_bytes(tensors.read_bytes()[:100_000])
    with pytest.raises(PatchwordError, match="damaged or incomplete"):
        downloads.set_weights_folder(Stores(), folder)
    assert downloads.weights_folder(Stores()) is None
