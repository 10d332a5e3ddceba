import re

import pytest
from reportlab.pdfgen.canvas import Canvas

from spanwise.formats.sources.hyphens import hyphenated_ends
from spanwise.formats.sources.pdf_margins import Line, without_running_heads

from saved_files import saved, text_of


@pytest.mark.parametrize("drawn", [True, False])
def test_a_forms_values_stand_beside_their_labels(tmp_path, drawn):
    def save(stream):
        canvas = Canvas(stream)
        form = canvas.acroForm
        canvas.drawString(72, 700, "Name:")
        form.textfield(name="f1", value="Ida Moe", x=120, y=695, width=90, height=18)
        canvas.drawString(230, 700, "Town")
        form.choice(name="f2", value="Oslo", options=["Lima", "Oslo"], x=280, y=695, height=18)
        form.textfield(name="f3", tooltip="Witness", value="Per Ek", x=72, y=500)
        form.textfield(name="f4", value="Secret", x=72, y=400, annotationFlags="hidden")
        form.checkbox(name="Member", checked=True, x=72, y=300)
        form.checkbox(name="Retired", x=72, y=200)
        canvas.save()

    content = saved(save) if drawn else re.sub(rb"/AP <<(?=\s*/N \d)", b"/XX <<", saved(save))
    assert text_of(tmp_path, "a.pdf", content).split("\n\n") == [
        "Name: Ida Moe | Town: Oslo",
        "Witness: Per Ek",
        "Member: Yes",
    ]


def test_mirrored_heads_and_a_stamp_in_the_margin_leave_a_sentence_whole(tmp_path):
    lines = [
        "The ship that Ida Moe had built",
        "sailed from Oslo late in the year",
        "and came home.",
    ]

    def save(stream):
        canvas = Canvas(stream)
        for page, line in enumerate(lines):
            canvas.drawString(72, 720, line)
            if page:
                cells = ["Harbour Gazette, Vol. 8", str(20_411 + page)][:: 1 if page % 2 else -1]
                canvas.drawString(72, 810, cells[0])
                canvas.drawString(400, 810, cells[1])
            canvas.rotate(90)
            canvas.drawString(300, -20, "Scanned")
            canvas.showPage()
        canvas.save()

    found = text_of(tmp_path, "a.pdf", saved(save)).split("\n\n")
    assert found == [" ".join(lines), "20413 | Harbour Gazette, Vol. 8", "Scanned"]  # each once


@pytest.mark.parametrize(
    ("margin", "texts", "n_kept"),
    [
        ("head", ["Invoice 100", "Invoice 101", "Invoice 102"], 3),
        ("head", ["Chapter 1", "Chapter 2", "Chapter 3"], 3),
        ("head", ["Patient 1", "Patient 2", "Patient 3"], 3),
        ("head", ["Moe Ltd | INV-7", "Moe Ltd | INV-8", "Moe Ltd | INV-9"], 3),
        ("head", ["Annual report 1", "Annual report 2", "Annual report 3"], 1),
        ("head", ["The Gazette - 1207", "The Gazette - 1208", "The Gazette - 1209"], 1),
        ("head", ["Room | 101", "Room | 102", "Room | 103"], 3),
        ("head", ["101 Quay Road", "102 Quay Road", "103 Quay Road"], 3),
        ("foot", ["All rights reserved."] * 3, 1),
        ("foot", ["250", "475", "90"], 3),
        ("foot", ["1207", "1208", "1209"], 0),
        ("foot", ["ii", "Page 2 of 3", "- 3 -"], 0),
    ],
)
def test_a_title_or_a_total_is_no_running_head(margin, texts, n_kept):
    lines = [
        Line(text, 0, 9, 0, 12, page, False, place)
        for page, own in enumerate(texts)
        for text, place in [("It was sent.", None), (own, margin)]
    ]
    assert [own.text for own in without_running_heads(lines, 3) if own.margin] == texts[:n_kept]


@pytest.mark.parametrize("other", ["", "The govern-\nment met. "])
@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("Kim Dae-\njung", "Kim Dae-jung"),
        ("Chiang Kai-\nshek", "Chiang Kai-shek"),
        ("Henley-\non-Thames", "Henley-on-Thames"),
        ("a state-of-the-\nart ship", "a state-of-the-art ship"),
        ("a French-\nborn long-\nterm guest", "a French-born long-term guest"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("the har-\nbour of Stock-\nholm", "the harbour of Stockholm"),
        ("Ida Skjel-\nbred met Skjelbred", "Ida Skjelbred met Skjelbred"),
    ],
)
def test_a_words_own_hyphen_stays(other, broken, whole):
    lines = (other + broken).split("\n")
    ends = hyphenated_ends(lines)
    joined = "".join(line[:-1] + ends[n] if n in ends else line for n, line in enumerate(lines))
    assert joined == other.replace("-\n", "") + whole


def test_a_footnotes_number_gets_brackets(tmp_path):
    def save(stream):
        text = (canvas := Canvas(stream)).beginText(72, 700)
        for words, size, rise in [("Built in 1905", 12, 0), ("12", 8, 4), (" for 3 men.", 12, 0)]:
            text.setFont("Helvetica", size)
            text.setRise(rise)
            text.textOut(words)
        canvas.drawText(text)
        canvas.save()

    assert text_of(tmp_path, "a.pdf", saved(save)) == "Built in 1905[12] for 3 men."


def test_a_footer_does_not_run_into_the_next_pages_title(tmp_path):
    def save(stream):
        canvas = Canvas(stream)
        for name in ("Ida Moe", "Per Ek"):
            for y, line in ((800, name), (700, f"{name} has paid."), (30, "Harbour Bank of Oslo")):
                canvas.drawString(72, y, line)
            canvas.showPage()
        canvas.save()

    assert text_of(tmp_path, "a.pdf", saved(save)).split("\n\n")[2:4] == [
        "Harbour Bank of Oslo",
        "Per Ek",
    ]
