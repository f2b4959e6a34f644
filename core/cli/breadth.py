"""`diagnose`, `credit` and `exposure`: the bubble, and what a setting does about it."""

from pathlib import Path
from typing import Annotated

import typer

from ..data.writing import write_table
from ..evaluation.metrics import METRICS
from ..evidence import bubble as bubbles
from ..evidence import credit as credits
from ..evidence.conditions import conditions
from ..evidence.exposure import exposure_change
from ..ranking.forecast.inputs import INPUT_GROUPS
from .dials import Dials, Name, opened
from .output import Json, check_destination, note, print_json, print_table, say


def diagnose(name: Name, dials: Dials, as_json: Json = False) -> None:
    """Say how big the bubble is, and who is most stuck in it."""
    engine, choices = opened(name, dials)
    settings = choices.settings
    bubble = bubbles.diagnose(engine, settings)
    document = bubble.document(engine)
    measured_on = conditions(engine, settings)
    if as_json:
        print_json({"settings": settings.document(), "conditions": measured_on, **document})
        return
    say(bubble.words())
    shares = {"liked": "went on to like", "shown": "shown", "proposed": "proposed"}

    def percentages(row: dict[str, float]) -> dict[str, str]:
        return {title: f"{row[key]:.0%}" for key, title in shares.items()}

    gaps = [gap for gap in document["gaps"].values() if gap["difference"]["users"]]
    if gaps:
        say("")
        rows = [{"share": gap["title"], **percentages(gap)} for gap in gaps]
        print_table(rows, rows[0])
    if stuck := document["most_stuck"]:
        say(f"\nMost stuck, by the share that is {bubble.main.words}:")
        rows = [
            {"user": user["user"], "liked items": user["liked_items"], **percentages(user)}
            for user in stuck
        ]
        print_table(rows, rows[0])
    say(f"\nProposed: {settings.words()}. {measured_on}")


def credit(name: Name, dials: Dials, as_json: Json = False) -> None:
    """Say what the forecast, each dial and each group of the forecast's inputs adds."""
    engine, choices = opened(name, dials)
    settings = choices.settings
    found = credits.credit(engine, settings)
    measured_on = conditions(engine, settings)
    if as_json:
        print_json({"settings": settings.document(), "conditions": measured_on, **found.document()})
        return
    tables = {"Against the backbone": found.steps, "Against that dial at 0": found.bonuses}
    for heading, table in tables.items():
        say(f"{heading}:")
        for title, by_metric in table.items():
            say(f"  {title}")
            for metric, change in by_metric.items():
                say(f"    {METRICS[metric].title}: {change.words()}")
    if found.inputs:
        say(credits.inputs_words(found.inputs))
    for group, change in found.inputs.items():
        say(f"  {INPUT_GROUPS[group].title}: {change.words()}")
    say(measured_on)


def exposure(
    name: Name,
    out: Annotated[Path, typer.Argument(help="A .csv or .parquet file.")],
    dials: Dials,
) -> None:
    """Write how many lists hold each item, under the backbone and under this setting."""
    check_destination(out, "the items", ".csv", ".parquet")
    engine, choices = opened(name, dials)
    table = exposure_change(engine, choices.settings).table()
    write_table(table, out)
    note(f"Wrote {len(table):,} items to {out}, from the lists of {engine.panel_words}.")
