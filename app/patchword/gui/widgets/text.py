"""Text for places where Qt would otherwise read markup, and for amounts."""

import html

_LONG_TOOLTIP = 70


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
