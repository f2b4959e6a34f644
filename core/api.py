"""The Python API for notebooks."""

import warnings
from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go

from .engine import Engine
from .errors import WundtError
from .evaluation.protocols import parse_protocol, refuse_protocol
from .evidence.compare import compare
from .exports import list_table
from .figures.curve import CurvePicture
from .figures.map import map_view
from .figures.population import users_view
from .pipeline.stages import StageId
from .settings import Settings


class Workbench:
    """One dataset. Bad input raises `WundtError`.

    `dials` are named as on the command line, with `decay` for λ.
    """

    def __init__(self, name: str) -> None:
        self._engine = Engine.open(name)

    @property
    def users(self) -> list[str]:
        return self._engine.dataset.users["user"].to_pylist()

    def recommend(self, user: str, *, as_judged: bool = False, **dials: Any) -> pd.DataFrame:
        """The user's rows of `export lists`. The first call trains the models on all rows.

        `as_judged` gives the list that `compare` scores, which can hold items that the user has.
        """
        engine = self._engine
        engine.dataset.user_index(str(user))  # A mistyped id should not wait for training.
        settings = self._built_settings(dials)
        if not as_judged:
            engine = engine.built_for_use(settings)
        lists = engine.user(engine.dataset.user_index(str(user))).lists(settings)
        return list_table(engine.dataset, lists).to_pandas()

    def compare(self, *, protocol: str | None = "full", **dials: Any) -> pd.DataFrame:
        """Every built or imported backbone under every method, with a column for each metric."""
        checked_protocol = parse_protocol(protocol or "full")
        choices = self._engine.built_choices(dials)
        self._engine.ensure_scored()
        rows = compare(self._engine, choices, checked_protocol)
        return pd.DataFrame(row.document() for row in rows)

    def figure(self, kind: Literal["curve", "map", "users"], user: str, **dials: Any) -> go.Figure:
        """As on the pages: the user's curve, their closure on the map, or their place among all."""
        engine = self._engine
        user_index = engine.dataset.user_index(str(user))
        person = engine.user(user_index)
        settings = self._built_settings(dials)
        if kind == "curve":
            view = CurvePicture(person, settings, f"User {user}").draw(settings)
        elif kind == "map":
            engine.ensure_built([StageId("map", settings.embedder)])
            view = map_view(engine, person, settings)
        elif kind == "users":
            view = users_view(engine, settings, user_index)
        else:
            raise WundtError(f"There is no figure called {kind!r}. Choose curve, map or users.")
        return go.Figure(view.figure).update_layout(template="none")

    def _built_settings(self, dials: dict[str, Any]) -> Settings:
        refuse_protocol(dials)
        choices = self._engine.built_choices(dials)
        for sentence in self._engine.ignored_dials(choices):
            warnings.warn(sentence, stacklevel=3)
        return choices.settings
