import csv

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from patchword_core.errors import PatchwordError
from patchword_core.formats.tables.writing import PhotoRows, write_csv
from patchword_core.formats.writing import ExportedWord
from patchword_core.vocabulary.spelling import cleaned
from support.intake import photos, scan, words, write

CLEAN = 'file_name,keywords\na.jpg,polar bear; café\nnorth/b.jpg,"Portland, Maine; 2019"\n'
WORDS = {"a.jpg": ["polar bear", "café"], "north/b.jpg": ["Portland, Maine", "2019"]}
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def folder(tmp_path):
    return photos(tmp_path / "photos", "a.jpg", "north/b.jpg", "c.jpg")


def read(folder, text, name="captions.csv", **options):
    write(folder / name, text)
    return words(folder, **options)


SAVED_AS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": 'file;keywords\na.jpg;"polar bear; café"\nnorth/b.jpg;"Portland, Maine; 2019"',
    "bare semicolons": "file;keywords\na.jpg;polar bear;café\nnorth/b.jpg;Portland, Maine;2019",
    "tabs": "file\ttags\na.jpg\tpolar bear; café\nnorth/b.jpg\tPortland, Maine; 2019",
    "bars": "image| labels\na.jpg| polar bear; café\nnorth/b.jpg| Portland, Maine; 2019",
    "no-break space": CLEAN.replace("polar bear", "polar\xa0bear"),
    "no quotes": CLEAN.replace('"', ""),
    "sep line": f"sep=,\n{CLEAN}",
    "title": f"My photos,\nExported,2024-01-01\n,\n{CLEAN}",
    "empty rows": f"\n\n{HEADER}\n,\n\n{BODY},\nc.jpg,\n",
    "no header": BODY,
    "header case": f" File Name , KEYWORDS \n{BODY}",
    "german": f"Dateiname,Stichwörter\n{BODY}",
    "unknown headings": f"Aufnahme,Was\n{BODY}",
    "repeated header": CLEAN.replace("north", f"{HEADER}\nnorth"),
    "footer": f"{CLEAN}Total,2\n",
    "blank marks": f"{CLEAN}c.jpg,#N/A\n",
    "backslashes": CLEAN.replace("north/", ".\\north\\"),
    "another computer": CLEAN.replace("a.jpg", "D:\\Pics\\a.jpg").replace(
        "north/", "D:\\Pics\\north\\"
    ),
    "name case": CLEAN.replace("north/b.jpg", "North/B.JPG"),
    "bare names": CLEAN.replace("north/", ""),
    "no extensions": CLEAN.replace(".jpg", ""),
    "words first": 'tags,file\npolar bear; café,a.jpg\n"Portland, Maine; 2019",north/b.jpg',
    "pandas": ",file,tags,width\n0,a.jpg,\"['polar bear', 'café']\",12\n"
    "1,north/b.jpg,\"['Portland, Maine', '2019']\",12\n2,c.jpg,[],12",
    "folder column": "Folder,File,Tags\n,a.jpg,polar bear; café\n"
    'north,b.jpg,"Portland, Maine; 2019"',
    "a column each": 'file,Tag 1,Tag 2\na.jpg,polar bear,café\nnorth/b.jpg,"Portland, Maine",2019',
    "a row each": 'file,keyword\na.jpg,polar bear\na.jpg,café\nnorth/b.jpg,"Portland, Maine"\n'
    "north/b.jpg,2019",
    "0 and 1": 'file,polar bear,café,"Portland, Maine",2019,unused\na.jpg,1,1.0,0,,0\n'
    "north/b.jpg,0,FALSE,x,1e0,0\nc.jpg,0,0,0,0,0\nTotal,2,2,2,2,0",
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_as_people_save_it_gives_the_clean_tables_words(folder, way):
    assert read(folder, SAVED_AS[way]) == WORDS
    assert scan(folder).problems == ()


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((name, "Łódź; 桜; “quoted”") for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be")),
        ("cp1252", "café; Zürich; forêt"),
        ("cp1252", "Ærø; Straße; “it’s”"),
        ("cp1252", "niño"),
        ("cp932", "桜; 東京の夜"),
    ],
)
def test_encodings_and_a_guess_is_owned_up_to(folder, encoding, text):
    write(folder / "captions.csv", f"file,keywords\na.jpg,{text}\n", encoding)
    assert words(folder) == {"a.jpg": text.split("; ")}
    assert any("--encoding" in note for note in scan(folder).notes) == encoding.startswith("cp")


