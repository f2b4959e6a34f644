"""Seconds and peak memory of every stage on generated data, and whether its planted tastes are recovered.

python -m benchmarks.large 4m [--backbones popular,svd,apr] [--embedders hine] [--labels N] [--heavy-user N]

The dataset stays in the cache under the size's name, for `python -m benchmarks.browser 4m`.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from core.build.store import Store
from core.opening import open_engine

from .generate import SIZES, TASTES


def timed_build(arguments: list[str], name: str) -> None:
    """Run `build`, and time the gaps between the lines with which it announces its stages."""
    with tempfile.TemporaryDirectory() as folder, (path := Path(folder, "log")).open("w") as log:
        process = psutil.Popen([sys.executable, "-m", "core", "build", *arguments, "--name", name], stderr=log)
        start = since = time.perf_counter()
        step, peak, seen = "Reading the files", 0, 0
        while True:
            ended = process.poll() is not None
            peak = peak if ended else max(peak, process.memory_info().rss)
            for line in path.read_text().splitlines()[seen:]:
                now, seen = time.perf_counter(), seen + 1
                print(f"{now - since:7.1f} s {peak / 1e9:5.1f} GB, at {now - start:6.0f} s  {step[:100]}", flush=True)
                step, since, peak = line, now, 0
            if ended:
                print(step)
                return
            time.sleep(0.05)


def recovery(name: str) -> None:
    """Generated ids end in a number n whose taste is n % TASTES, so chance is 1 / TASTES."""
    engine = open_engine(name)
    dataset = engine.dataset
    users, items = (
        np.array([int(text[1:]) % TASTES for text in column.to_pylist()])
        for column in (dataset.users["user"], dataset.items["item"])
    )
    for backbone in engine.backbones():
        lists = engine.panel.lists(engine.settings({"backbone": backbone, "rule": "base", "embedder": ""}))
        own = items[lists.items] == users[engine.built.panel, None]
        print(f"{backbone}: {own.mean():.0%} of the top 10 is of the user's taste (chance {1 / TASTES:.0%})")
    for embedder in engine.embedders():
        vectors = engine.built.vectors(embedder)
        asked = np.random.default_rng(0).choice(dataset.facts.n_trained, 300, replace=False)
        nearest = np.array([np.argpartition(-row, 11)[:11] for row in vectors[asked] @ vectors.T])
        alike = (items[nearest] == items[asked, None])[nearest != asked[:, None]]
        print(f"{embedder}: {alike.mean():.0%} of an item's ten nearest neighbours share its taste")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=SIZES)
    parser.add_argument("--name")
    parser.add_argument("--backbones", default="popular,svd,apr")
    parser.add_argument("--embedders", default="hine")
    options, for_generator = parser.parse_known_args()
    name = options.name or options.size
    if Store.named(name).exists:
        parser.error(f"The cache already holds a dataset called {name}. Delete it, or give another --name.")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "benchmarks.generate", options.size, folder, *for_generator], check=True)
        models = ["--backbones", options.backbones, "--embedders", options.embedders]
        timed_build([f"{folder}/ratings.csv", "--items", f"{folder}/items.csv", *models], name)
    recovery(name)


if __name__ == "__main__":
    main()
