"""`apply`: a bundle's lists for whole tables of histories and scores."""

from pathlib import Path
from typing import Annotated

import typer

from ..bundle.storage import read_files
from ..errors import WundtError
from ..production.apply import Job, apply_bundle
from .dials import Scheduler
from .output import check_destination, note


def apply(
    bundle: Annotated[Path, typer.Argument(help="The folder or zip of `export NAME bundle`.")],
    histories: Annotated[
        Path, typer.Argument(help="A table with user, item and, if known, rating and timestamp.")
    ],
    scores: Annotated[Path, typer.Argument(help="A long table: user, item, and score or rank.")],
    out: Annotated[Path, typer.Argument(help="A .csv or .parquet file.")],
    reasons: Annotated[bool, typer.Option("--reasons", help="Add each item's reason.")] = False,
    keep_new_items: Annotated[
        bool,
        typer.Option(
            "--keep-new-items",
            help="Leave items that the bundle cannot judge where their scores put them.",
        ),
    ] = False,
    scheduler: Scheduler = None,
) -> None:
    """Re-rank your model's scores with a bundle. It needs no dataset."""
    check_destination(out, "lists", ".csv", ".parquet")
    if out.resolve() in (histories.resolve(), scores.resolve()):
        raise WundtError(f"Cannot write {out}: it is one of the inputs. Choose another name.")
    job = Job(read_files(bundle), keep_new_items, reasons)
    counts = apply_bundle(job, histories, scores, out, scheduler)
    note(f"Wrote lists for {counts['lists']:,} of {counts['users']:,} scored users to {out}.")
    unknown_fate = "which keep their places" if keep_new_items else "left out"
    oddities = {
        "Users without a history, who keep the order of their scores": (
            counts["users"] - counts["users_with_history"]
        ),
        "History rows whose item is not in the bundle, left out": counts["unknown_history_rows"],
        f"Scores whose item is not in the bundle, {unknown_fate}": counts["unknown_scores"],
    }
    for description, count in oddities.items():
        if count:
            note(f"{description}: {count:,}.")
