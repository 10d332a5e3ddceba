import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise import Span
from spanwise.text.segmentation import segment

from helpers import marked

ANN = "[0 Ann Reed], a retired pilot, left. "


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("[0 She] thanked [0 her] crew.", "Ann Reed thanked Ann Reed's crew."),
        (
            "We thanked [0 her], and met [0 her] at noon.",
            "We thanked Ann Reed, and met Ann Reed at noon.",
        ),
        ("We gave [0 her] a boat. It is [0 hers].", "We gave Ann Reed a boat. It is Ann Reed's."),
        ("Let [0 her] go. We took [0 her] home.", "Let her go. We took her home."),
        (
            "[0 Her] back hit [0 her] newly built boat.",
            "Ann Reed's back hit Ann Reed's newly built boat.",
        ),
        (
            "We loved [0 her] dearly--and [0 her] $5 gift.",
            "We loved Ann Reed dearly--and Ann Reed's $5 gift.",
        ),
        ("[0 She]'s considered a genius.", "Ann Reed's considered a genius."),
        ('"Bo and [0 I] are friends."', '"Bo and I are friends."'),
        ('"[0 I] have a dog and want a cat."', '"I have a dog and want a cat."'),
        ('"Men who saw [0 you] were late."', '"Men who saw you were late."'),
        ("[1 Jo and Bo] came. [1 They] are here.", "Jo and Bo came. They are here."),
        ("[1 Bo's] dog bit [1 his] cat.", "Bo's dog bit Bo's cat."),
        ("[1 Every cook] likes [1 his] pan.", "Every cook likes his pan."),
        ("[1 A man] met [2 a man]. [1 He] hit [2 him].", "A man met a man. He hit him."),
        ('"Hold [0 her]" said Bo.', '"Hold Ann Reed" said Bo.'),
        ("[0 She]'s keeping it.", "Ann Reed is keeping it."),
        ("[0 She]\u2019s never been late.", "Ann Reed has never been late."),
        ("[0 She]'s sold the boat.", "Ann Reed has sold the boat."),
        ("[0 She]'s finished.", "Ann Reed's finished."),
        ("[0 She]'d gone, or [0 she]'d call.", "Ann Reed had gone, or Ann Reed would call."),
        ("[0 She]'ll steer [0 herself].", "Ann Reed will steer herself."),
        ('"[0 I] am late for [0 my] train."', '"Ann Reed is late for Ann Reed\'s train."'),
        (
            "\"[0 I]'ve won, but [0 I] don't care.\"",
            '"Ann Reed has won, but Ann Reed doesn\'t care."',
        ),
        ('"[0 I] like [0 my] boat."', '"I like my boat."'),
        ('"[0 I] cut [0 myself]."', '"I cut myself."'),
        ('"[0 I] lost my hat."', '"I lost my hat."'),
        ('"Have [0 you] finished?"', '"Have you finished?"'),
        ("[0 They] are late.", "They are late."),
        ("We sent [0 her] flowers.", "We sent her flowers."),
        ("[1 He] came, and [1 his] dog.", "He came, and his dog."),
        ("[1 A porter] came, and we paid [1 him].", "A porter came, and we paid the porter."),
        (
            "We met [1 [0 her] sons]. [1 They]'re tall.",
            "We met Ann Reed's sons. They're tall.",
        ),
        (
            "We met [1 [0 her] son]. [1 He]'s tall.",
            "We met Ann Reed's son. Ann Reed's son is tall.",
        ),
        ("[1 The sons] lost [1 their] way.", "The sons lost their way."),
        ("We met [1 [2 his] sons]. [1 They] left.", "We met his sons. They left."),
    ],
)
def test_a_name_takes_a_pronouns_place_where_the_sentence_stays_whole(markup, expected):
    assert marked(ANN + markup).resolved_text() == marked(ANN).text + expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            "[0 They] are hiring, and [0 their] pay is good.",
            "Acme is hiring, and Acme's pay is good.",
        ),
        ("[0 It] is expected to grow.", "Acme is expected to grow."),
        ("[0 It] said that sales fell.", "Acme said that sales fell."),
        ("[0 It] has agreed that sales fell.", "Acme has agreed that sales fell."),
        ("[0 It] emerged from bankruptcy.", "Acme emerged from bankruptcy."),
        ("[0 They] were both cooks.", None),
        ("Jo and Bo left. [0 They] were cooks.", None),
        ("[0 They] sell bread.", None),
        ("Then [0 it] transpired that sales fell.", None),
        ("[0 It] is not yet clear why. [0 It]'s hard to say.", None),
        ("[0 It] seems that [0 it] was raining.", None),
        ("[0 It] was reported that rents make [0 it] harder to hire.", None),
        ("[0 She] left.", None),
    ],
)
def test_a_pronoun_stays_where_a_firms_name_would_change_the_meaning(markup, expected):
    document = marked("[0 Acme] grew. " + markup, label="ORG")
    assert document.resolved_text() == ("Acme grew. " + expected if expected else document.text)


def test_a_name_keeps_its_article():
    document = marked("We saw the [0 Thames]. [0 It] was low.", label="LOC")
    assert document.resolved_text() == "We saw the Thames. The Thames was low."
    assert marked("The [0 Acme] chief left [0 it].").resolved_text() == "The Acme chief left Acme."


def test_a_doubtful_pronoun_stays_and_a_speaker_must_be_sure():
    document = marked('[0 Ann] left. "[0 I] am late," [0 she] said.', score=0.7)
    assert document.resolved_text() == 'Ann left. "I am late," Ann said.'
    assert document.resolved_text(min_score=0.8) == document.text


def test_offsets_map_back():
    resolved = marked("[0 Ann Reed] lost [0 her] hat.").resolved_text()
    assert resolved.original(resolved.index("hat"), len(resolved)) == Span(18, 22)
    assert resolved.original(resolved.rindex("Reed"), resolved.rindex("'s")) == Span(14, 17)
    assert pickle.loads(pickle.dumps(resolved)).replacements == resolved.replacements
    with pytest.raises(IndexError):
        resolved.original(0, 99)


PARTS = ["[0 she]", "[0 her]", "[0 I]", "[0 you]", "[1 [0 her] crew]", "[1 they]", "[0 Ann]"]
PARTS += ["'s", "'", '"', " ", " ", ". ", "\r\n", "am", "never", "é👩🏽", "\u200b"]


@given(st.lists(st.sampled_from(PARTS), max_size=14))
def test_everything_outside_the_replacements_is_the_original(parts):
    document = marked("".join(parts))
    resolved = document.resolved_text()
    undone = str(resolved)
    for change in reversed(resolved.replacements):
        assert resolved.original(change.resolved.start, change.resolved.end) == change.original
        before = document.text[change.original.start : change.original.end]
        undone = undone[: change.resolved.start] + before + undone[change.resolved.end :]
    assert undone == document.text
    for match in re.finditer("é", resolved):
        assert document.text[resolved.original(*match.span()).start] == "é"


def test_quotations_are_numbered_and_a_blank_line_ends_one():
    words = segment("Bo's \"one 'Two,' three\" four \u2018Five,\u2019 six \"seven\n\neight")
    found = {
        form: n for form, n in zip(words.forms, words.quotation, strict=True) if form.isalpha()
    }
    assert found == {
        **dict.fromkeys(["Bo", "s", "four", "six", "eight"], 0),
        **dict.fromkeys(["one", "Two", "three"], 1),
        "Five": 2,
        "seven": 3,
    }
