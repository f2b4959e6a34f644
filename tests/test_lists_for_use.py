"""Lists that are handed out: nothing that the user has, one forecast, and true counts."""

import io
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import core
from core import exports, own_models
from core.backbones import BACKBONES
from core.embeddings import EMBEDDERS
from core.engine import Engine
from core.evaluation.metrics import METRICS
from core.evidence import handoff
from core.evidence.conditions import caveat, conditions
from core.figures.effects import effects_view
from core.pipeline import imports, plans
from core.pipeline.stages import CURIOSITY, StageId
from core.pipeline.store import Store
from core.ranking.forecast import backbone_weights, log_odds
from core.ranking.forecast.inputs import forecast_inputs
from tests.planted import planted

PLAIN = {"backbone": "popular", "embedder": ""}


@pytest.fixture
def export(wundt, tmp_path, monkeypatch):
    """`export planted …`, for its table and its notes."""

    def run(what, *flags):
        notes = []
        for module in ("export", "dials"):
            monkeypatch.setattr(f"core.cli.{module}.note", notes.append)
        wundt("export", "planted", what, tmp_path / "out.csv", *flags)
        return pd.read_csv(tmp_path / "out.csv"), " ".join(notes)

    return run


def pairs(table):
    return set(zip(table["user"], table["item"], strict=True))


def with_scores(store, n_users=90, trained_on="train"):
    """An import called mine: every item for the first users, with their held-out ones on top."""
    engine = Engine.open(store.name)
    dataset = engine.dataset
    scores = np.random.default_rng(0).random((len(dataset.users), len(dataset.items)))
    scores[dataset.test.owners, dataset.test.items] += 1
    users, items = np.indices(scores[:n_users].shape).reshape(2, -1)
    columns = {"user": dataset.user_ids(users), "item": dataset.item_ids(items)}
    table = pa.table(columns | {"score": scores[users, items]})
    own_models.add_scores(engine, "mine", table, trained_on)
    return Engine(store)


def with_vectors(store, trained_on, until=None):
    """The engine with an import called own, and the default setting with that embedder."""
    engine = Engine(store)
    table = pa.table({"item": engine.dataset.items["item"], "vector": list(engine.vectors("hine"))})
    own_models.add_vectors(engine, "own", table, trained_on, until)
    engine = Engine(store)
    return engine, engine.built_choices({"embedder": "own"}).settings


def measured(engine, settings, metric="ndcg"):
    return METRICS[metric].value(engine.panel.judge(settings))


def test_command_page_and_api_give_the_same_lists_with_nothing_that_the_user_has(store, export):
    lists, notes = export("lists")
    held_out = pairs(export("test")[0])
    assert len(lists) == 900 and not lists["already_has"].any()
    assert not pairs(lists) & (pairs(export("train")[0]) | held_out)
    assert "Lists for 90 of 90 users" in notes and "The forecast is learned from" in notes
    assert export("lists", "--refit")[0].equals(lists)

    engine = Engine(store, serving=True)
    settings = engine.settings()
    page = handoff.lists_csv(engine.for_use(settings), settings)
    assert pd.read_csv(io.BytesIO(page)).equals(lists)
    recommended = core.open_dataset("planted").recommend("u7")
    assert recommended["item"].tolist() == lists.query("user == 'u7'")["item"].tolist()

    judged, notes = export("lists", "--as-judged")
    compared = engine.panel.judge(settings).lists.items.ravel()
    assert judged["item"].tolist() == engine.dataset.item_ids(compared)
    assert pairs(judged.query("already_has")) == pairs(judged) & held_out != set()
    assert "can hold items that the user has" in notes


