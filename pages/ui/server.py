"""The web server: Plotly's script, who may connect, and what visitors may change."""

import os
import re
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from fnmatch import fnmatchcase
from importlib.resources import files
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = {"localhost", "127.0.0.1", "::1"}
HEALTH = "/_stcore/health"
WRITABLE = "x-wundt-writable"
"""The header in which `Gate` tells the pages its verdict on a connection."""
PLOTLY = "/wundt/plotly.min.js"
POLICY = "frame-ancestors 'self'; img-src 'self' data: blob:"


def meant_to_write() -> bool:
    """Whether the server is set up for this machine alone, or its operator allows changes."""
    reached_as = {st.get_option("server.address"), *_allowed_hosts()}
    return reached_as <= LOOPBACK or _operator_allows()


def writable() -> bool:
    """Whether this visitor may upload, build, save and delete, as `Gate` has judged."""
    return _operator_allows() or st.context.headers.get(WRITABLE) == "True"


def _operator_allows() -> bool:
    return os.environ.get("WUNDT_WRITABLE") == "1"


def _allowed_hosts() -> list[str]:
    """Streamlit's patterns. No list allows every host."""
    return [host.lower().strip("[]") for host in st.get_option("server.allowedHosts") or ["*"]]


class Gate:
    """Refuses other sites' pages and being framed by them, and judges who may write.

    Streamlit alone trusts any port on this machine, and checks only the WebSocket's Host.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = POLICY
            await send(message)

        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif reason := _refusal(scope):
            await PlainTextResponse(reason, 403)(scope, receive, send)
        else:
            # This overwrites any header of that name which the visitor has sent.
            MutableHeaders(scope=scope)[WRITABLE] = str(_may_write(scope))
            await self.app(scope, receive, with_policy)


def _refusal(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    if "origin" in headers and urlsplit(headers["origin"]).netloc != host:
        return "Wundt answers only its own pages."
    name = re.sub(r":\d+$", "", host).lower().strip("[].")
    is_known = any(fnmatchcase(name, pattern) for pattern in _allowed_hosts())
    if not is_known and scope["path"] != HEALTH:  # A load balancer asks by any name.
        return "Wundt does not answer to this host name. Its operator can add it with --host."
    if scope.get("method", "GET") not in ("GET", "HEAD") and not _may_write(scope):
        return "This server is read-only."
    return None


def _may_write(scope: Scope) -> bool:
    """By the address that the connection came in on.

    The options alone cannot tell: another server, such as uvicorn, listens where it is told to.
    """
    address, _ = scope.get("server") or (None, None)
    return _operator_allows() or (meant_to_write() and address in LOOPBACK)


async def _plotly(request: Request) -> FileResponse:
    path = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(path), headers={"Cache-Control": "max-age=86400"})


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    threading.Thread(target=_warm_up, daemon=True).start()
    yield


def _warm_up() -> None:
    # Not at the top, so that the server listens while they load.
    from core.pipeline.spool import remove_abandoned

    from .engines import warm_up

    remove_abandoned()
    warm_up()


ROUTES = [Route(PLOTLY, _plotly)]
MIDDLEWARE = [Middleware(Gate)]
