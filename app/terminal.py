"""What commands print. Results go to standard output, progress and errors to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer
from rich import progress as rich_progress
from rich.console import Console
from rich.table import Table

from paretoscope.engine.progress import Progress

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def _console(*, stderr: bool = False) -> Console:
    # Names are the user's text: nothing in them may be read as markup.
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200  # a row a line, for whatever reads it
    return console


def emit(document: object) -> None:
    """Print the one JSON document of a command."""
    sys.stdout.write(json.dumps(document, indent=2, allow_nan=False) + "\n")


def say(text: str) -> None:
    _console().print(text, soft_wrap=True)


def aside(text: str) -> None:
    """Print something that is not the command's result."""
    _console(stderr=True).print(text, soft_wrap=True)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    grid = Table(box=None, header_style="bold", pad_edge=False)
    for column in columns:
        grid.add_column(column, overflow="fold")
    for row in rows:
        grid.add_row(*map(str, row))
    _console().print(grid)


@contextmanager
def bars() -> Iterator[Progress]:
    """One progress bar that follows whatever is reported last, and leaves no trace."""
    console = _console(stderr=True)
    display = rich_progress.Progress(
        rich_progress.TextColumn("{task.description}", markup=False),
        rich_progress.BarColumn(),
        rich_progress.TaskProgressColumn(),
        rich_progress.TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    bar = display.add_task("", visible=False)

    def report(what: str, done: float, total: float) -> None:
        display.update(bar, description=what, completed=done, total=total, visible=True)

    with display:
        yield report
