"""`import-scores` and `import-vectors`: the analyst's own model, as a backbone or an embedder."""

from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..data.reading import read_scores, read_vectors
from ..errors import WundtError
from ..pipeline import importing, own_models, planning
from ..pipeline.built import Built
from ..pipeline.runner import run_all
from .dials import Name
from .inputs import Inputs, with_inputs
from .output import Json, print_json, say, watching

Called = Annotated[
    str | None, typer.Option("--as", help="The model's name here. By default FILE's name.")
]
Replace = Annotated[bool, typer.Option("--replace", help="Replace an earlier import of that name.")]
TRAINED_ON = (
    "What the model learned from: 'train' (the rows of `export train`), a date or time (everything up to and "
    "including it, in UTC), or 'unknown' (it gets no accuracy figures)."
)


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
    training = _training(trained_on)
    built = _prepared(name)
    model = _free(called, file, built.manifest.scores, replace)
    notes = own_models.add_scores(built, model, read_scores(file, inputs.options), *training)
    _report(
        "backbone", model, [*notes, own_models.standing(built.store.manifest(), model)], as_json
    )


@with_inputs("vectors")
def import_vectors(
    inputs: Inputs,
    name: Name,
    file: Annotated[Path, typer.Argument(help="A table: item, then its vector.")],
    called: Called = None,
    replace: Replace = False,
    as_json: Json = False,
) -> None:
    """Add your own item vectors to a dataset, as an embedder."""
    built = _prepared(name)
    model = _free(called, file, built.manifest.vectors, replace)
    _report(
        "embedder",
        model,
        own_models.add_vectors(built, model, read_vectors(file, inputs.options)),
        as_json,
    )


def _training(text: str) -> tuple[Literal["train", "until", "unknown"], date | None]:
    if text in ("train", "unknown"):
        return "train" if text == "train" else "unknown", None
    for kind in (date, datetime):
        with suppress(ValueError):
            return "until", kind.fromisoformat(text)
    raise WundtError(
        f"{text!r} will not do for --trained-on. Give train, unknown, or a date such as 2024-03-31."
    )


def _prepared(name: str) -> Built:
    store = planning.open_store(name)
    built = Built(store, store.manifest())
    with watching() as watch:
        run_all(built, ["dataset"], watch)
    return built


def _free(called: str | None, file: Path, taken: Collection[str], replace: bool) -> str:
    model = importing.name_after(file.name) if called is None else called
    if model in taken and not replace:
        raise WundtError(
            f"'{model}' was imported before. Choose another name with --as, or add --replace."
        )
    return model


def _report(kind: str, model: str, notes: list[str], as_json: bool) -> None:
    if as_json:
        print_json({kind: model, "notes": notes})
        return
    for text in (
        f"Imported the {kind} '{model}'. Choose it with --{kind}, or in the dashboard.",
        *notes,
    ):
        say(text)
