import pytest

from spanwise import save

DESKTOP = {"width": 1300, "height": 800}


@pytest.fixture(scope="module")
def tab(browser):
    """A new tab costs more than most of these tests do."""
    return browser.new_page(viewport=DESKTOP)


@pytest.fixture
def page(tab):
    """Any error, or a refusal by the security policy, fails the test."""
    faults = []

    def on_error(error):
        faults.append(error)

    def on_console(note):
        faults.extend([note.text] * (note.type == "error"))

    tab.on("pageerror", on_error)
    tab.on("console", on_console)
    yield tab
    if tab.url.startswith("file:"):
        tab.evaluate("localStorage.clear()")
    tab.remove_listener("pageerror", on_error)
    tab.remove_listener("console", on_console)
    tab.set_viewport_size(DESKTOP)
    assert not faults


@pytest.fixture
def show(page, tmp_path):
    """Opens results as a page, which must ask for nothing but itself."""

    def open_page(results):
        requests = []
        save(results, tmp_path / "graph.html")
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "graph.html").as_uri())
        page.locator("#app").wait_for()
        assert len(requests) == 1

    return open_page


@pytest.fixture
def notebook(page):
    """Shows a result as a notebook does, and gives its frame."""

    def display(result):
        page.goto("about:blank")  # the last page's security policy would hold on
        page.set_content(result._repr_html_())
        return page.frame_locator("iframe")

    return display
