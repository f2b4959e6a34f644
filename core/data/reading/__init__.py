"""The analyst's files → Tables.

`files` and `text` give bytes and lines, and `formats` opens each file as a `Raw` table. `folders`
joins parts, `layouts` unfolds lists, and `locate` finds which table is which. `roles` proposes what
columns mean, and `checks` tests that against the values; what stays open is in `questions`.
`values`, `times`, `events` and `label_cells` convert cells, which `interactions` and `attributes`
make into clean rows. `reader` runs these steps.
"""

from .arms import read_arms
from .options import Kind, ReadOptions, Role, Sources, TableOptions
from .questions import Ambiguous, Choice, where_it_fits
from .reader import Preview, preview, preview_table, read, read_scores, read_vectors, summarise

__all__ = [
    "Ambiguous",
    "Choice",
    "Kind",
    "Preview",
    "ReadOptions",
    "Role",
    "Sources",
    "TableOptions",
    "preview",
    "preview_table",
    "read",
    "read_arms",
    "read_scores",
    "read_vectors",
    "summarise",
    "where_it_fits",
]
