"""The tables as they are today, on SQLite and PostgreSQL alike. Migrations create them."""

from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
)

from likewise.ranking.images.parts import record as parts_record
from likewise.records.results import unpack_lines
from likewise.text import ocr_matching

metadata = MetaData()

# One row. Its counters tell every process what has changed.
state = Table(
    "state",
    metadata,
    Column("identity", Text, primary_key=True),  # names the caches; new when all vectors are
    Column("encoder", JSON, nullable=False),
    Column("encoder_arrays", LargeBinary),  # of an encoder that is fitted to its collection
    Column("width", Integer),
    Column("rows", Integer, nullable=False),  # row numbers given out so far
    Column("generation", BigInteger, nullable=False),  # counts changes to the images
    Column("model", Integer),
    Column("marks", BigInteger, nullable=False),  # numbers given to marks and visits so far
    Column("learned", BigInteger, nullable=False),  # `marks` at the last learn; -1 after a forget
    Column("pinned", Boolean, nullable=False, server_default=false()),  # by a roll back
    Column("refits", Integer, nullable=False, server_default="0"),  # counts changes to old models
    Column("visits", BigInteger, nullable=False, server_default="0"),  # how many there are
    Column("forgets", BigInteger, nullable=False, server_default="0"),  # counts their deletions
    Column("field_edits", BigInteger, nullable=False, server_default="0"),
)

roots = Table(
    "roots",
    metadata,
    Column("path", LargeBinary, primary_key=True),  # bytes, since a file name need not be text
    Column("exclude", JSON, nullable=False),
    Column("awaited", JSON(none_as_null=True)),  # once it is gone: the paths of some of its files
)

# An image with no row was purged, or is known only from an imported log. Its marks wait for it.
images = Table(
    "images",
    metadata,
    Column("id", Text, primary_key=True),
    Column("row", Integer, unique=True),
    Column("digest", Text, unique=True),
    Column("width", Integer),
    Column("height", Integer),
    Column("taken", Double),
    Column("duration", Double),  # of a video
    Column("fingerprint", Text, index=True),  # see media/fingerprint.py
    Column("sketch", LargeBinary),  # see media/sketch.py
)

files = Table(
    "files",
    metadata,
    Column("path", LargeBinary, primary_key=True),
    Column("image", Text, nullable=False, index=True),
    Column("size", BigInteger, nullable=False),
    Column("modified", BigInteger, nullable=False),
    Column("missing", Boolean, nullable=False),
    Column("changed", BigInteger),
    Column("sidecars", BigInteger),  # a hash of their stamps when it was described, if it has been
)

