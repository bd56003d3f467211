"""Text files, sentences, and the formats of data sets."""

import json
import unicodedata

import pytest

from patchword_core.errors import PatchwordError
from patchword_core.formats.text.languages import LANGUAGES, stop_words
from patchword_core.formats.text.wording import sentence_words
from support.intake import photos, scan, words, write, xmp


def from_texts(folder, *texts, **options):
    for number, text in enumerate(texts):
        photos(folder, f"{number}.jpg")
        write(folder / f"{number}.txt", text)
    return list(words(folder, **options).values())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("polar bears, sea ice\n", ["polar bears", "sea ice"]),
        ("polar bear\r\nPortland, Maine\r\n", ["polar bear", "Portland, Maine"]),
        ("Portland, Maine;\n", ["Portland, Maine"]),
        ("a walk in the woods;\n", ["a walk in the woods"]),
        ("Statue of Liberty", ["Statue of Liberty"]),
        ("bird of prey, black and white", ["bird of prey", "black and white"]),
        ("\ufeffŁódź, 桜, “quoted”", ["Łódź", "桜", "“quoted”"]),
        ("a dog", ["dog"]),
        ("Dogs playing.", ["dog", "play"]),
        ("Two men are sitting by the fire, in Łódź", ["man", "sit", "fire", "Łódź"]),
        ("The child’s eyes.\nLeaves and blue skies.", ["child", "eye", "leaf", "blue", "sky"]),
    ],
)
def test_a_text_file_is_a_list_or_sentences(tmp_path, text, expected):
    assert from_texts(tmp_path, text) == [expected]


def test_short_captions_follow_the_sentences_around_them(tmp_path):
    assert from_texts(tmp_path, "brown dogs", "A cat on a mat.")[0] == ["brown", "dog"]


def test_lists_and_sentences_may_share_a_folder(tmp_path):
    found = from_texts(tmp_path, "brown dogs, sea", "Cats on a mat.", "polar bear")
    assert found == [["brown dogs", "sea"], ["cat", "mat"], ["polar bear"]]


def test_the_style_option_settles_it(tmp_path):
    assert from_texts(tmp_path, "a day at the races", style="keywords") == [["a day at the races"]]
    assert from_texts(tmp_path, "brown dogs", style="sentences") == [["brown", "dog"]]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("German", "Die Hunde laufen vor den Häusern.", ["Hund", "laufen", "Haus"]),
        ("fr_CA", "Des chevaux devant l’église.", ["cheval", "église"]),
        ("es", "Los perros de la playa.", ["perro", "playa"]),
    ],
)
def test_other_languages(tmp_path, language, text, expected):
    assert from_texts(tmp_path, text, language=language) == [expected]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Ein Boot im Hafen", "Boote"], [["Boot", "Hafen"], ["Boot"]]),
        (["Des chevaux devant l’église."], [["cheval", "église"]]),
        (["Los perros de la playa."], [["perro", "playa"]]),
        (
            ["A man on the beach.", "A dog in the sun.", "Die Boote liegen auf dem Ufer."],
            [["man", "beach"], ["dog", "sun"], ["Boot", "liegen", "Ufer"]],
        ),
        (["man riding sea horses."], [["man", "ride", "sea", "horse"]]),
        (["Rio de Janeiro", "Frankfurt am Main"], [["Rio de Janeiro"], ["Frankfurt am Main"]]),
    ],
)
def test_the_language_is_recognised(tmp_path, texts, expected):
    assert from_texts(tmp_path, *texts) == expected


@pytest.mark.parametrize(
    "text",
    ["三头牛在山坡上吃草，旁边有树", "猫が窓のそばで寝ています。", "고양이가 창가에서 자고 있다",
     "แมวกำลังนอนหลับอยู่ข้างหน้าต่าง"],
)  # fmt: skip
def test_sentences_that_cannot_be_cut_are_reported_and_are_not_blanks(tmp_path, text):
    write(photos(tmp_path, "a.jpg") / "captions.csv", f"file,caption\na.jpg,{text}\n")
    found = scan(tmp_path, blank_is_empty=True)
    assert (found.captioned, found.empty) == ({}, [])
    assert "cannot find the words" in found.no_captions_advice


def test_keywords_in_those_scripts_are_read(tmp_path):
    texts = "白鹭，湖，中国国家博物馆", "ゴールデンレトリバー", "제주도 여행"
    assert from_texts(tmp_path, *texts) == [text.split("，") for text in texts]


def test_every_language_offered_has_stop_words_and_a_dictionary():
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    assert set(LANGUAGES) <= set(SUPPORTED_LANGUAGES)
    assert min(len(stop_words(language)) for language in LANGUAGES) > 50


