"""What is checked before a body is parsed: the token and the size."""

import secrets

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class Guard:
    """Only POST requests do work, so pages and /health need no token."""

    def __init__(self, app: ASGIApp, *, token: str | None, max_request_mb: int) -> None:
        self._app, self._token, self._most = app, token, max_request_mb * 1_000_000
        self._too_large = (
            f"The request is larger than {max_request_mb} MB. Split the text, or raise the limit "
            "with --max-request-mb."
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:  # a chunked body declares no length
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > self._most:
                raise HTTPException(413, self._too_large)
            return message

        is_post = scope["type"] == "http" and scope["method"] == "POST"
        refusal = self._refusal(Headers(scope=scope)) if is_post else None
        await (refusal or self._app)(scope, counted, send)

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer"
            and secrets.compare_digest(given.strip().encode("latin-1"), self._token.encode())
        ):
            detail = "This server needs its token, in the header Authorization: Bearer TOKEN."
            return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > self._most:
            return JSONResponse({"detail": self._too_large}, 413)
        return None
