"""DataFrames as files, so that they pass through the same guesses and checks as any other."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ...errors import WundtError
from .raw import cell_text


@contextmanager
def as_files(frames: Mapping[str, pd.DataFrame]) -> Iterator[dict[str, Path]]:
    """A temporary Parquet file for each frame. It has the frame's key as its name in messages."""
    with TemporaryDirectory(prefix="wundt-") as folder:
        paths = {name: Path(folder, name) for name in frames}
        for name, frame in frames.items():
            if not isinstance(frame, pd.DataFrame):
                raise WundtError(f"{name} must be a DataFrame, and not {type(frame).__name__}.")
            pq.write_table(_table(frame), paths[name])
        yield paths


def _table(frame: pd.DataFrame) -> pa.Table:
    """A named index holds ids, and becomes a column. An unnamed one only numbers the rows."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    columns = [_column(values) for _, values in frame.items()]
    return pa.table(columns, names=[str(name) for name in frame.columns])


def _column(values: pd.Series) -> pa.Array:
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # Mixed types, such as the ids 7 and "A7".
        return pa.array(values.map(cell_text, na_action="ignore"), pa.string(), from_pandas=True)
