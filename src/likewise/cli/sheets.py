"""Where a contact sheet may be written."""

import os
from pathlib import Path

from likewise.errors import LikewiseError


def check_sheet(file: Path | None) -> None:
    """A command that stores something asks first, so that a refusal changes nothing."""
    if file is None:
        return
    from likewise.media import sheets

    if file.suffix.lower() not in (".jpg", ".jpeg"):
        raise LikewiseError(f"A sheet is a JPEG, so {file} should end in .jpg.")
    if file.exists() and not sheets.is_sheet(file):
        raise LikewiseError(f"{file} is there already, and is no sheet. Give another name.")
    folder = next(one for one in file.expanduser().absolute().parents if one.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise LikewiseError(f"Cannot write {file}: {folder} is no folder that you may write to.")
