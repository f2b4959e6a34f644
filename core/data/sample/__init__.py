"""The MovieLens sample that ships with Wundt. Its origin and terms are in README.md, beside this file."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..tables import Tables

NAME = "sample"
CREDIT = "MovieLens ratings by GroupLens (Harper & Konstan, 2015); not for commercial use without their permission."


def load() -> Tables:
    """Labels are the genres plus the release decade."""
    folder = Path(__file__).parent
    ratings = pq.read_table(folder / "ratings.parquet")
    films = pq.read_table(folder / "films.parquet")
    labels = [
        [*genres, *([f"{year // 10 * 10}s"] if year else [])]
        for genres, year in zip(films["genres"].to_pylist(), films["year"].to_pylist(), strict=True)
    ]
    return Tables(
        interactions=ratings.set_column(
            3, "timestamp", pc.multiply(ratings["timestamp"], 1_000_000)
        ),
        items=films.drop_columns("genres").append_column("labels", pa.array(labels)),
        notes=(CREDIT,),
    )
