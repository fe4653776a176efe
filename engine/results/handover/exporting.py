"""The bundle that lets a model run without Paretoscope."""

import json
from importlib.resources import files
from pathlib import Path

import numpy as np
from torch import nn

from paretoscope.engine.data.dataset import DataSet
from paretoscope.engine.data.pictures import class_colour
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.handover.card import model_card
from paretoscope.engine.results.handover.graph import graph_of, runner
from paretoscope.engine.results.handover.outputs import outputs_in
from paretoscope.engine.results.model import Model
from paretoscope.engine.results.networks import network_of
from paretoscope.engine.results.scores.deciding import Rule
from paretoscope.engine.results.scores.held_out import rule_of
from paretoscope.engine.training.devices import shared
from paretoscope.engine.training.inference import logits_of

TOLERANCE = 1e-3
"""Of a probability."""
CHECKED = 16
CHECKED_PART = (slice(251), slice(333))
"""Of an image to segment: sides that no stride divides, and that the graph was not traced on."""


def export(model: Model, out: Path, overwrite: bool = False) -> list[Path]:
    with outputs_in(out, (), overwrite) as outputs:
        contents = bundle(model)
        for name, content in contents.items():
            outputs.add(name).write_bytes(content)
    return [out / name for name in contents]


def bundle(model: Model) -> dict[str, bytes]:
    """By file name. The graph has been checked against the trained network."""
    info, rule = model.info, rule_of(model)
    graph = graph_of(network_of(model, on_cpu=True)[0], info, rule.temperature)
    gap = largest_gap(graph, network_of(model, on_cpu=True)[0], DataSet.open(info.id), rule)
    if not gap <= TOLERANCE:
        raise UserError(
            f"Model {model.id} was not exported: its probabilities in ONNX Runtime are up to "
            f"{gap:.2g} from its own. It still runs with `paretoscope predict`."
        )
    built_for = info.model_dump(include={"task", "channels", "size", "mean", "std"})
    documents = {
        "design.json": model.design | {"data": built_for},
        "classes.json": info.classes,
        "usage.json": _usage(model, rule),
    }
    return {
        "model.onnx": graph,
        "weights.safetensors": model.weights(),
        **{name: json.dumps(each, indent=2).encode() for name, each in documents.items()},
        "README.md": model_card(model, gap).encode(errors="backslashreplace"),
        "predict.py": (files("paretoscope.assets") / "predict.py").read_bytes(),
    }


def largest_gap(graph: bytes, network: nn.Module, data: DataSet, rule: Rule) -> float:
    """Between the graph's probabilities and the network's, on validation images."""
    chosen = data.indices("val")[:CHECKED]
    if data.info.task == "classify":
        batches = [data.images[chosen], data.images[chosen[:1]]]
    else:
        batches = [np.stack([data.image(i)[CHECKED_PART]] * 2) for i in chosen[:2]]
    run, gaps = runner(graph), []
    for pixels in batches:
        own = rule.probabilities(logits_of(network, shared(pixels)).numpy())
        gaps.append(np.abs(run(pixels.transpose(0, 3, 1, 2).astype(np.float32)) - own).max())
    return float(np.max(gaps))


def _usage(model: Model, rule: Rule) -> dict[str, object]:
    """What `predict.py` needs besides the graph."""
    info, crop = model.info, model.info.reading.crop
    return {
        "task": info.task,
        "channels": info.channels,
        "size": info.size,
        "depth": info.reading.depth,
        "crop": crop and crop.model_dump(),
        "micrometres_a_pixel": info.reading.pixel_size,
        "temperature": rule.temperature,
        "threshold": rule.threshold and rule.threshold.model_dump(),
        "colours": [class_colour(number) for number in range(len(info.classes))],
    }
