"""The page at /, and /docs, in Chromium."""

import io
import json
from email.message import EmailMessage

import docx
import pytest

from spanwise import Document

TEXT = "😀 Marie Curie was born in Warsaw. She moved to Paris in 1891."
GERMAN = "Die Katze sitzt auf dem Dach, und der Hund schläft nicht in der Küche. " * 3
DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def requests(page, client):
    """The paths that the page asks for, which must all be on the server."""
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    yield lambda: [url.removeprefix(str(client.base_url)) for url in urls]
    assert all(url.startswith((str(client.base_url), "blob:", "data:")) for url in urls)


@pytest.fixture
def paste(page, client, requests):
    page.goto(str(client.base_url))
    page.fill("#token", "open sesame")
    return page


def settle(page):
    page.locator("#stop").wait_for(state="hidden")


def read(page, **fields):
    for name, value in fields.items():
        (page.select_option if name == "mode" else page.fill)(f"#{name}", value)
    page.click("#read")
    settle(page)


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_text("utf-8")


def test_a_text_is_read_once_and_answers_are_marked(paste, requests, extractor):
    read(paste, text=TEXT, question="Where was Curie born?")
    assert paste.inner_text("#answer").startswith("Answer: Warsaw")
    marked = paste.frame_locator("iframe").locator(".outside")
    assert marked.inner_text() == "Warsaw"
    paste.fill("#question", "When did she move?")
    paste.press("#question", "Enter")
    marked.filter(has_text="1891").wait_for()
    assert requests().count("/page/read") == 1

    # Which answers are doubtful is the model's matter, so here the scores are given.
    guess = {"start": 14, "end": 17, "text": "was", "score": 0.2}
    paste.route(
        "**/ask",
        lambda own: own.fulfill(json={"answers": [guess] * ("always" in own.request.post_data)}),
    )
    read(paste, question="Why?")
    assert paste.inner_text("#answer.doubtful").startswith("The text does not seem to say. The")
    paste.frame_locator("iframe").get_by_text("Doubtful answer").wait_for()

    assert Document.from_json(downloaded(paste, "JSON")) == extractor.extract(TEXT)
    assert '"Marie Curie","PER","place of birth"' in downloaded(paste, "CSV")


def test_own_relations_a_dropped_schema_and_a_dropped_word_file(paste, extractor):
    wording = "{person} was born in {location}"
    read(paste, text=TEXT, mode="relations", relations=f"{wording}\n\n")
    expected = extractor.extract(TEXT, relations=[f"was_born_in={wording}"])
    assert Document.from_json(downloaded(paste, "JSON")) == expected

    paste.evaluate(DROP, ["mine.toml", list(f'[relations]\nborn = "{wording}"\n'.encode())])
    settle(paste)
    word, name = docx.Document(), "<img src=x onerror=alert(1)>.docx"
    word.add_paragraph(TEXT)
    word.save(data := io.BytesIO())
    paste.evaluate(DROP, [name, list(data.getvalue())])
    settle(paste)
    assert paste.input_value("#text").strip() == TEXT
    result = Document.from_json(downloaded(paste, "JSON"))
    born = extractor.extract(result.text, schema={"relations": {"born": wording}})
    assert (result.id, result.relations) == (name, born.relations)


def test_warnings_and_errors_are_sentences_and_a_failed_read_clears_the_result(paste):
    read(paste, text=GERMAN, mode="labels", labels="animal")
    assert paste.inner_text("#warnings").startswith("The text does not look like English")
    assert paste.locator("iframe").count() == 1

    read(paste, mode="relations", relations="<b>x</b> sued {person}")
    assert paste.inner_text("#error").startswith("'<b>x</b> sued {person}' needs two types")
    assert (paste.locator("iframe").count(), paste.inner_text("#warnings")) == (0, "")
    assert paste.locator("#downloads").is_hidden()

    paste.evaluate(DROP, ["a.docx", list(b"hello")])
    settle(paste)
    assert ("no DOCX" in (error := paste.inner_text("#error")), "--" in error) == (True, False)
    read(paste, mode="usual", token="wrong")
    assert "Enter it under Token" in paste.inner_text("#error")


def test_corrections_are_not_dropped_unasked(paste):
    paste.click("#sample")
    settle(paste)
    paste.frame_locator("iframe").get_by_role("button", name="Nothing is missing").click()
    paste.locator("#corrected").wait_for()
    asked = []
    paste.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    read(paste, text=TEXT)
    assert ["not saved" in message for message in asked] == [True]
    assert json.loads(downloaded(paste, "JSON"))["text"] != TEXT


def test_the_api_page_needs_no_network_and_its_examples_work(page, client, requests):
    page.goto(f"{client.base_url}/docs")
    page.get_by_text("/classify").wait_for()
    described = client.get("/openapi.json").json()["components"]["schemas"]
    for name in ("Extract", "Ask", "Find", "Classify"):
        [example] = described[name]["examples"]
        assert client.post(f"/{name.lower()}", json=example).status_code == 200


def test_a_bad_attachment_costs_a_warning_and_not_the_message(client):
    (mail := EmailMessage()).set_content(TEXT)
    mail.add_attachment(b"hello", "application", "pdf", filename="b.pdf")
    headers = {"Content-Type": "application/octet-stream"}
    reply = client.post("/page/text?name=a.eml", content=mail.as_bytes(), headers=headers).json()
    assert reply["text"] == TEXT
    assert ["a.eml/b.pdf: this is no PDF" in own for own in reply["warnings"]] == [True]
