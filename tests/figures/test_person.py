"""The person's card, the label mix, the curve's axis, and items' pictures."""

import base64
import io
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
from PIL import Image

from core.figures.curve import CurvePicture
from core.figures.person import label_mix, person_card
from core.figures.pictures import picture_sheet
from core.ranking.dials import DECAY


def main_labels(engine, items):
    labels = engine.catalogue.main_labels
    return Counter(labels.names[part] for part in labels.parts[items])


def test_the_card_names_the_commonest_label_and_the_best_known_liked_item(engine):
    person = engine.user(4)
    history = person.histories.row(0)
    html = person_card(person, "<b>x", engine.regions).html
    assert "&lt;b&gt;x" in html

    label, share = re.search(r'w-chip">(.*?) <small>(.*?)<', html).groups()
    counts = main_labels(engine, history)
    assert counts[label] == max(counts.values())
    assert share == f"{counts[label] / len(history):.0%}"
    liked = history[person.histories.ratings >= 4]
    best_known = liked[engine.dataset.popularity[liked].argmax()]
    assert re.search(r'w-line" title="(.*?)"', html)[1] == engine.dataset.titles([best_known])[0]


def test_the_three_bars_hold_the_history_and_both_lists(engine):
    person = engine.user(4)
    settings = engine.settings({"beta": 3})
    today = person.lists(settings.but(rule="base")).items[0]
    rows = [person.histories.row(0), today, person.lists(settings).items[0]]
    bars = re.findall(r"</span><div>(.*?)</div>", label_mix(person, settings).html)
    for bar, items in zip(bars, rows, strict=True):
        shares = {name: f"{n / len(items):.0%}" for name, n in main_labels(engine, items).items()}
        assert dict(re.findall(r'title="(.*?): (\d+%)"', bar)) == shares


def test_the_axis_fits_the_curve_and_does_not_depend_on_where_a_drag_began(engine):
    person = engine.user(4)
    settings = engine.settings()
    stops = engine.stops(DECAY, settings)
    picture = CurvePicture(person, settings)
    for stop in stops[::4]:
        moved = settings.but(decay=stop)
        view = picture.draw(moved)
        assert view == CurvePicture(person, moved).draw(moved)
        start, end = view.figure["layout"]["xaxis"]["autorangeoptions"].values()
        traces = {trace.get("name"): trace for trace in view.figure["data"]}
        shown = traces["Candidates"]["x"] + traces["Comfort Zone"]["x"]
        assert start <= min(shown) <= max(shown) <= end
        assert sum(traces["History"]["customdata"]) == person.curves(moved).own[0]
        x = person.lists(moved).stimuli.x.round(4).tolist()
        assert traces["Today"]["x"] == x[:10]
        assert set(traces["Candidates"]["x"]) == set(x)


def test_only_the_pixels_of_the_imported_images_are_shown(engine, tmp_path):
    folder = tmp_path.resolve()
    Image.new("RGB", (600, 300), "red").save(folder / "poster.png")
    (folder / "notes.png").write_text("not a picture")
    (folder / "link.png").symlink_to(folder / "poster.png")
    paths = [str(folder / name) for name in ("poster.png", "notes.png", "link.png", "gone.png")]
    column = pa.array(paths + [None] * (len(engine.dataset.items) - 4))
    dataset = replace(engine.dataset, items=engine.dataset.items.append_column("image", column))

    html = picture_sheet(dataset, np.arange(6)).html
    ((item, encoded),) = re.findall(r"w-item-(\d+)\{.*?base64,(.*?)\)", html)
    thumbnail = Image.open(io.BytesIO(base64.b64decode(encoded)))
    assert (item, thumbnail.size) == ("0", (80, 40))
    assert thumbnail.getpixel((5, 5))[0] > 240
    assert picture_sheet(dataset, np.arange(1, 6)) is None
    assert picture_sheet(engine.dataset, np.arange(6)) is None
