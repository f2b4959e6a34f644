"""Invented rows in the layouts of public datasets."""

import json
import zipfile

import pytest

from core.data.reading import Sources, read
from core.errors import WundtError

DAY = 1355702400  # 17 December 2012
SONG, TRACK = "SOAAAAA12A8C130995", "TRAAAAA128F93437B1"
FLAGS = "|".join("1" if place in (0, 1, 5) else "0" for place in range(19))
J = json.dumps
AMAZON = J(
    {
        "reviewerID": "u",
        "asin": "i",
        "overall": 4.0,
        "reviewTime": "12 17, 2012",
        "unixReviewTime": DAY,
    }
)

# The interactions file comes first and the items file second.
LAYOUTS = {
    "ml-100k": {
        "u.data": f"u\ti\t4\t{DAY}\n".replace("i", "1"),
        "u.item": f"1|Café (1995)|01-Jan-1995||about:blank|{FLAGS}\n".encode("latin-1"),
        "u1.base": "9\t9\t1\t1\n",
        "u.genre": "unknown|0\n",
    },
    "ml-1m": {
        "ratings.dat": f"u::1::4::{DAY}\n",
        "movies.dat": (
            "1::Café (1995)::Action|Comedy\n2::Misérables, Les: II (1998)::Drama\n"
        ).encode("latin-1"),
        "README": "Ratings, by people.\n",
    },
    "ml-latest": {
        "ratings.csv": f"userId,movieId,rating,timestamp\nu,1,4.0,{DAY}\n",
        "movies.csv": (
            "movieId,title,genres\n1,Café (1995),Action|Comedy\n2,Other,(no genres listed)\n"
        ),
        "tags.csv": f"userId,movieId,tag,timestamp\nu,1,fun,{DAY}\n",
        "links.csv": "movieId,imdbId\n1,0114709\n",
    },
    "recbole": {
        "x.inter": f"user_id:token\titem_id:token\trating:float\ttimestamp:float\nu\t1\t4\t{DAY}\n",
        "x.item": (
            "item_id:token\tmovie_title:token_seq\tclass:token_seq\n1\tCafé (1995)\tAction Comedy\n"
        ),
        "x.kg": "head_id:token\ttail_id:token\na\tb\n",
    },
    "amazon-2014": {
        "reviews_Films_5.json.gz": AMAZON,
        "meta_Films.json.gz": repr(
            {"asin": "i", "title": "Café (1995)", "categories": [["Action"], ["Action", "Comedy"]]}
        ),
    },
    "amazon-2018": {
        "Films_5.json.gz": AMAZON,
        "meta_Films.json.gz": J(
            {"asin": "i", "title": '<span class="a-size"', "category": ["<b>Action</b>"]}
        )
        + "\n"
        + J(
            {
                "asin": "i",
                "title": "Caf&eacute; (1995)",
                "category": ["Comedy", "</span>", "Wash it in cold water."],
            }
        ),
    },
    "amazon-2023": {
        "Films.jsonl": J(
            {
                "rating": 4,
                "title": "Wow",
                "asin": "x",
                "parent_asin": "i",
                "user_id": "u",
                "timestamp": DAY * 1000,
            }
        ),
        "meta_Films.jsonl": J(
            {
                "title": "Café (1995)",
                "categories": ["Action", "Comedy"],
                "parent_asin": "i",
                "details": {"A": {"b": 1}},
            }
        ),
    },
    "yelp": {
        "yelp_academic_dataset_review.json": J(
            {
                "review_id": "r",
                "user_id": "u",
                "business_id": "i",
                "stars": 4,
                "date": "2012-12-17 00:00:00",
            }
        ),
        "yelp_academic_dataset_business.json": J(
            {
                "business_id": "i",
                "name": "Café (1995)",
                "city": "Reno",
                "categories": "Action, Comedy",
            }
        )
        + '\n{"business_id": "j", "categories": null}',
        "yelp_academic_dataset_tip.json": J(
            {"user_id": "t", "business_id": "i", "date": "2012-12-17"}
        ),
    },
}


