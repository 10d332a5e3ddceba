"""From a model's reading, in words and logits, to a document, in characters and scores."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from spanwise.document import Document, Entity, Mention, Relation, best_name
from spanwise.runtime.extraction.findings import Findings, FoundMention
from spanwise.runtime.extraction.graph_settings import GraphSettings
from spanwise.text.english.pronouns import title_at
from spanwise.text.segmentation import Segmentation

_DIGITS = 4


def build_document(
    source: Document,
    findings: Findings,
    settings: GraphSettings,
    *,
    min_score: float | None = None,
    only: Collection[int] | None = None,
) -> Document:
    """Entities come in order of their first name, and relations from the surest down.

    The text, id and meta are the source's. `only` holds indices of relation types to keep.
    """
    entities = findings.given
    if entities is None:
        chains = _chains(findings, settings.reference_threshold)
        entities = [_entity(i, chain, findings.words, settings) for i, chain in enumerate(chains)]

    cut = settings.calibration.min_score if min_score is None else min_score
    candidates = [c for c in findings.candidates.values() if only is None or c.relation in only]
    scores = np.round(settings.calibration.scores(candidates), _DIGITS).tolist()
    relations = [
        Relation(
            head=candidate.head,
            tail=candidate.tail,
            label=settings.relation_types[candidate.relation].label,
            property=settings.relation_types[candidate.relation].property,
            score=score,
            evidence=[findings.words.characters(*cited) for cited in candidate.evidence],
        )
        for candidate, score in zip(candidates, scores, strict=True)
        if score >= cut
    ]
    relations.sort(key=lambda r: (-(r.score or 0), r.head, r.tail, r.label))
    return replace(
        source, entities=entities, relations=relations, unlabelled=frozenset(), annotated=None
    )


def _chains(findings: Findings, threshold: float) -> list[list[FoundMention]]:
    """Those with a name, then the descriptions that a pronoun refers to."""
    chains: defaultdict[int, list[FoundMention]] = defaultdict(list)
    for mention in findings.names + [m for m in findings.anaphors if m.score >= threshold]:
        chains[mention.entity].append(mention)
    return [
        chain
        for entity, chain in chains.items()
        if entity >= 0 or {mention.phrase.kind for mention in chain} == {"nominal", "pronoun"}
    ]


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
