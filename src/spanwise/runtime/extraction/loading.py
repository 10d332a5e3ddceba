"""A model folder as a predictor for `Extractor`."""

from spanwise.runtime.backend import BackendName, load_backend
from spanwise.runtime.extraction.predictor import ExtractionPredictor
from spanwise.runtime.folder import ModelFolder
from spanwise.runtime.tasks import inference_for


def load_predictor(
    folder: ModelFolder, *, backend: BackendName | None, device: str, threads: int
) -> ExtractionPredictor:
    inference = inference_for(folder, "Extractor")
    settings = folder.settings(folder.manifest.task, inference.settings.load())
    tokenizer = folder.tokenizer()
    engine = load_backend(folder, settings.stages, backend=backend, device=device, threads=threads)
    predictor: ExtractionPredictor = inference.predictor(
        settings, tokenizer, engine, threads, str(folder.path)
    )
    return predictor