@pytest.mark.parametrize("backbone", ["popular", "mine"])
def test_no_row_of_any_kind_and_nothing_unavailable_is_listed(export, backbone):
    tables = planted()
    rows = tables.interactions
    rows = rows.append_column("held_out", [np.arange(len(rows)) % 4 == 0])
    items = tables.items.append_column("available", [np.arange(len(tables.items)) % 5 > 0])
    minimums = {"min_history": 15, "min_item_users": 9}
    request = plans.Request(("popular",), (), map=False, split=minimums)
    store = Store.named("planted")
    imports.import_data(store, replace(tables, interactions=rows, items=items), request, [])
    dataset = with_scores(store).dataset
    assert len(dataset.train.items) + len(dataset.test.items) < len(rows)

    lists, _ = export("lists", "--backbone", backbone, "--k", 50)
    assert len(lists) == 50 * len(dataset.users)
    assert not pairs(lists) & pairs(rows.to_pandas())
    assert all(int(item[1:]) % 5 for item in lists["item"])


def test_lists_for_use_have_one_forecast_from_the_stored_split_in_any_process(store):
    engine = Engine(store)
    settings = engine.settings({"embedder": ""})
    weights = engine.forecast_weights(settings)
    assert not np.allclose(weights, backbone_weights(), atol=0.01)
    assert not np.allclose(engine.user(0).candidates(settings).forecast_weights(), weights)

    in_use = engine.built_for_use(settings)
    candidates = in_use.panel.candidates(settings)
    np.testing.assert_allclose(
        log_odds(candidates), weights @ forecast_inputs(candidates), 1e-4, 1e-6
    )
    assert in_use.forecast_words(settings) == engine.forecast_words(settings)
    # This is how a Dask worker, or the helper process, gets the engine.
    elsewhere = exports.all_lists(pickle.loads(pickle.dumps(in_use)), settings)
    here = exports.all_lists(in_use, settings)
    np.testing.assert_allclose(elsewhere["utility"], here["utility"], atol=1e-4)


def test_a_setting_says_which_forecast_it_has(store):
    engine = with_scores(store, trained_on="unknown")
    settings = engine.built_choices({}).settings
    teachers = np.count_nonzero(engine.panel.judge(settings.but(rule="base", k=100)).hits.any(1))
    words = f"The forecast is learned from the held-out likes of {teachers} users."
    assert engine.forecast_words(settings) == words
    assert words in conditions(engine, settings) and words in effects_view(engine, settings).note
    assert engine.forecast_words(settings.but(rule="blend")) is None

    unknown = engine.built_choices({"backbone": "mine"}).settings
    assert "no forecast, because mine may have seen" in engine.forecast_words(unknown)
    unsplit = engine.replanned(split=engine.manifest.plan.split.model_copy(update={"kind": "none"}))
    unsplit.ensure_built([CURIOSITY])
    plain = unsplit.built_choices(PLAIN).settings
    assert "because no row is held out" in unsplit.forecast_words(plain)
    assert unsplit.for_use(plain) is unsplit


def test_vectors_of_unknown_training_give_no_accuracy_for_what_they_touch(store):
    engine, settings = with_vectors(store, "unknown")
    for rule in ("broaden", "blend", "placebo", "dpp", "mmr", "reserved-slot"):
        assert np.isnan(measured(engine, settings.but(rule=rule))), rule
    base = settings.but(rule="base")
    assert measured(engine, base) == measured(engine, base.but(embedder="hine")) > 0
    assert np.isnan(measured(engine, base, "breakouts"))
    assert measured(engine, settings, "diversity") > 0
    assert (engine.forecast_weights(settings) == backbone_weights()).all()
    assert "the vectors “own” may have seen" in engine.forecast_words(settings)
    assert "gets no accuracy figures" in caveat(engine, settings, "ease")

    # The same file with an answer: the forecast that learned nothing must not be kept.
    for answer in ("train", "content"):
        engine, settings = with_vectors(store, answer)
        assert measured(engine, settings) == pytest.approx(
            measured(engine, settings.but(embedder="hine")), abs=0.01
        )
        assert (engine.forecast_weights(settings) != backbone_weights()).any()


