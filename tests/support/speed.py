"""A made-up machine, for tests that need times but not a measurement."""

from patchword_core.training.speed import Speed

SPEED = Speed(
    opening=0.0,
    classic=0.05,
    deep={"normal": 0.1, "fine": 0.5, "tiles": 2.0},
    patches={"normal": 256, "fine": 1024, "tiles": 4096},
    classic_tokens={"normal": 0.01, "fine": 0.04, "tiles": 0.16},
    siglip=0.3,
    siglip_word=0.2,
    arithmetic=0.002,
)
