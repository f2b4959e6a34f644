import numpy as np
import pytest

from core.engine import Engine
from core.journey.histories import edited, prefixes, scorer_words
from core.pipeline.manifest import OwnModel


def test_an_edited_history_keeps_its_ratings_and_times(engine):
    dataset = engine.dataset
    real = dataset.train.take(np.array([4]))
    new = np.setdiff1d(np.arange(60), real.items)[:2].tolist()
    history = edited(dataset, 4, add=[new[1], new[0], new[1], real.items[3]], drop=[real.items[0]])
    assert history.items.tolist() == [*real.items[1:], new[1], new[0]]
    assert history.ratings.tolist() == [*real.ratings[1:], 5, 5]
    assert history.times.tolist() == [*real.times[1:], real.times[-1] + 1, real.times[-1] + 2]
    assert dataset.train.row(4).tolist() == real.items.tolist()


@pytest.mark.parametrize("mode", ["today", "then"])
def test_an_unedited_history_gets_the_users_own_list(engine, mode):
    settings = engine.settings({"familiarity": mode})
    imagined = engine.imagine(edited(engine.dataset, 4), edits_of=4)
    assert imagined.lists(settings).items.tolist() == engine.user(4).lists(settings).items.tolist()


def test_prefixes_start_from_nothing(engine):
    stages = prefixes(edited(engine.dataset, None, [7, 3, 5]), np.array([0, 1, 3]))
    assert [stages.row(stage).tolist() for stage in range(3)] == [[], [7], [7, 3, 5]]


def test_the_stand_in_is_named(engine):
    assert "folding" in scorer_words(engine, "ease")
    imported = OwnModel(file="scores.parquet")
    manifest = engine.manifest.model_copy(update={"scores": {"production": imported}})
    assert "item neighbours" in scorer_words(Engine(engine.store, manifest), "production")