def test_an_unknown_language_is_refused(tmp_path):
    with pytest.raises(PatchwordError, match="Choose one of"):
        from_texts(tmp_path, "dog", language="Elvish")


def test_inflections_merge_without_respelling():
    text = "mice singing, swinging and riding horses in a gray neighborhood building DSC0042"
    expected = "mouse sing swing ride horse gray neighborhood building"
    assert sentence_words(text, "en") == expected.split()


def test_case_and_unicode_form_make_one_word_in_the_commonest_spelling(tmp_path):
    found = from_texts(tmp_path, unicodedata.normalize("NFD", "CAFÉ"), "Café", "Café; café\0")
    assert found == [["Café"]] * 3


def test_either_name_and_any_case_finds_its_photo_and_a_shared_stem_is_reported(tmp_path):
    photos(tmp_path, "a.JPG", "b.jpg", "b.png", "c.jpg", "d.jpg")
    texts = {"A.TXT": "fox", "b.png.txt": "owl", "b.txt": "whose", "c.txt": "\n", "notes.txt": "x"}
    for name, text in (texts | {"d.txt": "0 0.5 0.5 0.2 0.1\n"}).items():
        write(tmp_path / name, text)
    assert words(tmp_path) == {"a.JPG": ["fox"], "b.png": ["owl"]}
    assert [problem.file for problem in scan(tmp_path).problems] == ["b.txt"]
    assert "YOLO" in scan(tmp_path).notes[0]


def test_flickrs_numbered_captions(tmp_path):
    photos(tmp_path, "Images/a.jpg")
    write(tmp_path / "Flickr8k.token.txt", "a.jpg#0\tA dog runs , fast .\na.jpg#1\tTwo dogs .\n")
    assert words(tmp_path) == {"Images/a.jpg": ["dog", "run", "fast"]}


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"text": "Two dogs on a beach"}, ["dog", "beach"]),
        ({"captions": ["A dog runs.", "Dogs on sand."]}, ["dog", "run", "sand"]),
        ({"labels": ["Portland, Maine", "dogs"], "label": 3}, ["Portland, Maine", "dogs"]),
        ({"objects": {"bbox": [[1, 2, 3, 4]], "categories": ["polar bear"]}}, ["polar bear"]),
        ({"words": [{"word": "a; b", "score": 1, "state": "accepted"}], "width": 12}, ["a; b"]),
    ],
)
def test_hugging_face_metadata(tmp_path, record, expected):
    photos(tmp_path, "train/a.jpg")
    write(
        tmp_path / "train/metadata.jsonl", json.dumps({"file_name": "a.jpg", **record}) + "\r\n\n"
    )
    assert words(tmp_path) == {"train/a.jpg": expected}


def test_a_bad_json_line_is_named(tmp_path):
    write(photos(tmp_path, "a.jpg") / "metadata.jsonl", '{"file_name": "a.jpg"}\n{"file_name"\n')
    with pytest.raises(PatchwordError, match="Line 2 is not valid JSON"):
        scan(tmp_path)


def test_json_of_names_and_words(tmp_path):
    write(photos(tmp_path, "a.jpg") / "tags.json", '{"a.jpg": ["polar bear", "ice"]}')
    assert words(tmp_path) == {"a.jpg": ["polar bear", "ice"]}


def test_coco_captions_and_instances(tmp_path):
    photos(tmp_path, "val/a.jpg", "val/b.jpg")
    images = [{"id": 7, "file_name": "a.jpg"}, {"id": 8, "file_name": "b.jpg"}]
    captions = {"images": images, "annotations": [{"image_id": 7, "caption": "Dogs on a bus."}]}
    instances = {
        "images": images,
        "categories": [{"id": 1, "name": "traffic light"}],
        "annotations": [{"image_id": 8, "category_id": 1, "segmentation": [[0, 0, 1, 1]]}] * 2,
    }
    write(tmp_path / "annotations/captions_val.json", json.dumps(captions))
    path = write(tmp_path / "annotations/instances_val.json", json.dumps(instances))
    assert words(tmp_path) == {"val/a.jpg": ["dog", "bus"], "val/b.jpg": ["traffic light"]}
    assert words(tmp_path / "val", file=str(path)) == {"b.jpg": ["traffic light"]}
    write(path, json.dumps(instances | {"categories": [{"id": 1, "name": None}]}))
    assert words(tmp_path) == {"val/a.jpg": ["dog", "bus"]}
    write(path, json.dumps(instances | {"categories": []}))
    with pytest.raises(PatchwordError, match="not a whole COCO file"):
        scan(tmp_path, file=str(path))


