from dataclasses import replace

import pyarrow as pa
import pytest

from core import own_models
from core.engine import Engine
from core.pipeline.store import Store
from tests.planted import planted


def opened(store):
    engine = Engine(store)
    engine.ensure_built(engine.stages)
    return engine


@pytest.fixture
def twin(engine, monkeypatch):
    """Opens `engine`'s store again, with fields of its dataset changed."""

    def make(**changes):
        other = Engine(engine.store)
        monkeypatch.setattr(other._built, "dataset", replace(engine.dataset, **changes))
        return other

    return make


@pytest.fixture
def made():
    """Builds planted data called `other`, less some columns; by default with EASE alone."""

    def make(without=(), users=90, **plan):
        tables, store = planted(users), Store.named("other")
        parts = {name: getattr(tables, name) for name in ("interactions", "items")}
        kept = {
            name: part.select([c for c in part.column_names if c not in without])
            for name, part in parts.items()
        }
        plan = {"backbones": ("ease",), "embedders": (), "map": False} | plan
        store.import_tables(replace(tables, **kept), lambda manifest: manifest.planning(**plan))
        return opened(store)

    return make


@pytest.fixture
def imported(engine, store):
    """Adds EASE's top ten as the imported scores `mine`."""

    def add(trained_on, until=None, rows=None):
        lists = engine.panel.lists(engine.settings({"rule": "base"}))
        users, items = (
            engine.dataset.user_ids(engine.panel.users.repeat(10)),
            engine.dataset.item_ids(lists.items.ravel()),
        )
        table = pa.table(
            {"user": users, "item": items, "score": lists.gather(lists.candidates.scores).ravel()}
        )
        own_models.add_scores(Engine(store), "mine", table[:rows], trained_on, until)
        return opened(store)

    return add
