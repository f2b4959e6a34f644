import shutil

import numpy as np
import pyarrow as pa
import pytest

from core import Reranker, exports, own_models
from core.data.tables import Tables
from core.engine import Engine
from core.pipeline.store import Store
from core.production.export import bundle_files
from tests.planted import planted


class Shipped:
    """A setting's bundle, beside what `export train` and `export lists` give for all rows."""

    def __init__(self, engine, **given):
        self.settings = engine.built_choices(given).settings
        self.source = engine.built_for_use(self.settings)
        self.dataset = self.source.dataset
        self.files = bundle_files(self.source, self.settings)
        self.reranker = Reranker.of_files(self.files)
        self.rows = exports.interactions(self.dataset, self.dataset.train)

    def histories(self):
        found = {}
        for row in self.rows.to_pylist():
            found.setdefault(row["user"], []).append(row)
        return found

    def pools(self):
        pools = self.source.panel.candidates(self.settings)
        columns = {
            "user": self.dataset.user_ids(pools.owners),
            "item": self.dataset.item_ids(pools.items),
            "score": pools.scores,
        }
        return pa.table(columns)

    def scores(self, table=None):
        found = {}
        for row in (table or self.pools()).to_pylist():
            found.setdefault(row["user"], {})[row["item"]] = row["score"]
        return found

    def lists(self):
        found = {}
        for row in exports.all_lists(self.source, self.settings).to_pylist():
            found.setdefault(row["user"], []).append(row["item"])
        return found


def awkward_tables():
    """Planted data with baskets, short histories, unavailable items and items without rows."""
    tables = planted(users=60, items=160)
    rows = tables.interactions.to_pandas()
    rows["timestamp"] -= rows["timestamp"] % (3 * 86_400 * 10**6)
    rows["timestamp"] += 1000  # So that exports are in milliseconds.
    rows = rows[~rows["user"].isin(["u1", "u2"]) | (rows.groupby("user").cumcount() < 4)]
    rows = rows[~rows["item"].isin(["i8", "i9"])]
    items = tables.items.append_column("available", pa.array(np.arange(160) % 20 > 0))
    items = items.append_column("year", pa.array(1990 + np.arange(160) % 7, pa.int32()))
    interactions = pa.Table.from_pandas(rows, tables.interactions.schema)
    return Tables(interactions.replace_schema_metadata(), items, tables.users)


@pytest.fixture(scope="session")
def own_scores():
    """Every pair and some unknown items, in any order, with ties that only float32 makes."""
    rng = np.random.default_rng(0)
    users, items = np.indices((60, 165)).reshape(2, -1)[:, rng.permutation(60 * 165)]
    scores = rng.integers(40, size=len(users)) + 5 * (users % 3 == items % 3)
    scores = 1 + scores / 7 + 1e-12 * rng.random(len(users))
    scores[:50] = -1e9
    columns = {"user": [f"u{user}" for user in users], "item": [f"i{item}" for item in items]}
    return pa.table(columns | {"score": scores})


@pytest.fixture(scope="session")
def shop(tmp_path_factory, own_scores):
    """Shared, so leave it as it is. It has the imported backbone `mine`."""
    store = Store(tmp_path_factory.mktemp("bundled") / "shop")
    store.import_tables(awkward_tables(), lambda manifest: manifest.planning(map=False))
    engine = Engine(store)
    engine.ensure_built(engine.stages)
    own_models.add_scores(engine, "mine", own_scores, "train")
    return Engine(store)


@pytest.fixture(scope="session")
def ship():
    return Shipped


@pytest.fixture(scope="session")
def shipped(shop):
    """With the default setting."""
    return Shipped(shop)


@pytest.fixture
def in_cache(shop, shipped, cache):
    """A copy of `shop` for commands."""
    shutil.copytree(shop.store.folder, cache / "shop")
