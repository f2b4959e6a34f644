"""Quality and speed of the backbones at their defaults.

Seconds are CPU seconds on one thread, for fitting and for every user's top 100.

python -m benchmarks.backbones --ml-100k FOLDER --rectools PYTHON --surprise PYTHON --cornac PYTHON
python -m benchmarks.backbones --seeds 1                                    on the sample
python -m benchmarks.backbones --seeds 1 --file ratings.dat --items movies.dat
python -m benchmarks.backbones --seeds 1 --generated 4m --users 1000 svd apr

FOLDER holds RecBole's ml-100k.inter and ml-100k.item.
Each PYTHON is an interpreter that has that peer.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits

from core import arrays
from core.backbones import BACKBONES
from core.backbones.base import Backbone
from core.data import sample
from core.data.dataset import Dataset
from core.data.prepare import prepare
from core.data.reading import Sources, read
from core.data.split import Split
from core.data.tables import Tables
from core.evaluation.protocols import is_among, top_of
from core.evaluation.ratings import rating_errors
from core.scores.table import ScoreTable, tabulate

from .generate import SIZES, generate

K = 10
PEERS = {
    "ease": "RecTools EASE",
    "multivae": "Cornac VAECF",
    "apr": "Cornac BPR",
    "ssept": "RecTools SASRec",
    "bert4rec": "RecTools BERT4Rec",
    "coclustering": "Surprise CoClustering",
    "svd": "Surprise SVD",
    "nmf": "Surprise NMF",
    "knn": "Surprise KNNBaseline",
}
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Result(NamedTuple):
    seconds: float
    ndcg: float
    rmse: float
    """NaN for a model that predicts no ratings."""


def ml_100k(folder: Path) -> Tables:
    """The last fifth of each user's rows, by time and then item number, is held out."""
    columns = ["user", "item", "rating", "timestamp"]
    rows = pd.read_csv(folder / "ml-100k.inter", sep="\t", header=0, names=columns)
    rows = rows.sort_values(["user", "timestamp", "item"])
    by_user = rows.groupby("user")
    rows["held_out"] = by_user.cumcount(ascending=False) < by_user["item"].transform("size") // 5
    rows["timestamp"] *= 10**6  # to microseconds
    rows = rows.astype({"user": str, "item": str, "rating": float})

    columns = ["item", "title", "year", "genres"]
    films = pd.read_csv(folder / "ml-100k.item", sep="\t", header=0, names=columns, dtype=str)
    labels = films["genres"].str.split()
    items = pa.table({"item": films["item"].tolist(), "labels": labels.tolist()})
    return Tables(pa.table(rows.to_dict("list")), items)


def accuracy(
    dataset: Dataset, users: np.ndarray, table: ScoreTable, predicts_ratings: bool
) -> tuple[float, float]:
    """NDCG@K and RMSE of the table's own order. No rule applies, so no dataset need be built."""
    train = dataset.train.take(users)
    test = dataset.test.take(users)
    liked = test.where(dataset.liked(test))
    top = top_of(table, K)
    discounts = 1 / np.log2(np.arange(K) + 2)
    hits = is_among(top.indptr, top.items, liked)
    dcg = arrays.row_sums(top.indptr, hits * discounts[arrays.places(top.indptr)])
    ideal_dcg = np.cumsum([0, *discounts])[np.minimum(liked.lengths, K)]
    counted = (liked.lengths > 0) & (np.diff(top.indptr) > 0)
    ndcg = float(np.mean(dcg[counted] / ideal_dcg[counted]))
    if not predicts_ratings:
        return ndcg, np.nan
    return ndcg, rating_errors(table.held_out, test, train, dataset.facts.rating_range)["rmse"]


def run_ours(backbone: type[Backbone], dataset: Dataset, users: np.ndarray, seed: int) -> Result:
    started = time.process_time()
    model = backbone(backbone.train(dataset.training, {"seed": seed}).arrays)
    train = dataset.train.take(users)
    test = dataset.test.take(users)
    table = tabulate(
        lambda block: model.score(users[block], train.take(block)),
        dataset,
        train,
        test,
        predicts_ratings=backbone.predicts_ratings,
    )
    seconds = time.process_time() - started
    return Result(seconds, *accuracy(dataset, users, table, backbone.predicts_ratings))


