"""Planted data as files, and reading a manual's examples."""

import re
import shlex
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.csv as csv

from tests.planted import planted

QUICK = ("--backbones", "popular", "--embedders", "none", "--no-map")


def write_files(folder, **planting):
    """ratings.csv and items.csv in `folder`."""
    folder.mkdir(exist_ok=True)
    tables = planted(**{"users": 30, "items": 60} | planting)
    csv.write_csv(tables.interactions, folder / "ratings.csv")
    labels = pc.binary_join(tables.items["labels"], "|")
    csv.write_csv(tables.items.set_column(2, "labels", labels), folder / "items.csv")
    return folder / "ratings.csv", folder / "items.csv"


def contents(folder):
    return {
        path: path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.suffix not in (".lock", ".lease")
    }


def run_examples(page, wundt):
    """Run a page's Python blocks and commands in order. Yields each command's words and output."""
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    for language, block in blocks:
        if language == "python":
            exec(block, {})
        else:
            for words in map(shlex.split, block.splitlines()):
                yield words[1:], wundt(*words[1:])
