"""The languages in which sentences become words: those with stop words and a lemmatiser."""

from patchword_core.errors import PatchwordError

LANGUAGES = {
    "ar": "Arabic", "bg": "Bulgarian", "ca": "Catalan", "cs": "Czech", "da": "Danish",
    "de": "German", "el": "Greek", "en": "English", "es": "Spanish", "fa": "Persian",
    "fi": "Finnish", "fr": "French", "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian",
    "id": "Indonesian", "it": "Italian", "ms": "Malay", "nb": "Norwegian", "nl": "Dutch",
    "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sk": "Slovak",
    "sv": "Swedish", "tr": "Turkish", "uk": "Ukrainian",
}  # fmt: skip
_CODES = {name.lower(): code for code, name in LANGUAGES.items()} | {"no": "nb"}
_CODE_PAGES = {
    **dict.fromkeys(("cs", "hu", "pl", "ro", "sk"), "cp1250"),
    **dict.fromkeys(("bg", "ru", "uk"), "cp1251"),
    "el": "cp1253", "tr": "cp1254", "he": "cp1255", "ar": "cp1256", "fa": "cp1256",
}  # fmt: skip


def windows_code_page(language: str) -> str:
    """What Excel saves a plain CSV in, on a computer set to this language."""
    return _CODE_PAGES.get(language, "cp1252")


def language_code(typed: str) -> str:
    """The code of a language that is given as "de", "de_AT" or "German"."""
    name = typed.strip().lower().replace("_", "-").partition("-")[0]
    code = _CODES.get(name, name)
    if code not in LANGUAGES:
        raise PatchwordError(
            f"Sentences cannot be read in the language “{typed}”. "
            f"Choose one of: {', '.join(LANGUAGES)}."
        )
    return code
