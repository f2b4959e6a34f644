"""`compare`, `check` and `paper`: the evidence as tables."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..backbones import BACKBONES
from ..data.writing import write_table
from ..evidence import compare as evidence
from ..evidence.checks import checks
from ..evidence.papers import Experiment
from ..evidence.significance import Difference
from ..opening import open_engine, ready_to_compare
from ..pipeline.plans import model_names
from ..pipeline.runner import run_all
from .dials import Dials, Name, opened
from .output import Json, check_destination, note, print_json, print_table, say, watching

SHOWN = ("ndcg", "recall", "discoveries", "stretch_share", "unexpectedness", "ius")


def compare(name: Name, dials: Dials, as_json: Json = False) -> None:
    """Judge every built or imported backbone under every rule, control and baseline."""
    with watching() as watch:
        engine = open_engine(name, watch)
        settings = ready_to_compare(engine, dials, watch)
    if waiting := [
        run
        for run in engine.built.manifest.plan.backbones
        if engine.built.status(f"scores:{run}").pending
    ]:
        note(f"Left out until `build` has trained them: {', '.join(waiting)}.")
    rows, conditions = evidence.compare(engine, settings), evidence.conditions(engine, settings)
    caveats, seeds = evidence.caveats(engine, settings), evidence.over_seeds(engine, settings)
    if as_json:
        document = {"settings": settings.model_dump(), "conditions": conditions, "caveats": caveats}
        print_json({**document, "rows": [row.document() for row in rows], "seeds": seeds})
        return
    print_table(
        [row.document() | _starred(row) for row in rows], ("backbone", "method", *SHOWN, "rmse")
    )
    for text in (evidence.STAR, conditions, *caveats.values()):
        say(text)
    if seeds:
        say("\nAcross training seeds:")
        print_table([row for row in seeds if row["metric"] == "ndcg"], seeds[0])


def check(name: Name, dials: Dials, as_json: Json = False) -> None:
    """Say whether the Comfort Zone and the closures hold on this data."""
    engine, settings = opened(name, dials)
    found, conditions = (
        checks(engine, settings),
        evidence.conditions(engine, settings.but(protocol="full")),
    )
    if as_json:
        print_json(
            {
                "settings": settings.model_dump(),
                "conditions": conditions,
                "checks": list(map(asdict, found)),
            }
        )
        return
    for each in found:
        say(f"{each.question} {each.answer.capitalize()}.\n  {each.sentence}")
    if fault := engine.curiosity.surprise.fault:
        say(fault)
    say(conditions)


def paper(
    name: Name,
    which: Annotated[Literal["fu-niu", "li-tuzhilin"], typer.Argument(help="Whose experiments.")],
    out: Annotated[
        Path | None, typer.Argument(help="A .csv or .parquet file for every table and figure.")
    ] = None,
    backbones: Annotated[
        str | None, typer.Option(help="Train these instead of the paper's.")
    ] = None,
    embedder: Annotated[str | None, typer.Option(help="For Li & Tuzhilin.")] = None,
) -> None:
    """Repeat a paper's experiments on this data, with its split, filters and settings. Trains its backbones."""
    if out:
        check_destination(out, "the tables", ".csv", ".parquet")
    chosen = model_names(backbones.split(","), BACKBONES) if backbones else ()
    with watching() as watch:
        engine = open_engine(name, watch)
        experiment = Experiment(
            engine.built, which, engine.settings({"embedder": embedder}).embedder, chosen
        )
        run_all(experiment.built, experiment.stages(), watch)
    results = experiment.results()
    for exhibit in results.exhibits():
        if exhibit.startswith("Table"):
            say(f"\n{exhibit}")
            print_table(rows := results.wide(exhibit), rows[0])
    for text in ("", evidence.STAR, results.conditions, *dict.fromkeys(results.missing.values())):
        say(text)
    if out:
        write_table(results.export(), out)
        note(f"Wrote {len(results.table):,} rows to {out}.")


def _starred(row: evidence.Row) -> dict[str, str]:
    known = (name for name in SHOWN if row.values[name] == row.values[name])
    return {
        name: f"{row.values[name]:.3f}"
        + "*" * abs(row.differences.get(name, Difference()).direction)
        for name in known
    }
