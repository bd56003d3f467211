"""The learning algorithms, from arrays to arrays. The loose modules serve several folders."""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType

# Estimators that were pickled with release 0.1.0 look for these modules directly in this package.
_MOVED = (
    "segments.concepts",
    "segments.mlboost",
    "words.calibration",
    "words.kernel_ridge",
    "words.logistic",
    "words.tree_crf",
)


def _moved_class(home: str, name: str) -> object:
    # Tools that look through all modules for `__file__` and the like must not load scikit-learn.
    if not name[:1].isupper():
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{home}"), name)


for _home in _MOVED:
    _old = ModuleType(f"{__name__}.{_home.partition('.')[2]}")
    vars(_old)["__getattr__"] = partial(_moved_class, _home)
    sys.modules[_old.__name__] = _old
