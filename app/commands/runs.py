"""`runs`, `front`, `pause`, `resume`, `stop` and `delete`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from paretoscope.app import terminal
from paretoscope.app.commands.options import Cluster, Detach, Device, Overwrite, RunId, Workers
from paretoscope.app.commands.showing import see_through, show_run
from paretoscope.app.terminal import JsonFlag
from paretoscope.engine.home import home, size_of
from paretoscope.engine.search.objectives import in_words

commands = typer.Typer()


@commands.command("runs")
def list_runs(as_json: JsonFlag = False) -> None:
    """List the runs, newest first."""
    from paretoscope.engine.results.reading import read_runs

    runs = read_runs()
    if as_json:
        terminal.emit([run.document() for run in runs])
    elif not runs:
        terminal.say("No runs yet. Try: paretoscope search synthetic-cells --minutes 1")
    else:
        terminal.table(
            ("run", "data", "method", "status", "models", "best on validation", "disk"),
            (
                (
                    run.id,
                    run.info.name,
                    run.settings.title,
                    run.row.status,
                    len(run.models),
                    run.best,
                    in_words("bytes", run.disk),
                )
                for run in runs
            ),
        )
        terminal.say(f"With its data sets, {home()} takes {in_words('bytes', size_of(home()))}.")


@commands.command()
def front(
    run: RunId,
    csv: Annotated[Path | None, typer.Option(help="Also write them to this file.")] = None,
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Print a run's best trade-offs."""
    if csv:
        from paretoscope.engine.results.handover.listing import front_csv
        from paretoscope.engine.results.handover.outputs import write_file
        from paretoscope.engine.results.reading import read_run

        write_file(csv, partial(front_csv, read_run(run)), overwrite)
    show_run(run, as_json)


@commands.command()
def pause(run: RunId, as_json: JsonFlag = False) -> None:
    """Pause a run. It keeps its work and the rest of its budget."""
    from paretoscope.engine.search import runs

    runs.pause(run)
    runs.wait(run)
    show_run(run, as_json)


@commands.command()
def resume(
    run: RunId,
    minutes: Annotated[float | None, typer.Option(help="More time, for a finished run.")] = None,
    now: Annotated[bool, typer.Option("--now", help="Pause the run that it waits for.")] = False,
    workers: Workers = None,
    device: Device = None,
    cluster: Cluster = None,
    detach: Detach = False,
    as_json: JsonFlag = False,
) -> None:
    """Carry on with a paused, interrupted or failed run, or give a finished one more time."""
    from paretoscope.engine.search import runs

    runs.resume(run, workers, minutes, cluster, device)
    if now:
        runs.start_now(run)
    see_through(run, detach, as_json)


@commands.command()
def stop(run: RunId, as_json: JsonFlag = False) -> None:
    """End a run for good. Its models stay."""
    from paretoscope.engine.search import runs

    runs.stop(run)
    runs.wait(run)
    show_run(run, as_json)


@commands.command()
def delete(
    run: RunId,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask on a terminal.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Delete a run and its models."""
    from paretoscope.engine.results.reading import read_run
    from paretoscope.engine.search import runs

    view = read_run(run)
    if not yes and sys.stdin.isatty():
        typer.confirm(f"Delete run {run} and its {len(view.models)} models?", abort=True, err=True)
    document = view.document()
    runs.delete(run)
    if as_json:
        terminal.emit(document | {"deleted": True})
    else:
        terminal.say(f"Deleted run {run}.")
