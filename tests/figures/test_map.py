import shutil
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial import Delaunay

from core.closures import CLOSURES
from core.engine import Engine
from core.errors import WundtError
from core.figures.lasso import MOST_CORNERS, enclosed, lasso_text, read_lasso
from core.figures.map import MapPicture, map_view
from core.figures.map_ground import BAND_OPACITIES, BANDS, GRID
from core.journey.histories import edited
from core.pipeline.store import Store
from tests.browser.conftest import with_flat_map


@pytest.fixture(scope="module")
def mapped(engine, tmp_path_factory):
    store = Store(shutil.copytree(engine.store.folder, tmp_path_factory.mktemp("map") / "planted"))
    with_flat_map(store)
    return Engine(store)


def named(view):
    return {trace.get("name"): trace for trace in view.figure["data"]}


def dots(view, opacity):
    """The map's coordinates of the picture's dots in one shade."""
    (image,) = view.figure["layout"]["images"]
    svg = ElementTree.fromstring(unquote(image["source"].partition(",")[2]))
    (path,) = [path for path in svg if float(path.get("stroke-opacity")) == opacity]
    moves = path.get("d").replace("h0", "").split("M")[1:]
    shares = np.array([move.split(",") for move in moves], float).reshape(-1, 2) / GRID
    return [image["x"], image["y"]] + shares * [image["sizex"], -image["sizey"]]


@pytest.mark.parametrize("closure", ["hull", "sphere"])
def test_each_shade_lies_on_the_unseen_items_of_its_true_distance(mapped, closure):
    vectors = mapped.vectors("hine").astype(float)
    xy = mapped.coordinates("hine").astype(float)
    history = mapped.dataset.train.row(4)
    unseen = np.setdiff1d(np.arange(len(xy)), history)
    nearest_first = unseen[CLOSURES[closure].distance(vectors[history], vectors[unseen]).argsort()]
    ends = [int(share * (len(unseen) - 1)) + 1 for share in BANDS]
    view = map_view(mapped, mapped.user(4), mapped.settings({"closure": closure}))
    for opacity, band in zip(BAND_OPACITIES, np.split(nearest_first, ends), strict=False):
        assert len(band)
        assert dots(view, opacity) == pytest.approx(xy[np.sort(band)], abs=np.ptp(xy) / 1000)


def test_alpha_moves_the_proposal_outwards_and_nothing_else(mapped):
    person = mapped.user(4)
    still = mapped.settings({"rule": "blend", "alpha": 0, "theta": 0})
    far = still.but(alpha=3)
    picture = MapPicture(mapped, person, still)
    before, after = picture.draw(still), picture.draw(far)
    assert "the same 10 items" in before.takeaway
    assert named(after)["Proposal"]["customdata"] == person.lists(far).items[0].tolist()
    assert named(after)["Today"]["customdata"] == person.lists(still).items[0].tolist()
    distance = person.candidates(far).distance
    means = distance[person.lists(far).positions[0]].mean(), distance[:10].mean()
    assert "farther from what they know: {:.2f}, against {:.2f}".format(*means) in after.takeaway
    assert after.figure["layout"] == before.figure["layout"]
    assert after.figure["data"][:-1] == before.figure["data"][:-1]


def test_the_outline_is_a_switch_and_regions_are_named(mapped):
    plain = named(map_view(mapped, mapped.user(4), mapped.settings()))
    outlined = MapPicture(mapped, mapped.user(4), mapped.settings(), outline=True)
    assert named(outlined.draw(mapped.settings())).keys() - plain.keys() == {"Outline"}
    assert any("cluster" in name for name in plain["Regions"]["text"])


def test_someone_without_a_history_gets_no_shades(mapped):
    nobody = mapped.imagine(edited(mapped.dataset, None, []))
    view = map_view(mapped, nobody, mapped.settings())
    assert len(dots(view, 0.4)) == len(mapped.dataset.items)
    assert not view.html


def test_a_long_lasso_fits_in_an_address_and_holds_what_is_inside():
    angles = np.linspace(0, 2 * np.pi, 500, endpoint=False)
    corners = read_lasso(lasso_text(5 * np.column_stack([np.cos(angles), np.sin(angles)])))
    assert len(corners) == MOST_CORNERS
    points = np.random.default_rng(0).uniform(-6, 6, (500, 2))
    inside = enclosed(corners, points)
    assert inside.tolist() == np.flatnonzero(Delaunay(corners).find_simplex(points) >= 0).tolist()
    assert len(inside) > 0.95 * (np.hypot(*points.T) < 5).sum()


def test_a_lasso_with_a_notch_leaves_the_notch_out():
    notched = read_lasso("0_0_4_0_4_4_2_1_0_4")
    assert enclosed(notched, np.array([[2, 3], [2, 0.5], [0.5, 2], [5, 1]])).tolist() == [1, 2]


@pytest.mark.parametrize("text", ["", "1_2_3_4", "1_2_3_4_5", "1_2_3_4_5_nan", "a_b_c_d_e_f"])
def test_a_lasso_that_is_none_is_refused(text):
    with pytest.raises(WundtError, match="A lasso takes"):
        read_lasso(text)
