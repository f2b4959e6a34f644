"""`wundt.Reranker`: a bundle, ready for requests."""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import Damaged, WundtError
from . import storage
from .answers import Pick, answer
from .contents import Bundle
from .requests import History, Scores, one_request


@dataclass(frozen=True, eq=False)
class Reranker:
    """Nothing in it changes with a request, so threads may share one.

    Bad input raises `WundtError`.
    """

    bundle: Bundle
    keep_new_items: bool = False

    def __post_init__(self) -> None:
        if self.keep_new_items and self.bundle.limits:
            raise WundtError(
                "New items cannot be kept, because this bundle has business rules, "
                "and an item that it does not know might break them."
            )

    @classmethod
    def load(cls, path: str | PathLike[str], *, keep_new_items: bool = False) -> "Reranker":
        """From a bundle's folder or zip.

        An item that the bundle knows too little of is left out, as in `export lists`. With
        `keep_new_items`, it keeps the place that its score gives it.
        """
        return cls.of_files(storage.read_files(Path(path)), keep_new_items)

    @classmethod
    def of_files(cls, files: storage.Files, keep_new_items: bool = False) -> "Reranker":
        """It answers the bundle's examples first, which also compiles what requests will run."""
        try:
            bundle = storage.unpack(files)
            examples = json.loads(files[storage.EXAMPLES])
            as_exported = cls(bundle)
            is_faithful = all(
                as_exported.rerank(example["history"], example["scores"]) == example["answer"]
                for example in examples
            )
        except (ValueError, KeyError, TypeError) as error:
            raise Damaged(f"The bundle is damaged ({error!r}). Export it again.") from error
        if not is_faithful:
            raise WundtError(
                "The bundle's examples get other answers than they did when it was made. "
                "Install the release of Wundt that made it, or export it again."
            )
        return cls(bundle, keep_new_items)

    @property
    def settings(self) -> dict[str, Any]:
        """By the names of their flags."""
        return self.bundle.settings.document()

    def rerank(self, history: History, scores: Scores) -> list[Any]:
        """The items to show, in order: at most K of the keys of `scores`.

        `history` holds item ids, oldest first, or records with `item` and, if known, `rating`,
        `timestamp` and `liked`. `scores` maps candidates' ids to the production model's scores.
        """
        picks = self._picks(history, scores, with_reasons=False)
        ids = _ids(scores)
        return [ids[pick.row] for pick in picks]

    def explain(self, history: History, scores: Scores) -> list[dict[str, Any]]:
        """The same list, as records with `item` and `reason`."""
        picks = self._picks(history, scores, with_reasons=True)
        ids = _ids(scores)
        return [{"item": ids[pick.row], "reason": pick.reason} for pick in picks]

    def _picks(self, history: History, scores: Scores, with_reasons: bool) -> list[Pick]:
        request = one_request(self.bundle, history, scores)
        return answer(self.bundle, request, self.keep_new_items, with_reasons)[0]


def _ids(scores: Scores) -> list[Any]:
    """Not `list(scores)`, which for a pandas Series would be its values."""
    return [item_id for item_id, _ in scores.items()]
