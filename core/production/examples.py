"""A bundle's example requests. They are drawn at random, so none is anybody's history."""

from typing import Any

import numpy as np

from ..bundle.contents import Bundle
from ..bundle.reranker import Reranker

DAY = 86_400
NEW_YEAR_2020 = 1_577_836_800


def examples(bundle: Bundle) -> list[dict[str, Any]]:
    """Requests with their answers: for records, for plain ids, and for an empty history."""
    rng = np.random.default_rng(0)
    reranker = Reranker(bundle)
    rankable = np.flatnonzero(bundle.rankable)
    made = []
    for length, as_records in ((20, True), (8, False), (0, False)):
        ids = [bundle.item_ids[item] for item in rng.permutation(rankable)[: length + 30]]
        history: list[Any] = ids[: min(length, len(ids) // 2)]
        candidates = ids[len(history) :]
        values = np.sort(rng.uniform(3, 5, len(candidates)))[::-1].round(4)
        scores = dict(zip(candidates, values.tolist(), strict=True))
        if as_records:
            history = _records(bundle, history, rng)
        made.append(
            {"history": history, "scores": scores, "answer": reranker.rerank(history, scores)}
        )
    return made


def _records(bundle: Bundle, ids: list[str], rng: np.random.Generator) -> list[dict[str, Any]]:
    """One a day. Where the data has ratings, most are liked."""
    liked_from = bundle.catalogue.liked_from
    per_second = 10**6 // (bundle.time_unit or 10**6)
    records = []
    for day, item_id in enumerate(ids):
        record = {"item": item_id, "timestamp": (NEW_YEAR_2020 + day * DAY) * per_second}
        if liked_from is not None:
            record["rating"] = liked_from - (rng.random() < 0.3)
        records.append(record)
    return records
