"""The time of one request to `Reranker`, for a history of 100 records and 100 candidates.

python -m benchmarks.reranker NAME [--rules RULE,...]      NAME is a dataset in the cache
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from core import Reranker, exports
from core.engine import Engine
from core.pipeline.processes import leave_a_core
from core.production.export import bundle_files
from core.settings import Settings

HISTORY = 100
REQUESTS = 2000

Request = tuple[list[dict[str, Any]], dict[str, float]]


def requests(engine: Engine, settings: Settings) -> list[Request]:
    """Of real users: their last rows, and their pool."""
    dataset = engine.dataset
    pools = engine.panel.candidates(settings)
    histories = pools.histories
    longest = min(HISTORY, histories.lengths.max())
    made = []
    for person in np.flatnonzero(histories.lengths >= longest):
        rows = exports.interactions(dataset, histories.take(np.array([person])))
        pool = slice(pools.indptr[person], pools.indptr[person + 1])
        ids = dataset.item_ids(pools.items[pool])
        scores = dict(zip(ids, pools.scores[pool].tolist(), strict=True))
        made.append((rows.drop_columns("user").to_pylist()[-HISTORY:], scores))
    return made


def milliseconds(call: Callable[..., Any], asked: list[Request], count: int) -> str:
    times = []
    for number in range(count):
        history, scores = asked[number % len(asked)]
        start = time.perf_counter()
        call(history, scores)
        times.append(time.perf_counter() - start)
    median, worst = 1000 * np.percentile(times, [50, 99])
    return f"{median:.2f} | {worst:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("--rules", default="broaden,blend,base")
    arguments = parser.parse_args()
    leave_a_core()
    engine = Engine.open(arguments.name)
    print("| rule | rerank: median ms | 99th percentile | explain: median ms | 99th percentile |")
    for rule in arguments.rules.split(","):
        settings = engine.built_choices({"rule": rule}).settings
        source = engine.built_for_use(settings)
        reranker = Reranker.of_files(bundle_files(source, settings))
        asked = requests(source, settings)
        plain = milliseconds(reranker.rerank, asked, REQUESTS)
        explained = milliseconds(reranker.explain, asked, REQUESTS // 4)
        print(f"| {rule} | {plain} | {explained} |", flush=True)
    print(f"{len(asked)} users' requests, with histories of {len(asked[0][0])}.")


if __name__ == "__main__":
    main()
