"""Following a run on the terminal, and printing runs, models and findings."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import typer

from paretoscope.app import terminal
from paretoscope.engine.data.info import Finding
from paretoscope.engine.errors import UserError
from paretoscope.engine.search.objectives import METRICS, OF_EXPORTS

if TYPE_CHECKING:
    from paretoscope.engine.results.model import Model
    from paretoscope.engine.results.reading import RunView


def show_findings(findings: Sequence[Finding]) -> None:
    for finding in findings:
        terminal.aside(f"{finding.level.capitalize()}: {finding.message}")


def follow(*run_ids: int) -> None:
    """Wait with a progress bar. Ctrl-C pauses the runs."""
    from paretoscope.engine.search import runs

    waiting = list(run_ids)
    try:
        with terminal.bars() as progress:
            while waiting:
                runs.wait(waiting[0], progress)
                waiting.pop(0)
    except KeyboardInterrupt:
        for run_id in reversed(waiting):
            with suppress(UserError):  # it has just ended
                runs.pause(run_id)
                runs.wait(run_id)
                terminal.aside(f"Paused. To carry on: paretoscope resume {run_id}")
        raise typer.Exit(130) from None


def show_run(run_id: int, as_json: bool) -> "RunView":
    from paretoscope.engine.results.reading import read_run

    run = read_run(run_id)
    if as_json:
        terminal.emit(run.document())
        return run
    terminal.say(
        f"Run {run.id} on {run.info.name} is {run.row.status}: {len(run.trials)} designs trained, "
        f"generation {run.last_generation}, {run.row.elapsed:.0f} s."
    )
    if run.row.device:
        terminal.say(f"Device: {run.row.device}. Flips and turns: {run.flips or 'being tried'}.")
    if run.pretrained:
        terminal.say(f"It searches {run.pretrained}.")
    if run.row.message:
        terminal.say(run.row.message)
    if run.front:
        show_models(run.front)
    if run.own_pick:
        terminal.say(f"The method's own pick is model {run.own_pick.id}: {run.own_pick.score}.")
    if run.baselines:
        terminal.say("Baselines: " + ", ".join(each.title for each in run.baselines))
        show_models([each.model for each in run.baselines])
    return run


def see_through(run_id: int, detach: bool, as_json: bool) -> None:
    """Follow a run that has been set going, print it, and exit with status 1 if it failed."""
    if not detach:
        follow(run_id)
    if show_run(run_id, as_json).row.status == "failed":
        raise typer.Exit(1)


def show_models(models: Sequence["Model"]) -> None:
    settings = models[0].settings
    names = list(dict.fromkeys((*settings.objectives[1:], "flops", "params")))
    names += [name for name in OF_EXPORTS if name in models[0].objectives and name not in names]
    terminal.table(
        ("model", f"{models[0].basis} {METRICS[str(settings.metric)]}", *names, "design"),
        (
            (
                model.id,
                f"{1 - model.objectives['error']:.1%}",
                *(model.figure(name, brief=True) for name in names),
                model.summary,
            )
            for model in models
        ),
    )
