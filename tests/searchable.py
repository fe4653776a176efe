"""The families that the contract tests run over."""

from paretoscope.engine.spaces.design import Space
from paretoscope.engine.spaces.registry import FAMILIES

SEARCHABLE = {name: each for name, each in FAMILIES.items() if issubclass(each.space, Space)}
