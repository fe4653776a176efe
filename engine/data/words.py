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


@lru_cache(maxsize=4096)
def tokens(name: str) -> tuple[str, ...]:
    """The words and numbers of a name, in lower case: `imagesTr_2` has images, tr and 2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return tuple(re.findall(r"[0-9]+|[^\W0-9_]+", spaced.casefold()))


def split_named(name: str) -> Split | None:
    """The split that a cell or name stands for as a whole: `Test`, `training set`."""
    words = [word for word in tokens(name) if word not in FILLER_WORDS]
    return SPLIT_WORDS.get("".join(words))
