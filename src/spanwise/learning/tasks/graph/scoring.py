"""Scoring a graph model on labelled documents, through the runtime's own predictor."""

from collections.abc import Iterable, Iterator, Sequence, Set

import msgspec

from spanwise.decoding.calibration import fit_calibration
from spanwise.decoding.relations import RelationCandidate
from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.formats.datasets import Labelled
from spanwise.formats.datasets.docred import submission_rows
from spanwise.formats.records import dump_json
from spanwise.learning.tasks.graph.facts import read_seen_facts
from spanwise.learning.tasks.graph.labels import in_terms_of
from spanwise.learning.training.sharing import Sharing
from spanwise.metrics.graph import (
    has_verdict,
    labels_relations,
    name_chains,
    score_graphs,
    true_triples,
)
from spanwise.runtime.backend import BackendName
from spanwise.runtime.extraction.building import build_document, build_entities
from spanwise.runtime.extraction.extractor import Extractor
from spanwise.runtime.extraction.findings import Findings
from spanwise.runtime.extraction.graph_settings import GraphSettings
from spanwise.runtime.extraction.relation_predictor import RelationPredictor, S
from spanwise.runtime.folder import ModelFolder
from spanwise.runtime.threads import ordered_map, thread_count
from spanwise.view.progress import tracked


def calibrate_and_score(
    predictor: RelationPredictor[S],
    documents: Sequence[Document],
    seen_facts: Set[int],
    sharing: Sharing,
    *,
    calibrate: bool,
    given: bool = False,
) -> tuple[S, dict[str, float]]:
    """Settings calibrated on the documents, and the documents' scores under them."""
    settings = predictor.settings
    gold = [in_terms_of(settings.relation_types, document) for document in documents]
    found = sharing.map(predictor.read_given if given else lambda d: predictor.read(d.text), gold)
    all_findings = list(zip(gold, found, strict=True))
    judged = [(d, findings) for d, findings in all_findings if labels_relations(d)]
    if calibrate and (n_gold := sum(len(true_triples(document)) for document, _ in judged)):
        verdicts = [one for d, findings in judged for one in _verdicts(d, findings, settings)]
        calibration = fit_calibration(
            [candidate for candidate, _ in verdicts],
            [right for _, right in verdicts],
            prior=settings.calibration,
            n_gold=n_gold,
        )
        settings = msgspec.structs.replace(settings, calibration=calibration)
    pairs = [(d, build_document(d, findings, settings)) for d, findings in all_findings]
    return settings, _scores(pairs, seen_facts, given=given)


def score_model(
    folder: ModelFolder,
    settings: GraphSettings,
    documents: Sequence[Document],
    *,
    given: bool,
    backend: BackendName | None,
    device: str,
) -> dict[str, float]:
    gold = [in_terms_of(settings.relation_types, document) for document in documents]
    pairs = _predictions(folder, gold, given, backend, device)
    return _scores(pairs, read_seen_facts(folder), given=given)


def submission(
    folder: ModelFolder,
    items: Sequence[Labelled],
    *,
    given: bool,
    backend: BackendName | None,
    device: str,
) -> str:
    """DocRED's rows for data in its format, and documents for any other."""
    if given and (bare := [item for item in items if "entities" in item.document.unlabelled]):
        raise DataError(f"{bare[0].place}: the record has no `entities` to relate.")
    pairs = _predictions(folder, [item.document for item in items], given, backend, device)
    if all(item.data_format == "docred" for item in items):
        return dump_json([row for pair in pairs for row in submission_rows(*pair)]) + "\n"
    return "".join(predicted.to_json() + "\n" for _, predicted in pairs)


def _predictions(
    folder: ModelFolder,
    gold: Sequence[Document],
    given: bool,
    backend: BackendName | None,
    device: str,
) -> Iterator[tuple[Document, Document]]:
    extractor = Extractor.load(folder.path, backend=backend, device=device)
    if given:
        made = ordered_map(extractor.relate, gold, threads=thread_count(None, device))
    else:
        made = extractor.extract_many(gold, check=False)
    return zip(tracked(gold, "Extracting"), made, strict=True)


def _scores(
    pairs: Iterable[tuple[Document, Document]], seen_facts: Set[int], *, given: bool
) -> dict[str, float]:
    scores = score_graphs(pairs, seen_facts=seen_facts)
    return {k: v for k, v in scores.items() if not given or k.startswith(("relation", "evidence"))}


def _verdicts(
    gold: Document, findings: Findings, settings: GraphSettings
) -> Iterator[tuple[RelationCandidate, bool]]:
    """Each candidate that the labels judge, and whether it is a gold triple."""
    chains = name_chains(Document(gold.text, entities=build_entities(findings, settings)))
    keys = [kind.property or kind.label for kind in settings.relation_types]
    wanted, is_judged = true_triples(gold), has_verdict(gold)
    for (head, tail, relation), candidate in findings.candidates.items():
        if is_judged(triple := (chains[head], keys[relation], chains[tail])):
            yield candidate, triple in wanted
