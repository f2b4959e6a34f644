import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from core.evidence.checks import band_appeal, calibration, checks, full_bands, stability
from core.evidence.groups import Effects, effects, grouping, groupings
from core.figures.evidence.people import groups_view

EVERYONE = np.ones(90, bool)


def test_groups_add_up_to_the_whole(engine):
    settings = engine.settings()
    found = effects(engine, settings, "ndcg")
    counted = ~np.isnan(found.changes)
    assert list(groupings(engine)) == ["history", "curiosity", "users.plan"]
    for by in groupings(engine):
        groups = found.by(grouping(engine, settings, by, counted)).values()
        assert sum(each.users for each in groups) == sum(found.counts()) == counted.sum()
        assert sum(each.users * each.change for each in groups) == pytest.approx(
            np.nansum(found.changes)
        )


def test_an_effect_planted_in_one_segment_is_found_there(engine):
    paid = np.array(engine.dataset.users["plan"].to_pylist()) == "paid"
    groups = Effects(1.0 + paid, np.ones(90)).by(
        grouping(engine, engine.settings(), "users.plan", EVERYONE)
    )
    assert {name: each.direction for name, each in groups.items()} == {"free": 0, "paid": 1}


def test_quartiles_are_named_by_their_ends(engine):
    lengths, found = (
        engine.panel.histories.lengths,
        grouping(engine, engine.settings(), "history", EVERYONE),
    )
    assert found.names == [
        f"{lengths[found.codes == c].min()} to {lengths[found.codes == c].max()} items"
        for c in range(4)
    ]
    alike = grouping(engine, engine.settings(), "history", lengths == lengths[0])
    assert alike.names == [f"{lengths[0]} items"]


def test_many_segments_are_pooled_and_their_names_stay_text(engine, twin):
    cities = ["<b>x</b>"] * 40 + [None] * 20 + [f"city {n}" for n in range(30)]
    other = twin(users=engine.dataset.users.append_column("city", pa.array(cities)))
    found = grouping(other, other.settings(), "users.city", EVERYONE)
    assert (found.names[:2], found.names[-1]) == (["<b>x</b>", "(unknown)"], "(25 others)")
    assert np.bincount(found.codes).tolist() == [40, 20, 1, 1, 1, 1, 1, 25]
    view = groups_view(Effects(np.arange(90.0), np.ones(90)).by(found), "ndcg")
    assert "<b>x" not in json.dumps(view.figure)


def test_numeric_segments_are_written_out_and_in_order(engine, twin):
    users = engine.dataset.users.append_column("code", pa.array([2349230.0, 9.5, 1990.0] * 30))
    users = users.append_column("age", pa.array([None] * 10 + list(range(80, 0, -1))))
    other = twin(users=users)
    codes = grouping(other, other.settings(), "users.code", EVERYONE)
    assert codes.names[:3] == ["9.5", "1990", "2,349,230"]
    ages = grouping(other, other.settings(), "users.age", EVERYONE)
    assert ages.names == ["1 to 20", "21 to 40", "41 to 60", "61 to 80", "(unknown)"]
    assert np.bincount(ages.codes).tolist() == [20, 20, 20, 20, 10]


def test_calibration_averages_within_each_user_first(engine):
    settings, rows = engine.settings(), engine.panel.held_out
    curves, x = engine.panel.curves(settings), engine.panel.held_out_stimuli(settings)
    figures = calibration(engine, settings).figures
    assert figures["below"] == pytest.approx(
        np.mean([np.mean(x[rows.owners == u] < curves.lower[u]) for u in range(90)])
    )
    assert sum(figures.values()) == pytest.approx(1)


def test_the_published_familiarity_is_told_to_be_off(engine):
    assert (
        calibration(engine, engine.settings({"familiarity": "then", "lambda": 0.1})).answer == "no"
    )
    assert [full_bands(engine, engine.settings({"k": k})).answer for k in (1, 90)] == ["yes", "no"]


@pytest.mark.parametrize(("inside", "answer"), [(True, "yes"), (False, "no")])
def test_a_planted_taste_for_the_band_is_found(engine, twin, inside, answer):
    settings, test = engine.settings(), engine.dataset.test
    curves, x = engine.panel.curves(settings), engine.panel.held_out_stimuli(settings)
    in_band = (curves.middle[test.owners] < x) & (x < curves.upper[test.owners])
    other = twin(test=replace(test, ratings=np.where(in_band == inside, 5.0, 1.0)))
    assert band_appeal(other, settings).answer == answer


def test_the_zone_is_stable_only_as_far_as_resampling_keeps_the_labels(engine, monkeypatch):
    found = []
    for share in (0, 0.05, 0.6):
        monkeypatch.setattr("core.curiosity.resampling.LEFT_OUT", share)
        found.append(stability(engine, engine.settings()))
    none, few, most = (check.figures["correlation"] for check in found)
    assert none == pytest.approx(1) and none > few > most
    assert (found[0].answer, found[2].answer) == ("yes", "no")


def test_only_the_checks_that_the_data_allows_are_made(store, made, wundt):
    names = [check["name"] for check in json.loads(wundt("check", "planted", "--json"))["checks"]]
    assert names == [
        "calibration_today",
        "calibration_then",
        "bells",
        "bands",
        "appeal",
        "stability",
        "popularity",
    ]
    timeless = made(without=["timestamp"])
    assert [check.name for check in checks(timeless, timeless.settings())] == [
        names[0],
        *names[2:6],
    ]
