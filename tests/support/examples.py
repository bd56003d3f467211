"""What training would take from a folder."""

from patchword_core.folder.captions.scan import scan_folder
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.training.examples import read_examples


def examples_in(folder):
    found = read_examples(Stores(), folder, scan_folder(Stores(), folder), {}, Progress())
    return {example.file: example for example in found}
