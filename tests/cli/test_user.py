import json

import pytest

from tests.cli.given import QUICK


def test_json_holds_the_whole_pool_in_ranked_order(wundt, store, engine):
    flags = ["--lambda", 0.05, "--alpha", 1, "--closure", "cube"]
    found = json.loads(wundt("user", "planted", "u3", *flags, "--json"))
    settings = engine.settings({"lambda": 0.05, "alpha": 1, "closure": "cube"})
    lists = engine.user(engine.dataset.user_index("u3")).lists(settings, 100)
    assert found["lambda"] == 0.05
    assert found["curve"]["upper"] == lists.stimuli.curves.upper[0]
    assert [row["item"] for row in found["candidates"]] == engine.dataset.item_ids(lists.items[0])
    utilities = [row["utility"] for row in found["candidates"]]
    assert utilities == sorted(utilities, reverse=True)
    columns = set(found["candidates"][0])
    assert {"score", "surprise", "familiarity", "stimulus", "unexpectedness"} < columns
    assert min(row["unexpectedness"] for row in found["candidates"]) >= 0


def test_the_table_shows_titles(wundt, store):
    assert wundt("user", "planted", "u3", "--k", 4).count("Title ") == 4


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["planted", "nobody"], "no user with the id 'nobody'"),
        (["absent", "u1"], "no dataset called 'absent'. Datasets: planted"),
        (
            ["planted", "u1", "--backbone", "ncf"],
            "no backbone called 'ncf'. It has: ease, popular, svd",
        ),
        (["planted", "u1", "--lambda", "-1"], "'-1' will not do for lambda"),
        (["planted", "u1", "--k", "ten"], "'ten' will not do for k"),
        (["planted", "u1", "--rule", "li-tuzhilin"], "needs a rating backbone"),
        (["planted", "u1", "--protocol", "rated"], "goes only with evaluation"),
    ],
)
def test_bad_input_is_named(wundt, store, arguments, cause):
    with pytest.raises(SystemExit, match=cause):
        wundt("user", *arguments)


@pytest.mark.parametrize("user", ["-5", "--2vR0DIs"])
def test_an_id_may_begin_with_a_dash(wundt, tmp_path, user):
    (tmp_path / "few.csv").write_text(f"user,item\n{user},a\n{user},b\nother,a\nother,c\n")
    wundt("build", tmp_path / "few.csv", *QUICK)
    candidates = json.loads(wundt("user", "few", user, "--json"))["candidates"]
    assert [row["item"] for row in candidates] == ["c"]
    with pytest.raises(SystemExit):
        wundt("user", "few", user, "--alhpa", 1)
