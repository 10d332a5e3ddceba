"""What surrounds a request's work: its token, its place, its body, and whether its client stays."""

import asyncio
import secrets
from collections.abc import Awaitable
from typing import Any

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spanwise.server.queue import RETRY, WorkQueue

_SLOWEST_UPLOAD = 10_000  # bytes a second; without it, a byte now and then would keep a place


class Guard:
    """Only POST requests do work, so pages and /health need neither a token nor a place."""

    def __init__(
        self,
        app: ASGIApp,
        *,
        queue: WorkQueue,
        token: str | None,
        max_request_mb: int,
        body_timeout: float,
    ) -> None:
        self._app, self._queue, self._token = app, queue, token
        self._max_mb, self._patience = max_request_mb, body_timeout

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            await self._app(scope, receive, send)
            return
        reply: list[Message] = []  # held back, so that no dismissal cuts it in two
        try:
            self._check(Headers(scope=scope))
            with self._queue.place() as dismissed:
                await _until_one_ends(self._answer(scope, receive, reply), _refuse_on(dismissed))
        except HTTPException as refusal:
            response = JSONResponse(
                {"detail": refusal.detail}, refusal.status_code, refusal.headers
            )
            await response(scope, receive, send)
        else:
            for message in reply:
                await send(message)

    def _check(self, headers: Headers) -> None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer"
            and secrets.compare_digest(given.strip().encode("latin-1"), self._token.encode())
        ):
            detail = "This server needs its token, in the header Authorization: Bearer TOKEN."
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
        if (length := headers.get("content-length", "")).isdecimal():
            self._check_size(int(length))

    def _check_size(self, size: int) -> None:
        if size > self._max_mb * 1_000_000:
            raise HTTPException(
                413,
                f"The request is larger than {self._max_mb} MB. Split the text, or raise the limit "
                "with --max-request-mb.",
            )

    async def _answer(self, scope: Scope, receive: Receive, reply: list[Message]) -> None:
        """The reply stays empty if the client leaves."""
        if (body := await self._body(receive)) is None:
            return

        async def replay() -> Message:
            return {"type": "http.request", "body": body}

        async def hold(message: Message) -> None:
            reply.append(message)

        # After the body, the only message left to come is that the client has gone.
        await _until_one_ends(self._app(scope, replay, hold), receive())

    async def _body(self, receive: Receive) -> bytes | None:
        body, now = bytearray(), asyncio.get_running_loop().time
        deadline = now() + self._patience
        while True:
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(
                    408,
                    f"The body stalled after {len(body):,} bytes. Send it again, or give it more "
                    f"than {self._patience:g} seconds with --body-timeout.",
                    {"Connection": "close"},
                ) from None
            if message["type"] == "http.disconnect":
                return None
            body += (block := message.get("body", b""))
            self._check_size(len(body))  # a chunked body declares no length
            if not message.get("more_body"):
                return bytes(body)
            deadline = min(deadline + len(block) / _SLOWEST_UPLOAD, now() + self._patience)


async def _refuse_on(dismissed: asyncio.Event) -> None:
    await dismissed.wait()
    detail = "The server is stopping. Try again once it is back."
    raise HTTPException(503, detail, RETRY | {"Connection": "close"})


async def _until_one_ends(*rivals: Awaitable[Any]) -> None:
    """The others are cancelled. If it raised, so does this."""
    tasks = [asyncio.ensure_future(rival) for rival in rivals]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    next(task for task in tasks if task in done).result()