def test_a_named_encoding_settles_it(folder):
    write(folder / "captions.csv", "file,keywords\na.jpg,Łódź\n", "cp1250")
    assert "cp1250" in scan(folder).notes[0]
    assert words(folder, encoding="cp1250") == {"a.jpg": ["Łódź"]}
    assert words(folder, language="Polish") == {"a.jpg": ["Łódź"]}
    for encoding, cause in (("utf-8", "not utf-8 text"), ("klingon", "not an encoding")):
        with pytest.raises(PatchwordError, match=cause):
            scan(folder, encoding=encoding)


@pytest.mark.parametrize(
    ("text", "cause", "remedy", "expected"),
    [
        ("file,who,what\na.jpg,Ann,dog", "“who”, “what”.*--word-column",
         {"word_columns": ("What",)}, ["dog"]),
        ("file,image,tags\na.jpg,c.jpg,dog", "--file-column", {"file_column": "1"}, ["dog"]),
        ("a.jpg,1,0\nc.jpg,0,1", "no header row", None, None),
        ("file,sky,sea\na.jpg,1,0\nc.jpg,0,1\nb.jpg,l,1", "Line 4 has “l” under “sky”",
         {"word_columns": ("3-",)}, None),
        ('file,tags\na.jpg,"dog\nc.jpg,cat\n', "Line 2 opens a quote", None, None),
        ("file,tags,date\na.jpg,dog,cat,2020", "Line 2 has more cells", None, None),
        ("file,tags\na.jpg,dog\nb.jpg,dog\nc.jpg;cat", "Line 4 is not divided", None, None),
        ('"file,tags"\n"a.jpg,dog"', "quotes around a whole line", None, None),
    ],
)  # fmt: skip
def test_an_unclear_table_names_the_cause_and_the_remedy(folder, text, cause, remedy, expected):
    with pytest.raises(PatchwordError, match=f"captions.csv: .*{cause}"):
        read(folder, text)
    if remedy:
        assert words(folder, **remedy).get("a.jpg") == expected


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["dog, cat", "sea"], {}, ["dog", "cat"]),
        (["Portland, Maine", "sea; sky"], {}, ["Portland, Maine"]),
        (["Portland, Maine", "sea"], {"separator": ";"}, ["Portland, Maine"]),
        (["Birds|Tern", "Birds|Gull"], {}, ["Birds|Tern"]),
        (["dog|cat", "cat|sea"], {}, ["dog", "cat"]),
        (["haze road", "sea"], {"separator": " "}, ["haze", "road"]),
        (["the running of the bulls", "dogs"], {}, ["the running of the bulls"]),
        (['"a;b"; 12" record', "sea"], {}, ["a;b", '12" record']),
        (["Places|Portland, Maine|Docks; red_fox; 2019; R&D", "sea"], {},
         ["Places|Portland, Maine|Docks", "red_fox", "2019", "R&D"]),
    ],
)  # fmt: skip
def test_keywords_are_cut_apart_but_never_split_or_stemmed(folder, cells, options, expected):
    with (folder / "captions.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows(
            [("file", "tags"), *zip(("a.jpg", "c.jpg"), cells, strict=True)]
        )
    assert words(folder, **options)["a.jpg"] == expected