@pytest.mark.parametrize("given", ["folder", "zip", "files"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_loads_as_downloaded(save, tmp_path, name, given):
    paths = [save(f"data/{file}", content) for file, content in LAYOUTS[name].items()]
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        for path in paths:
            archive.write(path, f"{name}/{path.name}")
        archive.writestr(f"__MACOSX/{paths[0].name}", b"\0\5")
    first = {"folder": tmp_path / "data", "zip": tmp_path / "data.zip", "files": paths[0]}[given]
    tables = read(Sources(interactions=first, items=paths[1] if given == "files" else None))
    item = tables.items.to_pylist()[0]
    assert tables.interactions.to_pylist() == [
        {"user": "u", "item": item["item"], "rating": 4, "timestamp": DAY * 10**6}
    ]
    assert (item["title"], item["labels"]) == ("Café (1995)", ["Action", "Comedy"])


@pytest.mark.parametrize("items", [None, "unique_tracks.txt", "msd_tagtraum_cd2.cls"])
def test_million_song_joins_genres_through_tracks(save, tmp_path, items):
    plays = save("train_triplets.txt", f"{'b8' * 20}\t{SONG}\t2\n")
    save(
        "unique_tracks.txt",
        f'{TRACK}<SEP>{SONG}<SEP>The Band<SEP>"Night, Day\nTRB<SEP>SOB<SEP>Solo<SEP>Other\n',
    )
    save("msd_tagtraum_cd2.cls", f"# Genres\n#\nTRB\tJazz\nTRC\tJazz\n{TRACK}\tRock\tPop\n")
    tables = read(
        Sources(interactions=plays, items=tmp_path / items)
        if items
        else Sources(interactions=tmp_path)
    )
    assert tables.interactions.to_pylist() == [{"user": "b8" * 20, "item": SONG, "count": 2}]
    assert tables.items.to_pylist()[0] == {
        "artist": "The Band",
        "item": SONG,
        "title": '"Night, Day',
        "labels": ["The Band", "Rock", "Pop"],
    }


def test_tripadvisor_has_nested_fields_and_titles_of_reviews(load):
    review = {
        "ratings": {"service": 2.0, "overall": 4.0},
        "title": "Lovely",
        "text": "Quiet.",
        "offering_id": 93338,
    }
    tables = load(
        J(
            {
                **review,
                "author": {"username": "Ann", "id": "8C0B"},
                "date": "December 17, 2012",
                "id": 1,
            }
        )
    )
    assert tables.interactions.to_pylist() == [
        {"user": "8C0B", "item": "93338", "rating": 4, "timestamp": DAY * 10**6, "text": "Quiet."}
    ]
    assert not len(tables.items)


def test_amazon_ratings_only_files_differ_in_order(load):
    for row in (f"B00005N7P0,AH2IFH762VY5U,4.0,{DAY}", f"AH2IFH762VY5U,B00005N7P0,4.0,{DAY}"):
        assert load(row).interactions["user"].to_pylist() == ["AH2IFH762VY5U"]


def test_users_of_movielens_and_yelp(save, load):
    ratings = save("u.data", f"1\t1\t4\t{DAY}\n")
    for name, row in (
        ("u.user", "1|24|M|technician|85711"),
        ("users.dat", "1::M::24::technician::85711"),
    ):
        users = read(Sources(interactions=ratings, users=save(name, row))).users
        assert users.to_pylist() == [
            {"user": "1", "age": "24", "gender": "M", "occupation": "technician"}
        ]
    yelpers = [
        {"user_id": u, "name": "Al", "yelping_since": "2010", "friends": f}
        for u, f in (("u1", "u2, gone"), ("u2", "None"))
    ]
    assert load(users="\n".join(map(J, yelpers))).users.to_pydict() == {
        "user": ["u1", "u2"],
        "friends": [["u2"], []],
    }


def test_a_folder_with_two_candidates_asks(save, tmp_path):
    save("Films_5.json", AMAZON)
    save("Games_5.json", AMAZON)
    with pytest.raises(WundtError, match=r"Films_5\.json, Games_5\.json"):
        read(Sources(interactions=tmp_path))
