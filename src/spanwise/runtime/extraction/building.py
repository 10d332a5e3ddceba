"""From a model's findings, in words and logits, to a document, in characters and scores."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spanwise.decoding.relations import RelationCandidate
from spanwise.document import Document, Entity, Mention, Relation, best_name
from spanwise.runtime.extraction.findings import Findings, FoundMention
from spanwise.runtime.extraction.graph_settings import GraphSettings
from spanwise.runtime.extraction.predictor import Selection
from spanwise.text.english.pronouns import title_at
from spanwise.text.segmentation import Segmentation

_DIGITS = 4
_ALL = Selection()


class Scored(NamedTuple):
    candidate: RelationCandidate
    score: float


def build_document(
    source: Document, findings: Findings, settings: GraphSettings, selection: Selection = _ALL
) -> Document:
    """The source's text, id and meta, with the entities and the relations that are selected."""
    scored = score_candidates(findings, settings, selection.only)
    threshold = selection.min_score
    kept = above(scored, settings.calibration.min_score if threshold is None else threshold)
    return replace(
        source,
        entities=build_entities(findings, settings),
        relations=build_relations(kept, findings.words, settings),
        unlabelled=frozenset(),
        annotated=None,
    )


def score_candidates(
    findings: Findings, settings: GraphSettings, only: Collection[int] | None = None
) -> list[Scored]:
    """Calibrated scores, rounded as they are written. `only` holds indices of relation types."""
    candidates = [c for c in findings.candidates.values() if only is None or c.relation in only]
    scores = np.round(settings.calibration.scores(candidates), _DIGITS).tolist()
    return list(map(Scored, candidates, scores))


def above(scored: Iterable[Scored], threshold: float) -> list[Scored]:
    return [one for one in scored if one.score >= threshold]


def build_entities(findings: Findings, settings: GraphSettings) -> list[Entity]:
    """The caller's own, or else the chains in order of their first name."""
    if findings.given is not None:
        return findings.given
    chains = _chains(findings, settings.reference_threshold)
    return [_entity(i, chain, findings.words, settings) for i, chain in enumerate(chains)]


def build_relations(
    scored: Iterable[Scored], words: Segmentation, settings: GraphSettings
) -> list[Relation]:
    """From the highest score down."""
    relations = [
        Relation(
            head=candidate.head,
            tail=candidate.tail,
            label=settings.relation_types[candidate.relation].label,
            property=settings.relation_types[candidate.relation].property,
            score=score,
            evidence=[words.characters(*cited) for cited in candidate.evidence],
        )
        for candidate, score in scored
    ]
    return sorted(relations, key=lambda r: (-(r.score or 0), r.head, r.tail, r.label))


def _chains(findings: Findings, threshold: float) -> list[list[FoundMention]]:
    """Those with a name, then the nominals that a pronoun refers to."""
    chains: defaultdict[int, list[FoundMention]] = defaultdict(list)
    for mention in findings.names + [m for m in findings.anaphors if m.score >= threshold]:
        chains[mention.entity].append(mention)
    return [
        _without_inner_nominals(chain)
        for entity, chain in chains.items()
        if entity >= 0 or {mention.phrase.kind for mention in chain} == {"nominal", "pronoun"}
    ]


def _without_inner_nominals(chain: list[FoundMention]) -> list[FoundMention]:
    """In "the drone maker", "the drone" cannot stand for the same entity."""
    nominals = (m.phrase for m in chain if m.phrase.kind == "nominal")
    inner, reach = set(), -1
    for phrase in sorted(nominals, key=lambda p: (p.first, -p.last)):
        if phrase.last <= reach:
            inner.add(phrase)
        reach = max(reach, phrase.last)
    return [mention for mention in chain if mention.phrase not in inner]


def _entity(
    entity_id: int, chain: list[FoundMention], words: Segmentation, settings: GraphSettings
) -> Entity:
    chain = sorted(chain, key=lambda found: (found.phrase.first, found.phrase.last))
    mentions = []
    for found in chain:
        span = words.characters(found.phrase.first, found.phrase.last)
        text, score = words.text[span.start : span.end], round(found.score, _DIGITS)
        mentions.append(Mention(span.start, span.end, text, found.phrase.kind, score))
    if votes := [m.label_probabilities for m in chain if m.label_probabilities is not None]:
        label = int(np.sum(votes, axis=0).argmax())
    else:
        labels = Counter(m.phrase.label for m in chain if m.phrase.kind == "nominal")
        label = labels.most_common(1)[0][0]
    name = _titled(best_name(mentions), chain, words)
    return Entity(entity_id, name, settings.entity_labels[label], mentions)


def _titled(name: str, chain: list[FoundMention], words: Segmentation) -> str:
    """A lone surname takes its usual title, since "Bennet" could be any of the family."""
    names = [m.phrase for m in chain if m.phrase.kind == "name"]
    if " " in name or 2 * sum(bool(phrase.title) for phrase in names) <= len(names):
        return name
    spans = [
        words.characters(title_at(words.forms, p.first) or 0, p.last) for p in names if p.title
    ]
    written = Counter(" ".join(words.text[span.start : span.end].split()) for span in spans)
    return written.most_common(1)[0][0]
