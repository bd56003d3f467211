import pytest

from patchword_core.errors import PatchwordError
from patchword_core.vocabulary.matching import name_meant
from patchword_core.vocabulary.renames import NO_CHOICES, NO_RENAMES
from patchword_core.vocabulary.rewording import Rewording


@pytest.mark.parametrize("bars", ["|", " | | "])
def test_bars_alone_are_no_name_but_a_captions_can_be_put_right(bars):
    words = Rewording(NO_CHOICES, ["tern", "|"], {}, 1.0)
    with pytest.raises(PatchwordError, match="is no word"):
        words.rename("tern", bars)
    with pytest.raises(PatchwordError, match="is no word"):
        name_meant(bars, ["tern"], NO_RENAMES)
    assert words.rename("|", f"{bars}Birds{bars}Gull") == "Birds|Gull"
