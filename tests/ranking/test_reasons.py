"""A reason names what decided the move: without it, the move does not happen."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from core.ranking import picking
from core.ranking.forecast import weights_of
from core.ranking.forecast.causes import cause_inputs
from core.ranking.forecast.inputs import INPUT_NAMES
from core.ranking.limits import Limits
from core.ranking.reasons import Reasons
from core.ranking.rules import RULES

PEOPLE = 12
CASES = [
    {"rule": "broaden"},
    {"rule": "broaden", "alpha": 1, "theta": 2, "beta": 3},
    {"rule": "blend", "alpha": 1, "theta": 2},
    {"rule": "shortlist", "gamma": 3},
    *({"rule": name} for name in ("fu-niu", "mmr", "reserved-slot", "hom-lin", "pcm")),
]


def explained(engine, people=PEOPLE, limits=None, **given):
    settings = engine.settings({"backbone": "svd", **given})
    rule = RULES[settings.rule]
    candidates = engine.cohort(np.arange(people)).candidates(settings)
    lists = rule.rank(candidates, settings.dials, limits=limits)
    return Reasons(rule, lists, engine.dataset.titles)


def ranked_without(reasons, causes):
    """The slow way: another rule, and a forecast with those weights at 0."""
    rule = reasons.rule
    candidates = reasons.candidates
    if rule.uses_forecast:
        inputs = [name for cause in causes for name in cause_inputs(timed=True).get(cause, ())]
        weights = weights_of(candidates) * ~np.isin(INPUT_NAMES, inputs)
        candidates = replace(candidates, forecast_weights=lambda: weights)
    rule = replace(rule, signals=tuple(s for s in rule.signals if s.name not in causes))
    if {"variety", "reserved slot"} & set(causes):
        rule = replace(rule, picker=picking.SHORTLIST)
    if {"diversity", "cap"} & set(causes):
        rule = replace(rule, picker=picking.HIGHEST)
    return rule.rank(candidates, reasons.lists.terms.dials).positions


def is_undone(reason, positions):
    if reason.position not in positions:
        return reason.kind in ("entered", "rose")
    rank = positions.tolist().index(reason.position) + 1
    undone = {"rose": rank >= reason.was, "fell": rank <= reason.was, "dropped": True}
    return undone.get(reason.kind, False)


@pytest.mark.parametrize("given", CASES, ids=str)
def test_without_the_named_causes_the_move_does_not_happen(engine, given):
    reasons = explained(engine, **given)
    remade = {}

    def undone_without(causes, person, reason):
        if causes not in remade:
            remade[causes] = ranked_without(reasons, causes)
        return is_undone(reason, remade[causes][person])

    named = Counter()
    for person in range(PEOPLE):
        for reason in reasons.listed(person) + reasons.dropped(person):
            if reason.kind in ("entered", "dropped"):
                named[bool(reason.causes)] += 1
            if reason.causes:
                each = all(undone_without((cause,), person, reason) for cause in reason.causes)
                assert each or undone_without(reason.causes, person, reason), reason
    assert named[True] > 2 * named[False]


def test_a_fall_is_put_down_to_a_bonus_only_if_others_had_more_of_it(engine):
    reasons = explained(engine, rule="blend", alpha=1, theta=2)
    terms = reasons.lists.terms
    bonuses = {s.name: values for s, values in zip(terms.signals, terms.bonuses, strict=True)}
    falls = [(p, r) for p in range(PEOPLE) for r in reasons.listed(p) if r.kind == "fell"]
    assert falls
    for person, reason in falls:
        listed = reasons.lists.positions[person]
        above = listed[: listed.tolist().index(reason.position)]
        for cause in reason.causes:
            assert bonuses[cause][above].max() > bonuses[cause][reason.position]


def test_the_facts_in_a_sentence_are_true(engine):
    reasons = explained(engine, people=40, beta=2)
    dataset = engine.dataset
    checked = Counter()
    for person in range(40):
        history = dataset.train.take(np.array([person]))
        ratings = dict(zip(dataset.titles(history.items), history.ratings, strict=True))
        labels = Counter(name for item in history.items for name in dataset.labels_of(item))
        found = reasons.listed(person)
        assert max(Counter(reason.why for reason in found).values()) < 10
        for reason in found + reasons.dropped(person):
            rated = r"like (Title \d+), which they rated (?:only )?(\d(?:\.5)?)"
            for title, rating in re.findall(rated, reason.why):
                assert ratings[title] == float(rating)
                checked["rating"] += 1
            for label in re.findall(r"their first “(.*?)”", reason.why):
                assert label in dataset.labels_of(reasons.candidates.items[reason.position])
                assert labels[label] == 0
                checked["first"] += 1
            for label, met in re.findall(r"“([^”]*)” is \w+ for them \((\d+) of", reason.why):
                assert labels[label] == int(met)
                checked["count"] += 1
    assert len(checked) == 3


def test_a_batch_gives_the_reasons_of_each_person_alone(engine):
    settings = engine.settings({"backbone": "svd"})
    alone = Reasons(RULES["broaden"], engine.user(5).lists(settings), engine.dataset.titles)
    in_batch = explained(engine).listed(5)
    assert [r.sentence for r in in_batch] == [r.sentence for r in alone.listed()]


def test_a_control_claims_no_cause(engine):
    assert {reason.why for reason in explained(engine, rule="placebo").listed()} == {"by chance"}


def test_moves_are_counted_from_the_backbones_list_under_the_same_business_rules(engine):
    items = explained(engine).candidates.items
    blocked = np.arange(len(engine.dataset.items)) == items[0]
    no_caps = np.zeros((0, len(blocked)), np.int32)
    limits = Limits(blocked, no_caps, np.zeros(0, np.int64), keep_top=1)

    unchanged = explained(engine, limits=limits, rule="base")
    assert {reason.kind for reason in unchanged.listed()} == {"stayed"}
    assert not unchanged.dropped()
    first = explained(engine, limits=limits).listed()[0]
    assert (first.position, first.sentence) == (1, "Stays: a business rule keeps it in place.")
