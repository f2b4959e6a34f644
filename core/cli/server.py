"""`serve`: the dashboard."""

import os
import runpy
import socket
import sys
from pathlib import Path
from typing import Annotated

import psutil
import typer

from ..pipeline.store import PACKAGE


def serve(
    port: Annotated[int | None, typer.Option(help="By default 8501, or the next free one.")] = None,
    address: Annotated[
        str | None, typer.Option(help="Listen here, not on loopback. Visitors can only read.")
    ] = None,
    host: Annotated[
        list[str] | None, typer.Option(help="The name that a proxy gives it. Also read-only.")
    ] = None,
    writable: Annotated[
        bool, typer.Option("--writable", help="Let visitors upload, build and delete.")
    ] = False,
    browser: Annotated[bool, typer.Option(help="Open a browser tab.")] = True,
) -> None:
    """Open the dashboard."""
    package = Path(__file__).resolve().parents[1]
    script = package.parent / "app.py" if PACKAGE == "core" else package / "dashboard" / "app.py"
    flags = [
        f"--server.{key}={value}"
        for key, value in {"port": port, "address": address}.items()
        if value
    ]
    names = [*(host or []), *(_names_of(address) if address else [])]
    flags += [f"--server.allowedHosts={name}" for name in ("localhost", "127.0.0.1", *names)]
    flags += [] if browser else ["--server.headless=true"]
    if writable:
        os.environ["WUNDT_WRITABLE"] = "1"
    sys.argv = ["streamlit", "run", str(script), *flags]
    runpy.run_module("streamlit", run_name="__main__")


def _names_of(address: str) -> list[str]:
    """What a browser may call this machine when it listens there."""
    if address not in ("0.0.0.0", "::"):
        return [address]
    interfaces = (each for addresses in psutil.net_if_addrs().values() for each in addresses)
    return [
        socket.gethostname(),
        *(each.address for each in interfaces if each.family == socket.AF_INET),
    ]


def serve_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        serve()
