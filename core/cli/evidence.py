"""`compare`, `check` and `paper`: the evidence as tables."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ..backbones import BACKBONES
from ..data.writing import write_table
from ..engine import Engine
from ..evaluation.protocols import PROTOCOL_HELP, parse_protocol
from ..evidence import compare as comparison
from ..evidence.checks import checks
from ..evidence.conditions import caveats, conditions
from ..evidence.papers import PAPERS
from ..evidence.papers.exhibits import STAR
from ..evidence.papers.experiment import Experiment
from ..evidence.seeds import over_seeds
from ..pipeline.plans import model_names
from .dials import Dials, Name, opened
from .output import Json, check_destination, note, print_json, print_table, say, watching

ProtocolName = Annotated[str, typer.Option("--protocol", help=PROTOCOL_HELP)]
PRINTED_METRICS = ("ndcg", "recall", "discoveries", "stretch_share", "unexpectedness", "ius")


def compare(
    name: Name, dials: Dials, protocol: ProtocolName = "full", as_json: Json = False
) -> None:
    """Judge every built or imported backbone under every rule, control and baseline."""
    protocol = parse_protocol(protocol)
    with watching() as watch:
        engine = Engine.open(name, watch)
        choices = engine.built_choices(dials, watch)
        engine.ensure_scored(watch)
    if pending := comparison.pending_backbones(engine):
        note(f"Left out until `build` has trained them: {', '.join(pending)}.")
    rows = comparison.compare(engine, choices, protocol)
    measured_on = conditions(engine, choices.settings, protocol)
    caveat_by_backbone = caveats(engine, choices.settings, protocol)
    seeds = [asdict(spread) for spread in over_seeds(engine, choices, protocol)]

    if as_json:
        document = {
            # Rows of other rules depend on dials that the chosen rule does not use.
            "settings": choices.settings.document() | choices.dial_parameters(),
            "protocol": protocol,
            "conditions": measured_on,
            "caveats": caveat_by_backbone,
            "rows": [row.document() for row in rows],
            "seeds": seeds,
        }
        print_json(document)
        return
    print_table(map(_starred, rows), ("backbone", "method", *PRINTED_METRICS, "rmse"))
    for text in (comparison.STAR, measured_on, *caveat_by_backbone.values()):
        say(text)
    if seeds:
        say("\nAcross training seeds:")
        print_table([spread for spread in seeds if spread["metric"] == "ndcg"], seeds[0])


def _starred(row: comparison.Row) -> dict[str, Any]:
    cells = row.document()
    for name, difference in row.differences.items():
        if difference.direction and not math.isnan(row.values[name]):
            cells[name] = f"{row.values[name]:.3f}*"
    return cells


def check(name: Name, dials: Dials, protocol: ProtocolName = "full", as_json: Json = False) -> None:
    """Say whether the Comfort Zone and the closures hold on this data."""
    protocol = parse_protocol(protocol)
    engine, choices = opened(name, dials)
    settings = choices.settings
    found = checks(engine, settings, protocol)
    measured_on = conditions(engine, settings, protocol)
    if as_json:
        document = {
            "settings": settings.document(),
            "protocol": protocol,
            "conditions": measured_on,
            "checks": [each.document() for each in found],
        }
        print_json(document)
        return
    for each in found:
        say(f"{each.question} {each.answer.capitalize()}.\n  {each.sentence}")
    if fault := engine.curiosity.surprise.fault:
        say(fault)
    say(measured_on)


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
    tune: Annotated[
        float, typer.Option(help="Minutes in all to search hyperparameters, as Li & Tuzhilin do.")
    ] = 0,
) -> None:
    """Repeat a paper's experiments on this data, with its split, filters and settings.

    Trains its backbones.
    """
    if out:
        check_destination(out, "the tables", ".csv", ".parquet")
    chosen = model_names(backbones.split(","), BACKBONES) if backbones else ()
    minutes_each = tune / len(chosen or PAPERS[which].backbones)
    with watching() as watch:
        engine = Engine.open(name, watch)
        embedder = engine.settings({"embedder": embedder}).embedder
        experiment = Experiment(engine, PAPERS[which], embedder, chosen, minutes_each)
        experiment.engine.ensure_built(experiment.stages(), watch)
    results = experiment.results()
    for exhibit in results.exhibits:
        if exhibit.kind == "table":
            rows = results.wide(exhibit)
            say(f"\n{exhibit.title}")
            print_table(rows, rows[0])
    for text in ("", STAR, results.conditions, *dict.fromkeys(results.missing.values())):
        say(text)
    if out:
        table = results.export()
        write_table(table, out)
        note(f"Wrote {len(table):,} rows to {out}.")
