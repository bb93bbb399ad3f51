"""Reword errors and reports for the page and the API, where no command can be run."""

import re

from fastapi.exceptions import RequestValidationError

_ABOUT_COMMANDS = re.compile(
    r"(?<=\.) [^.'\"\n]*(`likewise [^`]*`| --[a-z])[^.\n]*\.$", re.MULTILINE
)


def plain(message: object) -> str:
    """Without a last sentence that names a command or a flag."""
    return _ABOUT_COMMANDS.sub("", str(message))


def of_validation(error: RequestValidationError) -> str:
    said = []
    for fault in error.errors()[:5]:
        name = str([*fault["loc"], "request"][1]).replace("_", " ").capitalize()
        if fault["loc"][1:2] in (("items",), ("visits",)) and fault["loc"][2:]:
            name += f" at {'.'.join(map(str, fault['loc'][2:]))}"
        said.append(f"{name}: {re.sub('^(Input|String|List) should', 'it must', fault['msg'])}.")
    return " ".join(dict.fromkeys(said))
