"""What a collection holds."""

from dataclasses import dataclass

from likewise.catalogue import Catalogue
from likewise.store.migrations import FORMAT


@dataclass(frozen=True)
class Status:
    collection: str
    format: int
    encoder: str
    reads_text: bool
    folders: list[str]
    images: int
    #: Images that are hidden because their files are gone.
    missing: int
    searches: int
    marks: int
    model: int | None
    #: Marks made, changed or taken back since the last `learn`.
    new_marks: int
    learn_due: bool
    #: Whether someone has chosen an earlier model over the latest.
    rolled_back: bool


def status(catalogue: Catalogue) -> Status:
    store = catalogue.store
    state = store.state()
    return Status(
        store.database.name,
        FORMAT,
        state.encoder["name"],
        catalogue.encoder.reads_text,
        list(store.files.roots()),
        catalogue.view().count,
        store.images.count_missing(),
        *store.searches.count(),
        state.model,
        state.marks - max(state.learned, 0),
        state.marks != state.learned,
        store.models.is_rolled_back(),
    )
