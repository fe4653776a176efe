"""What the folders above an image say: its split, and the names that are left over."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from paretoscope.engine.data.formats.files import File
from paretoscope.engine.data.info import Split
from paretoscope.engine.data.layouts.words import (
    FILLER_WORDS,
    IMAGE_WORDS,
    MASK_WORDS,
    SPLIT_WORDS,
    tokens,
)

_SHORT_SPLITS: dict[str, Split] = {"tr": "train", "ts": "test"}
_PLAIN_WORDS = IMAGE_WORDS | MASK_WORDS | FILLER_WORDS

Path = tuple[str, ...]


@dataclass(frozen=True)
class Folder:
    split: Split | None
    names: Path
    """Its path, less the part that all share and the splits. Classes and patients are here."""
    place: Path
    """Its words less those for images and masks, which an image and its mask have in common."""
    words: frozenset[str]


class Folders:
    def __init__(self, files: Iterable[File]) -> None:
        self._leaves = {
            tuple(folder.split("/")) if folder else () for folder in {f.folder for f in files}
        }
        self._children: dict[Path, set[str]] = defaultdict(set)
        self._splits_at: dict[int, set[Split | None]] = defaultdict(set)
        for path in self._leaves:
            for depth, part in enumerate(path):
                self._children[path[:depth]].add(part)
                self._splits_at[depth].add(_split_in(part))
        self._known: dict[str, Folder] = {}

    def of(self, file: File) -> Folder:
        if file.folder not in self._known:
            self._known[file.folder] = self._read(tuple(file.folders))
        return self._known[file.folder]

    def _read(self, path: Path) -> Folder:
        split, names, words, shared = None, [], list[str](), True
        for depth, part in enumerate(path):
            above = path[:depth]
            shared = shared and len(self._children[above]) == 1 and above not in self._leaves
            if shared:
                continue
            words += tokens(part)
            if self._is_split(above, part):
                split = split or _split_in(part)
                if rest := telling(part):
                    names.append(" ".join(rest))
            else:
                names.append(part)
        place = tuple(" ".join(rest) for name in names if (rest := telling(name)))
        return Folder(split, tuple(names), place, frozenset(words))

    def _is_split(self, above: Path, part: str) -> bool:
        if not _split_in(part):
            return False
        if telling(part):  # Such as `2019_train`, but not a class `test tube`.
            return len(self._splits_at[len(above)] - {None}) > 1
        if (*above, part) not in self._leaves:
            return True
        # A class can be called `train` too. It then lies among other classes, and no other split.
        siblings = self._children[above] - {part}
        classes = [name for name in siblings if (*above, name) in self._leaves and telling(name)]
        return not classes or any(map(_split_in, siblings))


def _split_in(name: str) -> Split | None:
    words = tokens(name)
    if len(words) == 2 and words[0] in _PLAIN_WORDS and words[1] in _SHORT_SPLITS:
        return _SHORT_SPLITS[words[1]]
    return next((SPLIT_WORDS[word] for word in words if word in SPLIT_WORDS), None)


def telling(name: str) -> list[str]:
    """The words of a folder's name that say more than its role, such as images or test."""
    skipped = (
        _PLAIN_WORDS | SPLIT_WORDS.keys() | (_SHORT_SPLITS.keys() if _split_in(name) else set())
    )
    return [word for word in tokens(name) if word not in skipped]
