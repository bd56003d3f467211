"""Nested words such as `Animals|Birds|Tern`, whose levels are joined by a bar."""

SEPARATOR = "|"


def is_nested(word: str) -> bool:
    return SEPARATOR in word


def levels(word: str) -> list[str]:
    return [level for part in word.split(SEPARATOR) if (level := part.strip())] or [word]


def leaf(word: str) -> str:
    return levels(word)[-1]


def parent(word: str) -> str | None:
    return SEPARATOR.join(levels(word)[:-1]) or None


def branches(word: str) -> set[str]:
    """Every run of neighbouring levels, such as `Animals|Birds`, `Birds|Tern` and `Birds`."""
    parts = levels(word)
    ends = range(1, len(parts) + 1)
    return {SEPARATOR.join(parts[start:end]) for end in ends for start in range(end)}
