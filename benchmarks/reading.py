"""Time from a CSV file to a Dataset, beside `pandas.read_csv` alone with ids as text.

    python -m benchmarks.reading [--rows 5000000] [--shape ratings|dates|plays]

Every run is a fresh process, timed after its imports. The data has no items file, so Wundt's
time includes inferring labels from behaviour.
"""

import argparse
import multiprocessing
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as csv

from core.data.prepare import prepare
from core.data.reading import Sources, read
from core.data.split import Split

ROWS_PER_USER = 48


def ids(prefix: str, width: int, numbers: np.ndarray) -> pa.Array:
    digits = pc.utf8_lpad(pa.array(numbers).cast(pa.string()), width, "0")
    return pc.binary_join_element_wise(prefix, digits, "")


def generate(path: Path, rows: int, shape: str) -> None:
    """`ratings` and `dates` are shuffled, with epochs or ISO dates.

    `plays` is like Million Song: long ids, ordered by user.
    """
    rng = np.random.default_rng(0)
    n_users = rows // ROWS_PER_USER
    n_items = min(rows // 50, 385_000)
    # The powers give activity and popularity their long tails.
    users = (n_users * rng.random(rows) ** 1.5).astype(int)
    items = (n_items * rng.random(rows) ** 3).astype(int)
    if shape == "plays":
        columns = {
            "user": ids("", 40, np.sort(users)),
            "item": ids("SO", 16, items),
            "plays": rng.geometric(0.4, rows),
        }
    else:
        times = pa.array(rng.integers(1_200_000_000, 1_700_000_000, rows))
        if shape == "dates":
            times = times.cast(pa.timestamp("s"))
        columns = {
            "user": ids("u", 0, users),
            "item": ids("", 7, items),
            "rating": rng.integers(1, 11, rows) / 2,
            "time": times,
        }
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))


def measure(reader: str, path: Path) -> tuple[float, float, float]:
    """CPU seconds, wall seconds and the peak resident gigabytes."""
    process = psutil.Process()
    done = threading.Event()
    peaks = [0]

    def watch() -> None:
        while not done.wait(0.02):
            peaks.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    cpu = time.process_time()
    wall = time.perf_counter()
    if reader == "pandas":
        pd.read_csv(path, dtype={"user": str, "item": str})
    else:
        prepare(read(Sources(interactions=path)), Split())
    done.set()
    return time.process_time() - cpu, time.perf_counter() - wall, max(peaks) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--shape", choices=["ratings", "dates", "plays"], default="ratings")
    parser.add_argument(
        "--repeats", type=int, default=3, help="the run with the least CPU time is shown"
    )
    args = parser.parse_args()
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool,
    ):
        path = Path(folder) / "interactions.csv"
        pool.submit(generate, path, args.rows, args.shape).result()
        best = {}
        for reader in ("pandas", "wundt"):
            best[reader] = min(
                pool.submit(measure, reader, path).result() for _ in range(args.repeats)
            )
            print("{:8}{:6.2f} s CPU{:7.2f} s wall{:6.2f} GB".format(reader, *best[reader]))
    print(f"Wundt takes {best['wundt'][0] / best['pandas'][0]:.2f} times the CPU time of pandas.")


if __name__ == "__main__":
    main()
