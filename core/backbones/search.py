"""Bayesian search over a backbone's options, on the validation slice."""

import time
from typing import Any

import optuna

from ..data.dataset import Training
from ..errors import WundtError
from ..models import Progress, silent
from .base import Backbone, Search
from .iterative import Iterative
from .validation import Validation

MAX_TRIALS = 200


def search_space(backbone: type[Backbone]) -> dict[str, Search]:
    """The options that are marked for tuning. A baseline's dial is not among them."""
    fields = backbone.options.model_fields
    return {
        name: mark
        for name, field in fields.items()
        for mark in field.metadata
        if isinstance(mark, Search)
    }


def tune(
    backbone: type[Backbone],
    training: Training,
    minutes: float,
    seed: int = 0,
    progress: Progress = silent,
) -> dict[str, Any]:
    """The best options found, to pass to `train`; empty where there is nothing to tune or nothing to validate on.

    The defaults are the first trial and always finish, so the result is never worse than they are on the slice.
    Any other trial is dropped when the time is up.
    """
    space, validation = (
        search_space(backbone),
        Validation.of(training, backbone.predicts_ratings, seed),
    )
    if not space or not len(validation):
        return {}
    defaults = backbone.options(**backbone.defaults(training.shape), seed=seed).model_dump()
    started = time.monotonic()

    def objective(trial: optuna.Trial) -> float:
        def watch(share: float, step: str) -> None:
            spent = (time.monotonic() - started) / max(60 * minutes, 1e-9)
            progress(
                min(1.0, max(spent, trial.number / MAX_TRIALS)), f"trial {trial.number + 1}, {step}"
            )
            if spent > 1 and trial.number:
                raise optuna.TrialPruned

        options: Any = backbone.options(
            **defaults | {name: _suggest(trial, backbone, name, space[name]) for name in space}
        )
        if issubclass(backbone, Iterative):
            return max(
                validation.sign * value
                for _, value in backbone.search(validation, options, watch)[0].curve
            )
        return validation.sign * validation.judge(
            backbone(backbone.fit(validation.rest, options, watch).arrays)
        )

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        direction="maximize", sampler=optuna.samplers.TPESampler(n_startup_trials=5, seed=seed)
    )
    study.enqueue_trial({name: defaults[name] for name in space})
    study.optimize(objective, n_trials=1)
    study.optimize(
        objective, MAX_TRIALS - 1, 60 * minutes - (time.monotonic() - started), catch=WundtError
    )
    return study.best_params


def _suggest(trial: optuna.Trial, backbone: type[Backbone], name: str, span: Search) -> float:
    if backbone.options.model_fields[name].annotation is int:
        return trial.suggest_int(name, int(span.low), int(span.high), log=True)
    return trial.suggest_float(name, span.low, span.high, log=span.low > 0)
