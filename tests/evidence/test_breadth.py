import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from core.data.split import Split
from core.evaluation.metrics import METRICS
from core.evidence.bubble import Gap, diagnose
from core.evidence.credit import credit, inputs_words
from core.evidence.exposure import exposure_change, popularity_deciles
from core.evidence.significance import Difference, paired
from core.figures.evidence.bubble import bubble_view
from core.figures.evidence.credit import bonuses_view, inputs_view, steps_view
from core.figures.evidence.exposure import deciles_view, labels_view, movers_view


def test_the_bubble_equals_a_loop_over_users(engine):
    settings = engine.settings()
    shares = []
    for user in range(len(engine.dataset.users)):
        person = engine.user(user)
        homes = person.candidates(settings).region_homes
        liked = person.held_out.items[person.held_out.ratings >= 4]
        lists = [person.lists(each).items[0] for each in (settings.but(rule="base"), settings)]
        if len(liked):
            shares.append(
                [homes.is_away[0, engine.regions.parts[own]].mean() for own in (liked, *lists)]
            )
    gap = diagnose(engine, settings).main
    assert [gap.liked, gap.shown, gap.proposed] == pytest.approx(np.mean(shares, axis=0))


@pytest.mark.parametrize(
    ("users", "shown", "finding"),
    [
        (500, 0.2, "bubble"),
        (500, 0.4, "none"),
        (50_000, 0.38, "none"),
        (500, 0.6, "none"),
        (4, 0.35, "cannot tell"),
    ],
)
def test_a_bubble_must_be_clear_and_noticeable(users, shown, finding):
    noise = np.resize([-0.2, 0.2], users)
    difference = paired(shown + noise, np.full(users, 0.4))
    assert Gap("", "", 0.4, shown, shown, difference).finding == finding


def test_the_command_names_users_who_like_more_than_they_are_shown(wundt, store):
    found = json.loads(wundt("diagnose", "planted", "--json"))
    assert list(found["gaps"]) == ["regions", "labels", "long_tail"]
    assert found["most_stuck"]
    assert all(user["liked"] > user["shown"] for user in found["most_stuck"])
    assert f"{found['gaps']['regions']['liked']:.0%} of what users" in wundt("diagnose", "planted")


def test_no_like_is_placed_by_vectors_that_may_have_seen_it(wundt, store, tmp_path):
    vectors = pd.DataFrame(np.random.default_rng(0).normal(size=(240, 4))).add_prefix("d")
    vectors.rename(index="i{}".format).to_csv(tmp_path / "own.csv", index_label="item")

    def gaps(trained_on):
        flags = ("--trained-on", trained_on, "--replace")
        wundt("import-vectors", "planted", tmp_path / "own.csv", *flags)
        return json.loads(wundt("diagnose", "planted", "--embedder", "own", "--json"))["gaps"]

    assert list(gaps("unknown")) == ["labels", "long_tail"]
    everyone = gaps("content")["regions"]["difference"]["users"]
    assert 0 < gaps("2017-08-08")["regions"]["difference"]["users"] < everyone


def test_the_bubble_names_no_longer_list_than_the_pool_allows(engine):
    assert "top 100." in diagnose(engine, engine.settings({"k": 500})).words()


def test_with_nothing_held_out_every_view_says_so(made):
    unsplit = made(backbones=("ease",), split=Split(kind="none"))
    settings = unsplit.settings()
    assert bubble_view(diagnose(unsplit, settings)).takeaway.startswith("Cannot tell")
    found = credit(unsplit, settings)
    assert steps_view(found.steps).takeaway.startswith("Nothing can be credited")
    assert inputs_view(found).figure is bonuses_view(found).figure is None


def test_credit_goes_to_the_input_that_was_planted(engine):
    """Popular knows nothing of the clusters that people like, and the vectors do."""
    settings = engine.settings({"backbone": "popular"})
    found = credit(engine, settings)
    alone = engine.panel.judge(settings.but(alpha=0, theta=0, gamma=0, beta=0))
    step = found.steps["Forecast alone"]["ndcg"]
    assert step.value == pytest.approx(METRICS["ndcg"].value(alone))
    assert step.relative > 0.3
    assert found.inputs["curve"].direction == 0
    assert (
        found.bonuses["β · breadth"]["ndcg"].value == found.steps["With the bonuses"]["ndcg"].value
    )


def test_the_sentence_on_inputs_follows_their_figures():
    clear = Difference(100, change=0.01, relative=0.12, p=0.001)
    unclear = Difference(100, change=0.02, relative=0.2, p=0.3)
    assert inputs_words({"recent": clear, "quality": unclear, "curve": unclear}) == (
        "What clearly earns accuracy: recency +12%. No gain can be shown for the curiosity curve."
    )
    assert "No gain" not in inputs_words({"curve": clear})


def test_exposure_counts_the_lists_that_hold_each_item(engine):
    settings = engine.settings({"gamma": 3})
    change = exposure_change(engine, settings)
    listed = Counter(engine.dataset.item_ids(engine.panel.lists(settings).items.ravel()))
    table = change.table().to_pandas().set_index("item")
    assert table.query("lists_after > 0")["lists_after"].to_dict() == listed
    for shift, column in (
        (change.by_label(), "main_label"),
        (change.by_decile(), "popularity_decile"),
    ):
        expected = table.groupby(column)["lists_after"].sum()
        found = dict(zip(shift.names, shift.after, strict=True))
        assert all(found[str(name)] == places for name, places in expected.items())
    assert table["title"].iloc[0] in movers_view(change).html
    assert "gains most" in labels_view(change).takeaway
    assert deciles_view(change).note.startswith(f"{len(listed)} different items")


def test_each_decile_holds_about_a_tenth_of_the_rows(engine):
    dataset = engine.dataset
    deciles = popularity_deciles(dataset)
    assert deciles[dataset.popularity.argmax()] == 0
    rows = np.bincount(deciles, dataset.popularity).cumsum() / len(dataset.train.items)
    assert (rows >= np.arange(1, 11) / 10 - 1e-9).all() and rows[4] < 0.7
