"""What a layout finds in the user's files, before any image is decoded."""

from collections.abc import Callable
from dataclasses import dataclass, field

from paretoscope.engine.data.crop import Crop
from paretoscope.engine.data.formats.files import File
from paretoscope.engine.data.formats.page import Page, Pixels
from paretoscope.engine.data.info import Finding, Grouping, Split, Task

Drawing = Callable[[Page], Pixels]
"""Gives the H×W mask of an image: numbers of the collection's `mask_classes`, or UNLABELLED."""


@dataclass(slots=True)
class Item:
    """One image file, or one image of an array."""

    name: str
    image: File | Page
    label: str = ""
    masks: tuple[tuple[int, File | Page], ...] = ()
    """Each with the number of the class that it marks, or 0 if its own values say."""
    drawing: Drawing | None = None
    split: Split | None = None
    group: str | None = None
    pixel_size: float | None = None
    cells: dict[str, str] = field(default_factory=dict)


@dataclass
class Collection:
    task: Task
    items: list[Item]
    classes: list[str] | None = None
    """In order, where the source has an order or names its mask values (0, 1, ...)."""
    findings: list[Finding] = field(default_factory=list)
    grouping: Grouping | None = None
    proposed_groupings: list[Grouping] = field(default_factory=list)
    credit: str = ""
    cropped: bool = False
    """Whether the images come from stored sets, and so have had `crop` or some other already."""
    crop: Crop | None = None
    published: bool = False
    """Whether the splits are a benchmark's, which others' scores rest on."""
    generated: bool = False
    """Built in, and so known to hold no copies."""
