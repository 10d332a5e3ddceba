"""Back ends run a model's stages on NumPy arrays. Everything around the stages is shared."""

import threading
from collections.abc import Iterable
from typing import Any, Literal, Protocol

from spanwise.arrays import Arrays
from spanwise.errors import UsageError, require_extra, warn
from spanwise.runtime.folder import ModelFolder
from spanwise.runtime.stopping import raise_if_stopped

BackendName = Literal["onnx", "torch"]


class Backend(Protocol):
    def run(self, stage: str, inputs: Arrays) -> Arrays:
        """Run one stage on one unpadded window. Safe to call from several threads."""
        ...


class OnnxBackend:
    """Each call runs on its caller's thread alone, so no result depends on the thread count.

    Windows are never batched: int8 scales activations over a whole tensor, so a batch mate
    would change the result.
    """

    def __init__(self, folder: ModelFolder, stages: Iterable[str], *, threads: int) -> None:
        self._cores = threading.BoundedSemaphore(threads)
        self._stages = {}
        for stage in stages:
            path = folder.graph_file(folder.graph_name(stage))
            try:
                session = onnx_session(str(path))
            except Exception as error:  # ONNX Runtime's errors share no base class
                raise folder.damaged(f"ONNX Runtime refuses {path.name} ({error})") from None
            wanted = [node.name for node in session.get_inputs()]
            self._stages[stage] = session, wanted, [node.name for node in session.get_outputs()]

    def run(self, stage: str, inputs: Arrays) -> Arrays:
        session, wanted, given = self._stages[stage]
        with self._cores:
            raise_if_stopped()
            outputs = session.run(given, {name: inputs[name] for name in wanted})
        return dict(zip(given, outputs, strict=True))


def onnx_session(graph: str | bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every input length
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # its kernel is slower than the two it joins
    )


def load_backend(
    folder: ModelFolder,
    stages: Iterable[str],
    *,
    backend: BackendName | None,
    device: str,
    threads: int,
) -> Backend:
    """ONNX Runtime where the folder has an export and the device is the CPU; otherwise torch."""
    if backend not in (None, "onnx", "torch"):
        raise UsageError(f"There is no back end {backend!r}. Choose from: onnx, torch.")
    exported = folder.manifest.precision is not None
    remedy = f"Run `spanwise export {folder.path} --int8`."
    if backend == "onnx" and device != "cpu":
        raise UsageError(f"The onnx back end runs on the CPU; {device!r} needs the torch back end.")
    if backend == "onnx" and not exported:
        raise UsageError(f"The model {folder.path} has no ONNX graphs. {remedy}")
    if backend != "torch" and device == "cpu":
        if exported:
            return OnnxBackend(folder, stages, threads=threads)
        require_extra("train", f"The model {folder.path} has no ONNX graphs, so it")
        warn(f"The model {folder.path} has no ONNX graphs and runs slowly, in torch. {remedy}")

    require_extra("train", "The torch back end")
    from spanwise.learning.tasks import load_torch_backend

    return load_torch_backend(folder, device)
