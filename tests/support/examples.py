"""What training would take from a folder."""

from patchword_core.folder.captions.scan import scan_folder
from patchword_core.library import open_library
from patchword_core.options import CaptionOptions
from patchword_core.store.stores import Stores
from patchword_core.training.examples import read_examples


def examples_in(folder):
    found = read_examples(open_library(Stores(), folder), scan_folder(Stores(), folder), {})
    return {example.file: example for example in found}


def captions_in(folder, **options):
    records = open_library(Stores(), folder, captions=CaptionOptions(**options)).records()
    return {file: record.caption for file, _, record, _ in records if record.caption}
