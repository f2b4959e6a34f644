"""Times RecTools' metrics for benchmarks/evidence.py, in an environment that need not have Wundt.

python rectools_metrics.py LISTS.npz
"""

import json
import sys
import time
import timeit

import numpy as np
import pandas as pd
from rectools import metrics


def main() -> None:
    given = np.load(sys.argv[1])
    k = int(given["k"])
    lists = pd.DataFrame(given["lists"], columns=["user_id", "item_id", "rank"])
    liked = pd.DataFrame(given["liked"], columns=["user_id", "item_id"])
    train = pd.DataFrame(given["train"], columns=["user_id", "item_id"])
    catalogue = np.arange(given["catalogue"])
    asked = {
        "ndcg": metrics.NDCG(k, divide_by_achievable=True),
        "recall": metrics.Recall(k),
        "precision": metrics.Precision(k),
        "novelty": metrics.MeanInvUserFreq(k),
        "coverage": metrics.CatalogCoverage(k, normalize=True),
    }

    def measure() -> dict[str, float]:
        return metrics.calc_metrics(asked, lists, liked, train, catalogue)

    seconds = min(timeit.repeat(measure, timer=time.process_time, number=1, repeat=7))
    print(json.dumps({"values": measure(), "seconds": seconds}))


if __name__ == "__main__":
    main()
