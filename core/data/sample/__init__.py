"""The MovieLens sample that ships with Wundt. Its origin and terms are in README.md, beside it."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..tables import Tables

NAME = "sample"
CREDIT = (
    "MovieLens ratings by GroupLens (Harper & Konstan, 2015); "
    "not for commercial use without their permission."
)


def load() -> Tables:
    """Labels are the genres plus the release decade."""
    folder = Path(__file__).parent
    ratings = pq.read_table(folder / "ratings.parquet")
    films = pq.read_table(folder / "films.parquet")
    labels = films["genres"].to_pylist()
    for film_labels, year in zip(labels, films["year"].to_pylist(), strict=True):
        if year:
            film_labels.append(f"{year // 10 * 10}s")
    microseconds = pc.multiply(ratings["timestamp"], 1_000_000)
    time_column = ratings.column_names.index("timestamp")
    return Tables(
        interactions=ratings.set_column(time_column, "timestamp", microseconds),
        items=films.drop_columns("genres").append_column("labels", pa.array(labels)),
        notes=(CREDIT,),
    )
