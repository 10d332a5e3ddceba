"""Which pass runs a folder that `Extractor` can load."""

from functools import partial
from typing import Any

from spanwise.runtime.backend import BackendName, load_backend
from spanwise.runtime.extraction.coref_predictor import CorefPredictor
from spanwise.runtime.extraction.coref_settings import CorefSettings
from spanwise.runtime.extraction.given_predictor import GivenPredictor, GivenSettings
from spanwise.runtime.extraction.graph_predictor import GraphPredictor
from spanwise.runtime.extraction.graph_settings import GraphSettings
from spanwise.runtime.extraction.joint_predictor import JointPredictor
from spanwise.runtime.extraction.relation_predictor import RelationPredictor
from spanwise.runtime.extraction.sentence_predictor import SentencePredictor, SentenceSettings
from spanwise.runtime.folder import ModelFolder

_SETTINGS: dict[str, type[GraphSettings]] = {
    "graph": GraphSettings,
    "relations": GivenSettings,
    "sentence-relations": SentenceSettings,
}


def predictor_for(settings: GraphSettings) -> type[RelationPredictor[Any]]:
    if isinstance(settings, GivenSettings):
        return GivenPredictor
    if isinstance(settings, SentenceSettings):
        return SentencePredictor
    return JointPredictor if settings.joint else GraphPredictor


def load_predictor(
    folder: ModelFolder, *, backend: BackendName | None, device: str, threads: int
) -> RelationPredictor[Any] | CorefPredictor:
    load = partial(load_backend, folder, backend=backend, device=device, threads=threads)
    if folder.manifest.task == "coref":
        coref = folder.settings("coref", CorefSettings)
        return CorefPredictor(coref, folder.tokenizer(), load(coref.stages), threads)
    task = folder.manifest.task if folder.manifest.task in _SETTINGS else "graph"
    settings, name = folder.settings(task, _SETTINGS[task]), str(folder.path)
    return predictor_for(settings)(
        settings, folder.tokenizer(), load(settings.stages), threads, name
    )
