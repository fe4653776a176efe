"""`lab`."""

from typing import Annotated

import typer
from typer import Argument, Option

from paretoscope.app import terminal
from paretoscope.app.terminal import JsonFlag

commands = typer.Typer()


@commands.command()
def lab(
    problem: Annotated[str, Argument(metavar="PROBLEM", help="dtlz1 or imop5.")],
    seeds: Annotated[int, Option(help="Runs of each contender, 1 to 30.")] = 3,
    population: Annotated[int, Option(help="3 to 300.")] = 91,
    generations: Annotated[int, Option(help="Of MOEA/D, 1 to 2,000.")] = 150,
    thetas: Annotated[
        list[str] | None,
        Option(
            "--theta",
            help="printed, mean or a number from 0 to 1,000. May be repeated.  "
            "[default: printed, mean, 0.5, 1 and 5]",
        ),
    ] = None,
    fading: Annotated[
        bool, Option("--fading", help="MOEA/D mutates at the paper's 1/g, not every child.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Compare MOEA/D's penalties and NSGA-II on a test problem."""
    from paretoscope.engine.lab.contest import compare
    from paretoscope.engine.lab.settings import NSGA2, THETAS, LabSettings

    contenders = (*(thetas or THETAS), NSGA2)
    settings = LabSettings(problem.lower(), contenders, seeds, population, generations, fading)
    with terminal.bars() as progress:
        contest = compare(settings, progress)
    if as_json:
        terminal.emit(contest.document())
    else:
        terminal.table(*contest.table())
        terminal.say(contest.summary)
