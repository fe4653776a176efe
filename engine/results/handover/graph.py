"""A model as an ONNX graph, from raw pixel values to calibrated probabilities."""

import io
import json
import os
import threading
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from paretoscope.engine.data.info import DataInfo

INPUT, OUTPUT = "pixels", "probabilities"
OPSET = 19
"""The first in which poolings that round up are defined as PyTorch computes them."""

_exporting = threading.Lock()  # the exporter keeps its state in globals


class Answering(nn.Module):
    def __init__(self, network: nn.Module, temperature: float) -> None:
        super().__init__()
        self.network, self.temperature = network, temperature
        for layer in network.modules():
            # With no padding this changes nothing in PyTorch. ONNX would count the overhang.
            if isinstance(layer, nn.AvgPool2d) and layer.padding == 0:
                layer.count_include_pad = False

    def forward(self, pixels: Tensor) -> Tensor:
        return torch.softmax(self.network(pixels) / self.temperature, 1)


def graph_of(network: nn.Module, info: DataInfo, temperature: float = 1) -> bytes:
    """Of a network on the CPU. It takes any number of images and, to segment, of any size."""
    free, size = {0: "images"}, info.size
    if info.task == "segment":
        free, size = free | {2: "height", 3: "width"}, (64, 64)
    with _exporting, warnings.catch_warnings(action="ignore"):
        # Tracing takes a hundredth of the time of the newer exporter, and a pick times a front.
        torch.onnx.export(
            Answering(network, temperature).eval(),
            (torch.zeros(1, info.channels, *size),),
            buffer := io.BytesIO(),  # type: ignore[arg-type]
            input_names=[INPUT],
            output_names=[OUTPUT],
            dynamic_axes={INPUT: free, OUTPUT: free},
            opset_version=OPSET,
            dynamo=False,
        )
    graph = onnx.load_from_string(buffer.getvalue())
    onnx.helper.set_model_props(graph, {"classes": json.dumps(info.classes)})
    return bytes(graph.SerializeToString())


def runner(graph: bytes) -> Callable[[NDArray[Any]], NDArray[Any]]:
    """Runs the graph in ONNX Runtime, on one core, on float32 N×C×H×W pixels."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import; by default it reports usage
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    return lambda pixels: np.asarray(session.run(None, {INPUT: pixels})[0])
