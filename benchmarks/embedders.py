"""Each embedder's quality and time, against random vectors, as a Markdown table.

python -m benchmarks.embedders                      the sample
python -m benchmarks.embedders FILE --items FILE    your own data
python -m benchmarks.embedders 100k                 generated data, with planted tastes
"""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.generate import SIZES, Generated, generate
from core.arrays import Array
from core.backbones import BACKBONES
from core.closures import distances
from core.data import sample
from core.data.dataset import Dataset, Training
from core.data.histories import Histories
from core.data.prepare import prepare
from core.data.reading import Sources, read
from core.data.split import Split
from core.embeddings import EMBEDDERS, quality
from core.embeddings.base import DIMENSIONS, unit
from core.embeddings.graph import network
from core.embeddings.hine import Hine, HineOptions
from core.embeddings.map import lay_out
from core.scores.table import ScoreTable, tabulate

USERS = 1_000
COLUMNS = (
    "share a label",
    "label overlap",
    "recall@100",
    "matched AUC",
    "ρ pooled",
    "ρ within user",
)


def ease_pools(dataset: Dataset) -> tuple[Histories, ScoreTable]:
    """A sample of the users whose lists get re-ranked (five training items or more), and EASE's top 100 for each."""
    ease = BACKBONES["ease"]
    model = ease(ease.train(dataset.training).arrays)
    users = np.random.default_rng(0).permutation(np.flatnonzero(dataset.train.lengths >= 5))[:USERS]
    histories = dataset.train.take(users)
    nothing = histories.where(np.zeros(len(histories.items), bool))
    return histories, tabulate(
        lambda at: model.score(users[at], histories.take(at)), dataset, histories, nothing
    )


def with_gensim(data: Training) -> Array:
    """hine's own walks, window and number of negatives through gensim's skip-gram, otherwise at its defaults."""
    from gensim.models import Word2Vec

    options, rng = HineOptions(**Hine.defaults(data.shape)), np.random.default_rng(0)
    graph = network(data, 0)
    odds = graph.odds(options.coefficients)
    starts = rng.permutation(np.repeat(np.flatnonzero(odds.any(axis=1)), options.walks))
    walks = graph.walk(starts, odds, options.length, rng).tolist()
    settings = {
        "window": options.window,
        "negative": round(options.negatives),
        "vector_size": DIMENSIONS,
    }
    found = Word2Vec(walks, sg=1, min_count=1, epochs=1, workers=1, **settings).wv[
        range(data.n_items)
    ]
    return unit(np.pad(found, ((0, len(data.items) - data.n_items), (0, 0))))


def contenders(
    dataset: Dataset, names: list[str], made: Generated | None
) -> Iterator[tuple[str, Callable[[], Array]]]:
    data = dataset.training
    noise = unit(
        np.random.default_rng(0).standard_normal((len(dataset.items), DIMENSIONS), np.float32)
    )
    yield "random", lambda: noise
    if made:
        yield (
            "planted tastes",
            lambda: unit(np.eye(DIMENSIONS)[made.tastes_of(dataset)] + noise / 3),
        )
    for name in names:
        if name == "gensim":
            yield name, lambda: with_gensim(data)
        elif reason := EMBEDDERS[name].declines(data.shape):
            print(f"| {name} | {reason} |")
        else:
            yield name, lambda name=name: EMBEDDERS[name].train(data).arrays["vectors"]  # type: ignore[misc]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "data", nargs="?", help=f"a file of interactions, or one of {', '.join(SIZES)}"
    )
    parser.add_argument("--items", type=Path)
    parser.add_argument("--users", type=Path)
    parser.add_argument(
        "--embedders", default=",".join(EMBEDDERS), help="add gensim to compare its skip-gram"
    )
    parser.add_argument("--map", action="store_true", help="also time the map of the last embedder")
    args = parser.parse_args()

    made = generate(*SIZES[args.data]) if args.data in SIZES else None
    if made:
        tables = made.tables
    else:
        tables = (
            read(Sources(interactions=args.data, items=args.items, users=args.users))
            if args.data
            else sample.load()
        )
    dataset = prepare(tables, Split())
    histories, pools = ease_pools(dataset)

    header = ["embedder", *COLUMNS, *(["same taste"] if made else []), "CPU s"]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for name, embed in contenders(dataset, args.embedders.split(","), made):
        start = time.process_time()
        vectors = embed()
        seconds = time.process_time() - start
        d = distances("hull", vectors, histories, pools.indptr, pools.items)
        cells = [
            *(f"{value:.2f}" for value in quality.label_agreement(vectors, dataset)),
            *(f"{value:.3f}" for value in quality.retrieval(vectors, dataset)),
            *(
                f"{value:+.2f}"
                for value in quality.popularity_correlation(
                    pools.indptr, d, dataset.popularity[pools.items]
                )
            ),
            *([f"{made.recovery(vectors, dataset):.2f}"] if made else []),
        ]
        print(f"| {name} | {' | '.join(cells)} | {seconds:.1f} |", flush=True)
    if args.map:
        start = time.process_time()
        lay_out(vectors, dataset.popularity)
        print(f"\nThe map of {len(vectors):,} items took {time.process_time() - start:.1f} CPU s.")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
