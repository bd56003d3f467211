"""`--encoding` and `--language` reach the text inside photos, and never spoil UTF-8."""

import pytest
from PIL.ExifTags import Base

from patchword_core.folder.collections import remember_captions
from patchword_core.formats.xmp.photo_metadata import PhotoMetadata
from patchword_core.library import open_library
from patchword_core.options import CaptionOptions, KeywordOptions
from patchword_core.store.stores import Stores
from patchword_core.workflows.keywords import undo_keywords, write_keywords
from support.cli import run
from support.exiftool import needs_exiftool
from support.intake import iptc, photos, scan, tagged_jpeg, words, write, xmp

CODE_PAGES = [
    ("cp1251", "чайка", "море"),
    ("koi8-r", "чайка", "море"),
    ("cp1250", "Łódź", "šťáva"),
    ("cp1252", "café", "cœur"),
    ("cp932", "桜", "東京、夜"),
]


@pytest.fixture
def folder(tmp_path):
    return photos(tmp_path / "p", "a.jpg")


@pytest.mark.parametrize(("encoding", "word", "other"), CODE_PAGES)
def test_the_encoding_reaches_iptc_and_exif_and_leaves_utf8_alone(folder, encoding, word, other):
    tagged_jpeg(folder / "a.jpg", records=iptc(word.encode(encoding), other.encode()))
    tagged_jpeg(folder / "b.jpg", exif={Base.ImageDescription: word.encode(encoding)})
    tagged_jpeg(folder / "c.jpg", xmp([word]), iptc(word.encode(encoding)))
    photos(folder, "d.jpg", "e.jpg")
    write(folder / "d.txt", word)
    write(folder / "e.txt", word, encoding)
    expected = {"a.jpg": [word, other]} | {f"{name}.jpg": [word] for name in "bcde"}
    assert words(folder, encoding=encoding, style="keywords") == expected


def test_the_language_picks_the_code_page_and_a_guess_is_owned_up_to(folder):
    tagged_jpeg(folder / "a.jpg", records=iptc("чайка".encode("cp1251")))
    write(photos(folder, "b.jpg") / "b.txt", "я", "cp1251")
    assert words(folder, language="Russian", style="keywords") == {
        "a.jpg": ["чайка"],
        "b.jpg": ["я"],
    }
    assert any("÷àéêà" in note and "--encoding" in note for note in scan(folder).notes)
    assert not scan(folder, encoding="cp1251").notes


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-16"])
def test_a_unicode_encoding_is_for_the_caption_files_only(folder, encoding):
    cut = ("ы" * 40).encode()[:63]
    tagged_jpeg(folder / "a.jpg", records=iptc("café".encode("cp1252"), cut))
    assert words(folder, encoding=encoding) == {"a.jpg": ["café", "ы" * 31]}


def test_the_cache_depends_on_the_options(folder):
    tagged_jpeg(folder / "a.jpg", records=iptc("чайка".encode("cp1251")))
    for options, word in [
        ({}, "÷àéêà"),
        ({"encoding": "cp1251"}, "чайка"),
        ({"language": "el"}, "χΰικΰ"),
    ]:
        library = open_library(Stores(), folder, captions=CaptionOptions(**options))
        assert [one.word for one in library.photo("a.jpg").words] == [word]


def test_a_new_sidecar_repeats_the_photos_keyword_once_or_says_that_it_guessed(folder):
    tagged_jpeg(folder / "a.jpg", records=iptc("чайка".encode("cp1251")))
    open_library(Stores(), folder).decide(["a.jpg"], accept=["чайка", "море"])
    assert any("÷àéêà" in note for note in write_keywords(Stores(), folder, KeywordOptions()).notes)
    undo_keywords(Stores(), folder)
    assert run("write-keywords", folder, "--encoding", "klingon").code == 1
    assert run("write-keywords", folder, "--encoding", "cp1251", "--dry-run").code == 0
    write_keywords(Stores(), folder, KeywordOptions())
    assert words(folder, sources=("sidecars",)) == {"a.jpg": ["чайка", "море"]}


@needs_exiftool
@pytest.mark.parametrize(("encoding", "word", "other"), CODE_PAGES)
def test_embedding_keeps_iptc_in_its_code_page(folder, encoding, word, other):
    def stored():
        return set(PhotoMetadata(folder / "a.jpg", encoding).iptc_keywords())

    long = (word * 20).encode(encoding)[:60]
    tagged_jpeg(folder / "a.jpg", records=iptc(word.encode(encoding), long))
    remember_captions(Stores(), folder, CaptionOptions(encoding=encoding))
    library = open_library(Stores(), folder)
    library.decide(["a.jpg"], accept=[other, long.decode(encoding)], reject=[word])
    report = write_keywords(Stores(), folder, KeywordOptions(embed=True, sync=True))
    assert not report.problems
    assert stored() == {other.encode(encoding), long}
    assert set(words(folder, encoding=encoding)["a.jpg"]) == {other, long.decode(encoding)}
    assert not undo_keywords(Stores(), folder).problems
    assert stored() == {word.encode(encoding), long}
