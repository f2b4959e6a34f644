"""A user and the analyst's choices, saved under a name.

Each is one JSON file. The file is named by a digest, so that any name is only text.
"""

import hashlib
import unicodedata
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock
from pydantic import AwareDatetime, BaseModel

from .data.writing import replacing
from .engine import Engine
from .errors import NotBuilt, WundtError
from .evidence.goals import DEFAULT_AIM, Aim
from .pipeline.runs import ModelKind, runs
from .pipeline.store import Store
from .settings import SELECTORS, Choices

FORMAT = 2
LONGEST_NAME = 100


class Scenario(BaseModel, frozen=True):
    format: int = FORMAT
    name: str
    saved: AwareDatetime
    user: str
    """The analyst's id."""
    dials: dict[str, Any]
    """The setting, as in an address. A model may since have gone, so `resolve` checks."""
    # Format 1 names neither. Its verdicts were on long-tail hits, at a budget of 2%.
    goal: str = "long-tail"
    budget: float = 0.02

    @property
    def aim(self) -> Aim:
        return Aim(self.goal, self.budget)

    @property
    def parameters(self) -> dict[str, Any]:
        """`dials` without the protocol that a file may name, which is no part of a setting."""
        return {name: value for name, value in self.dials.items() if name != "protocol"}

    def resolve(self, engine: Engine) -> tuple[int, Choices]:
        """The user's index, and the choices."""
        try:
            return engine.dataset.user_index(self.user), engine.choices(self.parameters)
        except NotBuilt:
            raise
        except WundtError as error:
            raise WundtError(
                f"The scenario “{self.name}” no longer fits this dataset. {error}"
            ) from None


class Scenarios:
    """Those of one dataset."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.folder = store.given / "scenarios"

    def read(self) -> tuple[list[Scenario], list[str]]:
        """The scenarios, newest first; and a sentence on each file that cannot be used."""
        by_path, faults = self._load()
        oldest_first = sorted(by_path.values(), key=lambda scenario: scenario.saved)
        return oldest_first[::-1], faults

    def save(self, name: str, user_id: str, choices: Choices, aim: Aim = DEFAULT_AIM) -> Scenario:
        """Refuses a name that is taken."""
        name = " ".join(unicodedata.normalize("NFC", name).split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise WundtError(f"A scenario needs a name of 1 to {LONGEST_NAME} characters.")
        scenario = Scenario(
            name=name,
            saved=datetime.now(UTC),
            user=user_id,
            dials=_spelled_out(choices),
            goal=aim.goal_name,
            budget=aim.budget,
        )
        digest = hashlib.sha256(name.encode()).hexdigest()[:16]
        path = self.folder / f"{digest}.json"
        with self._lock():
            # The file may be there but unreadable, and a restored scenario has another file name.
            if path.exists() or self._files(name):
                raise WundtError(
                    f"There is already a scenario called “{name}”. "
                    "Choose another name, or delete that one."
                )
            with replacing(path) as draft:
                draft.write_bytes(scenario.model_dump_json(indent=1).encode())
        return scenario

    def delete(self, name: str) -> None:
        """The file moves to `scenarios/deleted/`. Moving it back restores it."""
        deleted = self.folder / "deleted"
        with self._lock():
            deleted.mkdir(exist_ok=True)
            for path in self._files(name):
                path.replace(deleted / f"{uuid.uuid4().hex}.json")

    def removal_warning(self, kind: ModelKind, name: str) -> str:
        """A sentence on the scenarios that need this model. Empty if none does."""
        names = [name]
        if kind == "backbone":  # Its variants go with it.
            planned = runs(self.store.manifest()).values()
            names += [run.name for run in planned if run.backbone == name]
        scenarios, _ = self.read()
        using = [f"“{each.name}”" for each in scenarios if each.dials.get(kind) in names]
        if not using:
            return ""
        subject = "The scenario" if len(using) == 1 else "The scenarios"
        return f"{subject} {', '.join(using)} will not open without the {kind} '{name}'."

    def _load(self) -> tuple[dict[Path, Scenario], list[str]]:
        by_path = {}
        faults = []
        for path in sorted(self.folder.glob("*.json")):
            try:
                by_path[path] = _parse(path)
            except WundtError as error:
                faults.append(str(error))
        return by_path, faults

    def _files(self, name: str) -> list[Path]:
        by_path, _ = self._load()
        return [path for path, scenario in by_path.items() if scenario.name == name]

    def _lock(self) -> FileLock:
        self.store.manifest()  # Says so if the dataset has been deleted meanwhile.
        self.folder.mkdir(exist_ok=True)
        return FileLock(self.folder / ".lock")


def _spelled_out(choices: Choices) -> dict[str, Any]:
    """The whole setting in force, so that no later default changes it, and other turned dials."""
    settings = choices.settings
    selected = {name: getattr(settings, name) for name in SELECTORS}
    dials = choices.but(**settings.dials).dial_parameters()
    return selected | dials | settings.business.parameters()


def _parse(path: Path) -> Scenario:
    place = f"given/scenarios/{path.name}"
    try:
        fields = orjson.loads(path.read_bytes())
        if fields["format"] > FORMAT:
            raise WundtError(f"{place} was saved by a newer release of Wundt. Upgrade to open it.")
        return Scenario.model_validate(fields)
    except (OSError, ValueError, KeyError, TypeError):
        raise WundtError(f"{place} cannot be read. It was left as it is.") from None
