"""Print docs/commands.md from the commands' own help. A test checks that it is current."""

import re
from inspect import cleandoc

from typer.main import get_command

from likewise.cli import app

INTRODUCTION = """# Commands

Commands that use a collection take `-c DIR`: a folder or a `postgresql://` URL. The default is
`$LIKEWISE_COLLECTION`, else the platform's data folder. Results go to stdout, and progress and
notices to stderr. The exit status is 0 for success, 1 for a failure and 2 for a wrong call."""


def describe(name, command):
    if children := getattr(command, "commands", None):
        for child in children:
            describe(f"{name} {child}", children[child])
        return
    context = command.context_class(command)
    print(f"\n## {name}\n\n{cleandoc(command.help)}")
    records = [p.get_help_record(context) for p in command.params if p.name != "collection"]
    for usage, text in filter(None, records):
        usage = re.sub(" <.*>", " VALUE" if usage.startswith("-") else "", usage)
        print(f"\n- `{usage}` {' '.join(text.split())}".rstrip(), end="")
    print()


print(INTRODUCTION)
describe("likewise", get_command(app))
