"""One folder's photos, with their predictions and the user's decisions."""

from patchword_core.library.inbox import FilesByWord, Inbox
from patchword_core.library.index.offers import Offer
from patchword_core.library.index.word_table import WordCount
from patchword_core.library.index.word_tree import Branch
from patchword_core.library.library import Library, open_library
from patchword_core.library.objects import PhotoObject
from patchword_core.library.reviewing import Change
from patchword_core.library.search.browsing import Scope
from patchword_core.library.search.likeness import Candidates
from patchword_core.library.search.query import quote
from patchword_core.library.search.searching import Found, Phrases, Show
from patchword_core.library.summary import Summary
from patchword_core.library.view import PhotoView
from patchword_core.library.words import ReviewedWord

__all__ = [
    "Branch",
    "Candidates",
    "Change",
    "FilesByWord",
    "Found",
    "Inbox",
    "Library",
    "Offer",
    "PhotoObject",
    "PhotoView",
    "Phrases",
    "ReviewedWord",
    "Scope",
    "Show",
    "Summary",
    "WordCount",
    "open_library",
    "quote",
]
