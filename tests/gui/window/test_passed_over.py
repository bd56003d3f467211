import os
import sys

import pytest

from support.dialogs import visible_text
from support.painted import BLUE, RED, paint


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have only Unicode names")
def test_folders_that_were_passed_over_are_counted_and_named_under_problems(user, tmp_path):
    folder = tmp_path / "photos"
    paint(folder / "a.jpg", RED)
    paint(folder / os.fsdecode(b"caf\xe9/b.jpg"), BLUE)
    paint(folder / "Trips.photoslibrary/c.jpg", BLUE)
    user.drop(folder)
    shows = user.workspace.sidebar.shows
    assert shows.rows[1].count == 2
    user.click_row(shows, 1)
    text = visible_text(user.window)
    assert "caf?: The name is not valid Unicode" in text
    assert "Trips.photoslibrary is another program's library" in text
