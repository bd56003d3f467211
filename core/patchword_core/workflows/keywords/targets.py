"""Which words go into which files, and with which marks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from patchword_core.folder.captions.written_words import FileKeyword
from patchword_core.folder.companions import match_sidecars
from patchword_core.folder.listing import FolderContents
from patchword_core.formats.xmp.marks import KeywordMarks, keyword_digest, respellings
from patchword_core.formats.xmp.photo_file import holds_keywords
from patchword_core.images.formats import is_clip, without_suffix
from patchword_core.library import Library, PhotoView
from patchword_core.options import KeywordOptions
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.vocabulary.renames import NO_RENAMES, Renames
from patchword_core.vocabulary.spelling import missing_words, word_key
from patchword_core.workflows.keywords.records import Outdated


@dataclass
class Target:
    """A sidecar, or a photo itself, with the words that are meant for it.

    `owners` are two when a RAW+JPEG pair shares it. `photos` are those that gave it words.
    `keywords` are what a scan found in the photos and their sidecars. It is `whole` if a model has
    made suggestions for its photos, none of them is waiting, and it gets their captions' words too.
    `marked` has the digests of the keywords inside its photos that are marked as outdated. It is
    None if there can be none.
    """

    name: str
    owners: list[str]
    photos: list[str] = field(default_factory=list)
    accepted: list[str] = field(default_factory=list)
    suggested: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)
    captioned: list[str] = field(default_factory=list)
    completes: bool = False
    renames: Renames = NO_RENAMES
    keywords: list[FileKeyword] = field(default_factory=list)
    whole: bool = True
    empty: bool = False
    marked: set[str] | None = None

    @property
    def embedded(self) -> bool:
        return self.name == self.owners[0]

    @property
    def words(self) -> list[str]:
        return self.accepted + missing_words(self.suggested, self.rejected)

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys([*self.photos, *self.owners]))

    @property
    def texts(self) -> list[str]:
        return [one.text for one in self.keywords]

    def add(self, view: PhotoView, accepted: Sequence[str], suggested: Sequence[str]) -> None:
        self.photos.append(view.file)
        self.accepted += accepted
        self.suggested += suggested
        self.rejected += view.rejected
        self.captioned += (captioned := [one.word for one in view.words if one.in_caption])
        self.keywords += view.keywords
        self.renames = view.renames
        written = [*accepted, *(view.renames.name(one.word) for one in view.keywords)]
        unwritten = missing_words(captioned, written)
        self.whole &= view.kind is not None and view.reviewed and not unwritten
        self.empty |= view.empty

    def word_behind(self, keyword: str) -> str:
        key = word_key(keyword)
        aliases = (one for one in self.keywords if one.word != one.text)
        return next((one.word for one in aliases if word_key(one.text) == key), keyword)

    def outdated(self, keywords: Sequence[str]) -> Outdated:
        """Those of a file's keywords that are rejected, removed or renamed."""
        if not keywords:
            return Outdated()
        accepted, rejected = (set(map(word_key, each)) for each in (self.accepted, self.rejected))
        guesses = {word_key(one.text) for one in self.keywords if one.suggested}
        respelled = {word_key(form) for word in self.rejected for form in respellings(word)}
        names: dict[str, str | None] = {}
        for keyword in keywords:
            word, key = self.word_behind(keyword), word_key(keyword)
            name = self.renames.name(word)
            # digiKam has written AC/DC back as AC\DC.
            wrong = "\\" in key and key.replace("\\", "/") in rejected
            wrong |= word_key(name) in rejected
            # A removed word that the photo still shows has been given to it since.
            is_removed = self.renames.is_removed(word) or bool(
                self.embedded and self.marked and keyword_digest(keyword) in self.marked
            )
            wrong |= is_removed and bool(missing_words([name], self.captioned))
            wrong |= key in guesses and (
                self.empty or key in respelled or self.renames.is_never_suggested(name)
            )
            if wrong and word_key(name) not in accepted:
                names[keyword] = None
            elif name != keyword and (word != keyword or self.renames.is_own(word)):
                names[keyword] = name
        return Outdated(names)

    def may_change(self, *, sync: bool) -> bool:
        """Whether a write could change the file, judged without opening it."""
        return bool(
            self.words
            or self.marked is not None
            or (sync and self.rejected)
            or any(one.suggested or one.partial for one in self.keywords)
            or self.outdated(self.texts)
        )


