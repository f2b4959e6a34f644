"""A user and every dial, saved under a name. One JSON file each, named by a digest, so that any name is only text."""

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
from .pipeline.store import Store
from .settings import Settings

FORMAT = 1
LONGEST_NAME = 100


class Scenario(BaseModel, frozen=True):
    """`dials` are by public name. They are checked on opening: a model may have been removed since."""

    format: int = FORMAT
    name: str
    saved: AwareDatetime
    user: str
    dials: dict[str, Any]

    def resolve(self, engine: Engine) -> tuple[int, Settings]:
        """The user's index and the settings."""
        try:
            return engine.dataset.user_index(self.user), engine.settings(self.dials)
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
        loaded = self._load().values()
        found = sorted(
            (each for each in loaded if isinstance(each, Scenario)), key=lambda each: each.saved
        )
        return found[::-1], [each for each in loaded if isinstance(each, str)]

    def save(self, name: str, user_id: str, settings: Settings) -> Scenario:
        """Refuses a name that is taken."""
        name = " ".join(unicodedata.normalize("NFC", name).split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise WundtError(f"A scenario needs a name of 1 to {LONGEST_NAME} characters.")
        scenario = Scenario(
            name=name, saved=datetime.now(UTC), user=user_id, dials=settings.model_dump()
        )
        path = self.folder / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.json"
        with self._lock():
            if path.exists() or self._files(name):
                raise WundtError(
                    f"There is already a scenario called “{name}”. Choose another name, or delete that one."
                )
            with replacing(path) as draft:
                draft.write_bytes(scenario.model_dump_json(indent=1).encode())
        return scenario

    def delete(self, name: str) -> None:
        """The file moves to `scenarios/deleted/`. Moving it back restores it."""
        with self._lock():
            (bin_ := self.folder / "deleted").mkdir(exist_ok=True)
            for path in self._files(name):
                path.replace(bin_ / f"{uuid.uuid4().hex}.json")

    def _load(self) -> dict[Path, Scenario | str]:
        return {path: _parse(path) for path in sorted(self.folder.glob("*.json"))}

    def _files(self, name: str) -> list[Path]:
        return [
            path
            for path, scenario in self._load().items()
            if getattr(scenario, "name", None) == name
        ]

    def _lock(self) -> FileLock:
        self.store.manifest()
        self.folder.mkdir(exist_ok=True)
        return FileLock(self.folder / ".lock")


def _parse(path: Path) -> Scenario | str:
    """The scenario, or why the file gives none."""
    try:
        fields = orjson.loads(path.read_bytes())
        if fields["format"] > FORMAT:
            return f"given/scenarios/{path.name} was saved by a newer release of Wundt. Upgrade to open it."
        return Scenario.model_validate(fields)
    except (OSError, ValueError, KeyError, TypeError):
        return f"given/scenarios/{path.name} cannot be read. It was left as it is."
