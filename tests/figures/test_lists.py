"""Bars, legend and reasons follow the terms of whichever rule made the list."""

import re
from html import unescape

import numpy as np
import pytest

from core.figures.lists import ListPicture
from core.ranking.rules import RULES


def drawn(engine, **given):
    """User u4's lists, and the HTML of their moves."""
    person = engine.user(engine.dataset.user_index("u4"))
    settings = engine.settings({"backbone": "svd", **given})
    return person.lists(settings), ListPicture(person, settings).moves(settings).html


def reasons(html):
    return [unescape(reason) for reason in re.findall(r'w-reason" title="([^"]*)"', html)]


@pytest.mark.parametrize(
    "rule", [name for name, rule in RULES.items() if rule.signals and not rule.always_placebo]
)
def test_the_figures_under_each_bar_add_up_to_the_items_total(engine, rule):
    lists, html = drawn(engine, rule=rule)
    written = re.findall(r'<div class="w-bar">.*?</div>([^<]*)</div>', html)
    totals = [sum(map(float, terms.replace("−", "-").split())) for terms in written]
    assert totals == pytest.approx(lists.terms.total[lists.positions[0]], abs=0.021)

    legend = re.findall(r"</i> ([^<]*)</span>", html)
    assert legend == [RULES[rule].base.name, *(signal.name for signal in RULES[rule].signals)]


def test_the_largest_bonus_gives_the_reason(engine):
    lists, html = drawn(engine, rule="shortlist", alpha=0.01, theta=0, gamma=50)
    assert not engine.catalogue.head[lists.items[0]].any()
    assert ["not one of the hits" in reason for reason in reasons(html)] == [True] * 10


def test_a_bonus_is_never_given_as_the_cause_of_a_fall(engine):
    n_cases = 0
    for alpha in (0.25, 0.5, 1, 2):
        lists, html = drawn(engine, rule="blend", alpha=alpha)
        fell = lists.positions[0] < np.arange(10)
        favoured = np.max(lists.terms.bonuses, axis=0)[lists.positions[0]] > 0
        assert [", although " in reason for reason in reasons(html)] == list(fell & favoured)
        n_cases += np.count_nonzero(fell & favoured)
    assert n_cases


def test_a_signal_that_only_subtracts_can_be_the_reason(engine):
    lists, html = drawn(engine, rule="hom-lin", tradeoff=1)
    assert (lists.terms.bonuses[0] <= 0).all()
    assert "about as far from their history" in reasons(html)[0]


def test_a_placebo_claims_no_reason(engine):
    _, html = drawn(engine, rule="placebo")
    assert [reason.endswith("under Placebo.") for reason in reasons(html)] == [True] * 10
    assert "w-bar" not in html
