"""Each embedder's quality and time, against random vectors, as a Markdown table.

python -m benchmarks.embedders                      the sample
python -m benchmarks.embedders FILE --items FILE    your own data
python -m benchmarks.embedders 100k                 generated data, with planted tastes
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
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
from core.embeddings.graph import build_graph
from core.embeddings.hine import Hine, HineOptions
from core.embeddings.map import lay_out
from core.embeddings.vectors import DIMENSIONS, unit
from core.models import Model
from core.scores.table import ScoreTable, tabulate

MAX_USERS = 1_000
MIN_HISTORY = 5
"""Users with fewer training items are not re-ranked."""
COLUMNS = (
    "share a label",
    "label overlap",
    "recall@100",
    "matched AUC",
    "ρ pooled",
    "ρ within user",
)


def ease_candidates(dataset: Dataset) -> tuple[Histories, ScoreTable]:
    """A sample of the users whose lists get re-ranked, and EASE's top 100 for each."""
    ease = BACKBONES["ease"]
    model = ease(ease.train(dataset.training).arrays)
    reranked = np.flatnonzero(dataset.train.lengths >= MIN_HISTORY)
    users = np.random.default_rng(0).permutation(reranked)[:MAX_USERS]
    histories = dataset.train.take(users)
    nothing_held_out = histories.where(np.zeros(len(histories.items), bool))

    def score(rows: Array) -> Array:
        return model.score(users[rows], histories.take(rows))

    return histories, tabulate(score, dataset, histories, nothing_held_out)


def gensim_vectors(data: Training) -> Array:
    """gensim's skip-gram on HINE's walks, window and negatives, and otherwise at its defaults."""
    from gensim.models import Word2Vec

    options = HineOptions(**Hine.defaults(data.shape))
    rng = np.random.default_rng(0)
    graph = build_graph(data, 0)
    odds = graph.odds(options.coefficients)
    connected = np.flatnonzero(odds.any(axis=1))
    starts = rng.permutation(np.repeat(connected, options.walks))
    model = Word2Vec(
        graph.walk(starts, odds, options.length, rng).tolist(),
        sg=1,
        vector_size=DIMENSIONS,
        window=options.window,
        negative=round(options.negatives),
        min_count=1,
        epochs=1,
        workers=1,
    )
    vectors = np.zeros((len(data.items), DIMENSIONS), np.float32)
    vectors[: data.n_items] = model.wv[range(data.n_items)]
    return unit(vectors)


def embedder_vectors(embedder: type[Model], data: Training) -> Array:
    return embedder.train(data).arrays["vectors"]


def contenders(
    dataset: Dataset, names: list[str], generated: Generated | None
) -> dict[str, Callable[[], Array] | str]:
    """For each row of the table: a function that makes its vectors, or why there are none."""
    data = dataset.training
    rng = np.random.default_rng(0)
    noise = unit(rng.standard_normal((len(dataset.items), DIMENSIONS), np.float32))
    rows: dict[str, Callable[[], Array] | str] = {"random": lambda: noise}
    if generated:
        tastes = generated.tastes_of(dataset)
        rows["planted tastes"] = lambda: unit(np.eye(DIMENSIONS)[tastes] + noise / 3)
    for name in names:
        if name == "gensim":
            rows[name] = partial(gensim_vectors, data)
        elif reason := EMBEDDERS[name].declines(data.shape):
            rows[name] = reason
        else:
            rows[name] = partial(embedder_vectors, EMBEDDERS[name], data)
    return rows


def quality_cells(
    vectors: Array, dataset: Dataset, histories: Histories, candidates: ScoreTable
) -> list[str]:
    """The figures under COLUMNS."""
    share, overlap = quality.label_agreement(vectors, dataset)
    recall, auc = quality.retrieval(vectors, dataset)
    d = distances("hull", vectors, histories, candidates.indptr, candidates.items)
    popularity = dataset.popularity[candidates.items]
    pooled, within_user = quality.popularity_correlation(candidates.indptr, d, popularity)
    return [
        f"{share:.2f}",
        f"{overlap:.2f}",
        f"{recall:.3f}",
        f"{auc:.3f}",
        f"{pooled:+.2f}",
        f"{within_user:+.2f}",
    ]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "data", nargs="?", help=f"a file of interactions, or one of {', '.join(SIZES)}"
    )
    parser.add_argument("--items", type=Path)
    parser.add_argument("--users", type=Path)
    parser.add_argument(
        "--embedders",
        default=",".join(name for name, model in EMBEDDERS.items() if not model.downloads),
        help="also pretrained and joined, or gensim to compare its skip-gram",
    )
    parser.add_argument("--map", action="store_true", help="also time the map of the last embedder")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    generated = None
    if args.data in SIZES:
        generated = generate(*SIZES[args.data])
        tables = generated.tables
    elif args.data:
        tables = read(Sources(interactions=args.data, items=args.items, users=args.users))
    else:
        tables = sample.load()
    dataset = prepare(tables, Split())
    histories, candidates = ease_candidates(dataset)

    header = ["embedder", *COLUMNS]
    if generated:
        header.append("same taste")
    header.append("CPU s")
    print_row(*header)
    print("|---" * len(header) + "|")

    for name, embed in contenders(dataset, args.embedders.split(","), generated).items():
        if isinstance(embed, str):
            print_row(name, embed)
            continue
        start = time.process_time()
        vectors = embed()
        seconds = time.process_time() - start
        cells = quality_cells(vectors, dataset, histories, candidates)
        if generated:
            cells.append(f"{generated.recovery(vectors, dataset):.2f}")
        print_row(name, *cells, f"{seconds:.1f}")

    if args.map:
        start = time.process_time()
        lay_out(vectors, dataset.popularity)
        print(f"\nThe map of {len(vectors):,} items took {time.process_time() - start:.1f} CPU s.")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