# What is kept of a picture that was put, and the SHA-256 of what was given.
pictures = Table(
    "pictures",
    metadata,
    Column("image", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("jpeg", LargeBinary, nullable=False),
)

# See `fields.pack`.
fields = Table(
    "fields",
    metadata,
    Column("image", Text, primary_key=True),
    Column("edit", BigInteger, nullable=False, index=True),  # `field_edits` when it was written
    Column("fields", Text, nullable=False),
)

# What each file says. It may outlast its file, so it is read through `files`.
descriptions = Table(
    "descriptions",
    metadata,
    Column(
        "key", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False
    ),
    Column("path", LargeBinary, nullable=False, unique=True),  # `key` is a hash of it
    Column("title", Text),
    Column("caption", Text),
    Column("keywords", JSON, nullable=False),
    Column("people", JSON, nullable=False),
    Column("place", Text),
    Column("creator", Text),
    Column("rating", Integer),
    Column("camera", Text),
    Column("taken", Double, index=True),
    Column("fraction", Double),
    Column("identifier", Text),
    Column("location", Text),
    Column("named", Double),  # the date in the file's name
    Column("places", Text),  # every name of its location, from the district to the country
)

# How the places where the photos were taken are spelled, as `terms.of_place` gives that.
spellings = Table(
    "spellings",
    metadata,
    Column("spelling", Text, primary_key=True),
    Column("name", Text, primary_key=True),
)

# The words of each description and path. See text/terms.py.
terms = Table(
    "terms",
    metadata,
    Column("term", Text, primary_key=True),
    Column("description", BigInteger, primary_key=True, index=True),
    Column("as_name", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

# A row's vector never changes, and its number is never given again, so an index only ever grows.
vectors = Table(
    "vectors",
    metadata,
    Column("row", Integer, primary_key=True, autoincrement=False),
    Column("vector", LargeBinary, nullable=False),  # little-endian float32
)


class RecordKind(NamedTuple):
    """Something that a row may have beside its vector, such as its parts.

    A record goes when its row does. It may come later, from `indexing/backfill.py`.
    """

    table: Table
    #: Whether the encoder makes it. If so, `staged` has a column of the kind's name, and a change
    #: of encoder replaces the records. Any other kind outlasts that change.
    from_encoder: bool = False
    #: How many bytes a record has, given the vectors' width, if all have as many.
    length: Callable[[int], int] | None = None
    #: A table by which its rows are found, and what gives that table's entries for a record.
    lookup: tuple[Table, Callable[[bytes], list[dict[str, str]]]] | None = None


def record_table(name: str) -> Table:
    return Table(
        name,
        metadata,
        Column("row", Integer, primary_key=True, autoincrement=False),
        Column("record", LargeBinary, nullable=False),
    )


# See ranking/images/parts.py for what a record of parts holds.
parts = record_table("parts")

# The lines that were read in a picture; and the rows whose writing has each run of three letters.
writing = record_table("writing")
grams = Table(
    "grams",
    metadata,
    Column("gram", Text, primary_key=True),
    Column("row", Integer, primary_key=True),
    sqlite_with_rowid=False,
)


def _grams(record: bytes) -> list[dict[str, str]]:
    text = " ".join(line.text for line in unpack_lines(record))
    return [{"gram": gram} for gram in ocr_matching.grams(text)]


#: Each kind has the name of its table.
RECORD_KINDS = {
    parts.name: RecordKind(
        parts, from_encoder=True, length=lambda width: parts_record(width).itemsize
    ),
    writing.name: RecordKind(writing, lookup=(grams, _grams)),
}

# A video's frames are rows too. Its image has the row of its poster, which leads the others.
moments = Table(
    "moments",
    metadata,
    Column("row", Integer, primary_key=True, autoincrement=False),
    Column("lead", Integer, nullable=False, index=True),
    Column("time", Double, nullable=False),
)

# Rows that no search returns: those of missing files, and of replaced or purged vectors.
absent = Table("absent", metadata, Column("row", Integer, primary_key=True, autoincrement=False))

# The rows that have been compared with their like, and each pair whose first shows all that the
# second does. A row that is gone stays, since what it held is still held by its holder.
compared = Table(
    "compared", metadata, Column("row", Integer, primary_key=True, autoincrement=False)
)
copies = Table(
    "copies",
    metadata,
    Column("holder", Integer, primary_key=True),
    Column("copy", Integer, primary_key=True),
)

# The ids of two images that someone has said are not copies of each other.
not_copies = Table(
    "not_copies",
    metadata,
    Column("image", Text, primary_key=True),
    Column("other", Text, primary_key=True),
)

# The finished part of an interrupted change of encoder.
staged = Table(
    "staged",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("encoder", Text, nullable=False),
    Column("vector", LargeBinary, nullable=False),
    Column("parts", LargeBinary),
)

searches = Table(
    "searches",
    metadata,
    Column("id", Text, primary_key=True),
    Column("user", Text, index=True),
    Column("time", Double, nullable=False, index=True),
    Column("text", Text),
    Column("like", JSON, nullable=False),  # each an image's id, or {"encoder", "vector"}
    Column("unlike", JSON, nullable=False),
    Column("options", JSON, nullable=False),
    Column("model", Integer),
    Column("shown", JSON, nullable=False),  # the ids of its first list
    Column("tag", Text),  # the tag that its words named
)

# A mark never changes. It goes when its user is forgotten, or the last search that holds it.
marks = Table(
    "marks",
    metadata,
    Column(
        "number",
        BigInteger().with_variant(Integer, "sqlite"),
        primary_key=True,
        autoincrement=False,
    ),
    Column("search", Text, nullable=False),  # where it was made, which may be forgotten
    Column("image", Text, nullable=False, index=True),
    Column("wanted", Boolean),  # null takes a mark back
    Column("round", Integer, nullable=False),
    Column("user", Text),
    Column("time", Double, nullable=False),
    Column("rank", Integer),
    Column("box", JSON),  # where a yes pointed
    Index("ix_marks_search_user", "search", "user"),
)

# The marks of each search: those made in it, and those that it took over.
holds = Table(
    "holds",
    metadata,
    Column("search", Text, primary_key=True),
    Column("mark", BigInteger, primary_key=True, index=True),
    Column("stands", Boolean, nullable=False),  # see `records.log.standing`
    sqlite_with_rowid=False,
)

# See `visits.Visit`. They are numbered along with the marks, so that a model knows both up to one.
visits = Table(
    "visits",
    metadata,
    Column(
        "number",
        BigInteger().with_variant(Integer, "sqlite"),
        primary_key=True,
        autoincrement=False,
    ),
    Column("first", BigInteger, nullable=False),  # its number before it gained any later clicks
    Column("id", Text, nullable=False, unique=True),
    Column("key", Text, nullable=False),  # see `query_keys.of_words`
    Column("text", Text, nullable=False),
    Column("user", Text, index=True),
    Column("time", Double, nullable=False),
    Column("shown", JSON, nullable=False),
    Column("clicked", JSON, nullable=False),
    Index("ix_visits_key_number", "key", "number"),
)

# What a search with marks asked for, so that memory can find it. See log/query_keys.py.
subjects = Table(
    "subjects",
    metadata,
    Column("key", Text, primary_key=True),
    Column("search", Text, primary_key=True, index=True),
)

# The last list of each search that each user saw, by whose numbers they can mark.
lists = Table(
    "lists",
    metadata,
    Column("user", Text, primary_key=True),  # empty for a user with no name
    Column("search", Text, primary_key=True),
    Column("time", Double, nullable=False),
    Column("shown", JSON, nullable=False),
    Column("audit", Text),  # the audit that it is a part of
)

# See `TagInfo`. Of the tags that have one key, all but one have been deleted.
tags = Table(
    "tags",
    metadata,
    Column("search", Text, primary_key=True),
    Column("key", Text, nullable=False, index=True),  # the name, whatever its case
    Column("name", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("heard", Double, nullable=False),
    Column("cut", Double, nullable=False),
    Column("reviewed", Integer, nullable=False),
    Column("unreviewed", JSON, nullable=False),  # ids that are new although their rows are not
    Column("deleted", Double),
    Column("former", JSON, nullable=False),
    Column("labelling", Text),
    Column("merged", Text),
)

# See log/fits.py. A tag or a labelling has one that counts, and perhaps one from before a refresh.
fits = Table(
    "fits",
    metadata,
    Column("search", Text, primary_key=True),
    Column("is_earlier", Boolean, primary_key=True),
    Column("token", Text, nullable=False),
    Column("grounds", Text, nullable=False, index=True),
    Column("rows", Integer, nullable=False),
    Column("about", JSON, nullable=False),
    Column("stamp", Text),
    Column("generation", BigInteger),
    Column("scorer", LargeBinary),
    Column("results", LargeBinary),
)

# The models and the samples that fits rest on, each under a hash of both.
grounds = Table(
    "grounds",
    metadata,
    Column("id", Text, primary_key=True),
    Column("version", Integer),  # of the team's model that this is a copy of
    Column("marks", BigInteger),  # that model knows the marks up to this number
    Column("uses_parts", Boolean, nullable=False),
    Column("sample", JSON, nullable=False),  # the images' ids
    Column("model", LargeBinary, nullable=False),
)

# See `LoggedAudit`.
audits = Table(
    "audits",
    metadata,
    Column("id", Text, primary_key=True),
    Column("search", Text, nullable=False, index=True),
    Column("user", Text),
    Column("time", Double, nullable=False),
    Column("size", Integer, nullable=False),
    Column("question", Text, nullable=False),
    *(Column(name, JSON, nullable=False) for name in ("strata", "draws", "options", "examples")),
    *(Column(name, JSON, nullable=False) for name in ("classes", "basis", "looks", "answers")),
)

# How many rows there were when a user was last shown what is new in a tag.
reviews = Table(
    "reviews",
    metadata,
    Column("search", Text, primary_key=True),
    Column("user", Text, primary_key=True),  # empty for a user with no name
    Column("rows", Integer, nullable=False),
)

# The folders that filters name. See library/filter_folders.py.
folders = Table(
    "folders",
    metadata,
    Column("path", LargeBinary, primary_key=True),
    Column("anchors", JSON, nullable=False),
)

# For a filter that has followed a folder: each folder as it was named, and where it is now.
origins = Table(
    "origins",
    metadata,
    Column("search", Text, primary_key=True),
    Column("is_typed", Boolean, primary_key=True),
    Column("places", JSON, nullable=False),
)

# See `Substitute`.
stand_ins = Table(
    "stand_ins",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("images", JSON, nullable=False),
    Column("kept", JSON),
)

# What the last learn made of each user's marks, from 0 to 1.
trust = Table(
    "trust",
    metadata,
    Column("user", Text, primary_key=True),
    Column("weight", Double, nullable=False),
)

phrases = Table(
    "phrases",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("vector", LargeBinary, nullable=False),
)

models = Table(
    "models",
    metadata,
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("time", Double, nullable=False),
    Column("marks", BigInteger, nullable=False),  # it knows the marks up to this number
    Column("outdated", Boolean, nullable=False),  # the log no longer bears it out
    Column("summary", JSON, nullable=False),
    Column("arrays", LargeBinary),  # .npz; null when it has to be fitted again
)

users = Table(
    "users",
    metadata,
    Column("name", Text, primary_key=True),
    Column("token_digest", Text, nullable=False, unique=True),
    Column("admin", Boolean, nullable=False),
    Column("service", Boolean, nullable=False, server_default=false()),
)
