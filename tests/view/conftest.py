import pytest

from spanwise import save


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
