"""`pick`, `keep`, `threshold`, `train` and `cross-validate`."""

from typing import Annotated

import typer
from typer import Argument, Option

from paretoscope.app import terminal
from paretoscope.app.commands.options import BEGAN, Device, Epochs, Limits, Minutes, ModelId, RunId
from paretoscope.app.commands.showing import follow, show_models
from paretoscope.app.terminal import JsonFlag
from paretoscope.engine.errors import UserError
from paretoscope.engine.search.objectives import read_limits

commands = typer.Typer()

_WISH = "A class and the share of its cases to find, such as melanoma=95%."


@commands.command()
def pick(
    run: RunId,
    prefer: Annotated[
        str, Option(help="accuracy, balanced, cost, or enough: as good as the best, for less.")
    ] = "balanced",
    limits: Limits = None,
    weights: Annotated[
        list[str] | None,
        Option("--weight", help="For `balanced`, such as error=3. May be repeated."),
    ] = None,
    find: Annotated[str | None, Option(help=f"{_WISH} Sets the pick's threshold.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Pick one model of a run."""
    from paretoscope.engine.results import choosing
    from paretoscope.engine.results.reading import read_run

    try:
        factors = {name: float(value) for name, value in (w.split("=") for w in weights or ())}
    except ValueError:
        raise UserError(f"Cannot read the weights {weights}. Write one like error=3.") from None
    wish = None
    if find is not None:
        from paretoscope.engine.results.scores.wishes import Wish

        wish = Wish.read(find)
    with terminal.bars() as progress:
        asked = read_limits(limits or ())
        picked = choosing.pick(read_run(run), prefer, asked, factors, wish, progress)
    picked.adopt()
    for warning in picked.warnings:
        terminal.aside(f"Warning: {warning}")
    if as_json:
        threshold = picked.met and picked.met.threshold.model_dump()
        why = {"reason": picked.reason, "warnings": picked.warnings, "threshold": threshold}
        terminal.emit(picked.model.document() | why)
    else:
        terminal.say(picked.reason)
        show_models([picked.model])


@commands.command()
def keep(
    model: Annotated[int | None, Argument(help="A model's number. Without, list the kept.")] = None,
    name: Annotated[str | None, Option(help="What to call it.")] = None,
    release: Annotated[bool, Option("--release", help="Keep it no longer.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Name a model, and guard its run against deletion."""
    from paretoscope.engine.results import dossiers
    from paretoscope.engine.results.reading import kept_models, read_model

    if model is not None:
        dossiers.keep(read_model(model).id, name, not release)
    elif name is not None or release:
        raise UserError("Say which model, as in: paretoscope keep 17 --name ward")
    models = kept_models() if model is None else [read_model(model)]
    if as_json:
        documents = [each.document() for each in models]
        terminal.emit(documents if model is None else documents[0])
        return
    rows = ((m.id, m.name, "yes" if m.kept else "no", m.info.name, m.score) for m in models)
    terminal.table(("model", "name", "kept", "data", "on held-out images"), rows)


@commands.command()
def threshold(
    model: ModelId,
    find: Annotated[str | None, Argument(metavar="[CLASS=SHARE]", help=_WISH)] = None,
    clear: Annotated[bool, Option("--clear", help="Answer the likeliest class again.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Set or show the threshold that evaluate, predict and export use."""
    from paretoscope.engine.results.reading import read_model
    from paretoscope.engine.results.scores import wishes

    found = read_model(model)
    if clear and find is not None:
        raise UserError("Give a wish or --clear, not both.")
    met = wishes.standing(found) if find is None else wishes.meet(found, wishes.Wish.read(find))
    met = None if clear else met
    wishes.set_threshold(found, met.threshold if met else None)
    if met and (warning := met.warning()):
        terminal.aside(f"Warning: {warning}")
    if as_json:
        terminal.emit({"model": model} | (met.document() if met else {"threshold": None}))
    else:
        terminal.say(met.in_words() if met else f"Model {model} has no threshold.")


@commands.command()
def train(
    model: ModelId,
    minutes: Minutes = None,
    epochs: Epochs = None,
    device: Device = None,
    as_json: JsonFlag = False,
) -> None:
    """Train a copy of a model for longer, in a run of its own."""
    from paretoscope.engine.search.retraining import train_longer

    run_id = train_longer(model, minutes=minutes, epochs=epochs, device=device, began=BEGAN)
    _see_through(model, run_id, as_json)


@commands.command("cross-validate")
def cross_validate(
    model: ModelId,
    folds: Annotated[int, Option(help="Patients or specimens stay within one.")] = 5,
    final: Annotated[
        bool, Option("--final", help="Also fit it to all labelled images, test images too.")
    ] = False,
    minutes: Minutes = None,
    epochs: Epochs = None,
    device: Device = None,
    as_json: JsonFlag = False,
) -> None:
    """Train a model's design anew on folds, for surer scores and thresholds on few images."""
    from paretoscope.engine.search import retraining

    run_id = retraining.cross_validate(
        model, folds=folds, final=final, minutes=minutes, epochs=epochs, device=device, began=BEGAN
    )
    _see_through(model, run_id, as_json)


def _see_through(parent: int, run_id: int, as_json: bool) -> None:
    from paretoscope.engine.results.reading import read_run

    follow(run_id)
    run = read_run(run_id)
    if not run.models:
        terminal.aside(f"Run {run_id} is {run.row.status}, with no model. {run.row.message}")
        raise typer.Exit(1)
    first, *final = run.models
    if as_json:
        terminal.emit(first.document() | {"final": final[0].document() if final else None})
        return
    terminal.say(f"Model {parent} stays as it was. New, in run {run_id}:")
    show_models(run.models)
    for each in final:
        terminal.say(f"Model {each.id} is the final fit. It has no test score of its own.")
