"""The schema and check steps, with a judge whose verdicts each test gives."""

from dataclasses import replace
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from spanwise import Detail, Document, Relation, Span
from spanwise.decoding.matches import Match
from spanwise.formats.schemas import load_schema
from spanwise.runtime.claims.settings import ClaimSettings
from spanwise.runtime.folder import open_model
from spanwise.runtime.schemas.applying import SchemaStep
from spanwise.runtime.schemas.checking import EdgeCheck, property_wordings
from spanwise.runtime.schemas.passages import Sentences
from spanwise.text.english.amounts import money_spans
from spanwise.text.segmentation import segment

from helpers import assert_well_formed, marked

TOKENIZER = open_model("graph-en").tokenizer()
BOUGHT = {"says": "{organization} bought {organization}", "details": {"price": "for {money}"}}


class Judge:
    """A claim has its score in a passage that holds its cue."""

    settings, tokenizer = ClaimSettings(), TOKENIZER

    def __init__(self, verdicts):
        self.verdicts, self.asked = verdicts, []

    def screen(self, text, claims):
        return dict.fromkeys(claims, 1.0)

    def judge(self, text, claims, prior=0):
        scores = {claim: self.verdicts.get(claim, ("", 0.0)) for claim in claims}
        self.asked += [(text, claim) for claim in scores]
        return {claim: score * (cue in text) for claim, (cue, score) in scores.items()}

    def judge_facts(self, text, facts, prior=0):
        return [max(self.judge(text, wordings).values()) for wordings in facts]


def applied(document, relations, judge, found=()):
    reader = SimpleNamespace(
        judge=judge, has_own_finder=True, find=lambda words, types: list(found)
    )
    step = SchemaStep(load_schema({"relations": relations}), reader, ["ORG", "PER", "NUM"], 0.5)
    return step(replace(document, unlabelled=frozenset()), lambda share: None)


def cited(document, relation):
    return [document.text[span.start : span.end] for span in relation.evidence]


def test_pronouns_and_nominals_get_their_names_only_where_a_passage_lacks_them():
    document = marked(
        "[0 Ana Berg] runs [1 Nova]. [0 Her] rival sued [1 the firm]. [0 Berg] lost [0 her] seat. "
        "Nobody thanked [0 her]."
    )
    sentences = Sentences(document, segment(document.text), TOKENIZER)
    assert [sentences.passage([number]).text for number in (1, 2, 3)] == [
        "Ana Berg's rival sued the firm Nova.",
        "Berg lost her seat.",
        "Nobody thanked Ana Berg.",
    ]
    assert sentences.passage([2]).names == {0: "Berg"}
    assert sentences.passage([0, 1]).text.split() == document.text.split()[:9]


def test_an_edge_may_span_two_sentences_and_take_its_detail_from_the_next():
    text = "It rained. [0 Nova] is growing. The target was [1 Acme]. It cost $5m, not $9m. Fine."
    judge = Judge({"Nova bought Acme": ("target", 0.8), "Nova bought Acme for $5m": ("cost", 0.7)})
    document = applied(marked(text, "ORG"), {"acquired": BOUGHT}, judge)
    [edge] = document.relations
    assert (edge.head, edge.tail, edge.label, edge.property) == (0, 1, "acquired", None)
    assert (edge.score, edge.details) == (0.8, {"price": Detail(2, 0.7)})
    assert document.entities[2].name == "$5m"
    assert cited(document, edge) == [
        "Nova is growing.",
        "The target was Acme.",
        "It cost $5m, not $9m.",
    ]
    assert Document.from_json(document.to_json()) == document


def test_a_detail_that_is_not_stated_of_the_edge_is_left_out():
    judge = Judge({"Nova bought Acme": ("", 0.9), "Nova bought Acme for $5m": ("", 0.4)})
    document = marked("[0 Nova], with sales of $5m, bought [1 Acme].", "ORG")
    [edge] = applied(document, {"acquired": BOUGHT}, judge).relations
    assert edge.details == {}


