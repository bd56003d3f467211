import pytest

from patchword_core.vocabulary.respelling import own_spellings


@pytest.mark.parametrize(
    ("general", "own", "expected"),
    [
        ("cow", "Animals|Cow, Crow", {"cow": ["Animals|Cow"]}),
        ("cow", "COW, Animals|Cow", {"cow": ["COW"]}),
        ("cow", "Cows, Animals|Cow", {"cow": ["Animals|Cow"]}),
        (
            "flowers, butterfly",
            "Flower, Butterflies",
            {"flowers": ["Flower"], "butterfly": ["Butterflies"]},
        ),
        (
            "seagull, harbor",
            "Sea-gull, Harbours",
            {"seagull": ["Sea-gull"], "harbor": ["Harbours"]},
        ),
        ("crane", "Birds|Crane, Site|Crane", {"crane": ["Birds|Crane", "Site|Crane"]}),
        ("Site|Crane", "Birds|Crane, crane", {}),
        ("Birds|Tern", "Animals|Birds|Terns", {"Birds|Tern": ["Animals|Birds|Terns"]}),
        ("glass, glasses", "Things|Glass", {"glass": ["Things|Glass"]}),
        ("fox, Animals|Fox", "Animals|Fox", {"Animals|Fox": ["Animals|Fox"]}),
        ("bird", "Birds|Tern", {}),
    ],
)
def test_own_spellings(general, own, expected):
    assert own_spellings(general.split(", "), own.split(", ")) == expected
