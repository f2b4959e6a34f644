"""The web server: Plotly's script, who may connect, and what visitors may change."""

import os
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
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
PLOTLY = "/wundt/plotly.min.js"
POLICY = "frame-ancestors 'self'; img-src 'self' data: blob:"


def writable() -> bool:
    """Whether visitors may upload, build, save and delete: on loopback, or if the operator says."""
    allowed_hosts = st.get_option("server.allowedHosts") or ["*"]  # No list allows every host.
    reached_as = {st.get_option("server.address"), *allowed_hosts}
    return reached_as <= LOOPBACK or os.environ.get("WUNDT_WRITABLE") == "1"


class SameOrigin:
    """Refuses other sites' pages, and being framed by them.

    Streamlit alone trusts any port on this machine.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = POLICY
            await send(message)

        headers = Headers(raw=scope.get("headers", []))
        if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
            refusal = PlainTextResponse("Wundt answers only its own pages.", 403)
            await refusal(scope, receive, send)
        else:
            await self.app(scope, receive, with_policy)


async def _plotly(request: Request) -> FileResponse:
    path = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(path), headers={"Cache-Control": "max-age=86400"})


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    threading.Thread(target=_warm_up, daemon=True).start()
    yield


def _warm_up() -> None:
    from .engines import warm_up  # Not at the top, so that the server listens while it loads.

    warm_up()


ROUTES = [Route(PLOTLY, _plotly)]
MIDDLEWARE = [Middleware(SameOrigin)]
