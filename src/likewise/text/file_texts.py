"""The texts by which a file is found."""

from collections.abc import Sequence
from pathlib import Path

from likewise.records.results import Description
from likewise.text import terms


def texts_of(
    description: Description, file: Path, roots: Sequence[str]
) -> list[tuple[str, dict[str, bool]]]:
    """Each text by which a file is found, with its terms. Folders count from the indexed one on."""
    texts = description.title, description.caption, *description.keywords
    names = *description.people, description.place, description.location, description.creator
    root = next((Path(root) for root in roots if file.is_relative_to(root)), file.parent)
    steps = *file.parent.relative_to(root.parent).parts, file.stem
    return [
        *((text, terms.terms(text)) for text in texts if text),
        *((name, dict.fromkeys(terms.terms(name), True)) for name in names if name),
        *((step, terms.of_name(step)) for step in steps),
    ]


def terms_of(description: Description, file: Path, roots: Sequence[str]) -> dict[str, bool]:
    """Each term of a file, and whether any of its texts writes it as a name."""
    found = {terms.of_file(file.stem): False}
    for _, its in texts_of(description, file, roots):
        found |= {term: as_name or found.get(term, False) for term, as_name in its.items()}
    return found
