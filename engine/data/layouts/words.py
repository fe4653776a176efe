"""The words with which people name splits, images and masks."""

import re
from functools import lru_cache

from paretoscope.engine.data.info import Split


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


SPLIT_WORDS: dict[str, Split] = {
    **dict.fromkeys(("train", "training", "trainset"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "validate", "valset", "dev"), "val"),
    **dict.fromkeys(("test", "testing", "testset", "holdout"), "test"),
}
IMAGE_WORDS = vocabulary(
    "image images img imgs im jpeg jpg png tif tiff photo photos picture pictures raw original "
    "originals orig input inputs volume frames micrograph micrographs"
)
MASK_WORDS = vocabulary(
    "mask masks msk label labels lbl labelled labeled annot annots annotation annotations ann anno "
    "gt groundtruth truth seg segs segmentation segmentations segmented manual target targets "
    "trimap trimaps"
)
FILLER_WORDS = vocabulary("set sets data dataset dir folder split ground all part")
GROUP_WORDS = vocabulary(
    "patient subject participant person donor case lesion specimen sample slide study animal "
    "mouse group pid mrn"
)
_ID_WORDS = vocabulary("id uid no nr num number name code")
MICROMETRES = {
    "pm": 1e-6,
    "nm": 1e-3,
    **dict.fromkeys(("um", "\u00b5m", "\u03bcm", r"\u00b5m", "micron", "microns"), 1.0),
    "mm": 1e3,
    "cm": 1e4,
}
"""In a unit of length. The micro sign has two code points, and ImageJ spells it as an escape."""


@lru_cache(maxsize=4096)
def tokens(name: str) -> tuple[str, ...]:
    """The words and numbers of a name, in lower case: `imagesTr_2` has images, tr and 2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return tuple(re.findall(r"[0-9]+|[^\W0-9_]+", spaced.casefold()))


def split_named(name: str) -> Split | None:
    """The split that a cell or name stands for as a whole: `Test`, `training set`."""
    words = [word for word in tokens(name) if word not in FILLER_WORDS]
    return SPLIT_WORDS.get("".join(words))


def names_groups(title: str, values: int) -> bool:
    """Whether a column with so many distinct values names patients or specimens."""
    words = {
        word.removesuffix("id") if word.removesuffix("id") in GROUP_WORDS else word
        for word in tokens(title)
    }
    if not words & GROUP_WORDS or words - GROUP_WORDS - _ID_WORDS:
        return False
    # A column `lesion` or `group` with few values is more likely the class.
    return (
        values > 8 or len(words) > 1 or not words & {"lesion", "group", "case", "sample", "animal"}
    )
