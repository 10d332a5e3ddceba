"""The routes. Each calls the library, and replies with what its command would write."""

from collections.abc import Callable
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.security import HTTPBearer

import spanwise
from spanwise.document import Document
from spanwise.errors import SpanwiseError, UsageError
from spanwise.formats.documents import answers_to_dict, classification_to_dict
from spanwise.limits import BODY_TIMEOUT_SECONDS
from spanwise.runtime.extraction.extractor import Extractor
from spanwise.runtime.reading.reader import Reader
from spanwise.server import bodies
from spanwise.server.api_page import add_api_page
from spanwise.server.guard import Guard
from spanwise.server.paste.page import paste_page
from spanwise.server.paste.work import read_pasted, text_of_file
from spanwise.server.queue import WorkQueue
from spanwise.server.replies import apologise, refuse, replied
from spanwise.view.viewer import page_of

_PROBLEMS = {
    401: "The server has a token, and the request lacks it.",
    408: "The body stalled.",
    413: "The request is too large.",
    422: "The request is wrong.",
    503: "The queue is full, or the server is stopping.",
}


def create_app(
    extractor: Extractor,
    reader: Reader,
    queue: WorkQueue,
    *,
    token: str | None,
    max_request_mb: int,
    body_timeout: float = BODY_TIMEOUT_SECONDS,
) -> FastAPI:
    app = FastAPI(title="spanwise", version=spanwise.__version__, docs_url=None, redoc_url=None)
    add_api_page(app)
    app.add_middleware(
        Guard, queue=queue, token=token, max_request_mb=max_request_mb, body_timeout=body_timeout
    )
    app.add_exception_handler(SpanwiseError, refuse)
    app.add_exception_handler(RequestValidationError, refuse)
    app.add_exception_handler(Exception, apologise)
    problems = {code: {"model": bodies.Problem, "description": d} for code, d in _PROBLEMS.items()}
    described: dict[str, Any] = {"responses": problems}
    if token:  # for OpenAPI; the guard has checked it already
        described["dependencies"] = [Depends(HTTPBearer(auto_error=False))]

    async def reply(work: Callable[[], dict[str, Any]]) -> Response:
        return await queue.run(lambda: replied(work))

    def found(body: bodies.Find) -> Document:
        return reader.find(
            body.document(), body.labels, nested=body.nested, min_score=body.min_score
        )

    @app.post("/extract", response_model=bodies.DocumentReply, **described)
    async def extract(body: bodies.Extract) -> Response:
        """Entities, their coreference chains, and relations with evidence."""
        options: dict[str, Any] = {"min_score": body.min_score, "relations": body.relations}
        options |= {"schema": body.safe_schema(), "check": body.check}
        return await reply(lambda: extractor.extract(body.document(), **options).to_dict())

    @app.post("/ask", response_model=bodies.AskReply, **described)
    async def ask(body: bodies.Ask) -> Response:
        """Spans that answer the question. An empty list means that the text has none."""

        def work() -> dict[str, Any]:
            text, question = body.document(), body.question
            options = body.model_dump(include={"top", "always_answer", "exhaustive", "check"})
            answers = reader.ask(question, text, **options)
            return answers_to_dict(text, question, answers)

        return await reply(work)

    @app.post("/fill", response_model=bodies.FillReply, **described)
    async def fill(body: bodies.Fill) -> Response:
        """A schema's fields, each a list of spans with their sentences and normalised values."""
        schema = body.safe_schema()
        return await reply(lambda: reader.fill(body.document(), schema).to_dict())

    @app.post("/find", response_model=bodies.DocumentReply, **described)
    async def find(body: bodies.Find) -> Response:
        """Entities of the types that you name or describe."""
        return await reply(lambda: found(body).to_dict())

    @app.post("/classify", response_model=bodies.ClassifyReply, **described)
    async def classify(body: bodies.Classify) -> Response:
        """The likeliest label, with the span that explains it."""
        return await reply(
            lambda: classification_to_dict(reader.classify(body.document(), body.labels))
        )

    @app.get("/health")
    async def health() -> dict[str, str | int]:
        """It never waits. `pending` counts the requests that arrive, wait or run."""
        load = {"pending": queue.pending, "capacity": queue.capacity}
        return {"status": "ok", "version": spanwise.__version__, **load}

    @app.post("/view", include_in_schema=False)
    async def view(body: bodies.Find) -> HTMLResponse:
        def work() -> str:
            return page_of(found(body) if body.labels else extractor.extract(body.document()))

        return HTMLResponse(await queue.run(work))

    @app.post("/page/read", include_in_schema=False)
    async def page_read(body: bodies.Paste) -> Response:
        return await reply(lambda: read_pasted(body, extractor, reader))

    @app.post("/page/text", include_in_schema=False)
    async def page_text(request: Request, name: str) -> Response:
        # Another site's page cannot send this type without the server's consent.
        if request.headers.get("content-type") != "application/octet-stream":
            raise UsageError("Send the file's bytes as application/octet-stream.")
        data = await request.body()
        return await reply(lambda: text_of_file(data, name, max_request_mb))

    @app.get("/", include_in_schema=False)
    async def home() -> HTMLResponse:
        page, policy = paste_page(needs_token=bool(token), max_request_mb=max_request_mb)
        return HTMLResponse(page, headers={"Content-Security-Policy": policy})

    return app
