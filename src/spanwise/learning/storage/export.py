"""A model's stages as ONNX graphs, checked against torch and optionally quantised to int8."""

import logging
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from spanwise.arrays import Arrays
from spanwise.errors import ModelError, UsageError
from spanwise.formats.files import atomic_path
from spanwise.learning.backend import TorchBackend
from spanwise.learning.storage import graph_files
from spanwise.learning.storage.rounding import rounded_without_bias
from spanwise.learning.storage.row_scaling import quantise_by_rows
from spanwise.learning.storage.weights import WEIGHT_INDEX, write_weight_index
from spanwise.learning.task import Task, TaskModel
from spanwise.runtime.folder import (
    CARD,
    MANIFEST,
    RECIPE,
    WEIGHTS,
    ModelFolder,
    Precision,
    data_name,
    graph_name,
)
from spanwise.view.progress import tracked

_OPSET = 20
_OF_GRAPHS = (".onnx", data_name(".onnx"))
_TOLERANCE = 1e-2
_SMALLEST_QUANTISED = 16_384  # a smaller matrix saves nothing, and often gives the final scores


def export_model(
    task: Task[Any, Any], folder: ModelFolder, precision: Precision, *, output: Path | None = None
) -> ModelFolder:
    """Replace the folder's graphs, or write a copy to `output` with no weights but the graphs."""
    copying = output is not None and output.resolve() != folder.path.resolve()
    target = output if output and copying else folder.path
    if not copying and WEIGHTS not in folder.manifest.files:
        raise UsageError(f"{folder.path} is an export already. To make another, give -o FOLDER.")
    previous = ModelFolder.open(target).manifest.files if (target / MANIFEST).exists() else {}
    if copying and (WEIGHTS in previous or (not previous and any(target.glob("[!.]*")))):
        raise UsageError(f"{target} holds other files. Choose a new folder or an earlier export.")

    model = task.model.cpu().eval()
    for encoder in model.encoders:
        encoder.use_plain_attention()
    samples = task.sample_inputs()
    graphs = {stage: graph_name(stage, precision) for stage in model.stages}
    files = [n for n in folder.manifest.files if not n.endswith(_OF_GRAPHS) and n != WEIGHT_INDEX]
    rounding = rounded_without_bias(model, smallest=_SMALLEST_QUANTISED)
    with (
        tempfile.TemporaryDirectory() as scratch,
        rounding if precision == "int8" else nullcontext(),
    ):
        made = {name: Path(scratch, name) for name in graphs.values()}
        for stage in tracked(list(graphs), "Exporting"):
            _write_graph(model, stage, samples[stage], precision, made[graphs[stage]])
        if copying:
            write_weight_index(model, made.values(), Path(scratch, WEIGHT_INDEX))
            made[WEIGHT_INDEX] = Path(scratch, WEIGHT_INDEX)
            files = [name for name in files if name != WEIGHTS]
        made |= {path.name: path for path in Path(scratch).glob(data_name("*"))}
        files += made
        if copying:
            made |= {name: folder.file(name) for name in files if name not in made}
            made |= {n: folder.path / n for n in (CARD, RECIPE) if (folder.path / n).exists()}
        for name, source in made.items():
            with atomic_path(target / name) as destination:
                shutil.copyfile(source, destination)

    manifest = msgspec.structs.replace(folder.manifest, precision=precision)
    exported = ModelFolder.seal(target, manifest, files)
    for stale in list(target.iterdir()):
        if stale.name.endswith(_OF_GRAPHS) and stale.name in previous and stale.name not in files:
            stale.unlink()
    return exported


class _OneStage(nn.Module):
    def __init__(self, model: TaskModel, stage: str) -> None:
        super().__init__()
        self.model, self.stage = model, stage

    def forward(self, inputs: dict[str, Tensor]) -> Any:
        return getattr(self.model, self.stage)(**inputs)


def _write_graph(
    model: TaskModel, stage: str, sample: Arrays, precision: Precision, path: Path
) -> None:
    with _quiet(), tempfile.TemporaryDirectory() as scratch:
        full = path if precision == "fp32" else Path(scratch, "full.onnx")
        graph = _trace(model, stage, sample)
        small = {t.name for t in graph.graph.initializer if np.prod(t.dims) < _SMALLEST_QUANTISED}
        kept = [node.name for node in graph.graph.node if not small.isdisjoint(node.input[:2])]
        size = graph_files.weight_bytes(graph)
        if precision == "int8":
            del graph.graph.value_info[:]  # the quantiser transposes weights, and infers anew
        graph_files.save_graph(graph, full)
        del graph
        expected = TorchBackend(model).run(stage, sample)
        _check(full, sample, expected, stage, tolerance=_TOLERANCE)
        if precision == "fp32":
            return
        if model.scales_rows:
            graph = onnx.load(full)
            quantise_by_rows(graph, smallest=_SMALLEST_QUANTISED)
            graph_files.save_graph(graph, path)
        else:
            quantize_dynamic(
                full,
                path,
                op_types_to_quantize=["MatMul", "Gather"],
                nodes_to_exclude=kept + [f"{name}_MatMul" for name in kept],  # its name for a Gemm
                weight_type=QuantType.QInt8,
                per_channel=True,
                reduce_range=True,  # CPUs without VNNI overflow on full 8-bit weights
                # int8 leaves a little over a quarter of the size.
                use_external_data_format=size > 3 * graph_files.LARGEST_GRAPH,
            )
        _check(path, sample, expected, stage, tolerance=None)


def _trace(model: TaskModel, stage: str, sample: Arrays) -> onnx.ModelProto:
    axes = model.stages[stage].axes
    try:
        program = torch.onnx.export(
            _OneStage(model, stage).eval(),
            (),
            kwargs={"inputs": {name: torch.tensor(sample[name]).contiguous() for name in axes}},
            input_names=list(axes),
            output_names=list(model.stages[stage].outputs),
            dynamic_shapes={
                "inputs": {
                    name: {i: torch.export.Dim.DYNAMIC for i, axis in enumerate(names) if axis}
                    for name, names in axes.items()
                }
            },
            opset_version=_OPSET,
            verbose=False,
        )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise _unexportable(stage, cause) from None
    assert program is not None
    graph: onnx.ModelProto = program.model_proto
    # The exporter notes a stack trace, with local paths, on everything.
    body = graph.graph
    parts: list[Any] = [graph, body, *body.node, *body.initializer]
    for part in [*parts, *body.input, *body.output, *body.value_info]:
        del part.metadata_props[:]
    return graph


def _check(
    graph: Path, sample: Arrays, expected: Arrays, stage: str, *, tolerance: float | None
) -> None:
    """With no `tolerance`, the graph need only run and give the right shapes."""
    try:
        session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
        outputs = session.run(list(expected), sample)
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise _unexportable(stage, str(error).partition("\n")[0]) from None
    for (name, wanted), found in zip(expected.items(), outputs, strict=True):
        if found.shape != wanted.shape or (
            tolerance and not np.allclose(found, wanted, tolerance, tolerance)
        ):
            raise _unexportable(stage, f"its output {name} differs from torch's")


def _unexportable(stage: str, cause: str) -> ModelError:
    return ModelError(
        f"The model's stage {stage!r} cannot be exported to ONNX: {cause}. The model is whole, "
        "and runs with --backend torch."
    )


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter and the quantiser talk about their own internals at length."""
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(disabled)
