"""A large byte-pair vocabulary, kept on the disk and read a few tokens at a time.

Loading SigLIP 2's 256,000 tokens and 580,000 merges takes longer than all the rest of a search. A
text can only come to hold tokens that are pieces of it, so a tokenizer of just those, with their
merges in the same order, gives the very same answer.
"""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from likewise.common.machine import replacing

#: What an unknown character falls back on. The library wants all of them, whatever the text.
_BYTES = [*(f"<0x{byte:02X}>" for byte in range(256)), *map(chr, range(128))]
#: The key of the row that holds everything but the tokens and the merges. No token is empty.
_FRAME = ""


def _is_divisible(description: dict[str, Any]) -> bool:
    """Whether the tokenizer's model sees pieces of the text, changed only by one replacement."""
    model, normalizer, splitter = map(description.get, ("model", "normalizer", "pre_tokenizer"))
    return bool(
        model and model.get("type") == "BPE"
        and not (model.get("continuing_subword_prefix") or model.get("end_of_word_suffix"))
        and normalizer and "String" in normalizer.get("pattern", ())
        and (not splitter or splitter["type"] == "Split")
    )  # fmt: skip


def write(description: dict[str, Any], file: Path) -> None:
    """From the content of a tokenizer.json. Nothing is written for one of another kind."""
    if not _is_divisible(description):
        return
    model, merges = description["model"], defaultdict(list)
    for rank, pair in enumerate(model["merges"]):
        left, right = pair.split(" ") if isinstance(pair, str) else pair
        merges[left + right].append((rank, len(left)))
    always = [*_BYTES, model["unk_token"], *(t["content"] for t in description["added_tokens"])]
    kept = {token: model["vocab"][token] for token in always if token in model["vocab"]}
    frame = description | {"model": model | {"vocab": kept, "merges": []}}
    rows = {token: (id_, merges[token]) for token, id_ in model["vocab"].items()}
    rows[_FRAME] = max(map(len, rows)), frame  # type: ignore[assignment]
    with replacing(file) as scratch, closing(sqlite3.connect(scratch)) as database, database:
        database.execute("CREATE TABLE tokens (token PRIMARY KEY, entry) WITHOUT ROWID")
        values = ((token, json.dumps(rows[token])) for token in sorted(rows))
        database.executemany("INSERT INTO tokens VALUES (?, ?)", values)


def for_text(file: Path, text: str) -> str:
    """A tokenizer.json that knows enough for this text."""
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?immutable=1", uri=True)) as database:

        def entry(token: str) -> Any:
            row = database.execute("SELECT entry FROM tokens WHERE token = ?", [token]).fetchone()
            return row and json.loads(row[0])

        longest, frame = entry(_FRAME)
        normalizer, model = frame["normalizer"], frame["model"]
        text = text.replace(normalizer["pattern"]["String"], normalizer["content"])
        pieces = {text[n : n + size] for n in range(len(text)) for size in range(1, longest + 1)}
        found = {piece: its for piece in pieces if (its := entry(piece))}
    merges = sorted((rank, cut, token) for token, (_, ways) in found.items() for rank, cut in ways)
    model["vocab"] |= {token: id_ for token, (id_, _) in found.items()}
    model["merges"] = [(token[:cut], token[cut:]) for _, cut, token in merges]
    return json.dumps(frame)
