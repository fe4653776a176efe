"""Pairing masks with their images by name, and choosing where an image has several."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from paretoscope.engine.data.files import IMAGE_TYPES, File
from paretoscope.engine.data.folders import Folders
from paretoscope.engine.data.info import counted
from paretoscope.engine.data.mask_finding import bare_suffix, beginnings
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.data.questions import Question
from paretoscope.engine.data.words import IMAGE_WORDS, MASK_WORDS, SPLIT_WORDS, tokens

UNION, EACH = "union", "each"
_ROLE_WORDS = IMAGE_WORDS | MASK_WORDS | SPLIT_WORDS.keys() | {"ground"}


@dataclass(frozen=True, slots=True)
class Pair:
    image: File
    mask: File
    suffix: str


class _Index:
    """Images by a key, told apart by their folders where several share it."""

    def __init__(
        self, images: list[File], folders: Folders, key: Callable[[File], Hashable]
    ) -> None:
        self.folders = folders
        self.by_key: dict[Hashable, list[File]] = defaultdict(list)
        self.by_place: dict[Hashable, list[File]] = defaultdict(list)
        self.places = {folders.of(image).place for image in images}
        for image in images:
            self.by_key[key(image)].append(image)
            self.by_place[key(image), folders.of(image).place].append(image)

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
    """By the strictest rule that fits. A looser one is used only where most masks are left over."""
    by_stem = _Index(images, folders, lambda image: image.stem.casefold())
    pairs = []
    for mask in masks:
        for stem, suffix in [(mask.stem.casefold(), ""), *beginnings(mask.stem)]:
            if image := by_stem.find(stem, mask):
                pairs.append(Pair(image, mask, suffix))
                break
    for keys_of in (_without_roles, _varying_part, _folder_alone):
        done = {found.mask.name for found in pairs}
        left = [mask for mask in masks if mask.name not in done]
        if len(left) <= (0 if keys_of is _without_roles else len(masks) / 2):
            break
        keys, mask_keys = keys_of(images), keys_of(left)
        index = _Index(images, folders, lambda image: keys[image.name])  # noqa: B023
        found = [(index.find(mask_keys[mask.name], mask), mask) for mask in left]
        if keys_of is _folder_alone:
            found = [
                (image, mask)
                for image, mask in found
                if folders.of(mask).place in index.places - {()}
            ]
        pairs += [Pair(image, mask, _role_suffix(mask)) for image, mask in found if image]
    return pairs


def _words(file: File) -> tuple[str, ...]:
    return tuple(word.lstrip("0") or "0" for word in tokens(file.stem))


def _without_roles(files: list[File]) -> dict[str, Hashable]:
    """Pairs `img_01` with `mask_1`."""
    return {f.name: tuple(word for word in _words(f) if word not in _ROLE_WORDS) for f in files}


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


def _role_suffix(mask: File) -> str:
    return "_".join(word for word in tokens(mask.stem) if word in MASK_WORDS)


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
        shared = folders.of(found.image).names
        own = [name for name in folders.of(found.mask).names if name not in shared]
        sets[
            "/".join(own) or found.mask.folder.rpartition("/")[2] * (not found.suffix),
            found.suffix.casefold(),
        ].append(found)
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
