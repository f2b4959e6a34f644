"""`import-scores` and `import-vectors`: the analyst's own model, as a backbone or an embedder."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

from .. import own_models
from ..data.reading import read_scores, read_vectors
from ..engine import Engine
from ..errors import WundtError
from ..pipeline import imports, plans
from ..pipeline.runs import ModelKind
from ..pipeline.stages import DATASET
from .dials import Name
from .inputs import Inputs, with_inputs
from .output import Json, print_json, say, watching

Called = Annotated[
    str | None, typer.Option("--as", help="The model's name here. By default FILE's name.")
]
Replace = Annotated[bool, typer.Option("--replace", help="Replace an earlier import of that name.")]
TRAINED_ON = (
    "What the model learned from: 'train' (the rows of `export train`), a date or time (everything "
    "up to and including it, in UTC), or 'unknown' (it gets no accuracy figures)."
)
VECTORS_TRAINED_ON = f"{TRAINED_ON} Or 'content': only items' text, labels or pictures."


@with_inputs("scores")
def import_scores(
    inputs: Inputs,
    name: Name,
    file: Annotated[Path, typer.Argument(help="A long table: user, item, and score or rank.")],
    called: Called = None,
    trained_on: Annotated[str, typer.Option(help=TRAINED_ON)] = "unknown",
    replace: Replace = False,
    as_json: Json = False,
) -> None:
    """Add your own model's scores to a dataset, as a backbone."""
    basis, until = own_models.parse_trained_on(trained_on)
    engine = _with_dataset_built(name)
    model = _model_name(called, file, engine.manifest.scores, replace)
    notes = own_models.add_scores(engine, model, read_scores(file, inputs.options), basis, until)
    _report("backbone", model, notes, as_json)


@with_inputs("vectors")
def import_vectors(
    inputs: Inputs,
    name: Name,
    file: Annotated[Path, typer.Argument(help="A table: item, then its vector.")],
    called: Called = None,
    trained_on: Annotated[str, typer.Option(help=VECTORS_TRAINED_ON)] = "unknown",
    replace: Replace = False,
    as_json: Json = False,
) -> None:
    """Add your own item vectors to a dataset, as an embedder."""
    basis, until = own_models.parse_trained_on(trained_on)
    engine = _with_dataset_built(name)
    model = _model_name(called, file, engine.manifest.vectors, replace)
    notes = own_models.add_vectors(engine, model, read_vectors(file, inputs.options), basis, until)
    _report("embedder", model, notes, as_json)


def _with_dataset_built(name: str) -> Engine:
    """An import is matched to users and items, and need not wait for curves."""
    engine = Engine(plans.open_store(name))
    with watching() as watch:
        engine.ensure_built([DATASET], watch)
    return engine


def _model_name(called: str | None, file: Path, taken: Collection[str], replace: bool) -> str:
    model = imports.name_after(file.name) if called is None else called
    if model in taken and not replace:
        raise WundtError(
            f"'{model}' was imported before. Choose another name with --as, or add --replace."
        )
    return model


def _report(kind: ModelKind, model: str, notes: list[str], as_json: bool) -> None:
    if as_json:
        print_json({kind: model, "notes": notes})
        return
    say(f"Imported the {kind} '{model}'. Choose it with --{kind}, or in the dashboard.")
    for text in notes:
        say(text)
