from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from core.curiosity.model import CurveFitter
from core.curiosity.population import Population, study
from core.data import sample
from core.data.prepare import prepare
from core.data.split import Split
from core.errors import Unavailable


def met(curiosity, item, others):
    labels = curiosity.familiarity.labels.toarray()
    return labels[others][:, curiosity.surprise.pairs[item]].sum() / 2


@pytest.mark.parametrize("mode", ["today", "then"])
def test_familiarity_equals_naive(engine, mode):
    curiosity, m = engine.curiosity, np.median(engine.dataset.train.lengths)
    histories = engine.dataset.train.take(np.arange(4))
    histories = replace(histories, times=histories.times // (3 * 86_400 * 10**6))  # ties
    past, future = [], []
    for person in range(4):
        items, times = histories.row(person), histories.times[histories.owners == person]
        for item, time in zip(items, times, strict=True):
            today = met(curiosity, item, items[items != item]) / (len(items) - 1) * m
            past.append(today if mode == "today" else met(curiosity, item, items[times < time]))
        future += [
            met(curiosity, item, items) * (m / len(items) if mode == "today" else 1)
            for item in (5, 9)
        ]
    assert curiosity.familiarity.of_history(histories, mode).familiarity == pytest.approx(past)
    found = curiosity.familiarity.of_candidates(
        histories, np.arange(0, 9, 2), np.tile([5, 9], 4), mode
    )
    assert found.familiarity == pytest.approx(future)


def test_then_needs_timestamps(engine):
    with pytest.raises(Unavailable, match="timestamps"):
        engine.curiosity.familiarity.of_history(replace(engine.dataset.train, times=None), "then")


@pytest.mark.parametrize("decay", [0.1, 0.0123])
def test_the_population_is_averaged_within_users_first(engine, decay):
    curiosity = engine.curiosity
    items = engine.panel.curve_fitter("today").history_items
    rows = np.split(curiosity.stimulus(items, decay), items.indptr[1:-1])
    expected = np.mean([[np.log(x).mean(), np.log1p(-x).mean()] for x in rows], axis=0)
    assert curiosity.population("today", decay).ravel() == pytest.approx(expected)


def test_on_the_sample_zones_are_calibrated_and_do_not_measure_history_length():
    dataset = prepare(sample.load(), Split())
    population = Population(dataset, study(dataset))
    decay = population.default_decay
    train = dataset.train
    test = dataset.test
    fitter = CurveFitter(population.curiosity(), train, "today")
    curves = fitter.curves(decay)
    x = fitter.curiosity.stimulus(fitter.other_items(test.indptr, test.items), decay)
    assert decay == pytest.approx(0.011, abs=0.001)
    assert {0, 0.1, decay} <= set(population.decay_stops)
    assert (x < curves.lower[test.owners]).mean() == pytest.approx(0.16, abs=0.03)
    assert (x > curves.upper[test.owners]).mean() == pytest.approx(0.16, abs=0.03)
    assert abs(stats.spearmanr(curves.middle, train.lengths).statistic) < 0.3
