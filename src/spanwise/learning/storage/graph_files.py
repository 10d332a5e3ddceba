"""ONNX graphs on disk. A graph's file holds 2 GB at most, so larger weights lie in a second."""

import math
from pathlib import Path

import numpy as np
import onnx
from onnx import external_data_helper, helper, numpy_helper

from spanwise.runtime.folder import data_name

LARGEST_GRAPH = 2_000_000_000  # bytes of weights; protobuf's limit leaves room for the nodes

_SMALLEST_EXTERNAL = 1024  # shape inference needs the values of small constants


def weight_bytes(graph: onnx.ModelProto) -> int:
    return sum(map(_size, graph.graph.initializer))


def save_graph(graph: onnx.ModelProto, path: Path) -> None:
    """A large graph gives up its weights to the file. Load it again to work on them."""
    if weight_bytes(graph) > LARGEST_GRAPH:
        with path.with_name(data_name(path.name)).open("wb") as data:
            for tensor in graph.graph.initializer:
                if _size(tensor) >= _SMALLEST_EXTERNAL and tensor.HasField("raw_data"):
                    offset, length = data.tell(), data.write(tensor.raw_data)
                    external_data_helper.set_external_data(
                        tensor, data_name(path.name), offset, length
                    )
                    tensor.ClearField("raw_data")
    onnx.save(graph, path)


def read_initializers(path: Path) -> dict[str, np.ndarray]:
    """onnx's own loader refuses a data file that is a link, as all in the hub's cache are."""
    found = {}
    for tensor in onnx.load(path, load_external_data=False).graph.initializer:
        if external_data_helper.uses_external_data(tensor):
            found[tensor.name] = np.fromfile(
                path.with_name(data_name(path.name)),
                helper.tensor_dtype_to_np_dtype(tensor.data_type),
                count=math.prod(tensor.dims),
                offset=external_data_helper.ExternalDataInfo(tensor).offset or 0,
            ).reshape(tensor.dims)
        else:
            found[tensor.name] = numpy_helper.to_array(tensor)
    return found


def _size(tensor: onnx.TensorProto) -> int:
    return math.prod(tensor.dims) * helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
