"""Each test registers a toy, and finds it in compare, tune, export and a page."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from core.closures import CLOSURES, Closure
from core.evaluation.metrics import METRICS, Metric
from core.ranking.dials import Dial
from core.ranking.rules import RULES
from core.ranking.signals import Signal
from core.ranking.signals.unexpectedness import UNEXPECTEDNESS
from pages.ui import live, views


def is_even(candidates, dials):
    return candidates.items % 2 == 0


EVENNESS = Signal(
    name="evenness",
    colour="#123456",
    dial=Dial("epsilon", "ε", "ε · evenness", "Favours even items.", 0, (0, 1, 50), (0, 1)),
    values=is_even,
    reason=lambda move: "its index is even",
    columns=lambda candidates, dials: {"even": is_even(candidates, dials)},
)


def draw_page(name):
    from importlib import import_module

    from pages.ui.state import PageState

    import_module(f"pages.{name}").show(PageState())


class Product:
    """The planted dataset, which was built before any toy existed."""

    def __init__(self, wundt, folder, monkeypatch):
        self.wundt = wundt
        self.folder = folder
        self.monkeypatch = monkeypatch

    def compare(self, *flags):
        rows = json.loads(self.wundt("compare", "planted", "--json", *flags))["rows"]
        return {row["method"]: row for row in rows if row["backbone"] == "ease"}

    def tune(self, goal, *flags):
        arguments = ("--maximise", goal, "--budget", 100, "--json", *flags)
        return json.loads(self.wundt("tune", "planted", *arguments))["proposals"][0]

    def export(self, *flags):
        self.wundt("export", "planted", "lists", self.folder / "lists.csv", *flags)
        return pd.read_csv(self.folder / "lists.csv")

    def page(self, name, **parameters):
        """All that the page sends to its charts, lists and sliders."""
        sent = []
        for module, component in ((views, "_view"), (live, "_sliders")):
            self.monkeypatch.setattr(module, component, lambda data, **_: sent.append(data))
        self.monkeypatch.setattr("pages.ui.navigation.link", lambda *_, **__: None)
        app = AppTest.from_function(draw_page, args=(name,), default_timeout=120)
        app.query_params.update(dataset="planted", user="u3", **parameters)
        assert not app.run().exception
        return str(sent)


@pytest.fixture
def product(wundt, store, tmp_path, monkeypatch):
    return Product(wundt, tmp_path, monkeypatch)


def with_signal(rule, signal):
    return replace(RULES[rule], signals=(*RULES[rule].signals, signal))


def test_a_signal(product, monkeypatch):
    monkeypatch.setitem(RULES, "blend", with_signal("blend", EVENNESS))
    flags = ("--rule", "blend", "--epsilon", 50)
    assert product.compare(*flags)["blend"]["ndcg"] != product.compare()["blend"]["ndcg"]
    assert "epsilon" in product.tune("novelty", "--rule", "blend")["settings"]
    assert product.export(*flags)["even"].all()
    assert not product.export("--rule", "blend")["even"].all()
    page = product.page("rerank", rule="blend", epsilon="50")
    assert "ε · evenness" in page and "its index is even" in page and "#123456" in page


def test_a_rule_with_four_signals(product, monkeypatch):
    monkeypatch.setitem(RULES, "toy", replace(with_signal("shortlist", EVENNESS), title="Toy"))
    flags = ("--rule", "toy", "--epsilon", 50)
    rows = product.compare(*flags)
    assert rows["toy"]["ndcg"] != rows["shortlist"]["ndcg"]
    tuned = product.tune("novelty", "--rule", "toy")["settings"]
    assert {"alpha", "theta", "gamma", "epsilon"} <= set(tuned)
    assert product.export(*flags)["even"].all()
    page = product.page("rerank", rule="toy", epsilon="1")
    assert all(name in page for name in ("unexpectedness", "stretch", "rarity", "evenness"))


def test_a_rule_with_alpha_and_a_trade_off(product, monkeypatch):
    toy = replace(with_signal("mmr", UNEXPECTEDNESS), title="Toy", kind="rule")
    monkeypatch.setitem(RULES, "toy", toy)
    rows = product.compare("--alpha", 1, "--tradeoff", 0.5)
    assert rows["toy"]["unexpectedness"] > rows["mmr"]["unexpectedness"]
    tuned = product.tune("unexpectedness", "--rule", "toy")["settings"]
    assert tuned["alpha"] > 0 and "tradeoff" in tuned and "theta" not in tuned
    plain = product.export("--rule", "mmr", "--tradeoff", 0.5)
    assert product.export("--rule", "toy", "--tradeoff", 0.5, "--alpha", 0).equals(plain)
    page = product.page("rerank", rule="toy")
    assert "α · unexpectedness" in page and "Trade-off" in page and "θ · stretch" not in page


def test_a_closure_on_a_dataset_that_is_already_built(product, monkeypatch):
    def beyond_two(history, queries):
        return 2 + np.linalg.norm(queries - history.mean(0), axis=1)

    monkeypatch.setitem(CLOSURES, "toy", Closure("Toy", beyond_two, lambda points: points))
    assert product.compare()["base"]["unexpectedness"] < 2
    assert product.compare("--closure", "toy")["base"]["unexpectedness"] > 2
    assert product.tune("unexpectedness", "--closure", "toy")["settings"]["closure"] == "toy"
    assert product.export("--closure", "toy")["distance"].min() > 2
    toy, hull = (product.page("rerank", closure=name, alpha="3") for name in ("toy", "hull"))
    assert toy.replace("toy", "hull") != hull


def test_a_metric_of_the_whole_population(product, monkeypatch):
    def top_share(exposure):
        return exposure.counts.max(-1) / exposure.users

    toy = Metric("Top share", "Lists with the most shown item.", overall=top_share)
    monkeypatch.setitem(METRICS, "top_share", replace(toy, lower_is_better=True))
    shuffle = product.compare("--backbone", "ease")["shuffle"]
    assert shuffle["differences"]["top_share"]["change"] < 0
    assert shuffle["differences"]["top_share"]["low"] < shuffle["differences"]["top_share"]["high"]
    assert product.tune("top_share")["goal"] == "top_share"
    lists = product.export("--rule", "shuffle")
    assert lists["item"].value_counts().max() / 90 == pytest.approx(shuffle["top_share"])
    assert "Top share" in product.page("compare", tab="methods")
