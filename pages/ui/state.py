"""What one tab is looking at. The URL is the only record of it, so a copied link restores the view."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import streamlit as st

from core.cohort import Cohort
from core.engine import Engine
from core.errors import NotBuilt, WundtError
from core.ranking import RULES
from core.settings import DIALS, PUBLIC, Settings

from .engines import default_dataset, engine_for

SHARED = ("dataset", "user", *DIALS)
"""The URL parameters that follow the visitor from page to page. A page may add its own."""


class PageState:
    """One run of a page. Its properties raise `NotBuilt` until their stages have landed."""

    def __init__(self) -> None:
        self.params = st.query_params.to_dict()
        self.dataset = self.params.get("dataset") or default_dataset()
        self.complaints: list[str] = []
        self.awaited: str | None = None
        self._user_id = self.params.get("user")

    @cached_property
    def engine(self) -> Engine:
        return engine_for(self.dataset)

    @cached_property
    def chosen(self) -> Settings:
        """The dials as set. One that makes no sense is complained about and left at its default."""
        sound = {}
        for name in DIALS.keys() & self.params.keys():
            try:
                self.engine.settings({name: self.params[name]})
                sound[name] = self.params[name]
            except NotBuilt:
                raise
            except WundtError as error:
                self.complaints.append(f"{error} The link's {name} is ignored.")
        return self.engine.settings(sound)

    @cached_property
    def settings(self) -> Settings:
        """The dials, as far as the build has come: without an embedder until its distances land."""
        return self.engine.so_far(self.chosen)

    @cached_property
    def user(self) -> int:
        """The user's index; a typical user's unless one is chosen."""
        dataset = self.engine.dataset
        if "user" in self.params:
            try:
                return dataset.user_index(self.params["user"])
            except WundtError as error:
                self.complaints.append(f"{error} Showing a typical user instead.")
        return self.engine.examples(self.engine.settings())["typical"]

    @cached_property
    def user_id(self) -> str:
        self._user_id = self.engine.dataset.users["user"][self.user].as_py()
        return str(self._user_id)

    @property
    def person(self) -> Cohort:
        return self.engine.user(self.user)

    def link(self, **changes: Any) -> dict[str, str]:
        """URL parameters that carry this view to another page, with `changes` (None removes one)."""
        shared = {name: self.params[name] for name in SHARED if name in self.params}
        return _changed({**shared, "dataset": self.dataset, "user": self._user_id}, changes)

    def set(self, **changes: Any) -> None:
        """Change URL parameters, by public or field name. Call it from a widget's callback."""
        pinned = {"dataset": self.dataset, "user": self._user_id}
        st.query_params.from_dict(_changed(pinned | st.query_params.to_dict(), changes))

    def open_dataset(self, name: str) -> None:
        """Users and dials belong to a dataset, so they are left behind."""
        st.query_params.from_dict({"dataset": name})


def _changed(params: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, str]:
    rescaled = {}
    if (
        "rule" in changes
    ):  # As in `ranking.under`: a dial that has another scale there goes back to its default.
        involved = (RULES[name] for name in (params.get("rule"), changes["rule"]) if name in RULES)
        rescaled = {dial: None for rule in involved for dial in rule.defaults}
    merged = {
        **params,
        **{PUBLIC.get(name, name): value for name, value in {**rescaled, **changes}.items()},
    }
    return {name: str(value) for name, value in merged.items() if value is not None}
