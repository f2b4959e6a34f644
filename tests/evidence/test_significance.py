from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from core.evaluation.metrics import METRICS
from core.evidence.assessment import differences
from core.evidence.resampling import Resampler
from core.evidence.significance import holm, non_inferiority, paired
from core.ranking.picking import top_positions


def at_random(judged, rng):
    candidates = judged.candidates
    utility = candidates.z_score + 2 * rng.normal(size=len(candidates.items))
    positions = top_positions(candidates.indptr, utility, judged.k)
    return replace(judged, lists=replace(judged.lists, utility=utility, positions=positions))


def test_paired_is_students_test_on_the_users_who_count():
    rng = np.random.default_rng(0)
    b = rng.random(60)
    a = b + rng.normal(0.03, 0.1, 60)
    a[:5], b[3:9] = np.nan, np.nan
    found, expected = paired(a, b), stats.ttest_rel(a[9:], b[9:])
    assert (found.users, found.p, found.low, found.high) == pytest.approx(
        (51, expected.pvalue, *expected.confidence_interval())
    )
    for ratio in (found.relative_low, found.relative_high):
        assert paired(a, (1 + ratio) * b).p == pytest.approx(0.05)


def test_degenerate_inputs_claim_nothing():
    assert paired(np.ones(9), np.ones(9)).p == 1
    assert paired(np.ones(2), np.zeros(2)).p == 0.5
    assert (
        paired(np.ones(1), np.zeros(1)).words()
        == paired(np.ones(0), np.ones(0)).words()
        == "unknown"
    )
    assert paired(np.ones(9), np.zeros(9)).words() == "+1.000 (95% interval +1.000 to +1.000)"
    assert non_inferiority(np.zeros(50), np.zeros(50), 0.02).answer == "cannot tell"


def test_holm_by_hand():
    adjusted = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6, 0.7]))
    assert adjusted == pytest.approx([0.12, np.nan, 0.05, 0.12, 1, 1], nan_ok=True)


@pytest.mark.parametrize(
    ("loss", "noise", "answer"),
    [(0, 0.01, "within budget"), (0.1, 0.01, "over budget"), (0, 0.2, "cannot tell")],
)
def test_not_significant_is_not_free(loss, noise, answer):
    rng = np.random.default_rng(1)
    base = rng.random(300)
    error = rng.normal(0, noise, 300)
    verdict = non_inferiority((1 - loss) * base + error - error.mean(), base, 0.02)
    assert (verdict.answer, verdict.users_needed is not None) == (answer, answer == "cannot tell")


def test_the_users_needed_settle_it_four_times_in_five():
    rng = np.random.default_rng(2)
    base, error = rng.random(300), rng.normal(0, 0.15, 300)
    values = base + error - error.mean()
    needed = non_inferiority(values, base, 0.02).users_needed
    draws = rng.integers(300, size=(300, needed))
    settled = np.mean(
        [non_inferiority(values[at], base[at], 0.02).answer == "within budget" for at in draws]
    )
    assert settled == pytest.approx(0.8, abs=0.08)


@pytest.mark.parametrize("name", [name for name in METRICS if METRICS[name].overall])
def test_the_draws_equal_leaving_out_and_swapping_by_hand(engine, name):
    rng = np.random.default_rng(3)
    judged = engine.panel.judge(engine.settings())
    resampler = Resampler(at_random(judged, rng), at_random(judged, rng))
    own = resampler.own.lists.positions
    other = resampler.other.lists.positions
    metric = METRICS[name]

    def value(mask, where_set, elsewhere):
        positions = np.where(mask[:, None], where_set, elsewhere)
        return metric.value(replace(judged, lists=replace(judged.lists, positions=positions)))

    for side, (kept, taken) in enumerate([(own, other), (other, own)]):
        left_out = [value(resampler.groups == group, -1, kept) for group in range(40)]
        swapped = [value(swap, taken, kept) for swap in resampler.swaps.T]
        assert metric.overall(resampler.left_out[side]) == pytest.approx(left_out)
        assert metric.overall(resampler.swapped[side]) == pytest.approx(swapped)


def test_two_equally_good_rankers_differ_about_one_time_in_twenty(engine):
    rng = np.random.default_rng(4)
    judged = engine.panel.judge(engine.settings())
    trials = (differences(at_random(judged, rng), at_random(judged, rng)) for _ in range(400))
    rejected = np.mean([[found.p < 0.05 for found in trial.values()] for trial in trials], axis=0)
    assert rejected == pytest.approx(np.full(len(METRICS), 0.05), abs=0.035)
    assert rejected.mean() == pytest.approx(0.05, abs=0.012)
