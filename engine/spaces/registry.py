"""Every family of designs. A new one is a file and a line here."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from paretoscope.engine.data.info import DataInfo, Task
from paretoscope.engine.spaces.compact import Compact, CompactSpace
from paretoscope.engine.spaces.design import Design, Space
from paretoscope.engine.spaces.unet import UNet, UNetSpace


class Family(NamedTuple):
    task: Task
    design: type[Design]
    space: Callable[[DataInfo], Space]


FAMILIES = {
    "compact": Family("classify", Compact, CompactSpace),
    "unet": Family("segment", UNet, UNetSpace),
}


def read_design(stored: Mapping[str, Any]) -> Design:
    return FAMILIES[stored["family"]].design.model_validate(stored)
