"""Finding the image that a table's cell or an annotation names, however the name is spelled."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from paretoscope.engine.data.formats.files import IMAGE_TYPES, File


class Lookup:
    def __init__(self, images: list[File]) -> None:
        self.images = images
        self._by_stem: dict[str, list[File]] = defaultdict(list)
        self._by_tail: dict[tuple[str, str], list[File]] = defaultdict(list)
        for image in images:
            stem = _plain(image.stem)
            self._by_stem[stem].append(image)
            self._by_tail[image.folder.rpartition("/")[2].casefold(), stem].append(image)

    def named(self, text: str, hints: Iterable[str] = ()) -> list[File]:
        """The images that fit a name or path best. `hints` may name the folder of the right one."""
        *folders, base = text.replace("\\", "/").casefold().split("/")
        stem, _, ending = base.rpartition(".")
        if ending not in IMAGE_TYPES:
            stem = base
        found = self._by_tail.get((folders[-1], _plain(stem))) if folders else None
        found = found or self._by_stem.get(_plain(stem), [])
        if len(found) < 2:
            return found
        hinted = {hint.casefold() for hint in hints}

        def fit(image: File) -> tuple[int, int, bool, bool]:
            own = image.folder.casefold().split("/")
            tails = zip(reversed(own), reversed(folders), strict=False)
            same = sum(mine == theirs for mine, theirs in tails)
            return (
                same,
                len(hinted.intersection(own)),
                image.stem.casefold() == stem,
                image.type == ending,
            )

        fits = [fit(image) for image in found]
        best = max(fits)
        return [image for image, score in zip(found, fits, strict=True) if score == best]

    def of_patient(self, text: str) -> list[File]:
        """The images in a folder of this name, or whose own name begins with it."""
        return self._by_start.get(_plain(text), [])

    @cached_property
    def _by_start(self) -> dict[str, list[File]]:
        found = defaultdict(list)
        for image in self.images:
            cuts = re.finditer(r"[-_. ]|(?<=[0-9])(?=[^\W\d_])|$", image.stem)
            starts = [image.stem[: cut.start()] for cut in cuts]
            for key in {_plain(text) for text in (*image.folders, *starts)} - {""}:
                found[key].append(image)
        return found


def _plain(name: str) -> str:
    """Spreadsheets turn 007 into 7 or 7.0."""
    if name[:1].isdigit() and (number := re.fullmatch(r"0*([0-9]+)(?:\.0)?", name)):
        return number[1]
    return name.casefold()
