"""The results of MegaDetector and SpeciesNet: a model's guesses, with boxes."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from patchword_core.formats.reading.findings import LEARN_ANYWAY
from patchword_core.formats.reading.label_file import LabelFile
from patchword_core.formats.reading.reader import (
    Entry,
    PassedOver,
    Reader,
    Shapes,
    fraction_box_area,
    shape_source,
)
from patchword_core.formats.tables.surveys import is_unclassified, means_empty
from patchword_core.limits import MAX_JSON_BYTES, check_objects
from patchword_core.outlines.geometry.areas import Frame

_Record = dict[str, Any]
# The thresholds that MegaDetector's authors advise for version 5, and Timelapse for classifiers.
LIKELY_BOX, _LIKELY_SPECIES = 0.2, 0.5
_WHOLE_IMAGE = "0"
_SPECIESNET = ("predictions", "filepath")
_ARE_GUESSES = "A detector's results are shown as suggestions, and are not captions. "


class Detected(NamedTuple):
    """A word, with its box (x, y, width, height) in fractions of the upright photo, if any."""

    word: str
    score: float
    box: tuple[float, ...] = ()


class Detections(Reader):
    name, suffixes, limit = "MegaDetector or SpeciesNet", (".json",), MAX_JSON_BYTES

    def recognises(self, file: LabelFile) -> bool:
        marks = ("detection_categories",), ("images", "file", "detections"), _SPECIESNET
        return file.head.lstrip().startswith("{") and any(file.has_keys(*keys) for keys in marks)

    def read(self, file: LabelFile) -> Iterator[Entry]:
        if not file.is_named:
            self.reading.findings.detector_files.append(file.name)
            raise PassedOver(_ARE_GUESSES, LEARN_ANYWAY)
        for name, found in read_detections(file).items():
            boxed = [one for one in found if one.box]
            yield Entry(
                [name],
                list(dict.fromkeys(one.word for one in found)),
                blank="unknown" if found else "empty",
                counts=Counter(one.word for one in boxed),
                shapes=shape_source(file.path, partial(_shapes, boxed)) if boxed else None,
            )


def read_detections(file: LabelFile) -> dict[str, list[Detected]]:
    """What is likely in each photo, best first. Photos on which the model failed are left out.

    Raises `UnreadableFile`, or what a missing or wrong field raises.
    """
    document = file.json()
    results = _speciesnet(document) if "predictions" in document else _megadetector(document)
    found = {name: sorted(some, key=lambda one: -one.score) for name, some in results}
    check_objects(max(map(len, found.values()), default=0))
    return found


def _megadetector(document: _Record) -> Iterator[tuple[str, list[Detected]]]:
    info, kinds = document.get("info") or {}, document["detection_categories"]
    # Version 4 is much surer of everything.
    usual = 0.8 if "v4" in str(info.get("detector")).lower() else LIKELY_BOX
    least = (info.get("detector_metadata") or {}).get("typical_detection_threshold", usual)
    classifier = info.get("classifier_metadata") or {}
    least_species = classifier.get("typical_classification_threshold", _LIKELY_SPECIES)
    for image in document["images"]:
        if image.get("failure") or image.get("detections") is None:
            continue
        found = []
        for box in _likely(image["detections"], float(least)):
            # The format says to take a category that it does not list for no detection.
            if kind := kinds.get(str(box["category"])):
                number, score = (box.get("classifications") or [("", 0)])[0]
                is_sure = number != "" and score >= float(least_species)
                species = document["classification_categories"][str(number)] if is_sure else ""
                found += _named(box, kind, species, score)
        yield str(image["file"]), found


def _speciesnet(document: _Record) -> Iterator[tuple[str, list[Detected]]]:
    """Earlier versions classify the photo, which stands for its best box. Later ones do each."""
    for image in document["predictions"]:
        every = image.get("detections") or []
        whole = next((one for one in every if str(one["category"]) == _WHOLE_IMAGE), image)
        species, score = _classification(whole)
        boxes = _likely([one for one in every if one is not whole], LIKELY_BOX)
        found = []
        for box in boxes:
            is_like_best = species and box["category"] == boxes[0]["category"]
            own = (species, score) if is_like_best else _classification(box)
            found += _named(box, box["label"], *own)
        if not boxes and _is_species(species):
            found = [Detected(_common_name(species), float(score))]
        has_looked = "detections" in image and not image.get("failures") and not species
        if found or has_looked or means_empty(_common_name(species)):
            yield str(image["filepath"]), found


def _classification(record: _Record) -> tuple[str, float]:
    """The ensemble's class and score, or else the classifier's if it is likely."""
    if final := record.get("processed_classification"):
        return final["class"], final["score"]
    if "prediction" in record:
        return record["prediction"], record["prediction_score"]
    raw = record.get("raw_classifications") or record.get("classifications")
    if raw and raw["scores"][0] >= _LIKELY_SPECIES:
        return raw["classes"][0], raw["scores"][0]
    return "", 0.0


def _likely(boxes: list[_Record], least: float) -> list[_Record]:
    """The likely boxes, best first. In a clip, each category keeps those of its best frame."""
    if not all(0 <= box["conf"] <= 1 for box in boxes):
        raise ValueError("A confidence is a fraction.")
    boxes = sorted((box for box in boxes if box["conf"] >= least), key=lambda box: -box["conf"])
    frames = {box["category"]: box.get("frame_number") for box in reversed(boxes)}
    return [box for box in boxes if box.get("frame_number") == frames[box["category"]]]


def _named(box: _Record, kind: str, species: str, score: float) -> list[Detected]:
    """A box under its species, or else its kind. None if the classifier saw nothing in it."""
    if means_empty(_common_name(species)):
        return []
    word, score = (_common_name(species), score) if _is_species(species) else (kind, box["conf"])
    left, top, width, height = map(float, box["bbox"])
    if not all(-1 <= one <= 2 for one in (left, top, width, height)) or not 0 <= score <= 1:
        raise ValueError("Boxes and scores are fractions.")
    return [Detected(str(word), float(score), (left, top, width, height))]


def _common_name(label: str) -> str:
    """The last part of SpeciesNet's "id;class;order;family;genus;species;common name"."""
    return label.rstrip("; ").rpartition(";")[2].strip()


def _is_species(label: str) -> bool:
    name = _common_name(label)
    return name.lower() not in ("", "unknown") and not (means_empty(name) or is_unclassified(name))


def _shapes(found: list[Detected], photo: Frame) -> Shapes:
    for word, _, box in found:
        yield word, fraction_box_area(box, photo), "box"
