"""The Python API for notebooks."""

from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go

from .errors import WundtError
from .evidence.compare import compare
from .exports import list_table
from .figures.curve import CurvePicture
from .figures.map import map_view
from .figures.population import users_view
from .opening import open_engine, ready, ready_to_compare
from .pipeline.runner import run_all


class Workbench:
    """One dataset. `dials` are those of the command line, with `decay` for λ. Bad input raises `WundtError`."""

    def __init__(self, name: str) -> None:
        self._engine = open_engine(name)

    @property
    def users(self) -> list[str]:
        return self._engine.dataset.users["user"].to_pylist()

    def recommend(self, user: str, **dials: Any) -> pd.DataFrame:
        """The user's top K, with the columns of `export lists`."""
        engine = self._engine
        return list_table(
            engine.user(engine.dataset.user_index(str(user))).lists(ready(engine, dials))
        ).to_pandas()

    def compare(self, **dials: Any) -> pd.DataFrame:
        """Every built or imported backbone under every method, with a column for each metric."""
        return pd.DataFrame(
            row.document() for row in compare(self._engine, ready_to_compare(self._engine, dials))
        )

    def figure(self, kind: Literal["curve", "map", "users"], user: str, **dials: Any) -> go.Figure:
        """The user's curve, their closure on the map, or their place among all users, as on the pages."""
        engine, settings = self._engine, ready(self._engine, dials)
        index = engine.dataset.user_index(str(user))
        if kind == "curve":
            view = CurvePicture(engine.user(index), settings, f"User {user}").draw(settings)
        elif kind == "map":
            run_all(engine.built, [f"map:{settings.embedder}"])
            view = map_view(engine, engine.user(index), settings)
        elif kind == "users":
            view = users_view(engine, settings, index)
        else:
            raise WundtError(f"There is no figure called {kind!r}. Choose curve, map or users.")
        return go.Figure(view.figure).update_layout(template="none")
