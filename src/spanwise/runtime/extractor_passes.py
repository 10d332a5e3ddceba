"""Which pass runs a folder that `Extractor` can load."""

from functools import partial
from typing import Any

from spanwise.runtime.backend import BackendName, load_backend
from spanwise.runtime.coref_pass import CorefPass
from spanwise.runtime.coref_settings import CorefSettings
from spanwise.runtime.folder import ModelFolder
from spanwise.runtime.given_pass import GivenPass, GivenSettings
from spanwise.runtime.graph_pass import GraphPass
from spanwise.runtime.graph_settings import GraphSettings
from spanwise.runtime.joint_pass import JointPass
from spanwise.runtime.relating import RelatingPass
from spanwise.runtime.sentence_pass import SentencePass, SentenceSettings

_SETTINGS: dict[str, type[GraphSettings]] = {
    "graph": GraphSettings,
    "relations": GivenSettings,
    "sentence-relations": SentenceSettings,
}


def pass_for(settings: GraphSettings) -> type[RelatingPass[Any]]:
    if isinstance(settings, GivenSettings):
        return GivenPass
    if isinstance(settings, SentenceSettings):
        return SentencePass
    return JointPass if settings.joint else GraphPass


def load_text_pass(
    folder: ModelFolder, *, backend: BackendName | None, device: str, threads: int
) -> RelatingPass[Any] | CorefPass:
    load = partial(load_backend, folder, backend=backend, device=device, threads=threads)
    if folder.manifest.task == "coref":
        coref = folder.settings("coref", CorefSettings)
        return CorefPass(coref, folder.tokenizer(), load(coref.stages), threads)
    task = folder.manifest.task if folder.manifest.task in _SETTINGS else "graph"
    settings, name = folder.settings(task, _SETTINGS[task]), str(folder.path)
    return pass_for(settings)(settings, folder.tokenizer(), load(settings.stages), threads, name)
