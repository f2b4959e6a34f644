"""A bundle's files: writing them, what they hold, and opening them elsewhere."""

import io
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import numpy as np
import pytest

from core import Reranker
from core.bundle import storage
from core.errors import WundtError
from core.production.export import bundle_zip, write_folder

ROOT = Path(__file__).parents[2]
WITH_ONLY_ITS_REQUIREMENTS = """
import json, sys

class OnlyRequired:
    def find_spec(self, name, path, target=None):
        allowed = {"wundt", "numpy", "scipy", "numba", "llvmlite", *sys.stdlib_module_names}
        if name.partition(".")[0] not in allowed and not name.startswith("_"):
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, OnlyRequired())
import wundt

example = json.load(open("bundle/examples.json"))[0]
print(json.dumps(wundt.Reranker.load("bundle").explain(example["history"], example["scores"])))
"""


def edited(files, name, change):
    document = json.loads(files[name])
    change(document)
    return files | {name: json.dumps(document).encode()}


@pytest.fixture
def elsewhere(shipped, tmp_path):
    """A folder with the package under its installed name, and a bundle."""
    shutil.copytree(ROOT / "core", tmp_path / "wundt", ignore=shutil.ignore_patterns("*.nb?"))
    write_folder(shipped.files, tmp_path / "bundle")
    return tmp_path


def test_the_command_and_the_download_give_one_bundle(wundt, in_cache, shipped, tmp_path):
    wundt("export", "shop", "bundle", tmp_path / "made", "--rule", "blend")
    (tmp_path / "saved.json").write_bytes(shipped.files["settings.json"])
    wundt("export", "shop", "bundle", tmp_path / "made", "--settings", tmp_path / "saved.json")
    assert {path.name: path.read_bytes() for path in (tmp_path / "made").iterdir()} == shipped.files
    (tmp_path / "made.zip").write_bytes(bundle_zip(shipped.source, shipped.settings))
    assert storage.read_files(tmp_path / "made.zip") == storage.read_files(tmp_path / "made")
    assert re.findall(r"(\w+)>=", shipped.files["requirements.txt"].decode()) == [
        "numpy",
        "scipy",
        "numba",
    ]


@pytest.mark.parametrize("name", ["notes.txt", "README.md"])
def test_a_folder_with_other_files_is_left_alone(wundt, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(SystemExit, match="holds other files"):
        wundt("export", "shop", "bundle", tmp_path)
    with pytest.raises(SystemExit, match="it is a file"):
        wundt("export", "shop", "bundle", tmp_path / name)
    assert (tmp_path / name).read_text() == "mine"


def test_it_holds_no_user_and_only_the_tables_that_its_rule_reads(shop, ship, shipped):
    text = b"".join(content for name, content in shipped.files.items() if name != storage.TABLES)
    assert not re.search(rb'"u\d+"', text)
    tables = np.load(io.BytesIO(shipped.files[storage.TABLES]), allow_pickle=False)
    of_items = [name for name in tables if not re.match("period_|label_|is_subject", name)]
    assert {len(tables[name]) for name in of_items} == {160}
    real = [{row["item"] for row in rows} for rows in shipped.histories().values()]
    invented = json.loads(shipped.files[storage.EXAMPLES])[0]["history"]
    assert not any({row["item"] for row in invented} <= history for history in real)

    fewer = np.load(io.BytesIO(ship(shop, rule="fu-niu").files[storage.TABLES]))
    left_out = {"vectors", "regions", "period_starts", "period_cells", "period_rows_before"}
    assert set(tables) - set(fewer) == left_out


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("bundle.json", lambda facts: facts.update(format=99), "the format 99"),
        ("bundle.json", lambda facts: facts["forecast"].update(moon=0.1), "input 'moon'"),
        ("bundle.json", lambda facts: facts["forecast"].update(score=-9), "other answers"),
        ("bundle.json", lambda facts: facts.pop("pool"), "damaged"),
        ("settings.json", lambda settings: settings.update(k=3), "settings.json has been changed"),
        ("names.json", lambda names: names["items"].pop(), "names.json has been changed"),
    ],
)
def test_a_bundle_that_would_give_other_lists_is_refused(shipped, name, change, cause):
    with pytest.raises(WundtError, match=cause):
        Reranker.of_files(edited(shipped.files, name, change))


def test_weights_go_by_name_and_line_ends_may_change(shipped):
    def reorder(facts):
        facts["forecast"] = {"dropped since": 0, **dict(reversed(facts["forecast"].items()))}

    files = edited(shipped.files, "bundle.json", reorder)
    files["names.json"] = files["names.json"].replace(b"\n", b"\r\n")
    found = Reranker.of_files(files).bundle.forecast_weights
    assert found.tolist() == shipped.source.forecast_weights(shipped.settings).tolist()


def test_what_is_no_bundle_is_named(tmp_path):
    (tmp_path / "text").write_text("no zip")
    for path in (tmp_path, tmp_path / "absent", tmp_path / "text"):
        with pytest.raises(WundtError, match="is no whole bundle"):
            Reranker.load(path)


def test_it_runs_on_its_own_requirements_with_nowhere_to_write(elsewhere, shipped):
    # Without NUMBA_CACHE_DIR this locator finds no folder, as none does on a read-only disk.
    environment = {**os.environ, "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    environment.pop("NUMBA_CACHE_DIR", None)
    command = [sys.executable, "-B", "-c", WITH_ONLY_ITS_REQUIREMENTS]
    before = set(elsewhere.rglob("*"))
    printed = subprocess.check_output(command, cwd=elsewhere, env=environment)
    example = json.loads(shipped.files[storage.EXAMPLES])[0]
    assert json.loads(printed) == shipped.reranker.explain(example["history"], example["scores"])
    assert set(elsewhere.rglob("*")) == before


def test_the_manuals_web_service(shipped, tmp_path):
    manual = (ROOT / "docs" / "production.md").read_text("utf-8")
    (service,) = re.findall(r"```python\n(from starlette.*?)```", manual, re.DOTALL)
    # In a checkout the package is called `core`, and its compiled code is at hand.
    service = service.replace("import wundt", "import core as wundt").replace(
        "from wundt", "from core"
    )
    (tmp_path / "service.py").write_text(service, "utf-8")
    write_folder(shipped.files, tmp_path / "bundle")

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "uvicorn", "service:app", f"--port={port}"]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}

    def post(body):
        try:
            response = urllib.request.urlopen(f"http://127.0.0.1:{port}/rerank", body.encode())
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, json.load(response)

    with subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE) as server:
        try:
            assert any(b"running on" in line for line in server.stderr)
            body = {"history": shipped.histories()["u7"], "scores": shipped.scores()["u7"]}
            assert post(json.dumps(body)) == (200, {"items": shipped.lists()["u7"]})
            status, refusal = post('{"history": [], "scores": {"i1": "high"}}')
            assert status == 400 and "not a number" in refusal["error"]
            assert post("[1")[0] == post("[]")[0] == 400
        finally:
            server.kill()
