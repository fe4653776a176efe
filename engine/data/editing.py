"""What the Data page shows of a set for editing, and the options that the edits come to."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.data.labels.classes import LEFT_OUT
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.errors import UserError


def class_names(info: DataInfo) -> dict[str, str | None]:
    """The class of each label or mask value as the files have it, or None if it is left out."""
    labels = info.reading.labels
    return {x: None if number == LEFT_OUT else info.classes[number] for x, number in labels.items()}


def with_classes(info: DataInfo, names: Mapping[str, str | None]) -> DataOptions:
    """The options that give labels these classes. Labels that get one name are merged."""
    now = class_names(info)
    rename = {
        label: name
        for label, name in names.items()
        if name is not None and (name != label or now[label] != label)
    }
    leave_out = [label for label, name in names.items() if name is None]
    return changed(info.options, rename=rename, leave_out=leave_out)


def against_the_rest(info: DataInfo, found: str) -> DataOptions:
    """The options that leave two classes: `found`, and all others as one."""
    names = {x: name for x, name in class_names(info).items() if name is not None}
    chosen = [label for label, name in names.items() if name == found]
    rename = dict.fromkeys(chosen, found)
    return changed(info.options, foreground=",".join(chosen), rename=rename)


def is_from_files(info: DataInfo) -> bool:
    """Whether its images have names and tables of their own: not a sample, array or merger."""
    source, *others = info.sources
    return not others and Path(source).is_absolute() and not source.lower().endswith(".npz")


def changed(options: DataOptions, **fields: Any) -> DataOptions:
    try:
        return DataOptions(**options.model_dump() | fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"Cannot use {fault['input']}. {fault['msg']}.") from error
