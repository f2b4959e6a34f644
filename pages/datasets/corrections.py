"""Where the analyst overrules the reader: on a card, in a menu, or by answering a question."""

from typing import Any

from core.data.reading import Choice, ReadOptions

Subject = tuple[str, ...]
"""What a choice is about. That of a card or a menu is the path to its field of `ReadOptions`."""


class Corrections:
    """The latest choice wins. Choices outlast their file, and hold for the next where they fit."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.choices: dict[Subject, Choice] = {}

    @property
    def options(self) -> ReadOptions:
        options = ReadOptions()
        for choice in list(self.choices.values()):
            options = choice.applied_to(options)
        return options

    def set(self, path: Subject, value: Any, label: str) -> None:
        changes = value
        for name in reversed(path):
            changes = {name: changes}
        self._add(path, Choice(label, changes))

    def answer(self, choice: Choice) -> None:
        self._add(("answer", repr(choice.changes)), choice)

    def forget(self, subject: Subject) -> None:
        self.choices.pop(subject, None)

    def after_new_file(self, kind: Any) -> None:
        """An encoding fits any bytes, so it would garble a mended file without a word."""
        self.forget((ReadOptions.field_of(kind), "encoding"))

    def _add(self, subject: Subject, choice: Choice) -> None:
        self.forget(subject)  # So that it comes last.
        self.choices[subject] = choice
