import csv
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from riskfront.data.write import write_table, write_text
from riskfront.errors import RiskfrontError

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "{=1}", "http://example.org"]


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_cannot_become_a_formula_in_csv(dtype, tmp_path):
    cells = [*FORMULAS[:6], "-12,5", "-1.5e3", "-", "a=b"]
    write_table(pd.DataFrame({"=name": pd.Series(cells, dtype=dtype)}), tmp_path / "a.csv")
    written = [row[0] for row in rows_of(tmp_path / "a.csv")]
    assert written == ["'=name", *("'" + cell for cell in cells[:6]), *cells[6:]]


def test_text_stays_text_in_a_workbook_and_numbers_are_numbers(tmp_path):
    frame = pd.DataFrame({"=name": FORMULAS, "code": "007", "amount": "12.5", "pd": 0.25})
    write_table(frame, tmp_path / "a.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"hyperlink" not in sheet
    workbook = CalamineWorkbook.from_path(tmp_path / "a.xlsx")
    rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows[1] == ["=1+1", "007", 12.5, 0.25]


@given(
    st.lists(
        st.tuples(st.none() | st.text('ab é",;\r\n').map("x{}".format), st.floats(allow_nan=False)),
        min_size=1,
    )
)
def test_cells_come_back_exactly_from_a_stream(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "stream.csv"
    frame = pd.DataFrame(rows, columns=["text", "number"])
    assert write_table([frame[:1], frame[1:1], frame[1:]], path) == len(rows)
    read = [(text or None, float(number)) for text, number in rows_of(path)[1:]]
    assert read == rows


def test_parquet_takes_parts_whose_first_has_no_values(tmp_path):
    parts = [pd.DataFrame({"reason": pd.Categorical([cell])}) for cell in (None, "age", "rate")]
    write_table(parts, tmp_path / "a.parquet")
    assert pd.read_parquet(tmp_path / "a.parquet")["reason"].tolist()[1:] == ["age", "rate"]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet"])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(name, save, tmp_path):
    def parts():
        yield pd.DataFrame({"a": [1]})
        raise RiskfrontError("row 2 is wrong")

    path = save("old", name)
    with pytest.raises(RiskfrontError, match="row 2"):
        write_table(parts(), path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_an_input_is_never_written_over_under_any_name(save, tmp_path):
    path = save("loans")
    (tmp_path / "soft.csv").symlink_to(path)
    (tmp_path / "hard.csv").hardlink_to(path)
    for name in ("book.csv", "soft.csv", "hard.csv"):
        for source in (path, f"file://{path}"):
            with pytest.raises(RiskfrontError, match="is an input"):
                write_text("scores", tmp_path / name, [source])
    assert path.read_text() == "loans"


def test_a_private_file_stays_private(save):
    path = save("old")
    path.chmod(0o600)
    write_text("new", path)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(
    ("name", "message"), [("no/a.csv", "no folder"), (".", "not a file"), ("a.xls", "use .csv")]
)
def test_a_path_that_cannot_be_written_says_why(name, message, tmp_path):
    with pytest.raises(RiskfrontError, match=message):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / name)
