"""The types, relations and details that a page offers for corrections."""

from dataclasses import dataclass, field

from spanwise.document import Document
from spanwise.formats.wikidata import PROPERTY_LABELS
from spanwise.text.english.pronouns import PRONOUNS


@dataclass(slots=True)
class Vocabulary:
    """Each is in order of appearance, so that a type has one colour on the page.

    `relations` maps a label to its Wikidata id. A merged graph is not `editable`, since it has no
    mentions, and its text is only the evidence.
    """

    types: dict[str, None] = field(default_factory=dict)
    relations: dict[str, str | None] = field(default_factory=dict)
    details: dict[str, None] = field(default_factory=dict)
    editable: bool = True

    def add(self, document: Document) -> None:
        self.types.update((entity.label, None) for entity in document.entities)
        self.editable &= all(entity.mentions for entity in document.entities)
        for relation in (*document.relations, *document.rejected):
            self.relations.setdefault(relation.label, relation.property)
            self.details.update(dict.fromkeys(relation.details))

    def packed(self) -> dict[str, object]:
        """As `scripts/vocabulary.js` reads it. Own relations are not mixed with Wikidata's."""
        relations = dict(self.relations)
        if not relations or any(relations.values()):
            for wikidata_id, label in sorted(PROPERTY_LABELS.items(), key=lambda pair: pair[1]):
                relations.setdefault(label, wikidata_id)
        return {
            "types": list(self.types),
            "relations": list(relations.items()),
            "details": list(self.details),
            "pronouns": list(PRONOUNS),
            "editable": self.editable,
        }
