"""Writing what a data set knows of each image, other than its pixels."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paretoscope.engine.data.building.staging import Record
from paretoscope.engine.data.crop import Crop, cropped_size
from paretoscope.engine.data.labels.labelling import Labelling
from paretoscope.engine.data.splitting.dividing import Division
from paretoscope.engine.data.splitting.splits import Numbers


def write_index(
    records: list[Record],
    labelling: Labelling,
    division: Division,
    sizes: Numbers,
    crop: Crop | None,
    folder: Path,
) -> tuple[tuple[str, ...], bytes]:
    """`sizes` are as stored. Gives the columns' names, and a digest of what was written."""
    kept = np.flatnonzero(division.splits >= 0)
    chosen = [records[i] for i in kept]
    names = dict.fromkeys(name for record in chosen for name in record.item.cells)
    columns = {name: [record.item.cells.get(name, "") for record in chosen] for name in names}
    text = json.dumps({"names": [record.name for record in chosen], "columns": columns}).encode()
    (folder / "text.json").write_bytes(text)

    across = [cropped_size(crop, r.file_size, r.name)[1] * (r.pixel_size or 0) for r in chosen]
    index: dict[str, NDArray[Any]] = {
        "sizes": sizes[kept],
        "labels": labelling.labels if labelling.lookups else labelling.labels[kept],
        "groups": np.unique(division.units[kept], return_inverse=True)[1].astype(np.int64),
        "splits": division.splits[kept].astype(np.int8),
        "pixel_sizes": np.array(across) / sizes[kept, 1],
    }
    np.savez(folder / "index.npz", allow_pickle=False, **index)
    content = b"".join([text, *(array.tobytes() for array in index.values())])
    return tuple(columns), hashlib.sha256(content).digest()
