import csv
import io

import pyarrow as pa
import pytest

from core.data.reading import read_scores
from core.data.writing import csv_bytes, write_table
from core.errors import WundtError

IDS = [
    "-5",
    "=x",
    "007",
    "7",
    "+1",
    "@a",
    "-2+3",
    "'=x",
    "''-5",
    "'-5",
    "'plain",
    "NA",
    'a,"b"',
    "é",
    "1.0",
    "#1",
]


def test_no_cell_is_a_formula_and_numbers_stay_numbers():
    table = pa.table(
        {
            "=name": ["=1+1", " @x", "\tx", "-5"],
            "n": [-1.5, 2, float("-inf"), 0],
            "tags": [["-a", "b"], [], None, ["c"]],
        }
    )
    assert list(csv.reader(io.StringIO(csv_bytes(table).decode()))) == [
        ["'=name", "n", "tags"],
        ["'=1+1", "-1.5", "'-a|b"],
        ["' @x", "2", ""],
        ["'\tx", "", ""],
        ["-5", "0", "c"],
    ]


@pytest.mark.parametrize("name", ["out.csv", "out.PARQUET"])
def test_ids_come_back_as_they_were(tmp_path, name):
    table = pa.table(
        {"user": pa.array(IDS).dictionary_encode(), "item": IDS[::-1], "score": [-0.1] * len(IDS)}
    )
    write_table(table, tmp_path / name)
    assert read_scores(tmp_path / name).to_pydict() == table.to_pydict()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(pa.ArrowException):
        write_table(pa.table({"a": [{"b": 1}]}), path)
    with pytest.raises(WundtError, match=r"\.csv or \.parquet"):
        write_table(pa.table({"a": [1]}), tmp_path / "out.xlsx")
    with pytest.raises(WundtError, match="Cannot write"):
        write_table(pa.table({"a": [1]}), tmp_path / "absent" / "out.csv")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]
