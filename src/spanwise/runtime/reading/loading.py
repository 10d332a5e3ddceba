"""A model folder as a predictor for `Reader`."""

import msgspec

from spanwise.errors import ModelError, UsageError
from spanwise.runtime.backend import BackendName, load_backend
from spanwise.runtime.folder import ModelFolder
from spanwise.runtime.reading.predictor import ReadingPredictor
from spanwise.runtime.reading.settings import ReaderSettings
from spanwise.runtime.tasks import inference_for


def load_predictor(
    folder: ModelFolder,
    *,
    backend: BackendName | None,
    device: str,
    threads: int,
    window: int | None = None,
) -> ReadingPredictor:
    inference = inference_for(folder, "Reader")
    settings: ReaderSettings = folder.settings(folder.manifest.task, inference.settings.load())
    if not settings.abilities:
        raise ModelError(
            f"The model {folder.path} reads pairs of texts or gives numbers. Run it on a table "
            "with `spanwise predict`."
        )
    if window is not None:
        if not 16 <= window <= settings.max_window:
            raise UsageError(f"The window must be 16 to {settings.max_window}, not {window}.")
        settings = msgspec.structs.replace(settings, window=window)
    engine = load_backend(folder, settings.stages, backend=backend, device=device, threads=threads)
    predictor: ReadingPredictor = inference.predictor(
        settings, folder.tokenizer(), engine, threads, str(folder.path)
    )
    return predictor
