"""Counts, file names and labels, as messages show them."""

#: The label of an image that is in no class.
NONE_OF_THESE = "none of these"


def counted(count: int, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{ending}"


def displayed(text: object) -> str:
    """A file's name may hold bytes that are no text. They are shown as escapes."""
    return str(text).encode(errors="backslashreplace").decode()


def some_of(names: list[str], most: int = 20) -> str:
    more = f" and {len(names) - most:,} more" * (len(names) > most)
    return ", ".join(map(repr, names[:most])) + more
