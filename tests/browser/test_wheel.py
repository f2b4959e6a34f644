"""The wheel, installed away from the checkout. Its environment borrows this one's dependencies."""

import json
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driving import ROOT, serving, settle, view


def run(*command, **keywords):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **keywords).stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel, and the folder of its environment's commands."""
    folder = tmp_path_factory.mktemp("wheel")
    pip = (sys.executable, "-m", "pip", "-q")
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", "--no-index", "-w", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    venv.create(folder / "env")
    paths = sysconfig.get_paths("venv", vars={"base": folder / "env", "platbase": folder / "env"})
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    run(*pip, "--python", folder / "env", "install", "--no-index", wheel)
    return wheel, Path(paths["scripts"])


def test_the_wheel_has_one_top_level_name(installed):
    names = zipfile.ZipFile(installed[0]).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"wundt"}
    assert {"wundt/data/sample/README.md", "wundt/dashboard/.streamlit/config.toml"} <= set(names)


def test_installed_the_cache_is_in_the_users_data_folder(installed, monkeypatch, tmp_path):
    monkeypatch.delenv("WUNDT_CACHE")
    code = (
        "import platformdirs, wundt.pipeline.store as store;"
        "print(store.cache_folder() == platformdirs.user_data_path('wundt'))"
    )
    assert run(installed[1] / "python", "-c", code, cwd=tmp_path).strip() == "True"


def test_the_installed_command_builds_and_serves_with_the_theme(
    installed, page, store, cache, tmp_path
):
    command = installed[1] / "wundt"
    store.update(lambda manifest: manifest.planning(options={"popular": {"seed": 1}}))
    with serving(cache, command=[command, "serve"], cwd=tmp_path) as (address, _):
        page.goto(f"{address}/rerank?user=u1&backbone=popular")
        expect(view(page, "effects")).to_contain_text("inside the hull", timeout=120_000)
        settle(page)
        expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(252, 251, 248)")
        ranked = json.loads(
            run(command, "user", "planted", "u1", "--backbone", "popular", "--json", cwd=tmp_path)
        )
        expect(page.locator(".w-proposed .w-title")).to_have_text(
            [row["title"] for row in ranked["candidates"][:10]]
        )
