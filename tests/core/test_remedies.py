import copy
import pickle

from patchword_core.errors import PatchwordError
from patchword_core.remedies import Message, Remedy

TERMS = {Remedy.ENCODING: "the field"}


def test_a_remedy_survives_wrapping_copying_and_another_process():
    error = PatchwordError("Name its ", Remedy.ENCODING, ".")
    message = Message("a.csv: ", pickle.loads(pickle.dumps(error)))
    assert message == "a.csv: Name its --encoding."
    assert copy.deepcopy(message).worded(TERMS) == "a.csv: Name its the field."


def test_text_that_only_looks_like_an_option_is_left_alone():
    message = Message("my--encoding.csv needs ", Remedy.ENCODING, " or ", Remedy.CAPTIONS)
    assert message.worded(TERMS) == "my--encoding.csv needs the field or --captions"
