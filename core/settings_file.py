"""A setting that was written down as JSON, read back beneath what the analyst gives by hand."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson

from .errors import WundtError
from .ranking.business import BUSINESS_RULES
from .ranking.dials import DECAY, LIST_LENGTH
from .ranking.rules import DEFAULT_RULE, RULES, all_dials
from .settings import SELECTORS, Choices, read_dials

SavedSettings = str | Path | Mapping[str, Any]
"""The path of a JSON file, or what it would hold."""
REMARKS = ("dataset", "summary", "protocol")
"""Keys of an exported file that decide no list."""


class Given(dict[str, Any]):
    """What `Engine.choices` reads: a saved setting, if any, overridden by `by_hand`.

    A saved setting spells everything out. So only what is `by_hand` is refused, or warned about,
    where it would have no effect.
    """

    def __init__(self, by_hand: Mapping[str, Any], saved: SavedSettings | None = None) -> None:
        self.by_hand = {key: value for key, value in by_hand.items() if value is not None}
        if saved is not None:
            self.update(_read(saved, self.by_hand.get("rule")))
        self.update(self.by_hand)

    def turned_by_hand(self, choices: Choices) -> Choices:
        """These choices, as if no saved dial had been turned."""
        return replace(choices, turned=read_dials(choices.settings.rule, _dials(self.by_hand)))


def _read(saved: SavedSettings, new_rule: str | None) -> dict[str, Any]:
    if isinstance(saved, Mapping):
        return _setting(saved, new_rule)
    try:
        document = orjson.loads(Path(saved).read_text("utf-8-sig"))
        if not isinstance(document, dict):
            raise WundtError("It must hold one JSON object, as `export settings` writes.")
        return _setting(document, new_rule)
    except OSError as error:
        raise WundtError(f"Cannot read {saved}: {error.strerror}.") from None
    except ValueError as error:
        raise WundtError(f"{saved} is not JSON in UTF-8: {error}.") from None
    except WundtError as error:
        raise WundtError(f"{saved}: {error}") from None


def _setting(document: Mapping[str, Any], new_rule: str | None) -> dict[str, Any]:
    """Of the saved dials, only those stay that both the saved rule and `new_rule` use."""
    if isinstance(document.get("settings"), Mapping):  # As `tune` and `verdict` give it.
        document = document["settings"]
    values = {
        key: value for key, value in document.items() if key not in REMARKS and value is not None
    }
    for selector in SELECTORS.keys() & values.keys():
        if not isinstance(values[selector], str):
            raise WundtError(f"{values[selector]!r} will not do for {selector}: it takes a name.")
    rule = values.get("rule", DEFAULT_RULE)
    for name in (rule, new_rule or rule):
        if name not in RULES:
            raise WundtError(f"There is no rule called {name!r}. Choose from: {', '.join(RULES)}.")

    used = {*RULES[rule].dials} & {*RULES[new_rule or rule].dials} | {DECAY, LIST_LENGTH}
    dials = _dials(values)
    setting = {key: value for key, value in values.items() if key not in dials}
    for name, value in read_dials(rule, dials).items():
        dial = all_dials()[name]
        if dial in used:
            setting[dial.flag] = value
    return setting


def _dials(values: Mapping[str, Any]) -> dict[str, Any]:
    others = {*SELECTORS, *BUSINESS_RULES}
    return {key: value for key, value in values.items() if key not in others}
