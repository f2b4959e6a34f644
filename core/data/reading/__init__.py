"""The analyst's files → Tables.

`locate` finds the files, and `files` gives their bytes. `formats` opens each as a `Raw` table.
`roles` says what its columns mean. `values`, `times` and `label_cells` convert their cells, which
`interactions` and `attributes` make into clean rows. `reader` runs these steps.
"""

from .options import AmbiguousDates, Kind, ReadOptions, Role, Sources, TableOptions
from .reader import Preview, preview, preview_table, read, read_scores, read_vectors, summarise

__all__ = [
    "AmbiguousDates",
    "Kind",
    "Preview",
    "ReadOptions",
    "Role",
    "Sources",
    "TableOptions",
    "preview",
    "preview_table",
    "read",
    "read_scores",
    "read_vectors",
    "summarise",
]
