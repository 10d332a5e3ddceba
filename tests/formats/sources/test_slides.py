import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pptx import Presentation

from saved_files import members_of, read_with_messages, relations, saved, text_of, zipped


def add_slide(deck, title, body=""):
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = title, body
    return slide


def slide_file(shapes, times=1, **parts):
    listed = '<sldId id="1" r:id="s"/>' * times
    return zipped(
        {
            "ppt/presentation.xml": f"<presentation><sldIdLst>{listed}</sldIdLst></presentation>",
            "ppt/_rels/presentation.xml.rels": relations(s=("slide", "s.xml")),
            "ppt/s.xml": f"<sld>{shapes}</sld>",
            **parts,
        }
    )


def test_slides_are_pages_in_the_order_in_which_they_are_shown(tmp_path):
    deck = Presentation()
    last = add_slide(deck, "Crew", "Ida Moe\vPer Ek")
    last.shapes[0].element.getparent().append(last.shapes[0].element)  # the title is drawn last
    last.notes_slide.notes_text_frame.text = "Thank Liv."
    first = add_slide(deck, "Ports")
    first.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped"
    grid = first.shapes.add_table(2, 3, 0, 0, 9, 9).table
    for index, text in enumerate(["Ship", "From", "To", "Fram", "", "Oslo"]):
        grid.cell(*divmod(index, 3)).text = text
    add_slide(deck, "Old plan").element.set("show", "0")
    add_slide(deck, "")
    order = deck.element.sldIdLst
    order.append(order[0])

    [document], [note] = read_with_messages(tmp_path, "a.pptx", saved(deck.save))
    assert document.text.split("\n\n") == [
        *("Ports", "Grouped", "Ship | From | To", "Fram |  | Oslo"),
        *("Crew", "Ida Moe", "Per Ek", "Thank Liv."),
    ]
    assert [document.page_at(document.text.index(word)) for word in ("Oslo", "Crew")] == [1, 4]
    assert "hidden slides are not read, as slide 2" in note


def test_smart_art_is_read_and_what_is_hidden_or_on_every_slide_is_not(tmp_path):
    def shape(head, text):
        return f"<sp><nvSpPr>{head}</nvSpPr><p><r><t>{text}</t></r></p></sp>"

    shapes = shape('<ph type="sldNum"/>', "7") + shape('<cNvPr hidden="1"/>', "Lima")
    shapes += '<sp><p><r><t>1905</t></r><r><rPr baseline="30000"/><t>2</t></r></p></sp>'
    parts = {"ppt/_rels/s.xml.rels": relations(d=("diagramData", "d.xml"))}
    parts["ppt/d.xml"] = "<pt><t> <p><r><t>Ida Moe</t></r></p></t></pt>"
    content = slide_file(shapes + '<relIds r:dm="d"/>', **parts)
    assert text_of(tmp_path, "a.pptx", content) == "1905[2]\n\nIda Moe"


REFUSALS = {
    "large": (lambda: slide_file(" " * 1_100_000), "unpacks to more than 1 MB"),
    "one slide many times": (lambda: slide_file(" " * 9999, times=200), "unpacks to more"),
    "many tags": (lambda: slide_file("<a/>" * 50_000), "too many tags"),
    "long": (lambda: slide_file(f"<p><r><t>{'a' * 99}</t></r></p>", times=11), "--max-characters"),
    "deep": (lambda: slide_file("<grpSp>" * 2000), "nest too deeply"),
    "cut off": (lambda: slide_file("")[:-30], "damaged or cut off"),
    "lost slide": (lambda: zipped(dict(list(members_of(slide_file("")).items())[:2])), "missing"),
    "entities": (lambda: slide_file("", **{"ppt/s.xml": "<!DOCTYPE a []><a/>"}), "entities"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_slides_have_the_limits_of_other_files(tmp_path, name):
    make, cause = REFUSALS[name]
    limits = {"max_unpacked_mb": 1, "max_characters": 1000}
    [error], _ = read_with_messages(tmp_path, "a.pptx", make(), **limits)
    assert isinstance(error, ValueError)
    assert cause in str(error)


@settings(max_examples=12)
@given(st.lists(st.text(st.sampled_from("aÅ<&😀\x07"), max_size=4), min_size=1, max_size=4))
def test_each_title_is_found_on_its_own_page(tmp_path_factory, titles):
    deck = Presentation()
    for title in titles:
        add_slide(deck, title)
    [document], _ = read_with_messages(tmp_path_factory.getbasetemp(), "a.pptx", saved(deck.save))
    ends = [*document.pages[1:], None]
    assert [document.text[a:b].strip() for a, b in zip(document.pages, ends, strict=True)] == titles