@pytest.mark.parametrize(
    ("first", "second", "option"),
    [
        ("Portland, Maine", "sea", '--separator ";"'),
        ("dog, cat", "sea; sky", '--separator ",;"'),
        ("dog|cat", "sea|sky", '--separator "|"'),
        ("A dog runs on the grass.", "The cat sleeps.", "--caption-style sentences"),
        ("dog, cat", "sea, sky", None),
        ("Portland, Maine; Birds|Tern", "sea", None),
    ],
)
def test_a_close_call_gets_a_note_that_names_the_option(folder, first, second, option):
    write(folder / "captions.csv", f'file,keywords\na.jpg,"{first}"\nc.jpg,"{second}"')
    assert [option in note for note in scan(folder).notes] == ([True] if option else [])


def test_rows_typed_with_no_header_and_no_quotes(folder):
    found = read(folder, "a.jpg,A dog runs, and jumps.\nc.jpg,The cat sleeps.")
    assert found == {"a.jpg": ["dog", "run", "jump"], "c.jpg": ["cat", "sleep"]}
    found = read(folder, "a.jpg,polar bear,ice,2019\nc.jpg,dogs")
    assert found == {"a.jpg": ["polar bear", "ice", "2019"], "c.jpg": ["dogs"]}


def test_a_description_serves_only_where_keywords_are_lacking(folder):
    text = "file,description,keywords,owner\na.jpg,Cats sleep.,pets,Ann\nc.jpg,Two dogs run.,,Bo"
    assert read(folder, text) == {"a.jpg": ["pets"], "c.jpg": ["dog", "run"]}
    assert "“owner”" in scan(folder).notes[0]


def test_an_empty_keyword_column_does_not_promote_another(folder):
    assert read(folder, "file,keywords,owner\na.jpg,,Ann") == {}


def test_among_many_0_and_1_columns_any_heading_is_a_word(folder):
    found = read(folder, "file,sky,sea,sun,text,state\na.jpg,1,0,0,1,1\nc.jpg,0,1,1,0,0")
    assert found == {"a.jpg": ["sky", "text", "state"], "c.jpg": ["sea", "sun"]}


def test_several_chosen_columns_of_numbers_are_counts(folder):
    text = "file,deer,boar,year\na.jpg,12,0,2019\nc.jpg,0,2,2020"
    found = read(folder, text, word_columns=("2-",))
    assert found == {"a.jpg": ["2019", "deer"], "c.jpg": ["2020", "boar"]}
    assert words(folder, word_columns=("boar",)) == {"a.jpg": ["0"], "c.jpg": ["2"]}


@pytest.mark.parametrize("more", [("year",), ("roll",), ("year", "roll")])
def test_a_chosen_column_of_years_or_one_of_numbers_stays_words_despite_gaps(folder, more):
    text = "file,keywords,year,roll\na.jpg,fox,1950,7\nc.jpg,owl,,"
    numbers = [{"year": "1950", "roll": "7"}[column] for column in more]
    found = read(folder, text, word_columns=("keywords", *more))
    assert found == {"a.jpg": ["fox", *numbers], "c.jpg": ["owl"]}


def test_an_export_is_known_by_its_states_and_not_by_the_heading(folder):
    write(folder / "captions.csv", "file,keywords,state\na.jpg,fox,Maine\nc.jpg,,Ohio")
    assert scan(folder).blank == ["c.jpg"]
    assert "north/b.jpg" not in read(folder, "File,Word,State\nb.jpg,owl,Suggested", "export.csv")
    assert "unreviewed suggestions" in scan(folder).unread[0]


@pytest.mark.parametrize("name", ["captions.csv", "keywords.csv", "labels.csv", "metadata.csv"])
def test_an_exports_suggestions_are_no_captions_whatever_it_is_called(folder, name):
    assert "north/b.jpg" not in read(folder, "file,word,state\nb.jpg,owl,suggested", name)
    assert "unreviewed suggestions" in scan(folder).unread[0]
    assert scan(folder, file=name).captioned["north/b.jpg"] == ("owl",)


def test_row_numbers_are_not_taken_for_photos(tmp_path):
    photos(tmp_path, "1.jpg", "2.jpg")
    assert read(tmp_path, "id,file,tags\n1,2.jpg,fox\n2,1.jpg,boat") == {
        "1.jpg": ["boat"],
        "2.jpg": ["fox"],
    }


