import re

import numpy as np
import pytest

from core.data.split import Split
from core.evidence.bubble import Bubble, Gap
from core.evidence.groups import Effects, effects
from core.evidence.significance import Difference
from core.evidence.verdict import verdict
from core.figures.evidence.bubble import bubble_view, headline
from core.figures.evidence.summary import WITHOUT_LIKES, offer_view, rivals_view


def gap(liked, shown, doubt=0.01, p=0.001):
    change = shown - liked
    found = Difference(100, shown, liked, change, change - doubt, change + doubt, p=p)
    return Gap("Outside", "outside", liked, shown, 0.3, found)


def bubble(tastes, hits):
    return Bubble("<b>Mine", 10, {"regions": tastes, "long_tail": hits}, 0.5, [])


@pytest.mark.parametrize(
    ("tastes", "hits", "words"),
    [
        (gap(0.4, 0.1), gap(0.6, 0.1), "keep people in a bubble"),
        (gap(0.3, 0.2), gap(0.6, 0.1), "keep people in a mild bubble"),
        (gap(0.3, 0.28), gap(0.6, 0.1), "No bubble of taste, but"),
        (gap(0.3, 0.28), gap(0.2, 0.3), "make no bubble"),
        (gap(0.3, 0.2, doubt=0.2, p=0.4), gap(0.6, 0.1), "cannot tell"),
    ],
)
def test_the_headline_says_no_more_than_was_found(tastes, hits, words):
    assert words in headline(bubble(tastes, hits))


def test_every_yardstick_is_drawn_to_one_scale():
    html = bubble_view(bubble(gap(0.4, 0.1), gap(0.8, 0.2))).html
    lengths = [float(share) for share in re.findall(r"--share:([\d.]+)", html)]
    assert lengths == [0.5, 0.125, 0.375, 1, 0.25, 0.375]


def test_the_offer_counts_finds_in_a_hundred_lists_and_those_who_lose(engine):
    settings = engine.settings()
    found = verdict(engine, settings, names=WITHOUT_LIKES)
    accuracy = Effects(np.array([0, 2, 2, 1, np.nan]), np.ones(5))
    html = offer_view(settings, found, accuracy).html
    before, after = map(float, re.search(r"([\d.]+) → ([\d.]+)", html).groups())
    assert before == pytest.approx(100 * found.gain.baseline, abs=0.51)
    assert after == pytest.approx(100 * found.gain.value, abs=0.51)
    assert "<b>25%</b><p>of users get a less accurate list, while 50%" in html
    assert found.headline in html


def test_with_nothing_held_out_the_summaries_claim_no_accuracy(made):
    unsplit = made(backbones=("ease",), split=Split(kind="none"))
    settings = unsplit.settings()
    found = verdict(unsplit, settings, names=WITHOUT_LIKES)
    offer = offer_view(settings, found, effects(unsplit, settings, "ndcg")).html
    assert "Unknown" in offer
    assert "Inconclusive" in offer
    today = unsplit.panel.judge(settings.but(rule="base"))
    lists = {"Today": today, "The proposal": unsplit.panel.judge(settings)}
    rivals = rivals_view(lists, "breakouts").html
    assert "NDCG" not in rivals
    assert "nan" not in offer + rivals
