"""What the user can say about how their data is read. Quick to import: no NumPy."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Task = Literal["classify", "segment"]
Split = Literal["train", "val", "test"]

NONE = "none"
"""Given as the crop, split or group column, it turns off what import would find by itself."""


class DataOptions(BaseModel):
    """Each field is a command-line option of the same name; its description is the help text."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    task: Task | None = Field(
        default=None, description="What to learn, where the data allows both."
    )
    masks: str | None = Field(default=None, description="The folder that holds the masks.")
    mask_suffix: str | None = Field(
        default=None,
        description="Which masks to use, by how their names end. Of several sets of masks, "
        "'union' joins them and 'each' makes each set a class.",
    )
    mask_values: Literal["classes", "objects"] | None = Field(
        default=None,
        description="Whether a mask's values are classes, or number the objects of one class.",
    )
    mask_orientation: Literal["upright", "stored"] | None = Field(
        default=None,
        description="Whether masks were drawn on photographs turned upright, or as stored.",
    )
    foreground: str | None = Field(
        default=None,
        description="The mask values, colours or classes to find against the rest: 1 or 1,3.",
    )
    table: str | None = Field(default=None, description="The label table, if not among the images.")
    label_column: str | None = Field(default=None, description="The column that holds the class.")
    split_column: str | None = Field(
        default=None, description="The column that says train, val or test; or 'none'."
    )
    group_column: str | None = Field(
        default=None,
        description="The column that names the patient or specimen; 'none' for no groups.",
    )
    group_pattern: str | None = Field(
        default=None,
        description="Where the file name gives the patient or specimen, such as 'scan_{group}_*'.",
    )
    rename: dict[str, str] = Field(
        default={},
        description="OLD=NEW renames a class; classes given one name are merged. Repeatable.",
    )
    leave_out: tuple[str, ...] = Field(
        default=(), description="A class to leave out; in masks it becomes unlabelled. Repeatable."
    )
    move: dict[str, Split] = Field(
        default={},
        description="FILE=SPLIT moves images (* is a wildcard) with their group. Repeatable.",
    )
    crop: str | None = Field(
        default=None,
        description="Edges to cut off, such as 'bottom=60,top=5%'; 'none' keeps a banner.",
    )
    image_size: int | None = Field(
        default=None,
        ge=8,
        le=1024,
        description="The longer side, in pixels, of images to classify.",
    )
    pixel_size: float | None = Field(
        default=None, gt=0, allow_inf_nan=False, description="Micrometres a pixel, for every image."
    )
    pixel_size_column: str | None = Field(
        default=None, description="The column that holds each image's micrometres a pixel."
    )
    skip_unreadable: bool = Field(
        default=False, description="Leave out damaged files, and masks that do not fit their image."
    )
    leaked_copies: Literal["drop", "keep"] | None = Field(
        default=None,
        description="What to do with training images that are copies of held-out ones. They are "
        "dropped, except from official MedMNIST files, whose splits published scores rest on.",
    )
    split_seed: int = Field(default=0, ge=0, description="Another number gives other splits.")
    name: str | None = Field(default=None, description="What to call the data set.")

    def over(self, earlier: "DataOptions") -> "DataOptions":
        """These options, with `earlier` ones wherever these say nothing."""
        return DataOptions(**earlier.model_dump() | self.model_dump(exclude_defaults=True))


def flag(option: str) -> str:
    """How an option is written on the command line."""
    return "--" + option.replace("_", "-")
