"""Files that belong to one photo: `photo.jpg.xmp` or `photo.xmp`, and likewise `.txt`."""

from collections import defaultdict
from dataclasses import dataclass, field

from patchword_core.files import folded
from patchword_core.folder.listing import FolderContents, raw_twins
from patchword_core.images.formats import is_clip, suffix_of, without_suffix


@dataclass(frozen=True)
class Companions:
    """A folder's companion files of one kind.

    `of` maps a photo to its files. `clashes` maps a file to the photos that could own it.
    """

    of: dict[str, list[str]] = field(default_factory=dict)
    clashes: dict[str, list[str]] = field(default_factory=dict)

    def owners(self) -> dict[str, list[str]]:
        """Each file's photos: one, or both of a RAW+JPEG pair."""
        owners = defaultdict(list)
        for photo, files in self.of.items():
            for file in files:
                owners[file].append(photo)
        return dict(owners)


def match_companions(listing: FolderContents, suffix: str) -> Companions:
    """The companion files with this suffix, matched to their photos.

    Letter case and Unicode form count only where they tell two photos apart.
    """
    companions = Companions()
    files = [file for file in listing.others if suffix_of(file) == suffix]
    if not files:
        return companions
    named = defaultdict(list)
    for photo in listing.photos:
        named[folded(photo)].append(photo)
        named[folded(without_suffix(photo))].append(photo)
    for file in files:
        stem = without_suffix(file)
        alike = named.get(folded(stem), [])
        exact = [photo for photo in alike if stem in (photo, without_suffix(photo))]
        owners = [stem] if stem in exact else exact or alike
        # A short name goes to a still picture rather than to a clip that shares it.
        if len(owners) > 1:
            owners = [photo for photo in owners if not is_clip(photo)] or owners
        if len(owners) - len(raw_twins(owners)) > 1:
            companions.clashes[file] = owners
        else:
            for photo in owners:
                companions.of.setdefault(photo, []).append(file)
    return companions


def match_sidecars(listing: FolderContents) -> Companions:
    return match_companions(listing, ".xmp")


def clash_reason(file: str, photos: list[str]) -> str:
    names = [photo.rpartition("/")[2] for photo in photos]
    if len({photo.rpartition("/")[0] for photo in photos}) > 1:
        names, advice = photos, "Move it into its photo's folder."
    else:
        advice = f"Give it its photo's whole name, such as {names[0]}{suffix_of(file)}."
    return f"It could belong to {' or '.join(names)}, so none of them gets its words. {advice}"