def find_targets(
    library: Library,
    destinations: "Destinations",
    options: KeywordOptions,
    files: Sequence[str] | None,
    marked: Mapping[str, set[str]],
    progress: Progress,
) -> tuple[dict[str, Target], list[Problem]]:
    """The files that a write may change, by name. `marked` is as in `Target`, by photo."""
    targets: dict[str, Target] = {}
    problems = []
    progress.stage("Collecting words", len(library.files if files is None else files), "photos")
    for view in library.views_by_subfolder(files, progress):
        accepted, suggested = _words_to_write(view, options)
        if view.problem is not None:
            problems.append(Problem(view.file, view.problem))
        elif accepted or suggested or view.rejected or view.keywords or view.file in marked:
            names = destinations.of(view.file)
            if not names and (accepted or suggested or (options.sync and _has_outdated(view))):
                problems.append(Problem(view.file, destinations.clash(view.file)))
            for name in names:
                target = targets.setdefault(
                    name, Target(name, destinations.owners(name, view.file))
                )
                target.add(view, accepted, suggested)
                if found := [marked[owner] for owner in target.owners if owner in marked]:
                    target.marked = set().union(*found)
    wanted = (target for target in targets.values() if target.may_change(sync=options.sync))
    return {target.name: target for target in wanted}, problems


class Destinations:
    """The files that take each photo's words. `sidecars` has the existing ones' photos."""

    def __init__(self, listing: FolderContents, options: KeywordOptions) -> None:
        self._options = options
        existing = match_sidecars(listing)
        self._existing, self.sidecars = existing.of, existing.owners()
        self._twins = listing.twins
        self._raws = {jpeg: raw for raw, jpeg in listing.twins.items()}
        # A new sidecar must be one that a later scan gives to this photo and no other.
        # Most drives take names that differ in letter case for one file.
        folded = [photo.lower() for photo in listing.photos]
        self._stills = {without_suffix(photo) for photo in folded if not is_clip(photo)}
        new = sorted({self._new_name(photo) for photo in folded})
        self._clashes = match_sidecars(FolderContents(folded, new)).clashes

    def of(self, photo: str) -> list[str]:
        """The files that take a photo's words: for a RAW+JPEG pair, those of both its files."""
        return list(dict.fromkeys(name for file in self._files(photo) for name in self._of(file)))

    def owners(self, name: str, photo: str) -> list[str]:
        """Those of a photo's files that one of its destinations belongs to."""
        if name == photo:
            return [photo]
        files = self._files(photo)
        return self.sidecars.get(name) or [file for file in files if name == self._new_name(file)]

    def embeds(self, file: str) -> bool:
        """Whether words go into the file itself. The RAW file of a pair is never changed."""
        return self._options.embed and holds_keywords(file) and file not in self._twins

    def clash(self, photo: str) -> str:
        name = self._new_name(photo)
        return f"Its sidecar {name} would belong to another photo of the same name too. " + (
            "Rename one of them, or use the darktable style."
            if self._options.style == "lightroom"
            else "Rename one of them."
        )

    def _files(self, photo: str) -> list[str]:
        """A photo's files. A RAW file is first, as its new sidecar is filled from the JPEG too."""
        return [self._raws[photo], photo] if photo in self._raws else [photo]

    def _of(self, file: str) -> list[str]:
        existing = self._existing.get(file, [])
        if self.embeds(file):
            # Programs read a sidecar in place of its photo, so it gets embedded words too.
            return [file, *existing]
        new = self._new_name(file)
        return existing or ([] if new.lower() in self._clashes else [new])

    def _new_name(self, photo: str) -> str:
        stem = without_suffix(photo)
        # Trail cameras give a clip the name of the still before it, whose sidecar that would be.
        is_taken = is_clip(photo) and stem.lower() in self._stills
        return f"{stem if self._options.style == 'lightroom' and not is_taken else photo}.xmp"


