"""A made-up machine, for tests that need times but not a measurement."""

from patchword_core.training.times import Speed

SPEED = Speed(
    decoding=0.0,
    classic=0.05,
    classic_patches={"normal": 0.06, "fine": 0.09, "tiles": 0.21},
    deep={"normal": 0.1, "fine": 0.5, "tiles": 2.0},
    siglip=0.6,
    measured=["classic"],
)
