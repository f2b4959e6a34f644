import json

import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

from core.errors import WundtError
from core.evidence.experiment.choices import MEASURES, own_choices
from core.evidence.experiment.outcome import Design, read_test
from core.evidence.experiment.plan import Assumptions, plan_test
from core.evidence.significance import independent, ratio_estimate
from core.figures.evidence.experiment import results_view
from core.ranking.partition import Homes


def test_the_plan_by_hand():
    # 7.849 · (0.05·0.95 + 0.055·0.945) / 0.005² = 31,231
    # 7.849 · 0.0475 · 1.9604 / 0.001² = 730,880
    plan = plan_test(Assumptions(base_rate=5, change=10, daily_users=10_000), budget=0.02)
    assert (plan.goal.users_per_arm, plan.goal.days) == (32_000, 7)
    assert (plan.guard.users_per_arm, plan.guard.days, plan.days) == (740_000, 148, 154)
    assert "Ruling out a loss" in plan.words()


def test_a_planned_test_gives_a_clear_answer_four_times_in_five():
    plan = plan_test(Assumptions(base_rate=30, change=10, daily_users=1), budget=0.05)
    rng = np.random.default_rng(0)

    def lowest(n, treated_rate, allowed):
        control, treated = rng.binomial(n, [[0.3], [treated_rate]], (2, 4000)) / n
        variance = treated * (1 - treated) + allowed**2 * control * (1 - control)
        return treated - allowed * control - 1.96 * np.sqrt(variance / n)

    assert 0.78 < np.mean(lowest(plan.goal.users_per_arm, 0.33, 1) > 0) < 0.85
    assert 0.78 < np.mean(lowest(plan.guard.users_per_arm, 0.3, 0.95) > 0) < 0.85


@pytest.mark.parametrize(
    ("flags", "cause"), [((60, 80), "cannot rise by 80%"), ((0, 5), "will not do for base_rate")]
)
def test_an_impossible_plan_is_refused(wundt, flags, cause):
    with pytest.raises(SystemExit, match=cause):
        wundt("plan-test", "--base-rate", flags[0], "--change", flags[1], "--daily-users", 10)


def test_means_are_compared_as_by_welch():
    rng = np.random.default_rng(0)
    first = rng.normal(1.3, 2, 40)
    second = rng.normal(1, 0.5, 25)
    found = independent(*(ratio_estimate(own, np.ones(len(own))) for own in (first, second)))
    welch = stats.ttest_ind(first, second, equal_var=False)
    assert (found.p, found.low, found.high) == pytest.approx(
        (welch.pvalue, *welch.confidence_interval())
    )


def simulated(engine, seed, lift=0.0, leaving=0.0):
    """A log and its arms. People differ in activity and in their wish to stray, and some idle."""
    rng = np.random.default_rng(seed)
    dataset = engine.dataset
    users = np.arange(len(dataset.users))
    treated = rng.permutation(users) % 2 == 1
    is_away = Homes.of(engine.regions, dataset.train).is_away[:, engine.regions.parts]
    rows = []
    for user in users:
        if rng.random() < 0.1 + leaving * treated[user]:
            continue
        straying = rng.uniform(0.1, 0.4) + lift * treated[user]
        away = is_away[user]
        chances = np.where(away, straying / away.sum(), (1 - straying) / (~away).sum())
        rows += [(user, item) for item in rng.choice(len(away), rng.integers(3, 25), p=chances)]
    people, items = np.array(rows).T
    log = pa.table({"user": dataset.user_ids(people), "item": dataset.item_ids(items)})
    arms = {"user": dataset.user_ids(users), "arm": np.where(treated, "new", "control")}
    return log, pa.table(arms)


def outcome_of(engine, log, arms, **design):
    return read_test(engine, engine.settings(), log, arms, Design(**design))


def test_a_planted_lift_is_found(engine):
    found = outcome_of(engine, *simulated(engine, 0, lift=0.3))
    away = found.results["away"]
    assert (
        away.difference.direction == 1 and away.difference.low < 0.3 < away.difference.high + 0.05
    )
    assert found.words().startswith("People's own choices broadened")
    assert away.offline.users == 90 and "Away from home +" in results_view(found).html


