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
RANDOM_TRIALS = 5


def search_space(backbone: type[Backbone]) -> dict[str, Search]:
    """The options that are marked for tuning. A baseline's trade-off is not among them."""
    space = {}
    for name, field in backbone.options.model_fields.items():
        for mark in field.metadata:
            if isinstance(mark, Search):
                space[name] = mark
    return space


def tune(
    backbone: type[Backbone],
    training: Training,
    minutes: float,
    seed: int = 0,
    progress: Progress = silent,
) -> dict[str, Any]:
    """The best options found, to pass to `train`. Empty with nothing to tune or to validate on.

    The defaults are the first trial and always finish, so the result is never worse than they are
    on the slice. Any other trial is dropped when the time is up.
    """
    space = search_space(backbone)
    validation = Validation.of(backbone.learns_from(training), backbone.predicts_ratings, seed)
    if not space or not len(validation):
        return {}
    defaults = backbone.options(**backbone.defaults(training.shape), seed=seed).model_dump()
    seconds = max(60 * minutes, 1e-9)
    started = time.monotonic()

    def objective(trial: optuna.Trial) -> float:
        def report_or_stop(share: float, step: str) -> None:
            time_used = (time.monotonic() - started) / seconds
            done = max(time_used, trial.number / MAX_TRIALS)
            progress(min(1.0, done), f"trial {trial.number + 1}, {step}")
            if time_used > 1 and trial.number > 0:
                raise optuna.TrialPruned

        suggested = {name: _suggest(trial, backbone, name, span) for name, span in space.items()}
        options = backbone.options(**(defaults | suggested))
        return _quality(backbone, validation, options, report_or_stop)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.enqueue_trial({name: defaults[name] for name in space})
    study.optimize(objective, n_trials=1)
    # A trial that diverges is skipped. If the defaults do, above, the analyst is told.
    seconds_left = seconds - (time.monotonic() - started)
    study.optimize(objective, n_trials=MAX_TRIALS - 1, timeout=seconds_left, catch=WundtError)
    return study.best_params


def _quality(
    backbone: type[Backbone], validation: Validation, options: Any, progress: Progress
) -> float:
    """The measure on the slice with these options, signed so that higher is better."""
    if issubclass(backbone, Iterative):
        fit, _ = backbone.stop_early(validation, options, progress)
        return max(validation.sign * value for _, value in fit.curve)
    fit = backbone.fit(validation.rest, options, progress)
    return validation.sign * validation.evaluate(backbone(fit.arrays))


def _suggest(trial: optuna.Trial, backbone: type[Backbone], name: str, span: Search) -> float:
    if backbone.options.model_fields[name].annotation is int:
        return trial.suggest_int(name, int(span.low), int(span.high), log=True)
    return trial.suggest_float(name, span.low, span.high, log=span.low > 0)
