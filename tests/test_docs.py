"""The manual's commands run, and its links and benchmarks exist. data.md and own-models.md are run in tests/cli."""

import re
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pytest

import core
from core.data import sample
from core.data.tables import Tables
from core.pipeline.store import Store
from tests.cli.given import run_examples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ELSEWHERE = {"README.md", "data.md", "own-models.md", "serving.md"}
WITH_COMMANDS = [
    page.name for page in PAGES if page.name not in ELSEWHERE and "```sh" in page.read_text("utf-8")
]


@pytest.fixture
def small_sample(tmp_path, monkeypatch):
    """A corner of the sample under its name, with the ids that the manual uses."""
    tables = sample.load()
    users = pa.array([*map(str, range(1, 60)), "606"])
    items = pa.array([*map(str, range(1, 600)), "3467"])
    rows = tables.interactions.filter(pc.field("user").isin(users) & pc.field("item").isin(items))
    Store.named("sample").import_tables(
        Tables(rows, tables.items.filter(pc.field("item").isin(items)))
    )
    Store.named("sample").update(lambda manifest: manifest.planning(map=False))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "wundt", core)


@pytest.mark.parametrize("page", WITH_COMMANDS)
def test_commands_run(page, wundt, small_sample, tmp_path):
    for words, output in run_examples(page, wundt):
        written = [
            tmp_path / word
            for word in words
            if word.endswith((".csv", ".parquet", ".json", ".html"))
        ]
        assert all(path.stat().st_size for path in written)
        assert output or written or words[0] == "build"


def test_the_serving_commands_start_streamlit_as_described(wundt, monkeypatch):
    started = []
    monkeypatch.setattr("runpy.run_module", lambda *_, **__: started.append(sys.argv))
    list(run_examples("serving.md", wundt))
    plain, wide, proxied = started
    assert all(Path(arguments[2]) == ROOT / "app.py" for arguments in started)
    assert not any("address" in flag for flag in plain + proxied)
    assert {"--server.address=0.0.0.0", "--server.port=8600"} <= set(wide)
    assert "--server.allowedHosts=wundt.example.com" in proxied


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_benchmarks_exist(page):
    text = page.read_text("utf-8")
    assert text.startswith("# ")
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
    for module in re.findall(r"-m benchmarks\.(\w+)", text):
        assert (ROOT / "benchmarks" / f"{module}.py").exists()
