"""Seconds and peak memory of every stage on generated data, and whether its planted tastes are recovered.

python -m benchmarks.large 4m [--backbones popular,svd,apr] [--embedders hine] [--labels N] [--heavy-user N]

The dataset stays in the cache under the size's name, for `python -m benchmarks.browser 4m`.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import psutil
from core.opening import open_engine

from core.pipeline.store import Store

from .generate import SIZES, TASTES, Generated, generate, write


def timed_build(arguments: list[str], name: str) -> None:
    """Run `build`, and time the gaps between the lines with which it announces its stages."""
    with tempfile.TemporaryDirectory() as folder, (path := Path(folder, "log")).open("w") as log:
        process = psutil.Popen(
            [sys.executable, "-m", "core", "build", *arguments, "--name", name], stderr=log
        )
        start = since = time.perf_counter()
        step, peak, seen = "Reading the files", 0, 0
        while True:
            ended = process.poll() is not None
            peak = peak if ended else max(peak, process.memory_info().rss)
            for line in path.read_text().splitlines()[seen:]:
                now, seen = time.perf_counter(), seen + 1
                print(
                    f"{now - since:7.1f} s {peak / 1e9:5.1f} GB, at {now - start:6.0f} s  {step[:100]}",
                    flush=True,
                )
                step, since, peak = line, now, 0
            if ended:
                print(step)
                return
            time.sleep(0.05)


def recovery(name: str, made: Generated) -> None:
    engine = open_engine(name)
    dataset = engine.dataset
    users = made.user_tastes[[int(user_id[1:]) for user_id in dataset.user_ids(engine.built.panel)]]
    for backbone in engine.backbones():
        lists = engine.panel.lists(
            engine.settings({"backbone": backbone, "rule": "base", "embedder": ""})
        )
        own = made.tastes_of(dataset)[lists.items] == users[:, None]
        print(
            f"{backbone}: {own.mean():.0%} of the top 10 is of the user's taste (chance {1 / TASTES:.0%})"
        )
    for embedder in engine.embedders():
        alike = made.recovery(engine.built.vectors(embedder), dataset)
        print(f"{embedder}: {alike:.0%} of an item's ten nearest neighbours share its taste")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=SIZES)
    parser.add_argument("--name")
    parser.add_argument("--backbones", default="popular,svd,apr")
    parser.add_argument("--embedders", default="hine")
    parser.add_argument("--labels", type=int, default=500)
    parser.add_argument("--heavy-user", type=int, default=0)
    options = parser.parse_args()
    name = options.name or options.size
    if Store.named(name).exists:
        parser.error(
            f"The cache already holds a dataset called {name}. Delete it, or give another --name."
        )
    made = generate(*SIZES[options.size], labels=options.labels, heavy_user=options.heavy_user)
    with tempfile.TemporaryDirectory() as folder:
        write(made.tables, Path(folder))
        models = ["--backbones", options.backbones, "--embedders", options.embedders]
        timed_build([f"{folder}/ratings.csv", "--items", f"{folder}/items.csv", *models], name)
    recovery(name, made)


if __name__ == "__main__":
    main()
