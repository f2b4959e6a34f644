from dataclasses import replace

import pyarrow as pa
import pytest

from core.engine import Engine
from core import own_models
from core.pipeline.built import Built
from core.pipeline.runner import run_all
from core.pipeline.store import Store
from tests.planted import planted


def opened(store):
    built = Built(store, store.manifest())
    run_all(built, built.stages)
    return Engine(built)


@pytest.fixture
def made():
    """Builds planted data called `other`, less some columns, with EASE alone unless the plan says otherwise."""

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
            engine.dataset.user_ids(engine.built.panel.repeat(10)),
            engine.dataset.item_ids(lists.items.ravel()),
        )
        table = pa.table(
            {"user": users, "item": items, "score": lists.pick(lists.scene.pools.scores).ravel()}
        )
        own_models.add_scores(
            Built(store, store.manifest()), "mine", table[:rows], trained_on, until
        )
        return opened(store)

    return add
