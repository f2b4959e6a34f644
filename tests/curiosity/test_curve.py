import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from core import arrays
from core.curiosity import curve

POPULATION = np.log([[0.45], [0.5]])


def fit(*samples):
    own = np.array([len(sample) for sample in samples])
    return curve.fit_curves(
        curve.log_means(arrays.offsets(own), np.concatenate(samples)), own, POPULATION
    )


@pytest.mark.parametrize(
    ("objective", "familiarity", "published"),
    [
        (19.04, 1, 17.22),
        (19.04, 2, 15.59),
        (17.22, 0.5, 16.38),
        (17.22, 2, 14.10),
        (16.3, 0.5, 15.5),
        (16.3, 1.5, 14.03),
    ],
)
def test_table_3_of_fu_and_niu(objective, familiarity, published):
    assert curve.personalised(objective, familiarity, 0.1) == pytest.approx(published, abs=0.01)


def test_stimulus_is_scaled_and_clipped():
    assert curve.stimulus(np.array([10, 5, 5]), np.array([0, 0, 1e4]), 0.1, 10).tolist() == [
        0.99,
        0.5,
        1e-6,
    ]


def test_batch_equals_scipy_user_by_user():
    rng = np.random.default_rng(0)
    shapes = np.exp(rng.uniform(-1, 5, (60, 2)))
    samples = [rng.beta(a, b, rng.integers(10, 200)).clip(1e-6, 0.99) for a, b in shapes]
    samples = [sample for sample in samples if sample.std() > 1e-3]
    expected = np.array([stats.beta.fit(sample, floc=0, fscale=1)[:2] for sample in samples])
    found = fit(*samples)
    assert np.column_stack([found.a, found.b]) == pytest.approx(expected, rel=1e-6)


def test_the_zone_lies_between_the_inflection_points():
    found = fit(np.random.default_rng(1).beta(5, 9, 300))
    x = np.linspace(0.01, 0.99, 9801)
    turns = x[1:-2][np.diff(np.sign(np.diff(stats.beta.pdf(x, found.a[0], found.b[0]), 2))) != 0]
    assert found.inflected[0]
    assert [found.lower[0], found.upper[0]] == pytest.approx(turns, abs=2e-4)
    assert found.density(0, x) == pytest.approx(stats.beta.pdf(x, found.a[0], found.b[0]))


def test_without_inflection_points_the_zone_lies_between_quantiles():
    found = fit(np.random.default_rng(1).beta(1.2, 6, 300))
    assert not found.inflected[0]
    reached = stats.beta.cdf([found.lower[0], found.upper[0]], found.a[0], found.b[0])
    assert reached == pytest.approx([0.1587, 0.8413], abs=1e-4)


def test_short_and_flat_histories_borrow():
    short = np.array([0.2, 0.3, 0.4])
    found = fit(short, np.full(30, 0.4), np.array([]), np.linspace(0.2, 0.6, 10))
    assert found.borrowed.tolist() == [7, 1, 10, 0]
    means = (np.array([[np.log(short).sum()], [np.log1p(-short).sum()]]) + 7 * POPULATION) / 10
    assert [found.a[0], found.b[0]] == pytest.approx(curve.fit_beta(means).ravel())


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.floats(1e-6, 0.99), max_size=4), st.integers(1, 30))
def test_nobody_gets_nan(values, repeats):
    found = fit(np.array(values * repeats))
    assert 0 <= found.lower[0] <= found.upper[0] <= 1
    assert np.isfinite(found.density(0, np.array([0.001, 0.5, 0.999]))).all()


def test_zone_fit_rises_from_a_half_to_one_inside_the_band():
    x = np.array([0.3, 0.4, 0.45, 0.5, 0.6, np.nan])
    assert curve.zone_fit(x, 0.4, 0.6) == pytest.approx([0, 0, 0.625, 0.75, 0, 0])


def test_histograms():
    counts = curve.histograms(np.array([0, 3, 3]), np.array([1e-6, 0.04, 0.99]))
    assert counts.tolist() == [[2, *[0] * 18, 1], [0] * 20]