def test_photos_of_one_name_keep_their_own_words(tmp_path):
    photos(tmp_path, "north/0001.jpg", "south/0001.jpg", "south/0002.jpg")
    text = "file,tags\nnorth/0001.jpg,fox\nsouth\\0001.jpg,boat\n0001.jpg,x\nnorth/0002.jpg,y"
    assert read(tmp_path, text) == {"north/0001.jpg": ["fox"], "south/0001.jpg": ["boat"]}
    missing, unclear = (problem.reason for problem in scan(tmp_path).problems)
    assert missing == "It has captions for 1 photo missing from the folder: north/0002.jpg."
    assert "not clear which photo is meant by 0001.jpg" in unclear


def test_a_table_in_a_subfolder_speaks_of_that_subfolder(tmp_path):
    photos(tmp_path, "1.jpg", "2.jpg", "north/1.jpg")
    assert read(tmp_path, "file,tags\n1.jpg,fox\n2.jpg,owl", "north/metadata.csv") == {
        "north/1.jpg": ["fox"]
    }


def test_a_table_for_a_whole_data_set_gives_one_part_its_own_words(tmp_path):
    photos(tmp_path, "train/1.jpg")
    table = write(tmp_path / "all.csv", "file,tags\ntest/1.jpg,boat\ntrain/1.jpg,fox")
    assert words(tmp_path / "train", file=str(table)) == {"1.jpg": ["fox"]}


def test_tables_about_other_things_are_passed_over_aloud(folder):
    write(folder / "costs.csv", "item,price\nlens,300")
    write(folder / "cameras.csv", "file,camera\na.jpg,Leica")
    write(folder / "guesses.csv", "file_name,word,score,state\na.jpg,cat,0.6,suggested")
    write(folder / "package.json", "{}")
    assert read(folder, CLEAN, "Trip 2019.CSV") == WORDS
    assert [note.split()[0] for note in scan(folder).notes] == [
        "cameras.csv",
        "costs.csv",
        "guesses.csv",
    ]
    assert words(folder, file="guesses.csv") == {"a.jpg": ["cat"]}


def test_a_named_file_that_is_missing_or_foreign_is_an_error(folder):
    write(folder / "other.csv", "file,tags\nz.jpg,dog")
    write(folder / "old.xls", "")
    write(folder / "broken.xlsx", "PK")
    for file, cause in {
        "gone.csv": "does not exist", "other.csv": "None of the photos.*z.jpg",
        "old.xls": "Save it as .xlsx", "broken.xlsx": "damaged",
    }.items():  # fmt: skip
        with pytest.raises(PatchwordError, match=cause):
            scan(folder, file=file)


def test_a_workbook_with_a_cover_sheet_a_title_and_numbers(folder):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Photos")
    for row in (
        ["Survey"], [], [None, "Photo", "Keyword 1", "Keyword 2"],
        [None, "a.jpg", "polar bear", "café"], [None, "north\\b.jpg", "Portland, Maine", 2019.0],
    ):  # fmt: skip
        sheet.append(row)
    book.save(folder / "survey.xlsx")
    assert words(folder) == WORDS
    assert "sheet “Photos”" in str(scan(folder).sources[0])


KEYWORD = st.text(st.characters(exclude_categories=("Cs", "Cc", "Cn")), min_size=1, max_size=12)


@given(
    st.one_of(KEYWORD, st.sampled_from(["=1+1", "'=x", "-5", "NA", "a;b", "0", "1", "x", "c.jpg"]))
)
def test_any_keyword_in_an_export_reads_back(tmp_path_factory, word):
    word = cleaned(word) or "blank"
    folder = photos(tmp_path_factory.mktemp("export"), "=a.jpg")
    photo = PhotoRows("=a.jpg", None, [ExportedWord(word, 1, "accepted", 0)])
    with (folder / "captions.csv").open("wb") as stream:
        write_csv(stream, [photo])
    assert words(folder) == {"=a.jpg": [word]}