def run_peer(peer: str, python: Path, dataset: Dataset, seed: int) -> Result:
    train = dataset.train
    test = dataset.test
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "rows.npz")
        target = Path(folder, "result.npz")
        np.savez(
            source,
            user=train.owners,
            item=train.items,
            rating=train.ratings,
            asked=np.c_[test.owners, test.items],
        )
        script = Path(__file__).parent / "peers" / "recommenders.py"
        command = [python, script, peer, str(seed), source, target]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | ONE_THREAD)
        with np.load(target) as stored:
            found = dict(stored)
    indptr = arrays.offsets(np.bincount(found["user"].astype(int), minlength=len(train)))
    table = ScoreTable(indptr, found["item"].astype(np.int32), found["score"], found["ratings"])
    predicts_ratings = len(found["ratings"]) > 0
    ndcg, rmse = accuracy(dataset, np.arange(len(train)), table, predicts_ratings)
    return Result(float(found["seconds"]), ndcg, rmse)


def warm_up(backbone: type[Backbone]) -> None:
    """Imports and compiled code load before the clock starts, as they do for the peers."""
    small = prepare(generate(2_000, 100, 200, labels=20).tables, Split())
    run_ours(backbone, small, np.arange(10), 0)


def report(title: str, results: list[Result], our_seconds: float | None = None) -> Result:
    """Print the mean over the seeds as a row of the table, and return it."""
    mean = Result(*np.mean(results, axis=0))
    rmse = "" if np.isnan(mean.rmse) else f"{mean.rmse:.3f}"
    ratio = f"{mean.seconds / our_seconds:.1f}×" if our_seconds else ""
    cells = [title, len(results), f"{mean.ndcg:.3f}", rmse, f"{mean.seconds:.2f}", ratio]
    print("", *cells, "", sep=" | ", flush=True)
    return mean


def load(args: argparse.Namespace) -> Tables:
    if args.ml_100k:
        return ml_100k(args.ml_100k)
    if args.generated:
        return generate(*SIZES[args.generated]).tables
    if args.file:
        return read(Sources(interactions=args.file, items=args.items))
    return sample.load()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("models", nargs="*", default=list(BACKBONES))
    for name in ("ml-100k", "file", "items", "rectools", "surprise", "cornac"):
        parser.add_argument(f"--{name}", type=Path)
    parser.add_argument("--generated", choices=SIZES)
    parser.add_argument(
        "--users", type=int, help="score only this many users, drawn at random; not with peers"
    )
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--peer-seeds", type=int, help="fewer seeds for the slow peers")
    args = parser.parse_args()
    if args.users and (args.rectools or args.surprise or args.cornac):
        parser.error("The peers score every user, so --users cannot be used with them.")

    os.environ.update(ONE_THREAD)
    threadpool_limits(1)
    dataset = prepare(load(args), Split())
    users = np.sort(np.random.default_rng(0).permutation(len(dataset.train))[: args.users])
    print(" | model | seeds | NDCG@10 | RMSE | seconds | peer's time ÷ ours |")
    for name in args.models:
        backbone = BACKBONES[name]
        if reason := backbone.declines(dataset.training.shape):
            print(f" | {name} | declined: {reason}")
            continue
        warm_up(backbone)
        results = [run_ours(backbone, dataset, users, seed) for seed in range(args.seeds)]
        ours = report(name, results)
        if name not in PEERS:
            continue
        peer = PEERS[name]
        library, _ = peer.split()
        if python := getattr(args, library.lower()):
            seeds = range(args.peer_seeds or args.seeds)
            results = [run_peer(peer, python, dataset, seed) for seed in seeds]
            report(peer, results, ours.seconds)


if __name__ == "__main__":
    main()
