"""The server's life: it listens, and on Ctrl-C or SIGTERM it stops within a few seconds."""

import asyncio
import os
import socket
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from spanwise.server.queue import WorkQueue
from spanwise.view.console import say

_GRACE = 2  # seconds in which the requests that it has may still finish


class Server(uvicorn.Server):
    def __init__(self, app: ASGIApp, queue: WorkQueue, *, address: str) -> None:
        config = uvicorn.Config(
            app, log_level="warning", lifespan="off", timeout_graceful_shutdown=_GRACE + 1
        )
        super().__init__(config)
        self._queue, self._address = queue, address

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        say(f"Serving on {self._address}")

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Uvicorn's own would, on a second Ctrl-C, cancel each request with a traceback."""
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(_GRACE, self._queue.dismiss_all)
        await super().shutdown(sockets)
        try:
            await asyncio.wait_for(asyncio.to_thread(self._queue.join), timeout=1)
        except TimeoutError:
            # A long text is still being cut into words, and Python would wait for that thread.
            os._exit(0)
