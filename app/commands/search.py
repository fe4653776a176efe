"""`search`."""

from typing import Annotated

import typer
from typer import Argument, Option

from paretoscope.app import terminal
from paretoscope.app.commands.data import with_data_options
from paretoscope.app.commands.options import BEGAN, Detach, Device, Limits, Minutes, Workers
from paretoscope.app.commands.showing import see_through, show_findings
from paretoscope.app.terminal import JsonFlag
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.search.methods import METHODS
from paretoscope.engine.search.objectives import METRICS, OBJECTIVES, read_limits

commands = typer.Typer()


@commands.command()
@with_data_options
def search(
    data: Annotated[
        str, Argument(help="A folder, zip or npz, or a sample's, MedMNIST or imported set's name.")
    ],
    options: DataOptions,
    method: Annotated[str, Option(help=f"{' or '.join(METHODS)}.")] = "auto",
    objectives: Annotated[
        str, Option(help=f"The error and one or two more of {', '.join(OBJECTIVES)}.")
    ] = "error,flops,params",
    metric: Annotated[
        str | None, Option(help=f"One of {', '.join(METRICS)}.  [default: to suit the data]")
    ] = None,
    missed_class: Annotated[str | None, Option(help="The class of the objective `missed`.")] = None,
    limits: Limits = None,
    minutes: Minutes = None,
    generations: Annotated[int | None, Option(help="A repeatable budget, for --minutes.")] = None,
    population: Annotated[int | None, Option(help="Designs a generation.  [default: 8]")] = None,
    steps: Annotated[int | None, Option(help="The most training steps for a new design.")] = None,
    look_ahead: Annotated[
        int | None, Option(help="With --generations: trials under way at once.  [default: 6]")
    ] = None,
    flips: Annotated[str, Option(help="Train on flips: auto, none, mirror or all.")] = "auto",
    seed: Annotated[int, Option(help="Of the search and of its training.")] = 0,
    workers: Workers = None,
    device: Device = None,
    detach: Detach = False,
    as_json: JsonFlag = False,
) -> None:
    """Search for networks, and print the best trade-offs."""
    from paretoscope.engine.data.importing import import_data
    from paretoscope.engine.search import runs
    from paretoscope.engine.search.settings import Settings

    settings = Settings.of(
        method=method,
        objectives=[name.strip() for name in objectives.split(",")],
        metric=metric,
        missed_class=missed_class,
        limits=read_limits(limits or ()),
        minutes=minutes,
        generations=generations,
        population=population,
        steps=steps,
        look_ahead=look_ahead,
        flips=flips,
        seed=seed,
        workers=workers,
        device=device,
    ).checked()
    with terminal.bars() as progress:
        info = import_data(data, options, progress).info
    show_findings(info)
    see_through(runs.start(info, settings, BEGAN), detach, as_json)
