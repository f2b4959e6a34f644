"""Seeded fuzzing: damaged files are read or refused, and sound ones come back as written."""

import csv
import io
import os
import random

import pytest

from core.data.prepare import prepare
from core.data.reading import Sources, preview, read, read_scores, read_vectors, summarise
from core.data.split import Split
from core.errors import WundtError
from tests.data.reading.test_formats import SAVED

ROUNDS = int(os.environ.get("WUNDT_FUZZ_ROUNDS", 120))
PIECES = [
    piece.encode()
    for piece in (
        *"\"',;|\t\n\r \0[]{}:.-/\\é0",
        "::",
        "null",
        "1e999",
        "9" * 25,
        "13/13/13",
        "\\ud800",
    )
]
SEEDS = {
    "interactions": [
        *SAVED.values(),
        "user,item,date,qty,title,tags,plan\nu,a,25/03/2020 1:00,2,A (1999),x|y,p\n"
        "v,b,3 Mar 2020,1,B,y,q\n",
    ],
    "items": [
        "item,title,genres,year,available,vector\na,A (1999),\"['x', 'y']\",1999,yes,1 2\n"
        "b,B,[],2001,0,3 4\n",
        "a::A (1999)::x|y\nb::B::y\n",
        "item,x,y,emb0,emb1\na,1,0,0.5,1\nb,0,1,2,3\n",
        '{"asin": "a", "title": "<b>A", "category": [["x"], "y"], "text": ["d"], "emb": [1, 2]}\n'
        '{"asin": "b"}',
    ],
    "users": [
        'user,friends,age\nu1,"u2, u3",30\nu2,,41\n',
        '{"user": "u1", "friends": ["u2"], "plan": {"a": 1}}',
    ],
    "scores": ["user,item,score,rank\nu,a,0.5,1\nu,b,0.25,2\n", "u;a;1\nu;b;2\n"],
    "vectors": [
        "item,0,1\na,1,2\nb,3,4\n",
        'item,vector\na,"[1, 2]"\n',
        '{"item": "a", "v": [1, 2]}',
    ],
}


def damaged(rng, seeds):
    content = rng.choice(seeds)
    data = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data) + 1)
        data[at : at + rng.choice([0, 1, 1, 1, 5, 30])] = rng.choice(
            [b"", rng.randbytes(1), *rng.sample(PIECES, 4)]
        )
    return bytes(data)


@pytest.mark.parametrize("kind", SEEDS)
def test_damage_never_crashes(save, kind):
    rng, outcomes = random.Random(kind), set()
    sound = save("sound.csv", "user,item\nu1,a\nu2,b\n")
    for _ in range(ROUNDS * (3 if kind == "interactions" else 1)):
        path = save("damaged", content := damaged(rng, SEEDS[kind]))
        try:
            if kind in ("scores", "vectors"):
                assert len((read_scores if kind == "scores" else read_vectors)(path))
            else:
                sources = Sources(**{"interactions": sound, kind: path})
                preview(sources)
                tables = read(sources)
                assert summarise(tables)["users"] == len(prepare(tables, Split()).users)
            outcomes.add("read")
        except WundtError:
            outcomes.add("refused")
        except Exception as error:
            error.add_note(repr(content[:500]))
            raise
    assert outcomes == {"read", "refused"}


def test_whatever_the_csv_module_writes_comes_back(load):
    rng = random.Random(0)
    for _ in range(ROUNDS):
        cells = [
            "x" + "".join(rng.choices('a0,;|\t"\n :#é', k=rng.randrange(6))) + "x"
            for _ in range(12)
        ]
        rows = list(zip(cells[:4], cells[4:8], cells[8:], strict=True))
        text = io.StringIO()
        writer = csv.writer(
            text,
            delimiter=rng.choice(",;\t|"),
            quoting=rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
        )
        writer.writerows([("user", "item", "review"), *rows])
        assert [
            tuple(row.values()) for row in load(text.getvalue()).interactions.to_pylist()
        ] == rows
