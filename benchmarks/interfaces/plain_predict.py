"""What people write to run a classifier over a folder. As a script: MODEL FOLDER OUT WORKERS."""

import csv
import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.utils.data import DataLoader, Dataset

from paretoscope.engine.results.model import Model
from paretoscope.engine.results.networks import network_of
from paretoscope.engine.results.reading import read_model


class Images(Dataset[torch.Tensor]):
    def __init__(self, files: list[Path], size: tuple[int, int]) -> None:
        self.files, self.size = files, size

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, index: int) -> torch.Tensor:
        image = Image.open(self.files[index]).convert("RGB")
        image = image.resize(self.size[::-1], Image.Resampling.BILINEAR)
        return torch.from_numpy(np.array(image)).permute(2, 0, 1).float()


@torch.no_grad()
def predict(model: Model, folder: Path, out: Path, workers: int) -> None:
    network, files = network_of(model, on_cpu=True)[0], sorted(folder.iterdir())
    loader = DataLoader(Images(files, model.info.size), batch_size=64, num_workers=workers)
    best = torch.cat([network(batch).softmax(1) for batch in loader]).max(1)
    labels = (model.info.classes[label] for label in best.indices.tolist())
    with out.open("w", newline="") as table:
        csv.writer(table).writerows(zip(files, labels, best.values.tolist(), strict=True))


if __name__ == "__main__":
    predict(read_model(int(sys.argv[1])), Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4]))
