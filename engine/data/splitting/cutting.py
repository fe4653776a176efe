"""A lone micrograph is cut into bands, so that there is something to train, compare and test on."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from paretoscope.engine.data.building.staging import Spot, Stage
from paretoscope.engine.data.info import Finding, warning
from paretoscope.engine.data.labels.labelling import Labelling

_BANDS = 7
_THINNEST = 32


def cut_into_bands(staged: Stage, labelling: Labelling) -> list[Finding]:
    """Replaces the one record of `staged`, and its labels."""
    (whole,), (lookup,) = staged.records, labelling.lookups
    height = whole.pixels.shape[0]
    count = min(_BANDS, height // _THINNEST)
    if count < 2 or whole.mask is None:
        return []
    edges = np.linspace(0, height, count + 1).astype(int).tolist()
    staged.records, areas = [], []
    for top, bottom in pairwise(edges):
        name, mask = f"{whole.name} rows {top + 1}-{bottom}", _rows(whole.mask, top, bottom)
        item = replace(whole.item, name=name, group=None, split=None)
        band = replace(whole, item=item, name=name, patient=None, mask=mask)
        band.pixels = _rows(whole.pixels, top, bottom)
        staged.records.append(band)
        areas.append(np.bincount(lookup[staged.read(mask).ravel()], minlength=256))
    labelling.lookups = [lookup] * count
    labelling.areas = np.array(areas)[:, : len(labelling.classes)]
    text = (
        f"There is only one image, so it was cut into {count} bands for the splits. "
        "Scores will be better than on new specimens."
    )
    return [warning(text)]


def _rows(spot: Spot, top: int, bottom: int) -> Spot:
    offset = spot.offset + top * (spot.bytes // spot.shape[0])
    return Spot(offset, (bottom - top, *spot.shape[1:]), spot.dtype)
