"""Edges that are cut off every image, such as an instrument's banner."""

import re

from pydantic import BaseModel, ConfigDict

from paretoscope.engine.errors import UserError

EDGES = ("top", "bottom", "left", "right")


class Crop(BaseModel):
    """Each edge is a number of pixels or, if below 1, a share of the image's side."""

    model_config = ConfigDict(frozen=True)

    top: float = 0
    bottom: float = 0
    left: float = 0
    right: float = 0
    frame: tuple[int, int] | None = None
    """The image size that the pixels were counted on. A scaled copy of it gets a scaled crop."""

    @classmethod
    def parse(cls, text: str) -> "Crop":
        edges = {}
        for part in text.lower().split(","):
            match = re.fullmatch(r"\s*(\w+)\s*=\s*(?:(\d{1,6})|(\d\d?(?:\.\d+)?)\s*%)\s*", part)
            if not match or match[1] not in EDGES:
                raise UserError(
                    f"Cannot understand the crop '{text}'. Name edges (top, bottom, left, right) "
                    "with pixels or per cent, as in --crop bottom=60,top=5%."
                )
            edges[match[1]] = float(match[2]) if match[2] else float(match[3]) / 100
        return cls.model_validate(edges)

    def __str__(self) -> str:
        cuts = {edge: getattr(self, edge) for edge in EDGES}
        return ",".join(
            f"{edge}={cut:g}" if cut >= 1 else f"{edge}={cut * 100:.4g}%"
            for edge, cut in cuts.items()
            if cut
        )

    def window(self, size: tuple[int, int], name: str) -> tuple[slice, slice]:
        """The rows and columns that stay of the image `name`, of this height and width."""
        height, width = size
        scale = 1.0
        if self.frame and abs(height * self.frame[1] / width - self.frame[0]) <= 1:
            scale = width / self.frame[1]

        def pixels(cut: float, side: int) -> int:
            return round(cut * (side if cut < 1 else scale))

        rows = slice(pixels(self.top, height), height - pixels(self.bottom, height))
        columns = slice(pixels(self.left, width), width - pixels(self.right, width))
        if rows.start >= rows.stop or columns.start >= columns.stop:
            raise UserError(f"The crop {self} leaves nothing of {name} ({width}×{height} pixels).")
        return rows, columns


def cropped_size(crop: Crop | None, size: tuple[int, int], name: str) -> tuple[int, int]:
    if crop is None:
        return size
    rows, columns = crop.window(size, name)
    return rows.stop - rows.start, columns.stop - columns.start
