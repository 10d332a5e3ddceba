"""Results and errors as strict JSON."""

import json
from collections.abc import Callable
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError

from spanwise.errors import collected_warnings
from spanwise.formats.records import dump_json


def replied(work: Callable[[], dict[str, Any]]) -> Response:
    """The work's result, with `warnings` if it gave any."""
    with collected_warnings() as warnings:
        result = work()
    return _as_json(result | ({"warnings": list(dict.fromkeys(warnings))} if warnings else {}))


async def refuse(_: Request, error: Exception) -> Response:
    """One sentence, which does not repeat the text as FastAPI's own reply would."""
    detail = str(error)
    if isinstance(error, RequestValidationError):
        detail = " ".join(map(_explained, error.errors()[:5]))
    return _as_json({"detail": detail}, 422)


async def apologise(_: Request, __: Exception) -> Response:
    return _as_json({"detail": "The server failed on this request. Its log has the cause."}, 500)


def _as_json(value: dict[str, Any], status: int = 200) -> Response:
    text = dump_json(value)
    if "NaN" in text or "Infinity" in text:  # JSON has neither; in a file too they read as null
        text = dump_json(json.loads(text, parse_constant=lambda _: None))
    return Response(text, status, media_type="application/json")


def _explained(fault: dict[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return f"The body is not valid JSON, at character {fault['loc'][-1]}."
    if len(fault["loc"]) < 2:
        return "The body must be a JSON object, sent with Content-Type: application/json."
    return f"`{fault['loc'][1]}`: {fault['msg']}."
