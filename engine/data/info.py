"""What is known of a data set without opening its pixels. Quick to import: no NumPy."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Task = Literal["classify", "segment"]
Split = Literal["train", "val", "test"]

UNLABELLED = 255
"""The value of mask pixels that are left out of loss and scores."""


class Finding(BaseModel):
    """Something about the data that the user should know before training."""

    model_config = ConfigDict(frozen=True)

    level: Literal["info", "warning"]
    message: str


class DataInfo(BaseModel):
    """A data set's description. Every run keeps a copy, so that its models can read new images."""

    model_config = ConfigDict(frozen=True)

    id: str
    """Names the content: equal pixels, labels and splits give an equal id."""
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
