"""The analyst's files → Tables.

files (bytes) → formats (a Raw table) → roles (what its columns mean) → values, times, labels → Tables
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
