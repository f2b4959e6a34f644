import json

import pandas as pd
import pytest

from core.errors import WundtError
from core.evidence.papers import PAPERS
from core.evidence.papers.experiment import Experiment
from core.figures.evidence.papers import exhibit_view


def test_fu_and_nius_tables_come_with_their_controls(store, wundt, tmp_path):
    before = store.manifest()
    printed = wundt(
        "paper", "planted", "fu-niu", tmp_path / "out.csv", "--backbones", "popular,ease"
    )
    table = pd.read_csv(tmp_path / "out.csv")
    numbers = [exhibit.split(":")[0] for exhibit in table["exhibit"].unique()]
    assert numbers == [*(f"Table {n}" for n in range(4, 10)), "Figure 7", "Figure 8"]
    recall = table[table["exhibit"] == "Table 4: Recall@K"].pivot(
        index="series", columns="column", values="value"
    )
    assert list(recall.columns) == [f"K = {k}" for k in (10, 20, 30, 40, 50)]
    assert {"EASE", "EASE+Cur", "EASE placebo", "EASE shuffle"} < set(recall.index)
    assert recall.loc["EASE"].is_monotonic_increasing
    assert (recall.loc["EASE"] > recall.loc["EASE shuffle"]).all()
    assert table[table["exhibit"].str.startswith("Figure 7")].groupby("series")[
        "value"
    ].sum().tolist() == pytest.approx([1, 1])
    assert all(words in printed for words in ("a random 20%", "λ = 0.1", "untouched"))
    assert store.manifest() == before


def test_li_and_tuzhilins_filters_settings_and_exhibits(made):
    engine = made(embedders=("hine",))
    experiment = Experiment(engine, PAPERS["li-tuzhilin"], "hine", ["svd", "spr"])
    experiment.engine.ensure_built(experiment.stages())
    results, dataset = experiment.results(), experiment.engine.dataset
    assert pd.Series([*dataset.train.items, *dataset.test.items]).value_counts().min() >= 5
    assert "held-out items only, cut at K = 5" in results.conditions
    assert "of SVD's candidates are inside the sphere" in results.conditions
    baselines, alone, shapes, curve = results.exhibits
    models = [
        [row["Model"] for row in results.wide(exhibit)] for exhibit in (baselines, alone, shapes)
    ]
    assert models[0] == ["SVD+LC", "SPR", "HOM-LIN on SVD", "DPP on SVD", "Shuffle on SVD"]
    assert models[1:] == [["SVD", "SVD+LC", "SVD placebo"], ["SVD+LCH", "SVD+LHS", "SVD+LHC"]]
    assert (
        list(results.wide(baselines)[0].values())[1:4]
        == list(results.wide(shapes)[1].values())[1:4]
    )
    unexpectedness = [
        cell.value for cell in results.exhibits[curve] if cell.series.title == "Unexpectedness"
    ]
    assert unexpectedness == sorted(unexpectedness)
    assert all(exhibit_view(results, exhibit).takeaway for exhibit in results.exhibits)


def test_a_preset_says_why_it_cannot_run(made):
    engine = made(without=["rating"])
    with pytest.raises(WundtError, match="need an embedder"):
        Experiment(engine, PAPERS["li-tuzhilin"], "")
    experiment = Experiment(engine, PAPERS["fu-niu"], "", ["svd"])
    experiment.engine.ensure_built(experiment.stages())
    with pytest.raises(WundtError, match="SVD predicts ratings"):
        experiment.results()


def test_the_exported_setting_gives_the_same_list_back(store, wundt, tmp_path):
    flags = ("--rule", "shortlist", "--gamma", 2, "--k", 4)
    wundt("export", "planted", "settings", tmp_path / "chosen.json", *flags)
    chosen = json.loads((tmp_path / "chosen.json").read_text(encoding="utf-8"))
    dials = [
        f"--{name}={value}" for name, value in chosen.items() if name not in ("dataset", "summary")
    ]
    assert wundt("user", chosen["dataset"], "u1", "--json", *dials) == wundt(
        "user", "planted", "u1", "--json", *flags
    )


def test_refitted_lists_hold_nothing_that_the_user_has(store, wundt, tmp_path):
    def pairs(what, *flags):
        wundt("export", "planted", what, tmp_path / "out.csv", *flags)
        return set(pd.read_csv(tmp_path / "out.csv")[["user", "item"]].itertuples(index=False))

    refitted, held_out = pairs("lists", "--refit"), pairs("test")
    assert len(refitted) == 900
    assert not refitted & (pairs("train") | held_out)
    assert pairs("lists") & held_out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["settings", "out.csv"], "end its name with .json"),
        (["lists", "nowhere/out.csv"], "there is no folder"),
        (["train", "out.csv", "--refit"], "goes with lists"),
        (["lists", "out.csv", "--refit", "--backbone", "mine"], "cannot be trained again"),
    ],
)
def test_bad_exports_name_their_cause(imported, wundt, tmp_path, arguments, cause):
    imported("train")
    with pytest.raises(SystemExit, match=cause):
        wundt("export", "planted", arguments[0], tmp_path / arguments[1], *arguments[2:])
    assert not (tmp_path / arguments[1]).exists()


def test_a_paper_checks_its_destination_before_it_trains(store, wundt, tmp_path):
    before = set(store.folder.rglob("*"))
    with pytest.raises(SystemExit, match="there is no folder"):
        wundt(
            "paper", "planted", "fu-niu", tmp_path / "no" / "tables.csv", "--backbones", "popular"
        )
    assert set(store.folder.rglob("*")) == before