def test_pascal_voc(tmp_path):
    photos(tmp_path, "JPEGImages/a.jpg", "SegmentationClass/a.png")
    write(
        tmp_path / "Annotations/a.xml",
        "<annotation><filename>old.jpg</filename><owner><name>Ann</name></owner>"
        "<object><name>person</name><part><name>hand</name></part></object>"
        "<object><name>potted plant</name></object></annotation>",
    )
    write(tmp_path / "settings.xml", "<broken")
    expected = ["person", "potted plant"]
    assert words(tmp_path) == {"JPEGImages/a.jpg": expected}
    assert scan(tmp_path).problems == ()
    for file in ("Annotations", "Annotations/a.xml"):
        assert words(tmp_path / "JPEGImages", file=str(tmp_path / file)) == {"a.jpg": expected}


def test_labelme_but_not_other_json_beside_a_photo(tmp_path):
    photos(tmp_path, "a.jpg", "b.jpg")
    shapes = [{"label": label} for label in ("sea ice", "Background", "__ignore__")]
    document = {"shapes": shapes, "flags": {"dusk": True, "dawn": False}}
    write(tmp_path / "a.json", json.dumps(document))
    write(tmp_path / "b.jpg.json", '{"title": "b.jpg"}')
    assert words(tmp_path) == {"a.jpg": ["sea ice", "dusk"]}


def test_folder_names_only_when_asked(tmp_path):
    photos(tmp_path, "train/Birds/polar bear/a.jpg", "b.jpg")
    assert words(tmp_path) == {}
    assert words(tmp_path, folder_names=True) == {
        "train/Birds/polar bear/a.jpg": ["Birds", "polar bear"]
    }


def test_sources_are_pooled_named_and_can_be_narrowed(tmp_path):
    photos(tmp_path, "a.jpg")
    write(tmp_path / "captions.csv", "file,tags\na.jpg,table")
    write(tmp_path / "a.txt", "text")
    write(tmp_path / "a.xmp", xmp(["sidecar"]))
    assert words(tmp_path) == {"a.jpg": ["table", "text", "sidecar"]}
    assert [source.kind for source in scan(tmp_path).sources] == ["tables", "text", "sidecars"]
    assert words(tmp_path, sources=("sidecars",)) == {"a.jpg": ["sidecar"]}
    for file, word in {"captions.csv": "table", "a.txt": "text", "a.xmp": "sidecar"}.items():
        assert words(tmp_path, file=file) == {"a.jpg": [word]}


def test_a_semicolon_within_a_tag_of_a_comma_list_separates_nothing(tmp_path):
    found = from_texts(
        tmp_path, "smile, ;d", "steins;gate, >;), sky, sun", ";p", "a, b", "sea; sky"
    )
    expected = [
        ["smile", ";d"],
        ["steins;gate", ">;)", "sky", "sun"],
        [";p"],
        ["a", "b"],
        ["sea", "sky"],
    ]
    assert found == expected


def test_coco_camera_traps_blanks_sites_and_sequences(tmp_path):
    images = [
        {"id": name, "file_name": f"{name}.jpg", "location": 7, "seq_id": sequence}
        for name, sequence in zip("abc", "112", strict=True)
    ]
    annotations = [
        {"image_id": "a", "category_id": 1},
        {"image_id": "b", "category_id": 0},
        {"image_id": "c", "category_id": 0, "bbox": [0, 0, 4, 4]},
    ]
    categories = [{"id": 0, "name": "empty"}, {"id": 1, "name": "deer"}]
    document = {"images": images, "categories": categories, "annotations": annotations}
    write(photos(tmp_path, "a.jpg", "b.jpg", "c.jpg") / "survey.json", json.dumps(document))
    found = scan(tmp_path)
    assert (found.captioned, found.empty) == ({"a.jpg": ("deer",), "c.jpg": ("empty",)}, ["b.jpg"])
    first, second, third = (photo.origin for photo in found.photos)
    assert first == second != third and third.site == "7"
    images[1]["id"] = "a"
    write(tmp_path / "survey.json", json.dumps(document))
    assert "have the id a" in scan(tmp_path).problems[0].reason


@pytest.mark.parametrize(
    ("captions", "first"),
    [
        (["Rio de Janeiro at night", "Notre Dame de Paris", "Playa del Carmen"],
         ["Rio", "de", "Janeiro", "night"]),
        (["Vögel auf dem Dach", "Ein Hund im Garten"], ["Vogel", "Dach"]),
        (["Two boats at dusk&nbsp;"], ["boat", "dusk"]),
        (["猫在睡觉", "白鹭"], None),
    ],
)  # fmt: skip
def test_names_markup_and_short_clauses_in_sentences(tmp_path, captions, first):
    photos(tmp_path, *(f"{number}.jpg" for number in range(len(captions))))
    rows = "".join(f'{number}.jpg,"{text}"\n' for number, text in enumerate(captions))
    write(tmp_path / "captions.csv", "image,caption\n" + rows)
    assert words(tmp_path).get("0.jpg") == first
