"""New images for a model: read as its data set was, and answered in the user's own mask values."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from paretoscope.engine.data.crop import Crop, cropped_size
from paretoscope.engine.data.formats.decoding import Unreadable, decode
from paretoscope.engine.data.formats.files import File, as_typed, listed
from paretoscope.engine.data.formats.page import (
    Page,
    Pixels,
    fitted,
    page_name,
    resized,
    resized_mask,
)
from paretoscope.engine.data.formats.parallel import TINY, in_parallel
from paretoscope.engine.data.formats.scaling import converted, is_grey, resampled_size, unlike_scale
from paretoscope.engine.data.info import UNLABELLED, DataInfo
from paretoscope.engine.data.labels.masks import COLOUR, code_of, rgb_of
from paretoscope.engine.errors import UserError
from paretoscope.engine.progress import Progress, silent


@dataclass(frozen=True)
class Incoming:
    name: str
    """The path below the folder or zip that was given, unique among the inputs."""
    stem: str
    """A relative path without extension, safe to name outputs by, and unique in any case."""
    pixels: Pixels
    """H×W×C, as the data set would have stored it."""
    pixel_size: float | None
    """Micrometres a pixel of `pixels`, which may have been resampled."""
    size: tuple[int, int]
    """Height and width of the image as a viewer shows it."""
    notes: tuple[str, ...] = ()
    """How it differs from the training images, in words for the user."""


def read_inputs(
    paths: Sequence[Path],
    info: DataInfo,
    progress: Progress = silent,
    pixel_size: float | None = None,
    skipped: list[str] | None = None,
) -> Iterator[Incoming]:
    """Every page of every image in these files, folders and zips.

    `pixel_size` (micrometres) overrides what the files say. An unreadable file raises a
    `UserError`, unless there is a list `skipped` to add the message to.
    """

    def attempt(job: tuple[File, str, str]) -> list[Incoming] | Unreadable:
        file, name, stem = job
        try:
            size = info.size if info.task == "classify" and not info.reading.crop else None
            pages = decode(file, size)
        except Unreadable as fault:
            return fault
        count = len(pages)
        return [
            _prepared(page, page_name(name, n, count), page_name(stem, n, count), info, pixel_size)
            for n, page in enumerate(pages)
        ]

    with ExitStack() as stack:
        jobs = _named([(path, _images(path, stack)) for path in paths])
        # The other cores have a network to run, so only larger files are worth handing over.
        results = in_parallel(attempt, jobs, lambda job: job[0].size, tiny=4 * TINY)
        for done, result in enumerate(results):
            progress("Reading images", done, len(jobs))
            if not isinstance(result, Unreadable):
                yield from result
            elif skipped is None:
                raise UserError(f"{result}. Repair or remove it.") from result
            else:
                skipped.append(str(result))
        progress("Reading images", len(jobs), len(jobs))


class Placed(NamedTuple):
    """Class numbers in the pixels of the image's own file, for the part inside the crop."""

    classes: NDArray[np.uint8]
    window: tuple[slice, slice]
    pixel_size: float | None


def placed_back(incoming: Incoming, classes: NDArray[np.uint8], info: DataInfo) -> Placed:
    """From class numbers, one a pixel of `incoming.pixels`."""
    rows, columns = (info.reading.crop or Crop()).window(incoming.size, incoming.name)
    size = rows.stop - rows.start, columns.stop - columns.start
    pixel_size = incoming.pixel_size and incoming.pixel_size * classes.shape[1] / size[1]
    return Placed(
        resized_mask(classes.astype(np.uint8, copy=False), size), (rows, columns), pixel_size
    )


