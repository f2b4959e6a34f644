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
    flags = []
    names = ["localhost", "127.0.0.1", *(host or [])]
    if port:
        flags.append(f"--server.port={port}")
    if address:
        flags.append(f"--server.address={address}")
        names += _names_of(address)
    flags += [f"--server.allowedHosts={name}" for name in names]
    if not browser:
        flags.append("--server.headless=true")
    if writable:
        os.environ["WUNDT_WRITABLE"] = "1"
    sys.argv = ["streamlit", "run", str(_app_script()), *flags]
    runpy.run_module("streamlit", run_name="__main__")


def _app_script() -> Path:
    """Beside the package in a checkout, and inside it when installed."""
    package = Path(__file__).resolve().parents[1]
    if PACKAGE == "core":
        return package.parent / "app.py"
    return package / "dashboard" / "app.py"


def _names_of(address: str) -> list[str]:
    """What a browser may call this machine when it listens there."""
    if address not in ("0.0.0.0", "::"):
        return [address]
    names = [socket.gethostname()]
    for interface in psutil.net_if_addrs().values():
        names += [each.address for each in interface if each.family == socket.AF_INET]
    return names