def test_equal_arms_differ_about_one_time_in_twenty(engine):
    log, arms = simulated(engine, 1)
    choices = own_choices(engine, log, arms["user"].combine_chunks())
    rng = np.random.default_rng(0)
    for name, measure in MEASURES.items():
        tops, bottoms = measure.ratio(choices)
        deals = (rng.permutation(90) < 45 for _ in range(1000))
        pairs = ([ratio_estimate(tops[own], bottoms[own]) for own in (d, ~d)] for d in deals)
        assert 0.015 < np.mean([independent(*pair).direction != 0 for pair in pairs]) < 0.08, name


def test_a_change_that_cannot_be_tested_is_not_called_small(engine):
    log = pa.table({"user": ["u0", "u1"], "item": ["i0", "i0"]})
    arms = pa.table({"user": ["u0", "u1", "u2", "u3"], "arm": ["control", "new"] * 2})
    found = outcome_of(engine, log, arms)
    assert found.words().startswith("This log cannot tell")
    assert "50.0% (0.0% to 100.0%)" in [row["Control"] for row in found.rows()]


def test_users_who_did_nothing_count(engine):
    found = outcome_of(engine, *simulated(engine, 2, leaving=0.6))
    assert found.treatment.idle_users > 25 > found.control.idle_users
    assert found.results["active"].treatment.value == 1 - found.treatment.idle_users / 45
    assert found.activity.answer == "over budget" and "fell by more than 2%" in found.words()


def test_uneven_arms_are_not_trusted_unless_planned(engine):
    log, arms = simulated(engine, 3)
    arms = arms.set_column(1, "arm", [["control"] * 72 + ["new"] * 18])
    found = outcome_of(engine, log, arms)
    assert found.sizes_p == pytest.approx(stats.binomtest(18, 90).pvalue)
    assert found.words().startswith("Do not trust")
    assert outcome_of(engine, log, arms, treated_share=0.2).arms_match


def test_home_is_where_people_were_before_the_log_begins(engine):
    dataset = engine.dataset
    user = dataset.user_index("u5")
    rows = dataset.train.take(np.array([user]))
    log = pa.table(
        {
            "user": ["u5", "u5", "new", "nobody"],
            "item": ["i1", "i1", "novel", "i1"],
            "timestamp": [rows.times[4]] * 4,
        }
    )
    choices = own_choices(engine, log, pa.array(["new", "u5", "u6"]))
    assert choices.before.row(1).tolist() == rows.items[:4].tolist()
    assert (choices.before.lengths[0], choices.unassigned_rows) == (0, 1)
    assert choices.per_person().tolist() == [1, 1, 0]
    assert MEASURES["away"].ratio(choices)[1].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("names", "design", "cause"),
    [
        ("xy", {}, "Say which arm is the control"),
        ("abc", {}, "Say which arm is the treatment"),
        ("ab", {"control": "z"}, "No arm is called 'z'"),
    ],
)
def test_the_arms_are_never_guessed(engine, names, design, cause):
    log, arms = simulated(engine, 4)
    arms = arms.set_column(1, "arm", [np.resize(list(names), 90)])
    with pytest.raises(WundtError, match=cause):
        outcome_of(engine, log, arms, **design)


def test_the_command_reads_files_as_people_save_them(engine, store, wundt, tmp_path):
    log, arms = simulated(engine, 5, lift=0.3)
    log.to_pandas().to_csv(tmp_path / "log.csv", index=False)
    table = arms.to_pandas().set_axis(["User ID", "Variant"], axis=1)
    table["Variant"] = (table["Variant"] == "new").astype(int)
    table.to_csv(tmp_path / "arms.csv", sep=";", index=False)
    command = ("read-test", "planted", tmp_path / "log.csv", tmp_path / "arms.csv")
    found = json.loads(wundt(*command, "--json"))
    assert found["summary"] == outcome_of(engine, log, arms).words()
    assert "Control “0”: 45 users" in wundt(*command)

    table.assign(Plan=np.resize(["free", "paid", "trial"], 90)).to_csv(command[3], index=False)
    with pytest.raises(SystemExit, match="--users-role Variant=segment"):
        wundt(*command)
    assert found["summary"] in wundt(*command, "--users-role", "Variant=segment")

    command[3].write_text("user,arm\nu1,a\nu2,b\nu1,b\n")
    with pytest.raises(SystemExit, match="more than one arm: 1, such as 'u1'"):
        wundt(*command)