@dataclass(frozen=True)
class Marking:
    """A file's new marks. `new_guesses` are the suggestions that it gains, in any spelling."""

    marks: KeywordMarks
    new_guesses: list[str]


def mark(target: Target, old: KeywordMarks, present: Sequence[str], outdated: Outdated) -> Marking:
    """The marks of a file that has `present`, loses the `outdated` and gains the target's words."""
    staying = outdated.staying(present)
    added = missing_words(target.words, [*staying, *outdated.renamed.values()])
    # Each keyword that the file will have, with the present ones that it comes from.
    sources = {word_key(word): (word, [word]) for word in staying}
    for word, name in outdated.renamed.items():
        sources.setdefault(word_key(name), (name, []))[1].append(word)
    guessed = _keys([*old.suggested, *(one.text for one in target.keywords if one.suggested)])
    guessed -= _keys(old.confirmed)
    unsure, accepted = guessed | _keys(old.partial), _keys(target.accepted)

    suggested, partial, confirmed = [], [], []
    for key, (keyword, earlier) in sources.items():
        name = word_key(target.renames.name(target.word_behind(keyword)))
        if _keys(earlier) <= guessed and not {key, name} & accepted:
            suggested.append(keyword)
        elif _keys(earlier) <= unsure:
            partial.append(keyword)
        elif key in guessed or key in _keys(old.confirmed):
            confirmed.append(keyword)
    for keyword in added:
        (partial if word_key(keyword) in accepted else suggested).append(keyword)
    if target.whole or len(suggested) + len(partial) < len(sources) + len(added):
        partial = []

    coming = [*outdated.renamed.values(), *added]
    stands_for = {word: target.word_behind(word) for word in staying}
    stands_for |= {name: _word_to_stand_for(target, name) for name in coming}
    stands_for = {name: word for name, word in stands_for.items() if name != word}
    after = [*staying, *coming]
    marks = KeywordMarks(
        tuple(_with_respellings(suggested, after)), tuple(partial), tuple(confirmed), stands_for
    )
    return Marking(marks, _with_respellings(missing_words(suggested, staying), after))


def _has_outdated(view: PhotoView) -> bool:
    target = Target(view.file, [view.file])
    target.add(view, (), ())
    return bool(target.outdated(target.texts))


def _words_to_write(view: PhotoView, options: KeywordOptions) -> tuple[list[str], list[str]]:
    """The accepted and the suggested words to write.

    A caption's words are not chosen as keywords, but they stand in for the same suggestions.
    """
    if not options.suggested:
        return [each.word for each in view.words if each.decided], []
    words = [
        each
        for each in view.words
        if each.decided or not each.in_caption or view.is_predicted(each.word)
    ]
    return (
        [each.word for each in words if each.state == "accepted"],
        [each.word for each in words if each.state == "suggested"],
    )


def _word_to_stand_for(target: Target, name: str) -> str:
    """The name itself, unless that would be read back as a word that is renamed or removed."""
    words = target.renames.words(name)
    return next((word for word in words if not target.renames.is_removed(word)), name)


def _with_respellings(guesses: Sequence[str], keywords: Sequence[str]) -> list[str]:
    forms = (form for word in guesses for form in respellings(word))
    return [*guesses, *missing_words(forms, keywords)]


def _keys(words: Sequence[str]) -> set[str]:
    return set(map(word_key, words))
