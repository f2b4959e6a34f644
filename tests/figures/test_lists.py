"""Bars, legend and reasons follow the terms of whichever rule made the list."""

import re
from html import unescape

import pytest

from core.figures.lists import ListPicture
from core.ranking.reasons import Reasons
from core.ranking.rules import RULES


def drawn(engine, **given):
    """User u4's lists, and the HTML of their moves."""
    person = engine.user(engine.dataset.user_index("u4"))
    settings = engine.settings({"backbone": "svd", **given})
    return person.lists(settings), ListPicture(person, settings).moves(settings).html


@pytest.mark.parametrize(
    "rule", [name for name, rule in RULES.items() if rule.signals and not rule.always_placebo]
)
def test_the_figures_of_each_bar_add_up_to_the_items_total(engine, rule):
    lists, html = drawn(engine, rule=rule)
    written = re.findall(r'<div class="w-bar" title="([^"]*)"', html)
    numbers = [re.findall(r"[+-][\d.]+", terms.replace("−", "-")) for terms in written]
    totals = [sum(map(float, terms)) for terms in numbers]
    assert totals == pytest.approx(lists.terms.total[lists.positions[0]], abs=0.026)

    legend = re.findall(r"</i> ([^<]*)</span>", html)
    base = [RULES[rule].base.name] if lists.terms.base.any() else []
    assert legend == [*base, *(signal.name for signal in RULES[rule].signals)]


def test_the_page_gives_the_reasons_of_ranking_also_for_what_dropped_out(engine):
    lists, html = drawn(engine, beta=3)
    reasons = Reasons(RULES["broaden"], lists, engine.dataset.titles)
    assert reasons.dropped()
    shown = [unescape(text) for text in re.findall(r'w-reason" title="([^"]*)"', html)]
    assert shown == [reason.sentence for reason in reasons.dropped() + reasons.listed()]

    candidates = lists.candidates
    is_new = lists.gather(candidates.away_by_region | candidates.away_by_label)
    assert html.count(">new to them<") == is_new.sum() > 0


def test_a_placebo_has_no_bars(engine):
    assert "w-bar" not in drawn(engine, rule="placebo")[1]
