"""Write a numbered contact sheet, and never over a photo."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from likewise.common import limits
from likewise.errors import LikewiseError

if TYPE_CHECKING:
    from likewise import Collection, Hit


def checked_sheet(file: Path | None) -> Path | None:
    """It runs as the option is read, so that a refusal stores no mark and no numbered list."""
    if file is None:
        return None
    from likewise.common.arguments import as_path
    from likewise.media import sheets

    file = as_path(file)
    if file.suffix.lower() not in (".jpg", ".jpeg"):
        raise LikewiseError(f"A sheet is a JPEG, so {file} should end in .jpg.")
    if file.exists() and not sheets.is_sheet(file):
        raise LikewiseError(f"{file} is there already, and is no sheet. Give another name.")
    folder = next(one for one in file.absolute().parents if one.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise LikewiseError(f"Cannot write {file}: {folder} is no folder that you may write to.")
    return file


def write_sheet(c: "Collection", hits: Sequence["Hit"], file: Path | None) -> None:
    from likewise.exchange.files import written

    if hits and (file := checked_sheet(file)):
        picture = c.sheet(hits[: limits.ON_A_SHEET])
        with written(file) as stream:
            stream.write(picture)
