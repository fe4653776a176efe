"""The first pass of an import: decode every image once, into a scratch file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from paretoscope.engine.data.crop import Crop
from paretoscope.engine.data.formats.decoding import Unreadable, pages_of, weight_of
from paretoscope.engine.data.formats.page import Pixels, fitted, page_name
from paretoscope.engine.data.formats.parallel import in_parallel
from paretoscope.engine.data.info import Depth
from paretoscope.engine.data.labels.legend import no_mask
from paretoscope.engine.data.labels.masks import Survey, surveyed
from paretoscope.engine.data.labels.overlaying import mask_of, mask_pages
from paretoscope.engine.data.layouts.collection import Collection, Item
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.data.questions import skipped
from paretoscope.engine.progress import Progress

_BLOCK_BYTES = 2**20
_PHOTOGRAPH = 20_000
"""Distinct values."""


@dataclass(slots=True)
class Spot:
    """Where an array lies in the scratch file."""

    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @property
    def bytes(self) -> int:
        return self.shape[0] * self.shape[1] * self.dtype.itemsize * (*self.shape, 1)[2]


@dataclass(slots=True)
class Record:
    """One decoded page of an item."""

    item: Item
    name: str
    file_size: tuple[int, int]
    depth: Depth
    pixel_size: float | None
    """Micrometres a pixel of the file."""
    patient: str | None
    pixels: Spot
    mask: Spot | None = None
    survey: Survey | None = None
    mask_turned: bool = False


@dataclass
class Stage:
    path: Path
    records: list[Record]

    def read(self, spot: Spot, count: int = 1) -> Pixels:
        """`count` arrays of one shape that follow each other, stacked."""
        size = count * spot.bytes // spot.dtype.itemsize
        return np.fromfile(self.path, spot.dtype, size, offset=spot.offset).reshape(-1, *spot.shape)

    def block(self, run: slice) -> Pixels:
        """N×H×W×C."""
        return self.read(self.records[run.start].pixels, run.stop - run.start)

    def bytes(self, run: slice) -> int:
        return int(self.records[run.start].pixels.bytes * (run.stop - run.start))

    def runs(self) -> Iterator[slice]:
        """All records in order, a megabyte or so of like ones at a time."""
        start = 0
        while start < len(self.records):
            first, stop = self.records[start], start + 1
            end = min(len(self.records), start + min(512, _BLOCK_BYTES // first.pixels.bytes))
            while stop < end and _alike(first, self.records[stop]):
                stop += 1
            yield slice(start, stop)
            start = stop


def _alike(one: Record, other: Record) -> bool:
    return not one.mask and one.depth == other.depth and one.pixels.shape == other.pixels.shape


def stage(
    collection: Collection,
    folder: Path,
    crop: Crop | None,
    size: tuple[int, int] | None,
    options: DataOptions,
    progress: Progress,
) -> Stage:
    """Decode the collection, cropped, and resized to `size` if there is one."""

    def attempt(item: Item) -> list[tuple[Record, list[Pixels]]] | Unreadable:
        try:
            return _decoded(item, crop, size, options)
        except Unreadable as fault:
            return Unreadable(str(fault))  # Without the traceback, which holds the file's bytes.

    staged, faults = Stage(folder / "scratch.bin", []), []
    with staged.path.open("wb", buffering=2**20) as scratch:
        results = in_parallel(attempt, collection.items, lambda item: weight_of(item.image))
        for done, result in enumerate(results):
            if done % (1 + len(collection.items) // 200) == 0:
                progress("Reading images", done, len(collection.items))
            if isinstance(result, Unreadable):
                faults.append(str(result))
                continue
            for record, arrays in result:
                for spot, array in zip((record.pixels, record.mask), arrays, strict=False):
                    _append(scratch, array, spot)
                staged.records.append(record)
    progress("Reading images", len(collection.items), len(collection.items))
    collection.findings += skipped(faults, bool(staged.records), options)
    return staged


def _append(scratch: BinaryIO, array: Pixels, spot: Spot | None) -> None:
    assert spot is not None
    spot.offset = scratch.tell()
    scratch.write(np.ascontiguousarray(array).data)


def _decoded(
    item: Item, crop: Crop | None, size: tuple[int, int] | None, options: DataOptions
) -> list[tuple[Record, list[Pixels]]]:
    pages = pages_of(item.image, None if crop else size)
    masks = mask_pages(item, len(pages))
    decoded = []
    for number, page in enumerate(pages):
        name = page_name(item.name, number, len(pages))
        pixels = fitted(page, name, crop, size)
        pixel_size = options.pixel_size or item.pixel_size or page.pixel_size
        spot = Spot(0, pixels.shape, pixels.dtype)
        record = Record(item, name, page.size, page.depth, pixel_size, page.patient, spot)
        arrays = [pixels]
        if masks or item.drawing:
            mask = mask_of(item, page, [pages[number] for pages in masks], options)
            places, survey = surveyed(
                mask.codes[crop.window(page.size, name)] if crop else mask.codes
            )
            if len(survey.codes) > _PHOTOGRAPH and survey.inner.sum() < places.size / 10:
                raise no_mask(name, len(survey.codes))  # Now, before their surveys fill memory.
            survey.lossy, survey.painted = mask.lossy, mask.painted
            if mask.palette is not None:
                survey.colours = mask.palette[survey.codes]
            record.mask, record.survey = Spot(0, places.shape, places.dtype), survey
            record.mask_turned = mask.turned
            arrays.append(places)
        decoded.append((record, arrays))
    return decoded
