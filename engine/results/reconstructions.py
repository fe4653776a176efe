"""Validation images beside what an autoencoder makes of them."""

import numpy as np
import torch
from safetensors.torch import load

from paretoscope.db.tables import Trial
from paretoscope.engine import storage
from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.formats.scaling import for_screen
from paretoscope.engine.data.pictures import Picture
from paretoscope.engine.spaces.published.autoencoder import Autoencoder
from paretoscope.engine.training.classifying import stratified
from paretoscope.engine.training.devices import as_input, shared


@torch.inference_mode()
def reconstructions(trial: Trial, data_id: str, count: int = 6) -> list[tuple[Picture, Picture]]:
    """Each image at the size at which the autoencoder sees it, and its reconstruction."""
    data = DataSet.open(data_id)
    info = data.info
    network = Autoencoder.model_validate(trial.design).build(info).eval()
    network.load_state_dict(load(storage.weights_file(trial.run_id, trial.number).read_bytes()))
    chosen = stratified(data.indices("val"), data.labels, count)
    pixels = as_input(shared(data.images[chosen]), torch.device("cpu"))

    def pictures(scaled: torch.Tensor) -> list[Picture]:
        values = scaled.permute(0, 2, 3, 1).numpy() * np.array(info.std) + np.array(info.mean)
        if data.images.dtype == np.uint8:
            values = values.round().clip(0, 255)
        return [for_screen(image, info.reading) for image in values.astype(data.images.dtype)]

    return list(zip(pictures(network.intake(pixels)), pictures(network(pixels)), strict=True))
