"""Telling which files are masks: by what they are called, and where that is unclear, by looking."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np

from paretoscope.engine.data.formats.decoding import Unreadable, decode
from paretoscope.engine.data.formats.files import File
from paretoscope.engine.data.layouts.folders import Folders
from paretoscope.engine.data.layouts.words import MASK_WORDS, tokens
from paretoscope.engine.data.options import DataOptions

_DOUBTFUL = frozenset({"labelled", "labeled", "segmented", "manual", "target", "targets", "ann"})
"""Also found in the names of classes."""
_ANY_MASK_WORD = re.compile("|".join(sorted(MASK_WORDS)), re.IGNORECASE)
_SUFFIX_START = re.compile(r"(?<=[^\W_]|\))[-_. ]|(?<=[0-9])(?=[^\W\d_])|(?<=[a-z])(?=[A-Z])")
_MOST_FAMILIES = 12


def find_masks(files: list[File], folders: Folders, options: DataOptions) -> list[File]:
    words = {file.name: _mask_words(file, folders) for file in files}
    everywhere = frozenset.intersection(*words.values())
    named: dict[frozenset[str], list[File]] = defaultdict(list)
    for file in files:
        if found := words[file.name] - everywhere:
            named[found].append(file)
    masks = []
    if sum(map(len, named.values())) < len(files) or len(named) > 1:
        for found, family in named.items():
            trusted = found - _DOUBTFUL and options.task != "classify" and len(family) < len(files)
            if trusted or look_like_masks(family):
                masks += family
    if len(masks) == len(files):  # Such as `labelled/` for the images, beside `masks/`.
        masks = [file for family in named.values() if look_like_masks(family) for file in family]
    taken = {file.name for file in masks}
    rest = [file for file in files if file.name not in taken]
    masks += _suffixed(rest, options.mask_suffix)
    masks = masks or _twins(rest, lambda file: file.type, folders)
    return masks or _twins(rest, lambda file: folders.of(file).names[:1], folders)


def beginnings(stem: str) -> Iterator[tuple[str, str]]:
    """Each way to read a name as another name and a suffix, the longest name first."""
    for match in reversed(list(_SUFFIX_START.finditer(stem))):
        suffix = stem[match.start() :]
        if not re.match(r"[-_. ]*\(?[0-9]+(?![^\W_])", suffix):  # `a_1_2` is no mask of `a_1`.
            yield stem[: match.start()].casefold(), suffix


def bare_suffix(suffix: str) -> str:
    return suffix.casefold().lstrip("-_. ")


def look_like_masks(files: Sequence[File]) -> bool:
    """Whether a few of them are all flat areas of few values, and not all blank."""
    most_values = 0
    for i in np.unique(np.linspace(0, len(files) - 1, 5).astype(int)):
        try:
            page = decode(files[i], (256, 256), mask=True)[0]
        except Unreadable:
            continue
        step = max(1, min(page.pixels.shape[:2]) // 256)
        pixels = page.pixels[::step, ::step]
        plane = pixels.astype(np.float64) @ 257.0 ** np.arange(pixels.shape[2])
        values = len(np.unique(plane))
        if page.lossy:
            ends = np.mean((pixels < 24) | (pixels > 231))
            flat = bool(ends > 0.93)
        else:
            flat = (
                values <= min(16, plane.size // 8) or np.mean(plane[:, 1:] == plane[:, :-1]) > 0.85
            )
        if not flat:
            return False
        most_values = max(most_values, values)
    return most_values > 1


def _mask_words(file: File, folders: Folders) -> frozenset[str]:
    words = folders.of(file).words & MASK_WORDS
    return (
        words | (MASK_WORDS & set(tokens(file.stem))) if _ANY_MASK_WORD.search(file.stem) else words
    )


def _suffixed(files: list[File], typed: str | None) -> list[File]:
    """Files named as another file plus a suffix, which the user gave or which look like masks."""
    by_stem = {file.stem.casefold(): file for file in files}
    families: dict[str, list[tuple[File, File]]] = defaultdict(list)
    for file in files:
        for stem, suffix in beginnings(file.stem):
            if stem in by_stem:
                families[suffix.casefold()].append((file, by_stem[stem]))
                break
    largest = sorted(families, key=lambda suffix: -len(families[suffix]))[:_MOST_FAMILIES]
    suffixes = []
    for suffix in largest:
        masks, images = zip(*families[suffix], strict=True)
        asked = typed and bare_suffix(typed) == bare_suffix(suffix)
        if asked or (look_like_masks(masks) and not look_like_masks(images)):
            suffixes.append(suffix)
    return [file for file in files if file.stem.casefold().endswith(tuple(suffixes))]


def _twins(
    files: list[File], family_of: Callable[[File], Hashable], folders: Folders
) -> list[File]:
    """Files named just as others, in a family whose members look like masks."""
    families = defaultdict(list)
    for file in files:
        families[family_of(file)].append(file)
    if not 1 < len(families) <= _MOST_FAMILIES:
        return []
    repeats = Counter(file.stem.casefold() for file in files)
    masks = [
        file
        for family in families.values()
        if sum(repeats[file.stem.casefold()] > 1 for file in family) >= 0.8 * len(family)
        and look_like_masks(family)
        for file in family
    ]
    taken = {file.name for file in masks}
    images = [file for file in files if file.name not in taken]
    # Where the other images repeat their names too, those are class folders counting from 1.
    one_each = len({(folders.of(f).split, f.stem.casefold()) for f in images}) == len(images)
    beside = {file.folder for file in masks} <= {file.folder for file in images}
    return masks if images and (one_each or beside) else []
