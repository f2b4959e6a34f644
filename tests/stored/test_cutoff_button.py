import shutil
from pathlib import Path

from streamlit.testing.v1 import AppTest

from core.engine import Engine
from core.pipeline import imports
from core.pipeline.plans import Request
from core.pipeline.store import Store
from pages.datasets import actions, cutoff


def page():
    from core.engine import Engine
    from pages.datasets import cutoff

    cutoff.offer(Engine.open("shop"))


def test_the_cutoff_is_undone_in_one_click_and_asks_before_it_unjudges_scores(cache, monkeypatch):
    shutil.copytree(Path(__file__).with_name("format-2"), cache)
    store = Store.named("shop")
    imports.replan(store, Request(split={"seed": 0}))  # Stores the split dataset.
    monkeypatch.setattr(Engine, "resume_building", lambda engine: None)
    app = AppTest.from_function(page, default_timeout=60)
    monkeypatch.setattr(cutoff, "writable", lambda: False)
    assert not app.run().button and not app.exception

    monkeypatch.setattr(cutoff, "writable", lambda: True)
    monkeypatch.setattr(actions, "writable", lambda: True)
    app.run().button("undo_cutoff").click().run()
    assert store.manifest().trained_on_these_rows == ["mine"]
    assert app.button("use_cutoff").label == "Yes, change the split"
    app.button("use_cutoff").click().run()
    assert Engine(store).dataset.facts.split == "rows after 2017-08-02 00:00 held out"
