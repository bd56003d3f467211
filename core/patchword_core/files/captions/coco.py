"""COCO's captions, instances and panoptic files, and COCO Camera Traps."""

from collections import defaultdict
from typing import Any

from patchword_core.errors import UnreadableFile
from patchword_core.files.captions.findings import Origin
from patchword_core.files.captions.grids import cell_text
from patchword_core.files.captions.layout import NamesNoPhotos, none_in_folder
from patchword_core.files.captions.reading import CaptionFile, Reading
from patchword_core.files.captions.tables import HOLDS_SUGGESTIONS
from patchword_core.files.captions.wording import to_words
from patchword_core.files.outlines.coco import CocoFile
from patchword_core.files.outlines.shapes import is_word
from patchword_core.vocabulary.spelling import cleaned

# By an image's id.
_Texts = defaultdict[Any, list[str]]


class DamagedCoco(UnreadableFile):
    """The file is surely meant as labels, whatever its name."""


def read_coco(document: dict[str, Any], file: CaptionFile, reading: Reading) -> None:
    """Of an annotation's box, `document` need only say whether there is one."""
    findings = reading.findings
    try:
        images = {image["id"]: image for image in document["images"]}
        names = {number: str(image["file_name"]) for number, image in images.items()}
        if twin := next((one for one in document["images"] if one != images[one["id"]]), None):
            raise DamagedCoco(f"Several of its images have the id {twin['id']}. Give each its own.")
        sentences, labels, empty = _annotations(document, names)
        # Patchword's own export also lists the words that have no outline.
        own = {number: image["words"] for number, image in images.items() if "words" in image}
        if not file.is_meant and any(
            word.get("state") == "suggested" for words in own.values() for word in words
        ):
            raise UnreadableFile(HOLDS_SUGGESTIONS)
        words = {n: [cell_text(word["word"]) for word in words] for n, words in own.items()}
    except (KeyError, TypeError, AttributeError) as error:
        lacking = f": it lacks the field or id {error}" if isinstance(error, KeyError) else ""
        raise DamagedCoco(f"It is not a whole COCO file{lacking}.") from error

    matches = reading.names.match(names.values(), file.base)
    matches.keep_to({names[n] for n in names if sentences[n] or labels[n] or words.get(n)})
    if matches.missing and not matches.photos:
        raise NamesNoPhotos(none_in_folder(matches.missing))
    photos = {n: matches.photos[name] for n, name in names.items() if name in matches.photos}
    captions = [(photo, text) for number, photo in photos.items() for text in sentences[number]]
    described, style = to_words(captions, "sentences", reading, file.name)
    findings.add("tables", f"{file.name} (COCO captions as {style})", described)
    present, shapes = defaultdict[str, list[str]](list), CocoFile(file.path, reading.options)
    for number, photo in photos.items():
        present[photo] += [*words.get(number, ()), *filter(is_word, labels[number])]
        if labels[number] or words.get(number):
            findings.outline(photo, shapes.source(number))
        if number in empty:
            findings.empty.add(photo)
        site, event = (cell_text(images[number].get(key)) for key in ("location", "seq_id"))
        findings.place(photo, Origin(site, event), file.name)
    findings.add("tables", f"{file.name} (COCO instances)", present)
    # In Patchword's own export, an image with no words is one that nobody has decided on.
    findings.listed.update(() if own else photos.values())
    matches.report(file.name, findings)


def _annotations(
    document: dict[str, Any], names: dict[Any, str]
) -> tuple[_Texts, _Texts, set[Any]]:
    """Each image's sentences and labels, and the images that are said to show nothing."""
    categories = {one["id"]: cell_text(one["name"]) for one in document.get("categories") or ()}
    sentences, labels, empty = _Texts(list), _Texts(list), set()
    for annotation in document["annotations"]:
        if (number := annotation["image_id"]) not in names:
            raise KeyError(number)
        if "caption" in annotation:
            sentences[number].append(cell_text(annotation["caption"]).strip())
            continue
        for part in annotation.get("segments_info", [annotation]):
            label = cleaned(categories[part["category_id"]])
            # So COCO Camera Traps marks a blank frame. An empty parking space has a box.
            if label.lower() == "empty" and not part.get("bbox"):
                empty.add(number)
            else:
                labels[number].append(label)
    return sentences, labels, empty
