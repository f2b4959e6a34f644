import numpy as np
import pytest
from core.curiosity.uncertainty import ZoneNoise

from core import arrays
from core.journey.histories import edited, prefixes, scorer_words
from core.scores.imported import ImportedScores


def test_an_edited_history_keeps_its_ratings_and_times(engine):
    dataset = engine.dataset
    real = dataset.train.take(np.array([4]))
    new = np.setdiff1d(np.arange(60), real.items)[:2].tolist()
    history = edited(dataset, 4, add=[new[1], new[0], new[1], real.items[3]], drop=[real.items[0]])
    assert history.items.tolist() == [*real.items[1:], new[1], new[0]]
    assert history.ratings.tolist() == [*real.ratings[1:], 5, 5]
    assert history.times.tolist() == [*real.times[1:], real.times[-1] + 1, real.times[-1] + 2]
    assert dataset.train.row(4).tolist() == real.items.tolist()


@pytest.mark.parametrize("reading", ["today", "then"])
def test_an_unedited_history_gets_the_users_own_list(engine, reading):
    settings = engine.settings({"familiarity": reading})
    imagined = engine.imagine(edited(engine.dataset, 4))
    assert imagined.lists(settings).items.tolist() == engine.user(4).lists(settings).items.tolist()


def test_prefixes_start_from_nothing(engine):
    stages = prefixes(edited(engine.dataset, None, [7, 3, 5]), np.array([0, 1, 3]))
    assert [stages.row(stage).tolist() for stage in range(3)] == [[], [7], [7, 3, 5]]


def test_the_stand_in_is_named(engine):
    assert "folding" in scorer_words(engine, "ease")
    assert engine.built.model("production") is ImportedScores
    assert "item neighbours" in scorer_words(engine, "production")


def test_margins_narrow_and_mostly_hold_the_whole_historys_bounds(engine):
    settings, people = engine.settings(), engine.panel.histories
    noise, whole = (
        ZoneNoise(engine.curiosity, people, "today"),
        engine.panel.appetite(settings).curves,
    )
    widths = []
    for n in (0, 2, 5, 9):
        curves = (
            engine.imagine(people.where(arrays.places(people.indptr) < n)).appetite(settings).curves
        )
        margins = noise.margins(curves, settings.decay)
        assert (
            np.abs([curves.lower - whole.lower, curves.upper - whole.upper]) <= margins
        ).mean() > 0.85
        widths.append(margins.mean())
    assert (np.diff(widths) < 0).all()
    assert widths[-1] < whole.width.mean()
