"""A list of hits that a notebook shows as pictures."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import fields
from html import escape
from typing import Any, SupportsIndex, overload

from likewise.common.messages import displayed
from likewise.errors import LikewiseError, import_extra
from likewise.records.results import Description, Hit

SHOWN = 60
_NO_COLUMNS = "description", "folded", "unknown"


class Hits(list[Hit]):
    def __init__(
        self, hits: Iterable[Hit] = (), picture: Callable[[str], bytes] | None = None
    ) -> None:
        super().__init__(hits)
        self._picture = picture

    @overload
    def __getitem__(self, index: SupportsIndex) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> "Hits": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "Hit | Hits":
        if isinstance(index, slice):
            return Hits(super().__getitem__(index), self._picture)
        return super().__getitem__(index)

    def __reduce__(self) -> tuple[type, tuple[list[Hit]]]:
        """A copy holds no collection."""
        return Hits, (list(self),)

    @property
    def unknown(self) -> list[str]:
        """In a reranked list, the names that have no picture."""
        return [hit.id for hit in self if hit.unknown]

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each hit."""
        own = [field.name for field in fields(Hit) if field.name not in _NO_COLUMNS]
        columns = list(dict.fromkeys(own + [field.name for field in fields(Description)]))
        rows = (vars(hit.description) | vars(hit) for hit in self)
        frame = import_extra("pandas", "tables").DataFrame(rows, columns=columns)
        return frame.assign(path=[hit.path and str(hit.path) for hit in self])

    def _repr_html_(self) -> str:
        more = f"<p>and {len(self) - SHOWN:,} more</p>" * (len(self) > SHOWN)
        figures = "".join(map(self._figure, self[:SHOWN])) or "No hits"
        return f'<div style="display:flex;flex-wrap:wrap;gap:6px">{figures}</div>{more}'

    def _figure(self, hit: Hit) -> str:
        name, picture = escape(displayed(hit.path.name if hit.path else hit.id)), ""
        with suppress(LikewiseError):
            data = b64encode(self._picture(hit.id)).decode() if self._picture else ""
            picture = (
                data and f'<img src="data:image/jpeg;base64,{data}" alt="" style="height:130px">'
            )
        caption = f"{'yes' if hit.marked else format(hit.relevance, '.0%')} {name}"
        style = "width:0;min-width:100%;overflow:hidden;white-space:nowrap" * bool(picture)
        return (
            f'<figure style="margin:0" title="{name}">{picture}'
            f'<figcaption style="font-size:smaller;{style}">{caption}</figcaption></figure>'
        )
