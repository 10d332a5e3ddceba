"""Scoring a graph model on labelled documents, through the runtime's own pass."""

from collections.abc import Sequence, Set

import msgspec

from spanwise.decoding.calibration import fit_calibration
from spanwise.document import Document
from spanwise.learning.tasks.graph.labels import in_terms_of
from spanwise.metrics.graph import labels_relations, name_chains, name_triples, score_graphs
from spanwise.runtime.graph_document import build_document
from spanwise.runtime.graph_pass import GraphPass
from spanwise.runtime.graph_reading import Reading
from spanwise.runtime.graph_settings import GraphSettings


def calibrate_and_score(
    graph_pass: GraphPass, documents: Sequence[Document], seen_facts: Set[int]
) -> tuple[GraphSettings, dict[str, float]]:
    """Settings calibrated on the documents, and the documents' scores under them."""
    settings = graph_pass.settings
    gold = [in_terms_of(settings.relation_types, document) for document in documents]
    readings = [(document, graph_pass.read(document.text)) for document in gold]
    judged = [(d, reading) for d, reading in readings if labels_relations(d)]
    if any(document.relations for document, _ in judged):
        calibration = fit_calibration(
            [candidate for _, reading in judged for candidate in reading.candidates.values()],
            [right for d, reading in judged for right in _verdicts(d, reading, settings)],
            prior=settings.calibration,
            n_gold=sum(len(name_triples(document)) for document, _ in judged),
        )
        settings = msgspec.structs.replace(settings, calibration=calibration)
    pairs = [(d, build_document(d, reading, settings)) for d, reading in readings]
    return settings, score_graphs(pairs, seen_facts=seen_facts)


def _verdicts(gold: Document, reading: Reading, settings: GraphSettings) -> list[bool]:
    """Whether each candidate is a gold triple."""
    chains = name_chains(build_document(gold, reading, settings, only=()))
    keys = [kind.property or kind.label for kind in settings.relation_types]
    wanted = name_triples(gold)
    return [(chains[h], keys[r], chains[t]) in wanted for h, t, r in reading.candidates]
