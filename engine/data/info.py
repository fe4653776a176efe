"""What is known of a data set without opening its pixels. Quick to import: no NumPy."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict

from paretoscope.engine.data.crop import Crop
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.data.options import Split as Split
from paretoscope.engine.data.options import Task as Task

SPLITS: tuple[Split, ...] = ("train", "val", "test")

Depth = Literal["8-bit", "integer", "float"]
"""The kind of number that a file holds. Each kind has its own range of values."""

UNLABELLED = 255
"""The value of mask pixels that are left out of loss and scores."""

SOURCE = "source"
"""The column of a merged set that says where each image came from."""

FORMAT = 1
"""The version of a stored data set's files."""


class Finding(BaseModel):
    """Something about the data that the user should know before training."""

    model_config = ConfigDict(frozen=True)

    level: Literal["info", "warning"]
    message: str
    """It names files only after a colon."""
    gist: str | None = None
    """What comes before that, and so can be passed on. Sets imported without it have None."""


def _finding(level: Literal["info", "warning"], message: str) -> Finding:
    return Finding(level=level, message=message, gist=message.partition(":")[0].rstrip(".") + ".")


def note(message: str) -> Finding:
    return _finding("info", message)


def warning(message: str) -> Finding:
    return _finding("warning", message)


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few of many names, for a message."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


class Reading(BaseModel):
    """How files became stored pixels and labels, so that new files can go the same way."""

    model_config = ConfigDict(frozen=True)

    depth: Depth = "8-bit"
    """Of most training images. Those are stored with their own values: as uint8, else float32."""
    ranges: dict[Depth, tuple[float, float]] = {"8-bit": (0, 255)}
    """The training images' lowest and highest value. Other depths are mapped onto `depth`'s."""
    crop: Crop | None = None
    pixel_size: float | None = None
    """Micrometres a pixel, in the median training image."""
    labels: dict[str, int] = {}
    """The class number (or -1: left out) of each label or mask value as the files have it."""
    mask_values: tuple[str, ...] = ()
    """What stands for each class in the user's masks: a number, or a colour as #rrggbb."""
    unlabelled_value: str | None = None
    palette: dict[int, str] = {}
    """The colour of each value, where the user's masks are palette images."""


class Grouping(BaseModel):
    """A way to tell which images come from one patient or specimen."""

    model_config = ConfigDict(frozen=True)

    column: str | None = None
    pattern: str | None = None
    groups: int
    example: tuple[str, ...]
    """Images that it puts together."""


class DataInfo(BaseModel):
    """A data set's description. Every run keeps a copy, so that its models can read new images."""

    model_config = ConfigDict(frozen=True)

    id: str
    """Names the content: equal pixels, labels, splits and file names give an equal id."""
    name: str
    task: Task
    classes: tuple[str, ...]
    """In label order. Of two segmentation classes, the second is the foreground."""
    counts: tuple[int, ...]
    """Images or pixels a class."""
    splits: dict[Split, int]
    channels: int
    size: tuple[int, int]
    """Height and width: of every image when classifying, of the median image when segmenting."""
    mean: tuple[float, ...]
    """Of the training pixels, a channel, in stored units. Networks scale their input with it."""
    std: tuple[float, ...]
    findings: tuple[Finding, ...] = ()

    format: int = FORMAT
    reading: Reading = Reading()
    split_counts: dict[Split, tuple[int, ...]] = {}
    """`counts`, a split."""
    file_sizes: tuple[tuple[int, int], ...] = ()
    """Height and width of the smallest and the largest image, as the files have them."""
    columns: tuple[str, ...] = ()
    """What else is known of each image (see `DataSet.column`), such as its scanner or source."""
    grouping: Grouping | None = None
    """The one that the splits follow."""
    patients: int = 0
    """How many the DICOM files name. Their images stay together too."""
    proposed_groupings: tuple[Grouping, ...] = ()
    sources: tuple[str, ...] = ()
    """What it was read from: a path or built-in name, or the ids of the sets merged into it."""
    options: DataOptions = DataOptions()
    credit: str = ""
