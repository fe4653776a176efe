"""What runs in a cluster's worker. Its scheduler imports this too, so torch comes late.

The worker gets a home of its own in Dask's scratch folder, which Dask removes when it ends.
"""

import os
import pickle
import threading
from importlib.metadata import version
from pathlib import Path

from distributed import get_worker

from paretoscope.engine.data import catalog
from paretoscope.engine.errors import UserError

_training = threading.Lock()  # torch's seed belongs to the process, so two slices would mix


def greet(release: str, device: str, card: int, data_id: str) -> tuple[str, str, bool]:
    """The kind and name of its device, and whether it has the data already."""
    from paretoscope.engine.training.devices import find_device, use_card

    if (own := version("paretoscope")) != release:
        raise UserError(f"It has Paretoscope {own}, not {release}.")
    os.environ["PARETOSCOPE_HOME"] = str(Path(get_worker().local_directory, "paretoscope"))
    use_card(card)
    found = find_device(device)
    return found.kind, found.name, (catalog.folder_of(data_id) / "info.json").exists()


def receive(data_id: str, name: str, offset: int, piece: bytes) -> None:
    """Part of one of a data set's files. `info.json` comes last, and shows that it is whole."""
    folder = catalog.folder_of(data_id)
    folder.mkdir(exist_ok=True)
    (folder / name).touch()
    with (folder / name).open("r+b") as file:
        file.seek(offset)
        file.write(piece)


def train(work: bytes) -> bytes:
    """From a pickled `Slice` to a pickled `Outcome`, which the scheduler need not understand."""
    from paretoscope.engine.search.workers.worker import failed, settle_thread
    from paretoscope.engine.training import trainer

    with _training:
        settle_thread()
        try:
            return pickle.dumps(trainer.train(pickle.loads(work)))
        except Exception as error:
            return pickle.dumps(failed(error))
