"""Pairing masks with their images by name, and choosing where an image has several."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from paretoscope.engine.data.formats.files import IMAGE_TYPES, File
from paretoscope.engine.data.info import counted
from paretoscope.engine.data.layouts.folders import Folders
from paretoscope.engine.data.layouts.mask_finding import bare_suffix, beginnings
from paretoscope.engine.data.layouts.words import IMAGE_WORDS, MASK_WORDS, SPLIT_WORDS, tokens
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.data.questions import Question

UNION, EACH = "union", "each"
_ROLE_WORDS = IMAGE_WORDS | MASK_WORDS | SPLIT_WORDS.keys() | {"ground"}


@dataclass(frozen=True, slots=True)
class Pair:
    image: File
    mask: File
    suffix: str


class _Index:
    """Images by a key, told apart by their folders where several share it."""

    def __init__(self, images: list[File], folders: Folders, keys: Mapping[str, Hashable]) -> None:
        self.folders = folders
        self.by_key: dict[Hashable, list[File]] = defaultdict(list)
        self.by_place: dict[Hashable, list[File]] = defaultdict(list)
        self.places = {folders.of(image).place for image in images}
        for image in images:
            self.by_key[keys[image.name]].append(image)
            self.by_place[keys[image.name], folders.of(image).place].append(image)

    def find(self, key: Hashable, mask: File) -> File | None:
        own = self.folders.of(mask)
        # The nearest folder above the mask that has images at all is where its image must be.
        above = (own.place[:depth] for depth in range(len(own.place), 0, -1))
        place = next((place for place in above if place in self.places), None)
        found = self.by_key.get(key, []) if place is None else self.by_place.get((key, place), [])
        found = [f for f in found if not own.split or self.folders.of(f).split in (None, own.split)]
        if len(found) > 1:
            shared = [len(own.words & self.folders.of(image).words) for image in found]
            most = max(shared)
            found = [image for image, count in zip(found, shared, strict=True) if count == most]
        return found[0] if len(found) == 1 else None


def pair(images: list[File], masks: list[File], folders: Folders) -> list[Pair]:
    """By the strictest rule that fits. The loosest are for folders with most masks left over."""
    by_stem = _Index(images, folders, {image.name: image.stem.casefold() for image in images})
    pairs = []
    for mask in masks:
        for stem, suffix in [(mask.stem.casefold(), ""), *beginnings(mask.stem)]:
            if image := by_stem.find(stem, mask):
                pairs.append(Pair(image, mask, suffix))
                break
    for keys_of in (_without_roles, _varying_part, _folder_alone):
        done = {found.mask.name for found in pairs}
        left = [mask for mask in masks if mask.name not in done]
        if keys_of is not _without_roles:
            total, unpaired = Counter(m.folder for m in masks), Counter(m.folder for m in left)
            left = [mask for mask in left if unpaired[mask.folder] > total[mask.folder] / 2]
        if keys_of is _folder_alone:
            places = by_stem.places - {()}
            left = [mask for mask in left if folders.of(mask).place in places]
        if not left:
            continue
        index = _Index(images, folders, keys_of(images))
        kinds = defaultdict(list)
        for mask in left:
            kinds[_kind(mask) if keys_of is not _folder_alone else ""].append(mask)
        for kind, members in kinds.items():
            keys = keys_of(members)
            for mask in members:
                if image := index.find(keys[mask.name], mask):
                    pairs.append(Pair(image, mask, kind))
    return pairs


def _words(file: File) -> tuple[str, ...]:
    return tuple(word.lstrip("0") or "0" for word in tokens(file.stem))


def _without_roles(files: list[File]) -> dict[str, Hashable]:
    """Pairs `img_01` with `mask_1`, and the stack `train-volume` with `train-labels`."""
    return {
        file.name: tuple(word for word in _words(file) if word not in _ROLE_WORDS)
        or tuple(SPLIT_WORDS[word] for word in _words(file) if word in SPLIT_WORDS)
        for file in files
    }


def _varying_part(files: list[File]) -> dict[str, Hashable]:
    """Pairs `21_left` with `21_expert1`, by dropping what a whole folder begins or ends with."""
    by_folder = defaultdict(list)
    for file in files:
        by_folder[file.folder].append(file)
    keys: dict[str, Hashable] = {}
    for members in by_folder.values():
        names = [_words(file) for file in members]
        while min(map(len, names)) > 1 and len({name[-1] for name in names}) == 1 < len(names):
            names = [name[:-1] for name in names]
        while (
            min(map(len, names)) > 1
            and len({name[0] for name in names}) == 1
            and not names[0][0].isdigit()
        ):
            names = [name[1:] for name in names]
        keys |= {file.name: name for file, name in zip(members, names, strict=True)}
    return keys


def _folder_alone(files: list[File]) -> dict[str, Hashable]:
    """Pairs the only image of a folder with every mask in it."""
    return {file.name: None for file in files}


def _kind(mask: File) -> str:
    """What tells one image's masks apart: the words from the first that says mask."""
    words = tokens(mask.stem)
    start = next((n for n, word in enumerate(words) if word in MASK_WORDS), len(words))
    return "_".join(word for word in words[start:] if word.isalpha())


