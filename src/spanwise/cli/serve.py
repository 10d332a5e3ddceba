"""spanwise serve"""

from typing import Annotated, Any

from typer import Option

import spanwise
from spanwise.cli import options
from spanwise.errors import ModelError, UsageError, require_extra, warn
from spanwise.limits import BODY_TIMEOUT_SECONDS, MAX_LABELS, MAX_REQUEST_MB


def serve(
    host: Annotated[str, Option(help="By default only this machine can connect.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    token: Annotated[
        str | None, Option(envvar="SPANWISE_TOKEN", help="Ask for this bearer token.")
    ] = None,
    model: Annotated[str, Option(help=f"For /extract. {options.MODEL_HELP}")] = "graph-en",
    reader: Annotated[
        str, Option(help="The model for /ask, /find and /classify, and if it can, for schemas.")
    ] = "reader-en",
    threads: Annotated[
        int | None, Option(min=1, help="Requests read at once. By default as for extract.")
    ] = None,
    queue: Annotated[int, Option(min=0, help="Requests that may wait. More get a 503.")] = 64,
    max_request_mb: Annotated[int, Option(min=1, help="The largest body.")] = MAX_REQUEST_MB,
    body_timeout: Annotated[
        float, Option(min=0.1, metavar="SECONDS", help="How long a request's body may stall.")
    ] = BODY_TIMEOUT_SECONDS,
    max_labels: options.MaxLabels = MAX_LABELS,
    backend: options.Backend = None,
    device: options.Device = "cpu",
) -> None:
    """Answer HTTP requests, and show a page to paste text into."""
    require_extra("serve", "The server")
    import ipaddress
    import socket

    from spanwise.runtime.threads import thread_count
    from spanwise.server.app import create_app
    from spanwise.server.process import Server
    from spanwise.server.queue import WorkQueue

    if token is not None and not token.strip():
        raise UsageError("The token is empty. Give one, or leave out --token.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise UsageError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None
    address, port = listener.getsockname()[:2]
    if not (token or ipaddress.ip_address(address).is_loopback):
        warn(f"Anyone who can reach {host} may use this server. Consider --token.")

    longest = max_request_mb * 1_000_000
    loading: dict[str, Any] = {"backend": backend, "device": device, "max_characters": longest}
    answerer = spanwise.Reader.load(reader, threads=1, max_labels=max_labels, **loading)
    work = WorkQueue(thread_count(threads, device), queue)
    app = create_app(
        spanwise.Extractor.load(model, reader=_schema_reader(reader), threads=1, **loading),
        answerer,
        work,
        token=token,
        max_request_mb=max_request_mb,
        body_timeout=body_timeout,
    )
    shown = f"[{address}]" if ":" in address else address
    Server(app, work, address=f"http://{shown}:{port}").run([listener])


def _schema_reader(reader: str) -> str:
    """A model that only answers questions is a fine `--reader`, and leaves /extract to ours."""
    from spanwise.runtime.claims.reader import ReaderFolders

    try:
        ReaderFolders.open(reader)
    except ModelError:
        return "reader-en"
    return reader
