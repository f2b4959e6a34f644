"""Pretrained encoders, run for real: all-MiniLM-L6-v2 and dinov2-small, from Hugging Face."""

import json
import os
import shutil
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image, ImageDraw

from core.data.tables import Tables
from core.embeddings import EMBEDDERS, encoders
from core.engine import Engine
from core.errors import Unavailable, WundtError
from core.models import silent
from core.pipeline import plans
from core.pipeline.store import Store
from tests.embeddings.given import as_given
from tests.planted import planted

# Within a kind no word is shared, so counting words would find nothing.
KINDS = [
    ["guitar", "violin", "trumpet", "piano", "cello", "saxophone"],
    ["apple", "banana", "peach", "mango", "pear", "cherry"],
    ["hammer", "wrench", "screwdriver", "pliers", "drill", "chisel"],
]


@pytest.fixture(scope="module")
def folder():
    """The text model's. Both models are fetched."""
    try:
        encoders.fetch(encoders.IMAGE_MODEL)
        return encoders.fetch(encoders.TEXT_MODEL)
    except WundtError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


def catalogue(n_items, **columns):
    """Item n has the id `i<n>`. The last is only listed."""
    ids = [f"i{item}" for item in range(n_items)]
    rows = pa.table({"user": ["u"] * (n_items - 1), "item": ids[:-1]})
    return as_given(Tables(rows, pa.table({"item": ids, **columns})), "none")


def embed(dataset, name="pretrained", **options):
    """The vectors in the order of the ids' numbers, and the notes."""
    shares = []
    fit = EMBEDDERS[name].train(dataset.training, options, lambda share, _: shares.append(share))
    vectors = fit.arrays["vectors"]
    assert vectors.dtype == np.float32 and vectors.shape == (len(dataset.items), 128)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert shares == sorted(shares) and shares[-1] <= 1
    return vectors[[dataset.item_index(f"i{n}") for n in range(len(vectors))]], fit.notes


def nearest(vectors):
    return (vectors @ vectors.T - 2 * np.eye(len(vectors))).argmax(axis=1)


def test_texts_meet_by_meaning(folder):
    titles = [word for kind in KINDS for word in kind]
    vectors, _ = embed(catalogue(18, title=titles))
    np.testing.assert_array_equal(nearest(vectors) // 6, np.arange(18) // 6)

    # An item that is not trained on moves no other, and a folder gives what the hub's id gives.
    again, notes = embed(catalogue(18, title=[*titles[:-1], None]), text_model=str(folder))
    np.testing.assert_allclose(again[:17] @ again[:17].T, vectors[:17] @ vectors[:17].T, atol=1e-3)
    assert notes == ("1 item has neither text nor an image.",)
    with pytest.raises(Unavailable, match="found none"):
        embed(catalogue(3, title=["same"] * 3))


def test_a_text_is_encoded_alike_alone_and_beside_longer_ones(folder):
    encoder = encoders.TextEncoder(encoders.TEXT_MODEL)
    together = encoder.encode(["a very long text " * 300, "mug", "tea cup", "mug"], silent)
    np.testing.assert_allclose(together[[1, 3]], encoder.encode(["mug"] * 2, silent), atol=1e-4)


def test_pictures_meet_by_what_they_show_whatever_its_colour(folder, tmp_path):
    paths = []
    for shape in ("ring", "stripes"):
        for colour in ("red", "blue"):
            picture = Image.new("RGBA", (120, 100))
            pen = ImageDraw.Draw(picture)
            if shape == "ring":
                pen.ellipse((30, 20, 90, 80), outline=colour, width=9)
            else:
                for x in range(0, 120, 16):
                    pen.line((x, 0, x, 100), colour, width=6)
            paths.append(str(tmp_path / f"{shape} {colour}.png"))
            picture.save(paths[-1])
    vectors, notes = embed(catalogue(5, image=[*paths, str(tmp_path / "missing.png")]))
    assert nearest(vectors[:4]).tolist() == [1, 0, 3, 2]
    assert "cannot be read, such as 'i4'" in notes[0]


def test_joined_vectors_hold_both_behaviour_and_meaning(folder):
    tables = planted(items=60)  # People choose by n % 3, and titles go by n % 2.
    titles = [KINDS[n % 2][n // 10] for n in range(60)]
    dataset = as_given(
        replace(tables, items=pa.table({"item": tables.items["item"], "title": titles}))
    )
    vectors, _ = embed(dataset, "joined", walks=10)
    cosines = vectors @ vectors.T
    n = np.arange(60)
    same_people = n[:, None] % 3 == n % 3
    same_kind = n[:, None] % 2 == n % 2
    neither = cosines[~same_people & ~same_kind].mean()
    assert cosines[same_people & ~same_kind].mean() > neither + 0.1
    assert cosines[same_kind & ~same_people].mean() > neither + 0.1


def test_themes_are_readable_inferred_and_no_behaviour(folder, wundt):
    things = ["coffee mug", "scented candle", "shopping bag", "wall clock"]
    makers = ["Acme", "Bolt", "Crown", "Delta", "Echo", "Fjord", "Gala", "Halo", "Iris", "Juno"]
    titles = [f"SET OF 3 RED {thing} by {maker}" for maker in makers for thing in things]
    tables = planted(items=40)
    store = Store.named("shop")
    store.import_tables(
        replace(tables, items=pa.table({"item": tables.items["item"], "title": titles}))
    )

    rows = json.loads(wundt("labels", "shop", "--themes", "--json"))["labels"]
    assert {row["source"] for row in rows} == {"inferred"} and len(rows) == 4
    dataset = Engine(store).dataset
    for item, title in enumerate(dataset.items["title"].to_pylist()):
        assert any(label in title for label in dataset.labels_of(item))
    assert "coffee mug" in dataset.facts.label_names
    wundt("labels", "shop", "--no-themes")
    assert "coffee mug" not in Engine(store).dataset.facts.label_names


def test_neither_a_pickle_nor_a_models_own_code_is_run(folder, tmp_path):
    shutil.copy(folder / "config.json", tmp_path)
    (tmp_path / "pytorch_model.bin").write_bytes(b"not read")
    with pytest.raises(WundtError, match="no safetensors weights"):
        encoders.TextEncoder(str(tmp_path))

    (tmp_path / "model.safetensors").write_bytes(b"")
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (tmp_path / "config.json").write_text(json.dumps(own))
    with pytest.raises(WundtError, match="custom code"):
        encoders.TextEncoder(str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_a_model_of_the_wrong_kind_is_refused(folder):
    with pytest.raises(WundtError, match="is no text encoder"):
        encoders.TextEncoder(encoders.IMAGE_MODEL)


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(encoders, "installed", lambda: False)
    with pytest.raises(WundtError, match=r"pip install .*\[encoders\]"):
        encoders.TextEncoder(encoders.TEXT_MODEL)


def test_nothing_is_downloaded_unless_it_is_named(store):
    plans.plan_everything(store)
    assert store.manifest().plan.embedders == ("hine", "autoencoder", "multimodal")
    assert store.manifest().plan.labels.themes is None
    assert "joined" not in plans.model_names(["all"], EMBEDDERS)
    assert plans.model_names(["all", "joined"], EMBEDDERS)[-1] == "joined"


def test_a_folder_is_planned_by_its_absolute_path(tmp_path, monkeypatch):
    (tmp_path / "model").mkdir()
    monkeypatch.chdir(tmp_path)
    planned = plans.with_options(plans.BLANK, ["joined.text_model=model"])
    assert planned.plan.options["joined"] == {"text_model": str(tmp_path.resolve() / "model")}
