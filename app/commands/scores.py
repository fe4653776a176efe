"""`inspect` and `evaluate`."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument

from paretoscope.app import terminal
from paretoscope.app.commands.data import with_data_options
from paretoscope.app.commands.options import ModelId
from paretoscope.app.commands.showing import show_findings
from paretoscope.app.terminal import JsonFlag
from paretoscope.engine.data.options import DataOptions

if TYPE_CHECKING:
    from paretoscope.engine.results.scores.assessing import Assessment

commands = typer.Typer()


@commands.command()
def inspect(model: ModelId, as_json: JsonFlag = False) -> None:
    """Show a model's scores on validation images, and its exported time and size."""
    from paretoscope.engine.results.handover.timing import footprints
    from paretoscope.engine.results.reading import read_model
    from paretoscope.engine.results.scores.assessing import validate

    found = read_model(model)
    footprint, scores = footprints([found])[found], validate(found)
    if as_json:
        exported = footprint.model_dump(exclude={"computer"})
        terminal.emit(scores.model_dump(mode="json") | {"exported": exported})
        return
    terminal.say(f"{found.title}: {found.summary}. Exported: {footprint}.")
    terminal.say(f"On {scores.images:,} {found.basis} images of {scores.data}:")
    _show(scores)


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
    from paretoscope.engine.results.scores import evaluating

    with terminal.bars() as progress:
        other = None if data is None else import_like(data, found.info, options, progress)
        result = evaluating.evaluate(found, other, progress)
    show_findings(result.findings)
    if as_json:
        terminal.emit(result.model_dump(mode="json"))
        return
    terminal.say(f"{found.title} on {result.images:,} test images of {result.data}:")
    _show(result)
    terminal.say(f"Looks at these test images so far: {result.looks}.")


def _show(scores: "Assessment") -> None:
    for header, rows in (
        scores.metric_table(),
        scores.class_table(),
        scores.source_table(),
        scores.image_table(5),
    ):
        if rows:
            terminal.table(header, rows)
            terminal.say("")
