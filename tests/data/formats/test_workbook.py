from datetime import date

import pytest
from xlsxwriter import Workbook

from riskfront.data.dates import read_dates
from riskfront.data.spec import ReadSpec
from riskfront.data.table import read_table, read_whole
from riskfront.errors import RiskfrontError

LOANS = [["amount", "default"], *([100 + n, n % 2] for n in range(30))]


def workbook(path, corner=(0, 0), **sheets):
    with Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(corner[0] + at, corner[1], row)
    return path


def test_the_sheet_with_the_columns_is_found_wherever_its_table_starts(tmp_path):
    path = workbook(tmp_path / "a.xlsx", (2, 1), notes=[["Made in May"]], empty=[], loans=LOANS)
    table = read_whole(path, ReadSpec(), ["default"])
    assert table.cells["amount"].tolist()[:2] == ["100", "101"]
    assert table.cells.index[0] == 4
    assert "Read the sheet 'loans'." in table.notes


def test_two_sheets_of_loans_need_a_choice(tmp_path):
    path = workbook(tmp_path / "a.xlsx", north=LOANS, south=LOANS[:11])
    with pytest.raises(RiskfrontError, match="'north', 'south': choose one with --sheet"):
        read_table(path, expected=["default"])
    assert len(read_table(path, ReadSpec(sheet="South"))) == 10
    with pytest.raises(RiskfrontError, match="no sheet 'east'"):
        read_table(path, ReadSpec(sheet="east"))


def test_typed_cells_are_never_ambiguous(tmp_path):
    rows = [["ratio", "typed", "issued"], [1.234, "2,5", date(2024, 2, 1)]]
    table = read_table(workbook(tmp_path / "a.xlsx", loans=rows))
    assert table.loc[0, ["ratio", "typed"]].tolist() == [1.234, 2.5]
    assert str(read_dates(table["issued"])[0]) == "2024-02-01T00:00:00"


def test_a_far_off_cell_is_refused_before_the_sheet_is_loaded(tmp_path):
    with Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "amount")
        sheet.write("Z1000000", 1)
    with pytest.raises(RiskfrontError, match="cells in a sheet"):
        read_table(tmp_path / "a.xlsx")
