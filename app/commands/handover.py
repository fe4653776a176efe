"""`predict`, `export` and `report`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from paretoscope.app import terminal
from paretoscope.app.commands.options import ModelId, Overwrite, RunId
from paretoscope.app.terminal import JsonFlag
from paretoscope.engine.data.info import some

commands = typer.Typer()


@commands.command()
def predict(
    model: ModelId,
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Images, folders or zips.")],
    out: Annotated[Path, Option(help="The folder for the results.")],
    overwrite: Overwrite = False,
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

    from paretoscope.engine.results.handover import predicting
    from paretoscope.engine.results.scores.held_out import threshold_of
    from paretoscope.engine.results.scores.wishes import threshold_in_words

    with terminal.bars() as bar:
        done = predicting.predict(found, paths, out, overwrite, bar, pixel_size, skip_unreadable)
    if threshold := threshold_of(found):
        terminal.aside(threshold_in_words(found, threshold))
    for fault in done.skipped:
        terminal.aside(f"Skipped: {fault}")
    if done.unusual:
        terminal.aside(f"Warning: unlike the training images: {some(done.unusual)}.")
    if as_json:
        names = {"table": str(done.table), "skipped": done.skipped, "unusual": done.unusual}
        terminal.emit({"model": model, "images": done.images} | names)
    else:
        terminal.say(f"Wrote {done.table}. Images: {done.images:,}.")


@commands.command()
def export(
    model: ModelId,
    out: Annotated[Path, Option(help="The folder for the files.")],
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a model as ONNX, with its card and a script that runs it."""
    from paretoscope.engine.results.reading import read_model

    found = read_model(model)

    from paretoscope.engine.results.handover import exporting

    written = exporting.export(found, out, overwrite)
    if as_json:
        terminal.emit({"model": model, "files": list(map(str, written))})
    else:
        terminal.say(f"Checked and wrote {written[0]}. See {out / 'README.md'} for how to run it.")


@commands.command()
def report(
    run: RunId,
    out: Annotated[Path, Option(help="The HTML file to write.")],
    model: Annotated[int | None, Option(help="The choice.  [default: the last pick]")] = None,
    with_images: Annotated[
        bool, Option("--with-images", help="Include your images and file names.")
    ] = False,
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a report that opens offline. It scores the choice on the test images, once."""
    from paretoscope.engine.results.handover.outputs import write_file
    from paretoscope.engine.results.reading import read_model, read_run

    view, chosen = read_run(run), None if model is None else read_model(model)

    from paretoscope.app.report import writing

    with terminal.bars() as progress:
        write_file(out, lambda: writing.report(view, chosen, with_images, progress), overwrite)
    if as_json:
        terminal.emit({"run": run, "file": str(out)})
    else:
        terminal.say(f"Wrote {out}.")
