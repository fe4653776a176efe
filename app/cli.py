"""The `paretoscope` command."""

import atexit
import gc
import io
import os
import sys

import typer

from paretoscope.app import terminal
from paretoscope.app.commands import data, handover, lab, models, runs, scores, search, ui
from paretoscope.engine.errors import UserError

commands = typer.Typer(
    help="Find a neural network for your images that is good enough and cheap enough.\n\n"
    "With no command, this opens the dashboard.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
commands.add_typer(data.commands, name="data")
for topic in (ui, search, runs, models, scores, handover, lab):
    commands.add_typer(topic.commands)


@commands.callback(invoke_without_command=True)
def _dashboard_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        ui.ui()


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":
        # Such a locale cannot spell the user's file names, which are UTF-8 in practice.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # names that the terminal cannot show
    # Loading libraries makes millions of objects that all stay. Nor need they be swept at the end.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        commands(prog_name="paretoscope")
    except UserError as error:
        terminal.aside(f"Error: {error}")
        sys.exit(2)
