"""The presets, against naive versions of their numbers."""

import numpy as np
import pandas as pd
import pytest

from core.closures import CLOSURES
from core.engine import Engine
from core.errors import WundtError
from core.evidence.papers import PAPERS
from core.evidence.papers.experiment import Experiment
from core.evidence.papers.rated_metrics import BIAS_PENALTY
from core.figures.evidence.papers import exhibit_view
from core.pipeline.stages import StageId


def built(engine, paper, embedder, backbones, search_minutes=0):
    experiment = Experiment(engine, PAPERS[paper], embedder, backbones, search_minutes)
    experiment.engine.ensure_built(experiment.stages())
    return experiment


def exhibit_of(table, number):
    return table[table["exhibit"].str.startswith(number)]


@pytest.mark.parametrize("name", PAPERS)
def test_a_preset_names_its_own_rule(name):
    assert PAPERS[name].published["rule"] == name


def test_fu_and_nius_tables_come_with_their_controls(store, wundt, tmp_path):
    before = store.manifest()
    printed = wundt(
        "paper", "planted", "fu-niu", tmp_path / "out.csv", "--backbones", "popular,ease"
    )
    table = pd.read_csv(tmp_path / "out.csv")
    numbers = [exhibit.split(":")[0] for exhibit in table["exhibit"].unique()]
    assert numbers == [*(f"Table {n}" for n in range(4, 10)), "Table 3", "Figure 7", "Figure 8"]
    recall = exhibit_of(table, "Table 4").pivot(index="series", columns="column", values="value")
    assert list(recall.columns) == [f"K = {k}" for k in (10, 20, 30, 40, 50)]
    assert {"EASE", "EASE+Cur", "EASE placebo", "EASE shuffle"} < set(recall.index)
    assert recall.loc["EASE"].is_monotonic_increasing
    assert (recall.loc["EASE"] > recall.loc["EASE shuffle"]).all()
    for _, rows in table[table["p"].notna()].groupby("exhibit"):
        shown = exhibit_of(table, rows["exhibit"].iloc[0])["series"]
        assert rows["against"].isin(shown).all()
    assert all(words in printed for words in ("a random 20%", "λ = 0.1", "untouched"))
    assert store.manifest() == before


def test_fu_and_nius_illustrations(store):
    experiment = built(Engine(store), "fu-niu", "", ["popular"])
    results = experiment.results()
    table = results.export().to_pandas()
    dataset = experiment.engine.dataset
    surprise = experiment.engine.curiosity.surprise

    # Table 3 is eq. 3-5, from the labels that it names.
    examples = exhibit_of(table, "Table 3").pivot(index="series", columns="column", values="value")
    assert examples.shape == (3, 3)
    assert examples["Objective surprise"].max() == surprise.highest
    for row, values in examples.iterrows():
        pair = row.rsplit(": ", 1)[1].split(" with ")
        for heading, value in values.drop("Objective surprise").items():
            history = dataset.train.row(dataset.user_index(heading.split()[1]))
            met = sum(label in dataset.labels_of(item) for item in history for label in pair)
            assert value == pytest.approx(values["Objective surprise"] * np.exp(-0.1 * met / 2))

    objective = exhibit_of(table, "Figure 7").query("series == 'Objective'")["value"]
    of_items = pd.Series(surprise.values[np.unique(dataset.train.items)]).dropna()
    counts, _ = np.histogram(of_items, len(objective), (0, surprise.highest))
    assert objective.tolist() == pytest.approx(counts / len(of_items))

    traces = exhibit_view(results, list(results.exhibits)[-1]).figure["data"]
    assert [trace["type"] for trace in traces] == ["bar", "scatter"] * 5
    assert [np.mean(bars["y"]) for bars in traces[::2]] == pytest.approx([1] * 5)


