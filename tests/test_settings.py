import pytest

from core.errors import WundtError
from core.ranking.rules import RULES


def test_a_setting_holds_only_the_dials_of_its_rule(engine):
    plain = engine.settings({"rule": "pcm", "tradeoff": 0.3})
    assert engine.settings({"rule": "pcm", "tradeoff": 0.3, "alpha": 1.5, "theta": 2}) == plain
    assert list(plain.dials) == ["decay", "tradeoff", "k"]


def test_a_dial_keeps_its_value_while_another_rule_is_tried(engine):
    choices = engine.choices({"rule": "blend", "alpha": "2", "k": "5"})
    for rule in RULES:
        assert choices.but(rule=rule).but(rule="blend").settings == choices.settings
    assert choices.for_rule("shortlist").dials["alpha"] == 2
    assert choices.for_rule("mmr").k == 5


def test_alpha_does_not_carry_over_to_a_rule_with_another_scale(engine):
    blend = engine.choices({"rule": "blend", "alpha": 2})
    assert blend.for_rule("li-tuzhilin").document()["alpha"] == 0.03
    published = engine.choices({"rule": "li-tuzhilin", "alpha": 0.1})
    assert published.settings.document()["alpha"] == 0.1
    assert published.for_rule("blend").document()["alpha"] == 0.25


@pytest.mark.parametrize("first", RULES)
@pytest.mark.parametrize("second", ["blend", "li-tuzhilin", "mmr"])
def test_choices_survive_an_address(engine, first, second):
    choices = engine.choices({"rule": first, "alpha": 2, "lambda": 0.05}).but(rule=second)
    again = engine.choices({"rule": second, **choices.dial_parameters()})
    for rule in RULES:
        assert again.for_rule(rule) == choices.for_rule(rule)


@pytest.mark.parametrize("rule", RULES)
def test_a_setting_is_read_back_from_its_document(engine, rule):
    settings = engine.settings({"rule": rule, "alpha": 0.6, "tradeoff": 0.9, "decay": 0.02})
    assert engine.settings(settings.document()) == settings


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"alpha": "nan"}, "'nan' will not do for alpha: it takes a number from 0 to 100"),
        ({"lambda": -1}, "-1 will not do for lambda"),
        ({"k": 2.5}, "a whole number from 1 to 1,000"),
        ({"tradeoff": "much"}, "from 0 to 1"),
        ({"protocol": "rated"}, "no dial called 'protocol'"),
        ({"rule": "best"}, "no rule called 'best'"),
    ],
)
def test_a_bad_value_is_named(engine, given, cause):
    with pytest.raises(WundtError, match=cause):
        engine.settings(given)
