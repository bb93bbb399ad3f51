"""Format 4: searches hold marks by reference, each tag has a search, and copies are kept."""

import re
import time
import unicodedata
from collections import defaultdict
from typing import Any

from alembic import op
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
    select,
    text,
)

revision = "4"
down_revision = "3"


def upgrade() -> None:
    op.add_column("searches", Column("tag", Text))
    op.add_column("stand_ins", Column("kept", JSON))
    op.add_column("images", Column("sketch", LargeBinary))
    op.add_column("descriptions", Column("fraction", Double))
    op.add_column("descriptions", Column("identifier", Text))
    op.create_table("spellings", *(Column(n, Text, primary_key=True) for n in ("spelling", "name")))
    op.create_table(
        "writing",
        Column("row", Integer, primary_key=True, autoincrement=False),
        Column("record", LargeBinary, nullable=False),
    )
    op.create_table(
        "grams",
        Column("gram", Text, primary_key=True),
        Column("row", Integer, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.add_column("descriptions", Column("location", Text))
    op.add_column("descriptions", Column("named", Double))
    op.create_table("compared", Column("row", Integer, primary_key=True, autoincrement=False))
    op.create_table("copies", *(Column(n, Integer, primary_key=True) for n in ("holder", "copy")))
    op.create_table("not_copies", *(Column(n, Text, primary_key=True) for n in ("image", "other")))
    op.create_table(
        "folders",
        Column("path", LargeBinary, primary_key=True),
        Column("anchors", JSON, nullable=False),
    )
    op.create_table(
        "reviews",
        Column("search", Text, primary_key=True),
        Column("user", Text, primary_key=True),
        Column("rows", Integer, nullable=False),
    )
    holds = op.create_table(
        "holds",
        Column("search", Text, primary_key=True),
        Column("mark", BigInteger, primary_key=True, index=True),
        Column("stands", Boolean, nullable=False),
        sqlite_with_rowid=False,
    )
    marks = _table("marks")
    _keep_verdicts(marks)
    every = select(marks.c.search, marks.c.number, false())
    op.execute(holds.insert().from_select(["search", "mark", "stands"], every))
    _separate_tags(marks, holds)
    # More is read from files now, and Likewise's own keywords are not. So each is described anew.
    op.execute(text("UPDATE files SET sidecars = NULL"))


def _table(name: str) -> Table:
    return Table(name, MetaData(), autoload_with=op.get_bind())


def _rows(query: Any) -> list[Any]:
    return list(op.get_bind().execute(query).mappings())


def _keep_verdicts(marks: Table) -> None:
    """The mark with the highest number used to stand, and anyone's clear took back everyone's.

    Now time decides, and only a clear with no name takes back the marks of others.
    """
    columns = marks.c["number", "search", "image", "wanted", "round", "user", "time"]
    by_image = defaultdict(list)
    for mark in _rows(select(*columns).order_by(marks.c.number)):
        by_image[mark["search"], mark["image"]].append(mark)
    state = _table("state")
    for history in by_image.values():
        latest, users = 0.0, set[str | None]()
        for mark in history:
            if mark["time"] < latest:
                op.execute(marks.update().filter_by(number=mark["number"]).values(time=latest))
            latest, user = max(latest, mark["time"]), mark["user"]
            if mark["wanted"] is None:
                users = users - {user, None} if user is not None else set()
            else:
                users.add(user)
        if users and mark["wanted"] is None:
            op.execute(state.update().values(marks=state.c.marks + 1))
            number = _rows(select(state.c.marks))[0]["marks"]
            op.bulk_insert(marks, [{**mark, "number": number, "user": None, "time": latest}])


def _separate_tags(marks: Table, holds: Table) -> None:
    searches, old = _table("searches"), _rows(select(_table("tags")).order_by("time", "key"))
    op.drop_table("tags")
    tags = op.create_table(
        "tags",
        Column("search", Text, primary_key=True),
        Column("key", Text, nullable=False, index=True),
        Column("name", Text, nullable=False),
        Column("time", Double, nullable=False),
        Column("heard", Double, nullable=False),
        Column("cut", Double, nullable=False),
        Column("reviewed", Integer, nullable=False),
        Column("unreviewed", JSON, nullable=False),
        Column("deleted", Double),
        Column("former", JSON, nullable=False),
    )
    if not old:
        return
    queries = {row["id"]: row for row in _rows(select(searches))}
    heard = max(time.time(), *(row["time"] for row in queries.values()))
    ids: dict[str, str] = {}
    for number, tag in enumerate(old):
        id_ = tag["search"]
        if id_ in ids.values():  # a second name for one search
            id_ = f"{id_}-{number}"
            queries[id_] = dict(queries[tag["search"]], id=id_)
            op.bulk_insert(searches, [queries[id_]])
            _hold(holds, id_, _rows(select(marks).where(marks.c.search == tag["search"])))
        ids[tag["key"]] = id_
        kept = {name: tag[name] for name in ("key", "name", "time", "reviewed")}
        new = {"search": id_, "heard": heard, "cut": 0.5, "unreviewed": [], "former": []}
        op.bulk_insert(tags, [kept | new])
    by_wording = {_wording(key): id_ for key, id_ in ids.items()}
    for id_, query in queries.items():
        changes = {}
        if name := query["options"].get("tag"):
            is_tag = id_ in ids.values()  # which could not be saved so, nor ranked
            filter_ = None if is_tag else ids.get(str(name).casefold(), name)
            changes["options"] = query["options"] | {"tag": filter_}
        if id_ in ids.values() and query["text"]:  # its words are to mean what they did
            changes["options"] = changes.get("options", query["options"]) | {"literal": True}
        if (tag_id := by_wording.get(_wording(query["text"] or ""), id_)) != id_:
            changes["tag"] = tag_id
            _teach(marks, holds, queries[tag_id], query)
        if changes:
            op.execute(searches.update().where(searches.c.id == id_).values(changes))


def _teach(marks: Table, holds: Table, tag: Any, query: Any) -> None:
    """A tag used to recall the marks of those who typed its name, which added matches and took
    none away. Now it holds their yeses.
    """
    recalls_them = _wording(tag["text"] or "") == _wording(query["text"])
    if recalls_them or query["like"] or query["unlike"] or query["options"].get("without"):
        return
    own = {row["image"] for row in _rows(select(marks).where(marks.c.search == tag["id"]))}
    own |= {example for example in tag["like"] + tag["unlike"] if isinstance(example, str)}
    theirs = _rows(select(marks).where(marks.c.search == query["id"]).order_by("number"))
    last = {mark["image"]: mark for mark in theirs if mark["image"] not in own}
    _hold(holds, tag["id"], [mark for mark in last.values() if mark["wanted"]])


def _hold(holds: Table, search: str, marks: list[Any]) -> None:
    op.bulk_insert(holds, [{"search": search, "mark": m["number"], "stands": False} for m in marks])


def _wording(words: str) -> str:
    plain = unicodedata.normalize("NFC", words).casefold()
    return re.sub(r"^(an?|the) |[\s_-]", "", plain) or words
