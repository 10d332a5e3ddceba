"""Which pass runs a folder that `Reader` can load."""

import msgspec

from spanwise.errors import ModelError, UsageError
from spanwise.runtime.backend import Backend, BackendName, load_backend
from spanwise.runtime.folder import ModelFolder
from spanwise.runtime.reading.class_predictor import CLASS_STAGE, ClassPredictor, GlueSettings
from spanwise.runtime.reading.qa_predictor import QaPredictor
from spanwise.runtime.reading.settings import STAGES, ReaderSettings
from spanwise.runtime.reading.span_predictor import SpanPredictor
from spanwise.text.subwords import SubwordTokenizer


def predictor_for(
    settings: ReaderSettings, tokenizer: SubwordTokenizer, backend: Backend, threads: int = 1
) -> SpanPredictor:
    kinds = {
        "span": QaPredictor,
        "count": QaPredictor,
        "tags": QaPredictor,
        "classes": ClassPredictor,
    }
    return kinds.get(settings.head, SpanPredictor)(settings, tokenizer, backend, threads)


def load_predictor(
    folder: ModelFolder,
    *,
    backend: BackendName | None,
    device: str,
    threads: int,
    window: int | None = None,
) -> SpanPredictor:
    settings, stages = _settings(folder)
    if window is not None:
        if not 16 <= window <= settings.max_window:
            raise UsageError(f"The window must be 16 to {settings.max_window}, not {window}.")
        settings = msgspec.structs.replace(settings, window=window)
    engine = load_backend(folder, stages, backend=backend, device=device, threads=threads)
    return predictor_for(settings, folder.tokenizer(), engine, threads)


def _settings(folder: ModelFolder) -> tuple[ReaderSettings, tuple[str, ...]]:
    task = folder.manifest.task
    if task != "glue":
        return folder.settings("qa" if task == "qa" else "reader", ReaderSettings), STAGES
    settings = folder.settings(task, GlueSettings)
    if settings.n_texts > 1 or settings.bounds:
        raise ModelError(
            f"The model {folder.path} reads pairs of texts or gives numbers. Run it on a table "
            "with `spanwise predict`."
        )
    return settings, (CLASS_STAGE,)
