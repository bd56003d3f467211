import numpy as np
import pytest
from PIL import Image

from support.drawing import Hand


@pytest.fixture
def boats(tmp_path):
    """Photos of 1,200 × 800, with a red and a yellow boat, and a small white buoy."""
    folder = tmp_path / "boats"
    folder.mkdir()
    for number in range(3):
        pixels = np.random.default_rng(number).integers(20, 40, (800, 1200, 3), np.uint8)
        pixels[100:300, 200:500], pixels[500:700, 600:900] = (220, 30, 30), (230, 230, 30)
        pixels[400:412, 1000:1014] = 255
        Image.fromarray(pixels).save(folder / f"{number}.bmp")
    return folder


@pytest.fixture
def hand(user, boats):
    """Someone at the first of the boats, with no model and no words."""
    user.drop(boats)
    user.press("Return")
    return Hand(user)
