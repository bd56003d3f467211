"""Text for places where Qt would otherwise read markup, and for amounts."""

import html

_LONG_TOOLTIP = 70
_FIELDS = {
    "--word-column": "“Word columns” in Caption options",
    "--file-column": "“File column” in Caption options",
    "--captions": "“Caption file” in Caption options",
    "--encoding": "encoding in Caption options",
    "--separator": "Caption options with the separator",
    "--caption-style sentences": "“Sentences” in Caption options",
    "`patchword suggest`": "Suggest words",
    "`patchword train`": "training",
    "add --from-suggestions": "choose Train from these",
    "--min-count": "“Learn words with at least”",
    "--features classic": "“Colour and texture only”",
    "Run `patchword cache --clear`": "Clear the cache in Preferences",
}


def tooltip(text: str) -> str:
    """Tooltips guess whether they hold HTML, so always give them HTML."""
    spacing = "pre-wrap" if max(map(len, text.split("\n"))) > _LONG_TOOLTIP else "pre"
    return f'<p style="white-space:{spacing}">{html.escape(text)}</p>' if text else ""


def menu_text(text: str) -> str:
    """For actions, buttons and tabs, where "&" marks a shortcut and a tab starts a column."""
    return text.replace("&", "&&").replace("\t", " ")


def percent(share: float) -> str:
    """Only what is perfect reads 100%."""
    return f"{share if share > 1 - 1e-6 else min(share, 0.99):.0%}"


def size_text(size: int) -> str:
    if size >= 10**9:
        return f"{size / 10**9:.1f} GB"
    return f"{size / 10**6:.0f} MB" if size >= 10**6 else f"{-(-size // 10**3)} kB"


def in_window_terms(message: str) -> str:
    """The core names a remedy by its command-line option; the window has a field for it."""
    for option, field in _FIELDS.items():
        message = message.replace(option, field)
    return message