def write_mask(incoming: Incoming, classes: NDArray[np.uint8], info: DataInfo, path: Path) -> None:
    """Save class numbers, one a pixel of `incoming.pixels`, as a PNG of the input's own size.

    What the crop cut off gets the user's value for unlabelled if they have one, else class 0's.
    """
    reading = info.reading
    whole = np.full(incoming.size, UNLABELLED, np.uint8)
    inside, window, _ = placed_back(incoming, classes, info)
    whole[window] = inside
    codes = np.full(256, code_of(reading.mask_values[0]))
    codes[: len(reading.mask_values)] = [code_of(value) for value in reading.mask_values]
    if reading.unlabelled_value and code_of(reading.unlabelled_value) >= 0:
        codes[UNLABELLED] = code_of(reading.unlabelled_value)
    if codes.max() >= COLOUR:
        image = Image.fromarray(rgb_of(codes).astype(np.uint8)[whole])
    else:
        codes = np.minimum(codes, 65535)  # The most that a PNG holds.
        image = Image.fromarray(codes.astype(np.uint8 if codes.max() < 256 else np.uint16)[whole])
        if reading.palette:
            colours = [reading.palette.get(index, "#000000")[1:] for index in range(256)]
            image.putpalette(bytes.fromhex("".join(colours)))
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, "PNG", compress_level=3)


def _images(path: Path, stack: ExitStack) -> list[File]:
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    files = stack.enter_context(listed(path))
    if path.is_dir() or path.suffix.lower() == ".zip":
        files = [file for file in files if file.is_image()]
    if not files:
        raise UserError(f"{path} holds no images.")
    return files


def _named(sources: list[tuple[Path, list[File]]]) -> list[tuple[File, str, str]]:
    """Each file with its name and stem. Where names clash, their folders' names go in front."""
    entries = [(path, file) for path, files in sources for file in files]
    names = [file.name for _, file in entries]
    if len({name.casefold() for name in names}) < len(names):
        folders = {
            path: path.resolve().parent.name if files[0].place == str(path) else path.resolve().stem
            for path, files in sources
        }
        names = [f"{as_typed(folders[path]) or 'top'}/{file.name}" for path, file in entries]
    names = _numbered(names)
    stems = [
        name.rpartition(".")[0] if file.type and name.endswith(file.base) else name
        for name, (_, file) in zip(names, entries, strict=True)
    ]
    return list(zip((file for _, file in entries), names, _numbered(stems), strict=True))


def _numbered(names: list[str]) -> list[str]:
    reserved, used, unique = {name.casefold() for name in names}, set[str](), []
    for name in names:
        candidate, number = name, 1
        while candidate.casefold() in used or (number > 1 and candidate.casefold() in reserved):
            number += 1
            candidate = f"{name} ({number})"
        used.add(candidate.casefold())
        unique.append(candidate)
    return unique


def _prepared(page: Page, name: str, stem: str, info: DataInfo, typed: float | None) -> Incoming:
    reading, pixel_size, notes = info.reading, typed or page.pixel_size, []
    pixels = fitted(page, name, reading.crop, info.size if info.task == "classify" else None)
    before = pixels.shape[:2]
    if info.task == "segment":
        pixels = resized(pixels, resampled_size(before, pixel_size, reading))
    if unlike_scale(pixel_size, reading):
        outcome = "was resampled" if pixels.shape[:2] != before else "the result may be wrong"
        notes.append(
            f"has {pixel_size:.3g} µm a pixel, not {reading.pixel_size:.3g}, and {outcome}"
        )
    if page.depth not in reading.ranges or (page.depth == "8-bit" != reading.depth):
        notes.append(f"has {page.depth} pixels, unlike most training images, and was rescaled")
    if info.channels == 1 and not is_grey(pixels):
        notes.append("is in colour, unlike the training images, and was made grey")
    if pixel_size:
        pixel_size *= cropped_size(reading.crop, page.size, name)[1] / pixels.shape[1]
    pixels = np.array(converted(pixels, page.depth, reading, info.channels), order="C")
    return Incoming(name, stem, pixels, pixel_size, page.size, tuple(notes))