def naive_row(engine, alpha):
    """Li & Tuzhilin's metrics for SVD, a user at a time."""
    dataset = engine.dataset
    train = dataset.train
    vectors = engine.vectors("hine").astype(float)
    rows = pd.DataFrame(
        {
            "user": dataset.test.owners,
            "item": dataset.test.items,
            "rating": dataset.test.ratings,
            "estimate": engine.panel.score_table("svd").held_out.astype(float),
        }
    )
    for user, own in rows.groupby("user"):
        if train.lengths[user] >= 5:
            d = CLOSURES["tight-sphere"].distance(vectors[train.row(user)], vectors[own["item"]])
            rows.loc[own.index, "estimate"] += alpha * np.maximum(d, 0)

    design = np.hstack([np.eye(len(train))[train.owners], np.eye(len(dataset.items))[train.items]])
    normal = design.T @ design + BIAS_PENALTY * np.eye(design.shape[1])
    biases = np.linalg.solve(normal, design.T @ (train.ratings - train.ratings.mean()))
    chart = np.argsort(-biases[len(train) :])

    per_user = []
    for user, own in rows.groupby("user"):
        listed = own.nlargest(5, "estimate")
        recommended = listed[listed["estimate"] >= 3.5]
        primitive = [item for item in chart if item not in train.row(user)][:5]
        useful = listed["estimate"] > rows["estimate"].mean()
        values = {"Serendipity": (useful & ~listed["item"].isin(primitive)).mean()}
        if liked := (own["rating"] >= 4).sum():
            values["Precision"] = (recommended["rating"] >= 4).mean()
            values["Recall"] = (recommended["rating"] >= 4).sum() / liked
        per_user.append(values)
    errors = rows["estimate"].clip(*dataset.facts.rating_range) - rows["rating"]
    overall = {"RMSE": (errors**2).mean() ** 0.5, "MAE": errors.abs().mean()}
    return overall | pd.DataFrame(per_user).mean().to_dict()


def test_li_and_tuzhilins_filters_settings_and_exhibits(made):
    experiment = built(made(embedders=("hine",)), "li-tuzhilin", "hine", ["svd", "spr"])
    results = experiment.results()
    dataset = experiment.engine.dataset
    assert pd.Series([*dataset.train.items, *dataset.test.items]).value_counts().min() >= 5
    assert "held-out items only, cut at K = 5" in results.conditions
    assert "of SVD's candidates are inside the tight sphere" in results.conditions

    baselines, alone, shapes, curve = results.exhibits
    against = [
        {row["Model"]: row["Tested against"] for row in results.wide(exhibit)}
        for exhibit in (baselines, alone, shapes)
    ]
    rivals = ["SVD+LC", "SPR", "HOM-LIN on SVD", "DPP on SVD", "Shuffle on SVD"]
    assert against[0] == {"SVD": ""} | dict.fromkeys(rivals, "SVD")
    assert against[1] == {"SVD": "", "SVD+LC": "SVD", "SVD placebo": "SVD"}
    assert against[2]["SVD+LHS"] == "SVD, tight sphere"
    assert "SVD, tight sphere" in against[2]
    assert [row["RMSE"] for row in results.wide(baselines)[2:]] == ["–"] * 4

    table = exhibit_of(results.export().to_pandas(), "Tables 7-9").set_index(["series", "column"])
    for series, alpha in (("SVD", 0), ("SVD+LC", 0.03)):
        expected = naive_row(experiment.engine, alpha)
        assert table["value"][series][list(expected)].to_dict() == pytest.approx(expected)
    change = table["value"]["SVD+LC", "RMSE"] - table["value"]["SVD", "RMSE"]
    assert change != 0
    assert table["change"]["SVD+LC", "RMSE"] == pytest.approx(change)

    unexpectedness = [
        cell.value for cell in results.exhibits[curve] if cell.series.title == "Unexpectedness"
    ]
    assert unexpectedness == sorted(unexpectedness)
    assert all(exhibit_view(results, exhibit).takeaway for exhibit in results.exhibits)


def test_a_preset_tunes_on_its_own_split(store):
    plain = Experiment(Engine(store), PAPERS["fu-niu"], "", ["ease"])
    tuned = built(Engine(store), "fu-niu", "", ["ease"], search_minutes=0.001)
    assert tuned.engine.is_built(StageId("search", "ease"))
    assert not plain.built_backbones()
    assert "Bayesian search for 0.001 min" in tuned.results().conditions
    for minutes in (-1, np.inf, np.nan):
        with pytest.raises(WundtError, match="minutes to search"):
            Experiment(Engine(store), PAPERS["fu-niu"], "", ["ease"], minutes)


def test_a_preset_says_why_it_cannot_run(made):
    engine = made(without=["rating"])
    with pytest.raises(WundtError, match="need an embedder"):
        Experiment(engine, PAPERS["li-tuzhilin"], "")
    with pytest.raises(WundtError, match="SVD predicts ratings"):
        built(engine, "fu-niu", "", ["svd"]).results()