def test_a_symmetric_edge_is_written_once_and_another_loses_to_its_reverse():
    judge = Judge({"Nova met Acme": ("", 0.7), "Acme met Nova": ("", 0.8)})
    says = "{organization} met {organization}"
    relations = {"one way": says, "both ways": {"says": says, "symmetric": True}}
    document = applied(marked("[0 Nova] and [1 Acme] met.", "ORG"), relations, judge)
    assert document.triples() == [("Nova", "both ways", "Acme"), ("Acme", "one way", "Nova")]


def test_only_entities_of_a_slots_types_fill_it():
    document = marked("[0 Nova] hired [1 Berg].", "ORG")
    document.entities[1] = replace(document.entities[1], label="PER")
    applied(document, {"employs": "{organisation} employs {person|date}"}, judge := Judge({}))
    assert judge.asked == [("Nova hired Berg.", "Nova employs Berg")]


def test_an_own_type_joins_the_name_with_its_span_and_makes_entities_of_other_spans():
    document = marked("[0 Zorvex] is new. [0 It] causes nausea. Nausea passes.", "MISC", 1.0)
    found = [Match(0, 0, 2, 0, "drug"), Match(6, 6, 2, 0, "harm"), Match(8, 8, 1, 0, "harm")]
    judge = Judge({"Zorvex causes nausea": ("Zorvex causes", 0.9)})
    document = applied(document, {"causes": "{drug} causes {harm}"}, judge, found)
    chains = [(e.label, [m.text for m in e.mentions]) for e in document.entities]
    assert chains == [("drug", ["Zorvex", "It"]), ("harm", ["nausea", "Nausea"])]
    assert cited(document, *document.relations) == ["It causes nausea."]
    assert_well_formed(document)


def test_the_claims_grow_linearly_even_in_one_endless_sentence():
    def claims(names):
        text = " and ".join(f"[{n} Firm{n}] met" for n in range(names))
        applied(marked(text, "ORG"), {"r": "{organization} met {organization}"}, judge := Judge({}))
        return {claim for _, claim in judge.asked}

    few, many = claims(60), claims(600)
    assert len(many) < 14 * len(few)
    assert {f"Firm{n} met Firm{n + 1}" for n in range(599)} <= many


def test_the_check_drops_what_the_evidence_does_not_state_and_passes_over_own_relations():
    document = marked("[0 Berg] grew up. [0 She] was born in [1 Oslo], not [2 Lima].")
    edges = [
        Relation(0, 2, "place of birth", "P19", 0.9, [Span(14, 45)]),
        Relation(0, 1, "place of birth", "P19", 0.3, [Span(0, 13)]),
        Relation(0, 1, "own", None, 0.4),
        Relation(0, 2, "own", None, 0.2),
    ]
    judge = Judge({"Berg was born in Oslo": ("Berg was born", 0.95)})
    checked = EdgeCheck(judge, 0.5, 0.3)(replace(document, relations=edges), lambda share: None)
    assert [(r.tail, r.label, r.score) for r in checked.relations] == [
        (1, "place of birth", 0.95),
        (1, "own", 0.4),
    ]
    assert cited(checked, checked.relations[0])[-1] == "She was born in Oslo, not Lima."


def test_every_relation_of_the_bundled_graph_model_has_wordings():
    known = open_model("graph-en").manifest.settings["relation_types"]
    assert {relation["property"] for relation in known} == property_wordings().keys()
    for wordings in property_wordings().values():
        assert all(w.count("{head}") == w.count("{tail}") == 1 for w in wordings)


AMOUNTS = ["$260m", "£1.4bn", "US$5", "410m euros", "€ 3,500.50", "$1.2 billion", "USD 40,000"]
AMOUNTS += ["12 million Swiss francs", "two million dollars", "₹1,50,000", "20 €"]


@given(st.lists(st.sampled_from(AMOUNTS), max_size=4), st.sampled_from([" (", ", then ", "; "]))
def test_amounts_of_money_are_found_whole(amounts, between):
    text = f"In 2004 3 men won 40% and 5 pounds of tea for {between.join(amounts)}."
    assert [text[span.start : span.end] for span in money_spans(text)] == amounts
