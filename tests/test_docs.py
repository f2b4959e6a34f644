"""The manual's commands do what it says, and its links and benchmarks exist.

data.md and own-models.md are run in tests/cli.
"""

import json
import re
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import core
from core.data import sample
from core.data.tables import Tables
from core.engine import Engine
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
    monkeypatch.setitem(sys.modules, "wundt.errors", core.errors)


PRINTED = {
    "plan-test": r"Run it for 14 days[\s\S]*32,000",
    "user": r"Comfort Zone \d\.\d+ to \d\.\d+ .*\nrank +backbone_rank .*(\n\d+ +\d+ .*){10}",
    "compare": r"backbone +method +ndcg .*\nease +base +0\.\d{3}",
    "tune": r"(The best setting|Keep the backbone)[\s\S]*\d+ settings were tried",
    "verdict": r"Goal: .*\n- .*[\s\S]*\nNDCG +0\.\d{3}",
    "paper": r"Table \d[\s\S]* 0\.\d{3}",
    "journey": r"step +item +title[\s\S]* 3467 [\s\S]*A simulation",
}
"""By command, a pattern that its output must hold."""
LISTED = {
    "diagnose": ("most_stuck", {"user", "liked", "shown"}),
    "user": ("candidates", {"item", "rank", "utility"}),
    "check": ("checks", {"question", "answer"}),
    "journey": ("steps", {"step", "item", "in_zone"}),
}
"""By command, the list in its JSON, and keys that each entry must have."""
EXPORTED = {
    "train": ["user", "item", "rating", "timestamp"],
    "test": ["user", "item", "rating", "timestamp"],
    "lists": ["user", "item", "rank", "title", "backbone_rank", "score"],
    "embeddings": ["item", "d0", "d1"],
}
"""The first columns of each table."""


def flag_value(words, flag, default=None):
    return words[words.index(flag) + 1] if flag in words else default


def check_export(words):
    _, _, what, file, *_ = words
    if what == "settings":
        settings = json.loads(Path(file).read_text("utf-8"))
        assert settings["rule"] == flag_value(words, "--rule", "broaden")
        return
    if what == "bundle":
        assert core.Reranker.load(file).settings["beta"] == float(flag_value(words, "--beta", 1))
        return
    table = pd.read_csv(file) if file.endswith(".csv") else pd.read_parquet(file)
    assert len(table) > 100 and list(table)[: len(EXPORTED[what])] == EXPORTED[what]
    if what == "lists":
        assert table["rank"].max() == int(flag_value(words, "--k", 10))


def check_command(words, output):
    """A command that the manual gains needs its own expectation here."""
    command = words[0]
    if command == "build":
        engine = Engine(Store.named("sample"))
        asked = flag_value(words, "--backbones").split(",")
        assert set(asked) <= set(engine.built_backbones())
    elif command == "export":
        check_export(words)
    elif command == "apply":
        table = pd.read_parquet(words[4])
        assert table["rank"].max() == 10 and table["reason"].str.startswith("Up from").any()
    elif command == "exposure":
        table = pd.read_csv(words[2])
        assert table["lists_before"].sum() == table["lists_after"].sum() > 100
    elif command == "credit":
        assert {"recent", "curve"} <= set(json.loads(output)["inputs"])
    elif command == "report":
        page = Path(words[2]).read_text("utf-8")
        assert "The gain and the cost" in page and "Accuracy (NDCG)" in page
        (theta,) = re.findall(r"<dt>θ.*?<dd>(.*?)</dd>", page)
        assert theta == flag_value(words, "--theta", "0.1")
    elif "--json" in words:
        name, keys = LISTED[command]
        entries = json.loads(output)[name]
        assert entries and all(keys <= set(entry) for entry in entries)
    else:
        assert re.search(PRINTED[command], output), output
    if command == "paper":
        assert len(pd.read_csv(words[3])) > 10


@pytest.mark.parametrize("page", WITH_COMMANDS)
def test_commands_do_what_the_manual_says(page, wundt, small_sample):
    for words, output in run_examples(page, wundt):
        check_command(words, output)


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
