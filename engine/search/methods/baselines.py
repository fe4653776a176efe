"""What the papers compare their methods with."""

from typing import NamedTuple

from paretoscope.engine.data.info import Task
from paretoscope.engine.search.methods.pairs import SPACES


class Baseline(NamedTuple):
    title: str
    methods: tuple[str, ...]
    """Those whose papers have it."""
    strategy: str | None = None
    """For one that is the first method with another search, and not a given network."""

    @property
    def task(self) -> Task:
        return SPACES[self.methods[0]]


BASELINES = {
    "u-net": Baseline("U-Net", ("adamo",)),
    "hand-set": Baseline("Hand-set split", ("channel-groups",)),
    "accuracy-only": Baseline("Accuracy-only search", ("channel-groups",), "accuracy-only"),
    "mobilenet-v1": Baseline("MobileNet v1", ("channel-groups",)),
    "mobilenet-v2": Baseline("MobileNet v2", ("channel-groups",)),
    "shufflenet-v2": Baseline("ShuffleNet v2", ("channel-groups",)),
    "densenet": Baseline("DenseNet", ("channel-groups",)),
    "darts": Baseline("DARTS", ("single-path",), "all-paths"),
    "alexnet": Baseline("AlexNet", ("ga-cnn", "tvcae")),
    "vgg-10": Baseline("VGG-10", ("ga-cnn",)),
    "vgg-11": Baseline("VGG-11", ("tvcae",)),
    "fixed-autoencoder": Baseline("Fixed autoencoder", ("tvcae",), "fixed"),
    "particle-swarm": Baseline("Particle-swarm search", ("tvcae",), "swarm"),
}


def fitting(task: Task) -> list[str]:
    return [name for name, baseline in BASELINES.items() if baseline.task == task]


def of_method(method: str) -> list[str]:
    return [name for name, baseline in BASELINES.items() if method in baseline.methods]
