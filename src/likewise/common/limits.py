"""Every limit on what a user may bring. docs/limits.md gives the reasons."""

from likewise.errors import LikewiseError

PIXELS = 300_000_000
FILE_BYTES = 2_000_000_000
VIDEO_BYTES = 100_000_000_000
MOMENTS = 100
DECODE_SECONDS = 120
STRETCH_SECONDS = 15
CONVERTING_SECONDS = 8
STRETCHES_BYTES = 500_000_000
VECTOR_WIDTH = 16_384
NAME_CHARACTERS = 512
TAG_CHARACTERS = 200
TEXT_CHARACTERS = 2_000
GROUPS = 500
CLASSES = 1_000
AUDITED = 5_000
ANSWERS = 20_000
ON_A_SHEET = 100
EXAMPLES = 1_000
MARKS_PER_SEARCH = 100_000
RERANK_ITEMS = 10_000
SIDECAR_BYTES = 50_000_000
DESCRIPTION_CHARACTERS = 10_000
KEYWORDS = 1_000
AMONG = 1_000_000
TABLE_BYTES = 500_000_000
PUT_AT_ONCE = 10_000
VISITS_AT_ONCE = 10_000
FIELDS = 200
FIELDS_BYTES = 100_000
ONE_OF = 10_000


def at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise LikewiseError(f"Too many {what}: {count:,}, and the limit is {limit:,}.")


def is_text(value: str) -> bool:
    return "\0" not in value and value == value.encode(errors="replace").decode()


def checked_text(value: object, what: str, limit: int = NAME_CHARACTERS) -> str:
    """`value`, if it is text that every database can hold."""
    if not isinstance(value, str):
        raise LikewiseError(f"The {what} must be text, not {type(value).__name__}.")
    at_most(len(value), limit, f"characters in the {what}")
    if not is_text(value):
        raise LikewiseError(f"The {what} {value!r} holds a character that is not text.")
    return str(value)
