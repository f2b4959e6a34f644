from dataclasses import replace

import numpy as np
import pytest

from core.errors import WundtError
from core.evidence.bubble import StuckUser, diagnose
from core.evidence.goals import Aim
from core.evidence.groups import effects
from core.evidence.parts import change_of, change_words
from core.evidence.significance import Difference, NonInferiority
from core.evidence.verdict import verdict
from core.figures.evidence.stakes import cost_view
from core.ranking.rules import RULES
from core.report.examples import examples
from core.report.story import Story


def share_missing(engine, settings, other):
    lists, others = (engine.panel.lists(each).items for each in (settings, other))
    missing = [set(own) - set(theirs) for own, theirs in zip(lists, others, strict=True)]
    return sum(map(len, missing)) / lists.size


def test_a_part_decides_the_items_that_go_when_its_dial_is_at_zero(engine):
    settings = engine.settings({"rule": "shortlist", "alpha": 1, "theta": 2, "gamma": 0})
    change = change_of(engine, settings)
    assert {part.name: part.decides for part in change.parts} == {
        "unexpectedness": pytest.approx(share_missing(engine, settings, settings.but(alpha=0))),
        "stretch": pytest.approx(share_missing(engine, settings, settings.but(theta=0))),
    }
    assert change.replaced == pytest.approx(
        share_missing(engine, settings, settings.but(rule="base"))
    )


@pytest.mark.parametrize(
    ("given", "words", "pictures"),
    [
        ({"rule": "blend", "alpha": 0, "theta": 3}, "within their comfort.", ["curve"]),
        ({"rule": "blend", "alpha": 3, "theta": 0}, "unlike all that they have chosen.", ["map"]),
        ({"rule": "mmr", "tradeoff": 0.7}, "favouring items unlike the rest of the list.", []),
        ({"rule": "blend", "alpha": 0, "theta": 0}, "Nothing changes", []),
        ({"rule": "placebo"}, "This is a control", []),
    ],
)
def test_words_and_pictures_follow_from_what_decides_the_lists(engine, given, words, pictures):
    settings = engine.settings(given)
    assert words in change_words(engine, settings)
    assert list(Story(engine, settings, Aim()).pictures(3, "User")) == pictures


def test_every_rule_is_told_in_words_of_its_own(engine):
    named = [each for rule in RULES.values() for each in (*rule.signals, rule.picker.cause) if each]
    assert [each.name for each in named if not each.favours] == []
    settings = engine.settings({"rule": "mmr", "keep_top": 2})
    assert "top 2 kept" in Story(engine, settings, Aim()).change().lead


def test_the_usual_examples_show_the_problem_and_the_cost_at_their_worst(engine, monkeypatch):
    settings = engine.settings({"rule": "shuffle"})
    bubble = diagnose(engine, settings)
    changes = effects(engine, settings, "ndcg").changes
    loser = int(engine.panel.users[np.nanargmin(changes)])
    typical = engine.examples(engine.settings())["typical"]
    stuck = min({0, 1, 2} - {loser, typical})
    planted = replace(bubble, most_stuck=[StuckUser(stuck, 9, 0.9, 0, 0.5)])
    monkeypatch.setattr("core.report.examples.diagnose", lambda *_: planted)
    assert [each.user_index for each in examples(engine, settings)] == [stuck, typical, loser]

    other = min({0, 1, 2, 3} - {stuck, typical, loser})
    chosen = examples(engine, settings, [other, stuck, other])
    assert [each.role for each in chosen] == ["a chosen example", "the most stuck user"]
    with pytest.raises(WundtError, match="at most 8"):
        examples(engine, settings, range(9))


@pytest.mark.parametrize(
    ("relative", "bar", "budget"),
    [((-0.01, -0.03, 0.01), [-0.03, -0.01, 0.01], -0.02), ((np.nan,) * 3, [-6, -2, 2], -4)],
)
def test_the_cost_and_the_budget_fill_an_axis_of_their_own(engine, relative, bar, budget):
    cost = Difference(50, 198, 200, -2, -6, 2, *relative)
    accuracy = NonInferiority("cannot tell", 0.02, cost)
    view = cost_view(replace(verdict(engine, engine.settings()), accuracy=accuracy))
    layout = view.figure["layout"]
    left, right = layout["xaxis"]["range"]
    assert view.figure["data"][0]["x"] == bar
    assert [each["x0"] for each in layout["shapes"] if "dash" in each["line"]] == [budget]
    assert left < bar[0] and bar[2] < right and right - left < 1.5 * (bar[2] - bar[0])
    assert "cannot tell whether any loss is within the 2% allowed" in view.takeaway
