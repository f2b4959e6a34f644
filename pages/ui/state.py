"""What one tab is looking at. It is read from the address, so a copied link restores the view."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import streamlit as st

from core.cohort import Cohort
from core.engine import Engine
from core.errors import NotBuilt, WundtError
from core.evidence.goals import DEFAULT_AIM, Aim
from core.pipeline.stages import StageId
from core.ranking.business import BUSINESS_RULES
from core.ranking.dials import LIST_LENGTH
from core.settings import SELECTORS, Choices, Settings, dial_keys, read_dials

from .engines import default_dataset, engine_for

PICKS = ("start", "add", "drop", "examples")
"""Parameters that links carry too: Try it yourself's picks, and the example users."""


class PageState:
    """One run of a page. Its properties raise `NotBuilt` until their stages have landed."""

    def __init__(self) -> None:
        self.params = st.query_params.to_dict()
        self.dataset = self.params.get("dataset") or default_dataset()
        self.complaints: list[str] = []
        """What is wrong with the address or the models. The shell shows these above the page."""
        self.awaited: StageId | None = None
        """A stage that some part of the page is waiting for."""
        self._user_id = self.params.get("user")

    @cached_property
    def engine(self) -> Engine:
        return engine_for(self.dataset)

    @cached_property
    def choices(self) -> Choices:
        """What the address asks for, with the dials that only other rules use."""
        choices = self._read_choices(self.params)
        for failure in self.engine.failed_defaults(choices.settings, self.params):
            self.complaints.append(f"{failure} Try it again on the Data page.")
        return choices

    @property
    def requested(self) -> Settings:
        """The setting that the address asks for."""
        return self.choices.settings

    @cached_property
    def settings(self) -> Settings:
        """The requested setting as far as it is built: without its embedder until that lands."""
        return self.engine.as_built(self.requested)

    @cached_property
    def aim(self) -> Aim:
        """The goal and the budget. One that makes no sense is complained about, and left out."""
        sound = {}
        for name, value in _aim_params(self.params).items():
            try:
                Aim.read(**{name: value})
            except WundtError as error:
                self.complaints.append(f"{error} The link's {name} is ignored.")
            else:
                sound[name] = value
        return Aim.read(**sound)

    @cached_property
    def user(self) -> int:
        """The user's index; a typical user's unless one is chosen."""
        dataset = self.engine.dataset
        if "user" in self.params:
            try:
                return dataset.user_index(self.params["user"])
            except WundtError as error:
                self.complaints.append(f"{error} Showing a typical user instead.")
        return self.examples["typical"]

    @property
    def examples(self) -> dict[str, int]:
        """Example users who have a list from the chosen backbone. No dial moves them."""
        usual = self.engine.settings().but(backbone=self.requested.backbone)
        return self.engine.examples(usual)

    @cached_property
    def user_id(self) -> str:
        # From here on links name this user, even if the address did not.
        self._user_id = self.engine.dataset.user_ids([self.user])[0]
        return self._user_id

    @property
    def person(self) -> Cohort:
        return self.engine.user(self.user)

    @property
    def picks(self) -> dict[str, str]:
        return {name: self.params[name] for name in PICKS if name in self.params}

    def link(self, **changes: Any) -> dict[str, str]:
        """Parameters that carry the dataset, user, choices and aim elsewhere, with `changes`."""
        carried = {
            **_choice_params(self.params),
            **_aim_params(self.params),
            **self.picks,
            "dataset": self.dataset,
            "user": self._user_id,
        }
        return self._changed(carried, changes)

    def set(self, **changes: Any) -> None:
        """Change the address; None removes a parameter. Call it from a widget's callback.

        A dial may be given by its name or its flag.
        """
        pinned = {"dataset": self.dataset, "user": self._user_id}
        # Not `self.params`: another callback may have changed the address since this run.
        present = pinned | st.query_params.to_dict()
        st.query_params.from_dict(self._changed(present, changes))

    def reset_proposal(self) -> None:
        """Back to the default rule at its default dials. K stays."""
        dropped = {"rule", *dial_keys()} - {LIST_LENGTH.name}
        present = st.query_params.to_dict()
        st.query_params.from_dict({name: present[name] for name in present if name not in dropped})

    def open_dataset(self, name: str) -> None:
        """Users and choices belong to a dataset, so they are left behind. The aim does not."""
        st.query_params.from_dict({"dataset": name, **_aim_params(st.query_params.to_dict())})

    def _read_choices(self, params: Mapping[str, Any]) -> Choices:
        """A parameter that makes no sense is complained about, and left at its default."""
        sound = {}
        for name, value in _choice_params(params).items():
            try:
                self.engine.choices({name: value})
            except NotBuilt:
                raise
            except WundtError as error:
                self.complaints.append(f"{error} The link's {name} is ignored.")
            else:
                sound[name] = value
        return self.engine.choices(sound)

    def _changed(self, params: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, str]:
        merged = {**params, **changes}
        dials = dial_keys()
        turned = {key: value for key, value in changes.items() if key in dials}
        if turned or "rule" in changes:
            # What a dial is called in the address depends on the rule, so all are written anew.
            before = self._read_choices(params)
            rule = changes.get("rule", before.settings.rule)
            after = before.but(rule=rule, **read_dials(rule, turned))
            merged = {key: value for key, value in merged.items() if key not in dials}
            for key, value in after.dial_parameters().items():
                merged[key] = str(value).removesuffix(".0")
        return {name: str(value) for name, value in merged.items() if value is not None}


def _choice_params(params: Mapping[str, Any]) -> dict[str, Any]:
    names = {*SELECTORS, *dial_keys(), *BUSINESS_RULES}
    return {name: value for name, value in params.items() if name in names}


def _aim_params(params: Mapping[str, str]) -> dict[str, str]:
    return {name: params[name] for name in DEFAULT_AIM.parameters() if name in params}
