"""Seconds and peak memory of each stage on generated data, and whether its tastes are recovered.

    python -m benchmarks.large 4m [--backbones popular,svd,apr] [--embedders hine]
        [--labels N] [--heavy-user N]

The dataset stays in the cache under the size's name, for `python -m benchmarks.browser 4m`.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import psutil

from core.engine import Engine
from core.pipeline.store import Store

from .generate import SIZES, TASTES, Generated, generate, write


def timed_build(arguments: list[str], name: str) -> None:
    """Run `build`, and time the gaps between the lines with which it announces its stages."""
    command = [sys.executable, "-m", "core", "build", *arguments, "--name", name]
    with tempfile.TemporaryDirectory() as folder, (path := Path(folder, "log")).open("w") as log:
        process = psutil.Popen(command, stderr=log)
        start = step_start = time.perf_counter()
        step = "Reading the files"
        peak = 0
        lines_seen = 0
        ended = False
        while not ended:
            time.sleep(0.05)
            ended = process.poll() is not None
            if not ended:
                peak = max(peak, process.memory_info().rss)
            for line in path.read_text().splitlines()[lines_seen:]:
                now = time.perf_counter()
                cost = f"{now - step_start:7.1f} s {peak / 1e9:5.1f} GB"
                print(f"{cost}, at {now - start:6.0f} s  {step[:100]}", flush=True)
                lines_seen += 1
                step = line
                step_start = now
                peak = 0
        print(step)


def recovery(name: str, made: Generated) -> None:
    engine = Engine.open(name)
    dataset = engine.dataset
    user_numbers = [int(user_id[1:]) for user_id in dataset.user_ids(engine.panel.users)]
    user_tastes = made.user_tastes[user_numbers]
    for backbone in engine.built_backbones():
        settings = engine.settings({"backbone": backbone, "rule": "base", "embedder": ""})
        item_tastes = made.tastes_of(dataset)[engine.panel.lists(settings).items]
        own = (item_tastes == user_tastes[:, None]).mean()
        chance = 1 / TASTES
        print(f"{backbone}: {own:.0%} of the top 10 is of the user's taste (chance {chance:.0%})")
    for embedder in engine.built_embedders():
        alike = made.recovery(engine.vectors(embedder), dataset)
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