def test_default_vectors_count_under_every_embedder_and_only_content_suits_any_split(store):
    engine, settings = with_vectors(store, "train")
    own = engine.manifest.vectors["own"]
    content = own.model_copy(update={"trained_on": "content", "training": ""})
    resplit = engine.manifest.planning(
        embedders=(), split=engine.manifest.plan.split.model_copy(update={"share": 0.3})
    )
    for vectors, suspect in [({"a": own, "b": content}, "a"), ({"b": content, "a": own}, None)]:
        engine = Engine(store, resplit.model_copy(update={"vectors": vectors}))
        assert engine.suspect_vectors(settings.but(embedder="b")) == suspect


def test_dated_vectors_leave_every_rule_the_same_later_rows(store):
    engine, settings = with_vectors(store, "until", pd.Timestamp("2017-08-05").date())
    test = engine.dataset.test
    liked = engine.dataset.liked(test)
    later = (liked & (test.times >= 1_501_977_600 * 10**6)).sum()
    assert 0 < later < liked.sum()
    for rule in ("base", "broaden"):
        assert engine.panel.judge(settings.but(rule=rule)).truth.n_liked.sum() == later


def test_counts_and_examples_are_of_users_who_have_a_list(store, export):
    engine = with_scores(store, n_users=4)
    settings = engine.built_choices({"backbone": "mine"}).settings
    assert max(engine.examples(settings).values()) < 4
    assert "Over the 4 with a list among all 90 users." in effects_view(engine, settings).note
    assert "mine has lists for 4 of the users" in conditions(engine, settings)
    _, notes = export("lists", "--backbone", "mine", "--embedder", "", "--k", 200)
    assert "Lists for 4 of 90 users. Items a list: 100." in notes


@pytest.mark.parametrize("model", [BACKBONES["ease"], EMBEDDERS["hine"]])
def test_a_failed_default_is_refused_or_retried_but_never_swapped(
    store, export, monkeypatch, model
):
    kind = "backbone" if model.name == "ease" else "embedder"
    store.update(lambda manifest: manifest.planning(options={model.name: {"seed": 5}}))
    with monkeypatch.context() as patch:
        patch.setattr(model, "fit", lambda *_: 1 / 0)
        for _ in range(2):
            with pytest.raises(SystemExit, match="division by zero"):
                export("lists", "--alpha", 3)

    serving = Engine(store, serving=True)
    (failure,) = serving.failed_defaults(serving.settings(), given=())
    assert "division by zero" in failure
    assert ("SVD is shown instead" if kind == "backbone" else "without an embedder") in failure

    _, notes = export("lists", "--alpha", 3, "--as-judged")
    assert "on top of EASE with HINE" in notes and "changes no list" not in notes
    assert Engine(store).is_built(StageId(kind, model.name))


def test_a_dial_without_effect_is_named(store, export):
    _, notes = export("lists", "--as-judged", "--embedder", "", "--alpha", 3, "--tradeoff", 0.5)
    assert "alpha 3 changes no list. α needs item embeddings" in notes
    assert "tradeoff 0.5 changes no list. The rule Broaden does not use" in notes
    assert "--alpha has no effect" in export("train", "--alpha", 3)[1]
    with pytest.warns(UserWarning, match="theta 2 changes no list"):
        core.open_dataset("planted").recommend("u1", as_judged=True, rule="mmr", theta=2)


def test_building_an_import_by_name_says_that_nothing_is_trained(store, wundt, monkeypatch):
    with_scores(store)
    notes = []
    monkeypatch.setattr("core.cli.build.note", notes.append)
    wundt("build", "--name", "planted", "--backbones", "mine", "--no-map")
    assert "mine is your import, so it is matched to the data, and not trained." in notes
    assert Engine(store).is_built(StageId("scores", "mine"))
    assert "mine" not in store.manifest().plan.backbones
