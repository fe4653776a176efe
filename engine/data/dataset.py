"""An imported data set, mapped into memory. It needs NumPy alone and never changes."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data import catalog
from paretoscope.engine.data.info import SPLITS, DataInfo, Split
from paretoscope.engine.errors import UserError


class DataSet:
    """Pixels are read-only views of the files, shared by every process that opens the set."""

    def __init__(self, folder: Path, info: DataInfo) -> None:
        self.folder, self.info = folder, info
        with np.load(folder / "index.npz") as index:
            self.sizes: NDArray[np.int64] = index["sizes"]
            """N×2: each stored image's height and width."""
            self.labels: NDArray[np.int64] = index["labels"]
            """Each image's class number. Empty when segmenting."""
            self.groups: NDArray[np.int64] = index["groups"]
            """Images of one patient or specimen, and copies of one image, share a number."""
            self._splits = index["splits"]
            self._pixel_sizes = index["pixel_sizes"]
        self._starts = np.concatenate([[0], np.cumsum(self.sizes.prod(axis=1))])
        dtype = np.uint8 if info.reading.depth == "8-bit" else np.float32
        self._pixels = self._mapped("pixels.bin", dtype, info.channels)
        if info.task == "segment":
            self._masks = self._mapped("masks.bin", np.uint8, 1)

    @classmethod
    def open(cls, id: str) -> "DataSet":
        info = catalog.describe(id)
        try:
            return cls(catalog.folder_of(id), info)
        except (OSError, ValueError, KeyError, EOFError) as error:
            raise UserError(
                f"The stored data set {info.name} is damaged ({error}). "
                "Remove it and import its images again."
            ) from error

    def __reduce__(self) -> tuple[type["DataSet"], tuple[Path, DataInfo]]:
        return DataSet, (self.folder, self.info)  # Another process maps the files by itself.

    def __len__(self) -> int:
        return len(self.sizes)

    def indices(self, split: Split) -> NDArray[np.int64]:
        return np.flatnonzero(self._splits == SPLITS.index(split)).astype(np.int64)

    def split(self, i: int) -> Split:
        return SPLITS[int(self._splits[i])]

    @property
    def images(self) -> NDArray[Any]:
        """N×H×W×C. Only for classification, where all images have one size."""
        return self._pixels.reshape(len(self), *self.info.size, self.info.channels)

    def image(self, i: int) -> NDArray[Any]:
        """H×W×C: uint8 for 8-bit data, else float32 in the files' own values."""
        return self._pixels[self._starts[i] : self._starts[i + 1]].reshape(*self.sizes[i], -1)

    def mask(self, i: int) -> NDArray[np.uint8]:
        """H×W class numbers, or `UNLABELLED`."""
        return self._masks[self._starts[i] : self._starts[i + 1]].reshape(self.sizes[i])

    def name(self, i: int) -> str:
        return self.names[i]

    @property
    def names(self) -> list[str]:
        return self._text["names"]  # type: ignore[no-any-return]

    def column(self, name: str) -> list[str]:
        """Each image's cell in one of `info.columns`."""
        return self._text["columns"][name]  # type: ignore[no-any-return]

    def pixel_size(self, i: int) -> float | None:
        """Micrometres a stored pixel, where known."""
        return float(self._pixel_sizes[i]) or None

    @cached_property
    def _text(self) -> Any:
        return json.loads((self.folder / "text.json").read_bytes())

    def _mapped(self, name: str, dtype: type[np.generic], channels: int) -> NDArray[Any]:
        shape = (int(self._starts[-1]), channels)
        return np.asarray(np.memmap(self.folder / name, dtype, mode="r", shape=shape))
