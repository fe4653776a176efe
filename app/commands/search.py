"""`search` and `baseline`."""

from typing import Annotated

import typer
from typer import Argument, Option

from paretoscope.app import terminal
from paretoscope.app.commands.data import with_data_options
from paretoscope.app.commands.options import (
    BEGAN,
    Cluster,
    Detach,
    Device,
    Limits,
    Minutes,
    RunId,
    Workers,
)
from paretoscope.app.commands.showing import follow, see_through, show_findings, show_run
from paretoscope.app.terminal import JsonFlag
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.search.methods.baselines import BASELINES
from paretoscope.engine.search.methods.pairs import SPACES, STRATEGY_TITLES
from paretoscope.engine.search.methods.registry import METHODS
from paretoscope.engine.search.objectives import METRICS, OBJECTIVES, read_limits, time_in_words

commands = typer.Typer()


@commands.command()
@with_data_options
def search(
    data: Annotated[
        list[str],
        Argument(
            help="A folder, zip or npz, or a sample's, MedMNIST or imported set's name. "
            "Several are searched as one."
        ),
    ],
    options: DataOptions,
    method: Annotated[str, Option(help=f"One of {', '.join(METHODS)}.")] = "auto",
    budget: Annotated[
        str | None, Option(help="Of a published method: quick or paper.  [default: quick]")
    ] = None,
    space: Annotated[
        str | None, Option(help=f"In place of the method's: {', '.join(SPACES)}.")
    ] = None,
    strategy: Annotated[
        str | None, Option(help=f"In place of the method's: {', '.join(STRATEGY_TITLES)}.")
    ] = None,
    objectives: Annotated[
        str | None,
        Option(
            help=f"The error and one or two more of {', '.join(OBJECTIVES)}.  "
            "[default: the method's]"
        ),
    ] = None,
    metric: Annotated[
        str | None, Option(help=f"One of {', '.join(METRICS)}.  [default: to suit the data]")
    ] = None,
    missed_class: Annotated[str | None, Option(help="The class of the objective `missed`.")] = None,
    limits: Limits = None,
    minutes: Minutes = None,
    generations: Annotated[int | None, Option(help="A repeatable budget, for --minutes.")] = None,
    population: Annotated[int | None, Option(help="Its size.  [default: the method's]")] = None,
    steps: Annotated[int | None, Option(help="The most training steps for a new design.")] = None,
    look_ahead: Annotated[
        int | None, Option(help="With --generations: trials under way at once.  [default: 6]")
    ] = None,
    flips: Annotated[str, Option(help="Train on flips: auto, none, mirror or all.")] = "auto",
    pretrained: Annotated[
        str, Option(help="Weights to tune: auto (if cached), download, none, or a file.")
    ] = "auto",
    epochs: Annotated[int | None, Option(help="Published methods: of a candidate.")] = None,
    final_epochs: Annotated[
        int | None, Option(help="Published methods: of the last stage.")
    ] = None,
    side: Annotated[int | None, Option(help="Published methods: the most pixels a side.")] = None,
    theta: Annotated[
        str | None, Option(help="MOEA/D's penalty: printed, mean or a number.")
    ] = None,
    noise: Annotated[
        float | None, Option(help="single-path: 0 is the paper's rule.  [default: 1]")
    ] = None,
    cell: Annotated[
        int | None, Option(metavar="MODEL", help="single-path: stack this model's cell.")
    ] = None,
    prefer: Annotated[
        str | None, Option(help="channel-groups: train in full for accuracy, balanced or cost.")
    ] = None,
    skips: Annotated[bool, Option("--skips", help="ga-cnn: allow skip connections.")] = False,
    estimate: Annotated[
        bool, Option("--estimate", help="Only say how long it would take.")
    ] = False,
    seed: Annotated[int, Option(help="Of the search and of its training.")] = 0,
    workers: Workers = None,
    device: Device = None,
    cluster: Cluster = None,
    detach: Detach = False,
    as_json: JsonFlag = False,
) -> None:
    """Search for networks, and print the best trade-offs."""
    from paretoscope.engine.data.importing import import_together
    from paretoscope.engine.search import backbones, derived, runs
    from paretoscope.engine.search.settings import Settings

    settings = Settings.of(
        method=method,
        budget=budget,
        space=space,
        strategy=strategy,
        objectives=None if objectives is None else [n.strip() for n in objectives.split(",")],
        metric=metric,
        missed_class=missed_class,
        limits=read_limits(limits or ()),
        minutes=minutes,
        generations=generations,
        population=population,
        steps=steps,
        look_ahead=look_ahead,
        flips=flips,
        pretrained=pretrained,
        epochs=epochs,
        final_epochs=final_epochs,
        side=side,
        theta=theta,
        noise=noise,
        cell=None if cell is None else derived.cell_of(cell),
        prefer=prefer,
        skips=skips,
        seed=seed,
        workers=workers,
        device=device,
        cluster=cluster,
    ).checked()
    with terminal.bars() as progress:
        info = import_together(data, options, progress).info
    show_findings(info.findings)
    if estimate or budget == "paper":
        seconds = runs.expected_seconds(info, settings)
        if estimate and as_json:
            terminal.emit({"seconds": seconds})
        else:
            (terminal.say if estimate else terminal.aside)(_forecast(seconds))
        if estimate:
            return
    if pretrained == "auto" and backbones.could_help(settings, info) and not backbones.cached():
        terminal.aside("With few photographs, --pretrained download often finds better models.")
    see_through(runs.start(info, settings, BEGAN), detach, as_json)


@commands.command()
def baseline(
    run: RunId,
    names: Annotated[
        list[str] | None,
        Argument(metavar="[NAME]...", help=f"Of {', '.join(BASELINES)}.  [default: its paper's]"),
    ] = None,
    minutes: Annotated[
        float | None, Option(help="For each search, and for the networks together.")
    ] = None,
    detach: Detach = False,
    as_json: JsonFlag = False,
) -> None:
    """Train baselines on a run's data, and print them beside its front."""
    from paretoscope.engine.results.reading import read_run
    from paretoscope.engine.search import derived

    if read_run(run).settings.budget == "paper":
        terminal.aside(_forecast(derived.expected_seconds(run, names or (), minutes)))
    started = derived.train_baselines(run, names or (), minutes)
    if not detach:
        follow(*started)
    show_run(run, as_json)
    ended = [read_run(each) for each in started]
    faults = [
        f"{t.summary}. {t.failure}"
        for each in ended
        for t in each.failures
        if each.settings.strategy is None
    ]
    faults += [each.row.message for each in ended if each.row.status == "failed"]
    for fault in faults:
        terminal.aside(f"A baseline failed: {fault}")
    if faults:
        raise typer.Exit(1)


def _forecast(seconds: float | None) -> str:
    if seconds is None:
        return "The time that these generations take is known only once the search is under way."
    return f"On this computer it will take about {time_in_words(seconds)}."