def choose(
    pairs: list[Pair], folders: Folders, options: DataOptions
) -> tuple[list[tuple[int, Pair]], list[str] | None]:
    """The pairs to use, each with its class number or 0; and the classes, if each set is one."""
    sets = _sets(pairs, folders)
    typed = options.mask_suffix
    if typed == EACH:
        numbered = [(n, found) for n, members in enumerate(sets.values(), 1) for found in members]
        return numbered, ["background", *(name.lstrip("-_. ") for name in sets)]
    if typed and typed != UNION:
        start, _, ending = typed.rpartition(".")
        wanted = bare_suffix(start if ending.lower() in IMAGE_TYPES else typed)
        named = [members for name, members in sets.items() if bare_suffix(name) == wanted]
        chosen = named[0] if named else [p for p in pairs if bare_suffix(p.suffix) == wanted]
        if chosen and not _overlap(_sets(chosen, folders)):
            return [(0, found) for found in chosen], None
    if typed != UNION and _overlap(sets):
        choices = {
            name: f"{counted(len(members), 'mask')}, such as {members[0].mask.name}"
            for name, members in sets.items()
        }
        choices[UNION] = "whatever any of them marks"
        choices[EACH] = "each set of masks is a class of its own"
        text = f"Some images have {len(sets)} sets of masks. Which should be used?"
        raise Question(
            f"No one set of masks is called {typed}. {text}" if typed else text,
            "mask_suffix",
            choices,
        )
    return [(0, found) for found in pairs], None


def _sets(pairs: list[Pair], folders: Folders) -> dict[str, list[Pair]]:
    """Masks that share a folder and a suffix, named by whichever of the two tells them apart."""
    sets: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    for found in pairs:
        shared, stem = folders.of(found.image).names, found.image.stem
        own = [name for name in folders.of(found.mask).names if name not in shared]
        folder = "/".join(name.removeprefix(stem) if len(stem) > 2 else name for name in own)
        sets[folder, found.suffix.casefold()].append(found)
    by_suffix = len({suffix for _, suffix in sets}) == len(sets)
    by_folder = len({folder for folder, _ in sets}) == len(sets)
    named = {}
    for (folder, _), members in sorted(sets.items()):
        suffix = members[0].suffix
        name = suffix if by_suffix and suffix else folder if by_folder else f"{folder}/{suffix}"
        named[name or "plain"] = members
    return named


def _overlap(sets: dict[str, list[Pair]]) -> bool:
    covered = [{found.image.name for found in members} for members in sets.values()]
    return sum(map(len, covered)) > len(set().union(*covered))
