"""Who may write to a server, and what a visitor who may not can change: nothing."""

import asyncio

import numpy as np
import pytest

from core import cohort
from core.engine import Engine
from core.errors import WundtError
from core.pipeline import background
from pages.ui import engines, server
from tests.cli.given import contents

LOCAL = {"server.address": "127.0.0.1", "server.allowedHosts": ["localhost", "127.0.0.1"]}
PROXIED = LOCAL | {"server.allowedHosts": ["localhost", "*.wundt.example"]}


@pytest.fixture
def ask(monkeypatch):
    """What the gate makes of one request: `refused`, or whether the visitor may write."""

    def run(options, came_in_on="127.0.0.1", host="localhost:8501", method="GET", path="/"):
        monkeypatch.delenv("WUNDT_WRITABLE", raising=False)
        monkeypatch.setattr(server.st, "get_option", options.get)
        verdicts = []

        async def app(scope, receive, send):
            verdicts.extend(server.Headers(scope=scope).getlist(server.WRITABLE))

        async def send(message):
            if message.get("status") == 403:
                verdicts.append("refused")

        headers = [(b"host", host.encode()), (server.WRITABLE.encode(), b"True")]
        scope = {"type": "http", "method": method, "path": path, "headers": headers}
        asyncio.run(server.Gate(app)(scope | {"server": (came_in_on, 8501)}, None, send))
        (verdict,) = verdicts
        return verdict

    return run


def test_a_connection_is_judged_by_the_address_that_it_came_in_on(ask):
    assert ask(LOCAL) == "True"
    assert ask(LOCAL, came_in_on="192.0.2.2") == "False"
    assert ask(LOCAL, came_in_on="/run/wundt.sock") == "False"
    assert ask(PROXIED) == "False"


def test_only_a_visitor_who_may_write_can_upload(ask):
    upload = {"method": "PUT", "path": "/_stcore/upload_file/a/b"}
    assert ask(LOCAL, **upload) == "True"
    assert ask(LOCAL, came_in_on="192.0.2.2", **upload) == "refused"
    assert ask(PROXIED, **upload) == "refused"


def test_every_request_needs_a_known_host(ask):
    assert ask(LOCAL, host="rebound.example:8501", path="/media/a.csv") == "refused"
    assert ask(PROXIED, host="Team.wundt.example") == "False"
    assert ask(PROXIED, host="balancer.example", path=server.HEALTH) == "False"


def test_a_visitor_does_not_bring_the_sample(store, cache, monkeypatch):
    monkeypatch.setattr(engines, "writable", lambda: False)
    with pytest.raises(WundtError, match="no dataset called 'sample'"):
        engines.engine_for("sample")
    assert [path.name for path in cache.iterdir()] == ["planted"]


def test_a_visitor_starts_no_build(store, monkeypatch):
    monkeypatch.setattr(background, "_spawn", pytest.fail)
    store.update(lambda manifest: manifest.planning(pool=20))
    engine = Engine(store, serving=True, read_only=True)
    assert "read-only" in engine.keep_building()
    assert "read-only" in engine.replanned(pool=30).keep_building()


def test_derived_arrays_are_computed_once_and_not_stored(store, monkeypatch):
    calls = []
    measure = cohort.distances
    monkeypatch.setattr(cohort, "distances", lambda *given: calls.append(1) or measure(*given))
    for stored in store.folder.glob("built/*/*/derived-*/checksums.json"):
        stored.unlink()
    before = contents(store.folder)
    engine = Engine(store, serving=True, read_only=True)
    settings = engine.settings({"closure": "cube"})
    first, second = (
        engine.cohort(engine.panel.users).candidates(settings).distance for _ in range(2)
    )
    assert len(calls) == 1 and np.array_equal(first, second)
    assert contents(store.folder) == before
