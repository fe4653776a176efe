"""The commands that would repeat a run."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from paretoscope.engine.data import catalog
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.data.options import flag
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.reading import RunView, read_model, read_run

NAMING_FILES = {"masks", "table", "move"}
"""The options of a data set that can hold a path or a file's name."""
_NO_FLAG = {
    "cluster",
    "backbone",
    "backbone_digest",
    "validation",
    "workers",
    "device",
    "cell",
    "parent",
}


def commands(run: RunView, private: bool) -> list[str]:
    """Unless `private`, words in capitals stand for the user's paths and file names."""
    settings = run.settings
    if settings.beside is not None:
        own = shlex.join(("paretoscope", "baseline", "RUN", *settings.baselines))
        with suppress(UserError):  # that run was deleted
            return [*commands(read_run(settings.beside), private), own]
        return [own]
    given = settings.model_dump(exclude_defaults=True, exclude=_NO_FLAG) | {"seed": settings.seed}
    if settings.parent is not None:
        length = {name: given.get(name) for name in ("minutes", "folds", "final")}
        verb = "cross-validate" if settings.folds else "train"
        own = shlex.join(("paretoscope", verb, "MODEL", *_flags(length)))
        with suppress(UserError):
            return [*commands(read_run(read_model(settings.parent).run_id), private), own]
        return [own]
    if settings.pretrained not in ("auto", "none", "download"):
        given["pretrained"] = settings.pretrained if private else "WEIGHTS_FILE"
    elif settings.guided:
        given["pretrained"] = "download" if settings.backbone else "none"
    given |= {"objectives": ",".join(settings.objectives), "limit": given.pop("limits", {})}
    given |= {"cell": "MODEL"} if settings.cell else {}
    return [shlex.join(("paretoscope", "search", *_data(run.info, private), *_flags(given)))]


def _data(info: DataInfo, private: bool) -> Iterator[str]:
    known = private or set(info.sources) <= set(catalog.SAMPLES)
    yield from info.sources if known else ["YOUR_DATA"] * len(info.sources)
    options = info.options.model_dump(exclude_defaults=True)
    hidden = () if private else NAMING_FILES & options.keys()
    yield from _flags(options | {name: f"YOUR_{name.upper()}" for name in hidden})


def _flags(values: Mapping[str, Any]) -> Iterator[str]:
    for name, value in values.items():
        if isinstance(value, bool) or value is None:
            yield from [flag(name)] * bool(value)
        elif isinstance(value, dict):
            yield from (f"{flag(name)}={key}={each}" for key, each in value.items())
        else:
            yield from (f"{flag(name)}={x}" for x in (value if type(value) is tuple else [value]))
