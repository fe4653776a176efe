"""`paretoscope data`, and the data options that other commands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_origin

import typer
from pydantic import ValidationError

from paretoscope.app.terminal import JsonFlag, bars, emit, say, table
from paretoscope.engine.data import catalog, summary
from paretoscope.engine.data.info import SPLITS, DataInfo
from paretoscope.engine.data.options import DataOptions, flag
from paretoscope.engine.errors import UserError

commands = typer.Typer(help="Check, add, list and remove data sets.", no_args_is_help=True)

Sources = Annotated[
    list[str],
    typer.Argument(
        metavar="DATA...",
        help="A folder, zip or npz, a MedMNIST name, a sample or a stored set. Several are merged.",
    ),
]


def with_data_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command an option for each field of `DataOptions`, passed to it as `options`."""
    signature = inspect.signature(command, eval_str=True)
    own = [p for p in signature.parameters.values() if p.name != "options"]
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in own]
    parameters += [_parameter(name) for name in DataOptions.model_fields]

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        given = {name: arguments.pop(f"data_{name}") for name in DataOptions.model_fields}
        command(**arguments, options=_options(given))

    wrapper.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {p.name: p.annotation for p in parameters}
    return wrapper


def _parameter(name: str) -> inspect.Parameter:
    field = DataOptions.model_fields[name]
    repeated = get_origin(field.annotation) in (dict, tuple)
    option = typer.Option(flag(name), help=field.description, rich_help_panel="Reading the data")
    kind = list[str] | None if repeated else field.annotation
    return inspect.Parameter(
        f"data_{name}",
        inspect.Parameter.KEYWORD_ONLY,
        default=None if repeated else field.default,
        annotation=Annotated[kind, option],
    )


def _options(given: dict[str, Any]) -> DataOptions:
    given = {name: value for name, value in given.items() if value is not None}
    for name, value in given.items():
        if get_origin(DataOptions.model_fields[name].annotation) is dict:
            if odd := [pair for pair in value if "=" not in pair]:
                raise UserError(f"{flag(name)} {odd[0]} needs two parts with = between them.")
            given[name] = dict(pair.rsplit("=", 1) for pair in value)
    try:
        return DataOptions(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        option = flag(str(fault["loc"][0]))
        raise UserError(f"{option} cannot be {fault['input']}. {fault['msg']}.") from error


@commands.command()
@with_data_options
def check(data: Sources, options: DataOptions, as_json: JsonFlag = False) -> None:
    """Read labelled images and say what was found, without adding them to the list."""
    _show(_read(data, options, keep=False), as_json)


@commands.command()
@with_data_options
def add(data: Sources, options: DataOptions, as_json: JsonFlag = False) -> None:
    """Import labelled images, to search on them by name."""
    info = _read(data, options, keep=True)
    _show(info, as_json)
    if not as_json:
        say(f'\nStored. Search on it with: paretoscope search "{info.name}"')


@commands.command("list")
def list_sets(as_json: JsonFlag = False) -> None:
    """List the stored data sets."""
    sets = catalog.imported()
    if as_json:
        emit([_document(info) for info in sets])
    elif sets:
        rows = [(s.name, s.id, s.task, len(s.classes), sum(s.splits.values())) for s in sets]
        table(("name", "id", "task", "classes", "images"), rows)
    else:
        say("No data sets yet. Add one with: paretoscope data add FOLDER")


@commands.command()
def remove(
    name: Annotated[str, typer.Argument(help="The data set's name or id.")],
    as_json: JsonFlag = False,
) -> None:
    """Delete a stored data set. Your own files are not touched."""
    from paretoscope.engine.search.runs import remove_data

    info = catalog.find(name)
    if info is None:
        raise UserError(f"There is no data set '{name}'. See: paretoscope data list")
    remove_data(info.id)
    if as_json:
        emit(_document(info))
    else:
        say(f"Removed {info.name}.")


def _read(sources: list[str], options: DataOptions, keep: bool) -> DataInfo:
    from paretoscope.engine.data.importing import import_together

    with bars() as progress:
        return import_together(sources, options, progress, keep).info


def _document(info: DataInfo) -> dict[str, Any]:
    return info.model_dump(mode="json", exclude={"format", "options"})


def _show(info: DataInfo, as_json: bool) -> None:
    if as_json:
        emit(_document(info))
        return
    say(f"{info.name}: {summary.headline(info)}")
    say(summary.details(info) + "\n")
    columns = ("class", "images" if info.task == "classify" else "pixels", *SPLITS)
    counts = [info.counts, *(info.split_counts[split] for split in SPLITS)]
    table(columns, [(c, *(f"{n[i]:,}" for n in counts)) for i, c in enumerate(info.classes)])
    for finding in info.findings:
        say(f"\n{'Warning' if finding.level == 'warning' else 'Note'}: {finding.message}")
