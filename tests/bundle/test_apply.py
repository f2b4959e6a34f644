"""`wundt apply`."""

import pandas as pd
import pytest

from core import Reranker
from core.data.writing import write_table
from core.production import apply
from core.production.export import write_folder


@pytest.fixture
def mine(shop, ship, own_scores, tmp_path, monkeypatch):
    """A bundle and unsorted tables in the working folder. Parts, batches and shards are tiny."""
    shipped = ship(shop, backbone="mine")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(apply, "PART_ROWS", 3000)
    monkeypatch.setattr(apply, "SHARD", 7)
    monkeypatch.setattr("core.data.reading.formats._BATCH_ROWS", 2000)
    write_folder(shipped.files, tmp_path / "bundle")
    write_table(shipped.rows.sort_by("item"), "rows.csv")
    write_table(own_scores, "scores.parquet")
    return shipped


def lists_in(table):
    assert (table["rank"] == table.groupby("user").cumcount() + 1).all()
    return table.groupby("user")["item"].agg(list).to_dict()


def test_it_gives_the_exported_lists_a_part_at_a_time(mine, wundt, tmp_path, monkeypatch):
    sizes = []
    rank = apply._rank

    def measured(part, job):
        sizes.append(sum(map(len, part)))
        return rank(part, job)

    monkeypatch.setattr(apply, "_rank", measured)
    wundt("apply", "bundle", "rows.csv", "scores.parquet", "out.csv")
    assert lists_in(pd.read_csv("out.csv")) == mine.lists()
    assert len(sizes) == 4 and max(sizes) < sum(sizes) / 2
    assert not list(tmp_path.glob(".wundt*"))


def test_reasons_and_new_items_are_as_for_one_request(mine, wundt, own_scores):
    flags = ("--reasons", "--keep-new-items")
    wundt("apply", "bundle", "rows.csv", "scores.parquet", "out.parquet", *flags)
    table = pd.read_parquet("out.parquet")
    reranker = Reranker.load("bundle", keep_new_items=True)
    histories = mine.histories()
    scores = mine.scores(own_scores)
    for user in ("u0", "u1", "u17", "u59"):
        found = table.loc[table["user"] == user, ["item", "reason"]].to_dict("records")
        assert found == reranker.explain(histories[user], scores[user])
    assert "i162" in set(table["item"])


def test_other_column_names_ranks_and_strangers(mine, wundt, monkeypatch):
    notes = []
    monkeypatch.setattr("core.cli.apply.note", notes.append)
    rows = mine.rows.to_pandas().rename(columns={"user": "userId", "item": "movieId"})
    rows["timestamp"] = pd.to_datetime(rows["timestamp"], unit="ms")
    rows.to_csv("log.tsv", sep="\t", index=False)
    items = list(mine.scores()["u7"])[:40]
    ranks = [(user, item, rank) for user in ("u7", "guest") for rank, item in enumerate(items)]
    pd.DataFrame(ranks, columns=["user", "item", "rank"]).to_csv("ranks.csv", index=False)
    wundt("apply", "bundle", "log.tsv", "ranks.csv", "out.csv")
    scores = {item: -rank for rank, item in enumerate(items)}
    expected = {"guest": items[:10], "u7": mine.reranker.rerank(mine.histories()["u7"], scores)}
    assert lists_in(pd.read_csv("out.csv")) == expected
    assert "2 of 2 scored users" in notes[0] and "without a history" in notes[1]


@pytest.mark.parametrize(
    ("rows", "scores", "cause"),
    [
        ("user,item\nu1,i1\n", "user,item,score\nu1,1,0.5\n", "s.csv: none of its items.*like 'i"),
        ("user,item\nu1,1\n", "user,item,score\nu1,i1,0.5\n", "r.csv: none of its items"),
        ("user,item\n1,i1\n", "user,item,score\nu1,i1,0.5\n", "none of the users of s.csv"),
        ("user,item\nu1,i1\n", "user,item,score\nu1,i2,1\nu1,i3,high\n", "row 3.*'high'"),
        ("user,item\nu1,i1\n", "user,item\nu1,i2\n", "Call its columns: user, item, score"),
        ("user,item,event\nu1,i1,view\nu1,i3,purchase\n", "", "'event' says which rows count"),
    ],
)
def test_tables_that_cannot_be_right_are_refused(mine, wundt, tmp_path, rows, scores, cause):
    (tmp_path / "r.csv").write_text(rows)
    (tmp_path / "s.csv").write_text(scores)
    (tmp_path / "out.csv").write_text("earlier lists")
    with pytest.raises(SystemExit, match=cause):
        wundt("apply", "bundle", "r.csv", "s.csv", "out.csv")
    assert (tmp_path / "out.csv").read_text() == "earlier lists"


def test_an_input_is_never_overwritten(mine, wundt):
    with pytest.raises(SystemExit, match="one of the inputs"):
        wundt("apply", "bundle", "rows.csv", "scores.parquet", "./rows.csv")


def test_a_cluster_writes_the_same_file(mine, wundt, tmp_path):
    from distributed import LocalCluster

    wundt("apply", "bundle", "rows.csv", "scores.parquet", "here.csv")
    with LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
    ) as cluster:
        flags = ("--scheduler", cluster.scheduler_address)
        wundt("apply", "bundle", "rows.csv", "scores.parquet", "there.csv", *flags)
        assert cluster.workers[0].state.executed_count == 4
    assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()
