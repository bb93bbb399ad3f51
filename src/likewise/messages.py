"""Counts and file names, as messages show them."""


def counted(count: int, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{ending}"


def displayed(text: object) -> str:
    """A file's name may hold bytes that are no text. They are shown as escapes."""
    return str(text).encode(errors="backslashreplace").decode()
