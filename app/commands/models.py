"""`pick`, `train`, `evaluate` and `predict`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from paretoscope.app import terminal
from paretoscope.app.commands.data import with_data_options
from paretoscope.app.commands.options import BEGAN, Device, Limits, Minutes, ModelId, RunId
from paretoscope.app.commands.showing import follow, show_findings, show_models
from paretoscope.app.terminal import JsonFlag
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.errors import UserError
from paretoscope.engine.search.objectives import METRICS, read_limits

commands = typer.Typer()


@commands.command()
def pick(
    run: RunId,
    prefer: Annotated[str, Option(help="accuracy, balanced or cost.")] = "balanced",
    limits: Limits = None,
    weights: Annotated[
        list[str] | None,
        Option("--weight", help="For `balanced`, such as error=3. May be repeated."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Pick one model of a run."""
    from paretoscope.engine.results import choosing
    from paretoscope.engine.results.reading import read_run

    try:
        factors = {name: float(value) for name, value in (w.split("=") for w in weights or ())}
    except ValueError:
        raise UserError(f"Cannot read the weights {weights}. Write one like error=3.") from None
    picked = choosing.pick(read_run(run), prefer, read_limits(limits or ()), factors)
    if as_json:
        terminal.emit(picked.model.document() | {"reason": picked.reason})
    else:
        terminal.say(picked.reason)
        show_models([picked.model])


@commands.command()
def train(
    model: ModelId,
    minutes: Minutes = None,
    epochs: Annotated[float | None, Option(help="Passes over the data, for --minutes.")] = None,
    device: Device = None,
    as_json: JsonFlag = False,
) -> None:
    """Train a copy of a model for longer, in a run of its own."""
    from paretoscope.engine.results.reading import read_model, read_run
    from paretoscope.engine.search import runs

    before = read_model(model)
    run_id = runs.train_longer(model, minutes=minutes, epochs=epochs, device=device, began=BEGAN)
    follow(run_id)
    run = read_run(run_id)
    if not run.models:
        terminal.aside(f"Run {run_id} is {run.row.status}, with no model. {run.row.message}")
        raise typer.Exit(1)
    if as_json:
        terminal.emit(run.models[0].document())
    else:
        terminal.say(f"Model {model} stays as it was, with {before.score}. The new model:")
        show_models(run.models)


@commands.command()
@with_data_options
def evaluate(
    model: ModelId,
    options: DataOptions,
    data: Annotated[str | None, Argument(help="Other labelled images to score it on.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Score a model on test images. Choose first: each look is recorded."""
    from paretoscope.engine.results.reading import read_model

    found = read_model(model)

    from paretoscope.engine.data.importing import import_like
    from paretoscope.engine.results import evaluating

    with terminal.bars() as progress:
        other = None if data is None else import_like(data, found.info, options, progress)
        result = evaluating.evaluate(found, other, progress)
    if other:
        show_findings(other.info)
    if as_json:
        terminal.emit(asdict(result))
        return
    terminal.say(f"Model {model} on {result.images:,} test images of {result.data}:")
    terminal.table(
        ("metric", "score", "95% interval"),
        (
            (METRICS[name], f"{value:.1%}", result.span(name))
            for name, value in result.metrics.items()
        ),
    )
    if result.sources:
        terminal.table(*result.source_table())
    terminal.say(f"Looks at these test images so far: {result.looks}.")


@commands.command()
def predict(
    model: ModelId,
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Images, folders or zips.")],
    out: Annotated[Path, Option(help="The folder for the results.")],
    overwrite: Annotated[bool, Option("--overwrite", help="Replace earlier results.")] = False,
    pixel_size: Annotated[
        float | None, Option(help="Micrometres a pixel, whatever the files say.")
    ] = None,
    skip_unreadable: Annotated[
        bool, Option("--skip-unreadable", help="Leave out damaged files, and name them.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Run a model on new images."""
    from paretoscope.engine.results.reading import read_model

    found = read_model(model)

    from paretoscope.engine.results import predicting

    with terminal.bars() as progress:
        images, table, skipped = predicting.predict(
            found, paths, out, overwrite, progress, pixel_size, skip_unreadable
        )
    for fault in skipped:
        terminal.aside(f"Skipped: {fault}")
    if as_json:
        terminal.emit({"model": model, "images": images, "table": str(table), "skipped": skipped})
    else:
        terminal.say(f"Wrote {table}. Images: {images:,}.")
