"""The first start, other sites' pages, and datasets that change under an open tab."""

import shutil
import socket

import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from core.pipeline.store import Store
from tests.browser.driving import serving, settle, view
from tests.planted import planted


def test_a_deep_link_on_an_empty_cache_builds_once_and_fills_in(page, cache):
    with serving(cache) as (address, server):
        page.goto(f"{address}/curiosity?user=15&lambda=0.02")
        expect(page.get_by_role("progressbar")).to_be_visible()
        workers = psutil.Process(server.pid).children()
        second = page.context.new_page()
        second.goto(f"{address}/closures")
        page.reload()
        expect(view(page, "curve")).to_contain_text("User 15 is comfortable", timeout=120_000)
        expect(page.locator('[data-dial="decay"] output')).to_have_text("0.02")
        expect(second.get_by_text("This fills in by itself")).to_be_visible()
        assert len(workers) == 1 and psutil.Process(server.pid).children() == workers

        listening = [
            link.laddr.ip
            for link in psutil.Process(server.pid).net_connections()
            if link.status == "LISTEN"
        ]
        assert listening == ["127.0.0.1"]
        if psutil.LINUX:
            mapped = " ".join(each.path for each in psutil.Process(server.pid).memory_maps())
            assert "numba" in mapped
            assert "/torch/" not in mapped
            assert "/sklearn/" not in mapped
    _, alive = psutil.wait_procs(workers, 20)
    assert not alive or workers[0].status() == psutil.STATUS_ZOMBIE


def handshake(site, host, origin):
    port = int(site.rsplit(":", 1)[1])
    with socket.create_connection(("127.0.0.1", port)) as link:
        url = f"ws://{host}:{port}/_stcore/stream"
        origin = origin.format(port=port)
        with connect(url, sock=link, origin=origin, subprotocols=["streamlit"]) as opened:
            return opened.response.status_code


@pytest.mark.parametrize(
    ("host", "origin"),
    [
        ("127.0.0.1", "http://other.example"),
        ("127.0.0.1", "http://127.0.0.1:1"),
        ("127.0.0.1", "null"),
        ("rebound.example", "http://rebound.example:{port}"),
    ],
)
def test_other_sites_cannot_drive_the_app(site, host, origin):
    assert handshake(site, "localhost", "http://localhost:{port}") == 101
    with pytest.raises(InvalidStatus, match="403"):
        handshake(site, host, origin)


def test_other_sites_cannot_frame_the_app(page, site):
    assert "frame-ancestors 'self'" in page.request.get(site).headers["content-security-policy"]


@pytest.mark.skipif(not psutil.LINUX, reason="reads the server's mapped files")
def test_no_file_stays_open_when_a_dataset_is_renamed(page, site, site_cache):
    store = Store(shutil.copytree(site_cache / "planted", site_cache / "visited"))
    port = f"--server.port={site.rsplit(':', 1)[1]}"
    (server,) = (each for each in psutil.Process().children() if port in each.cmdline())

    def open_files(name):
        paths = [each.path for each in (*server.memory_maps(), *server.open_files())]
        return [path for path in paths if path.startswith(f"{site_cache / name}/")]

    other_tab = page.context.new_page()
    other_tab.goto(f"{site}/share?dataset=visited")
    settle(other_tab)
    page.goto(f"{site}/rerank?dataset=visited")
    settle(page)
    page.get_by_role("link", name="Data").click()
    page.get_by_role("button", name="Rename").click()
    assert any("/embedder-" in path for path in open_files("visited"))
    page.get_by_role("textbox", name="New name").fill("visited once")
    page.get_by_role("button", name="Save the name").click()
    expect(page.locator(".w-heading")).to_contain_text("visited once")
    assert not store.exists
    # Open files move with their folder. The Data page opens some anew, but never the vectors.
    assert [path for path in open_files("visited once") if "/embedder-" in path] == []


def test_a_dataset_rebuilt_and_deleted_under_an_open_tab(page, site, site_cache):
    store = Store(shutil.copytree(site_cache / "planted", site_cache / "shifting"))
    page.goto(f"{site}/rerank?dataset=shifting&user=u1")
    expect(view(page, "effects")).to_contain_text("all 90 users")
    store.import_tables(
        planted(users=40), lambda manifest: manifest.planning(backbones=("ease",), embedders=())
    )
    page.get_by_role("button", name="Typical").click()
    expect(view(page, "effects")).to_contain_text("all 40 users")
    settle(page)
    store.delete()
    page.get_by_role("link", name="Curiosity").click()
    expect(page.get_by_role("alert")).to_contain_text("There is no dataset called 'shifting'")
    assert not store.folder.exists()
