"""Excel workbooks. Cells become text, so that a sheet reads just as its CSV would."""

import re
import zipfile
from collections.abc import Collection, Iterator
from datetime import date
from itertools import islice
from typing import IO

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from riskfront.data.formats.grid import Grid, clear_grids, columns_of_rows
from riskfront.data.formats.layout import TOP_ROWS, count_names, find_layout
from riskfront.data.formats.source import BLOCK, Opened
from riskfront.data.labels import listed, quoted
from riskfront.data.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_limit
from riskfront.data.names import match_column
from riskfront.data.spec import ReadSpec
from riskfront.errors import RiskfrontError

FILLED_CELL = re.compile(rb'[<:]c (?:[^>]{0,200} )?r="([A-Z]{1,7})(\d{1,10})"[^>/]{0,200}>')
LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
PART_CELLS = 1_000_000


def read_workbook(opened: Opened, spec: ReadSpec, expected: Collection[str]) -> Iterator[Grid]:
    _check_size(opened.file)
    try:
        with CalamineWorkbook.from_filelike(opened.file) as workbook:
            sheet = _choose_sheet(workbook, spec.sheet, expected)
            notes = (f"Read the sheet {quoted(sheet.name)}.",) * (len(workbook.sheet_names) > 1)
    except CalamineError as error:
        raise RiskfrontError(f"it can't be read as an Excel workbook: {error}") from None
    layout = find_layout(list(islice(_rows(sheet), TOP_ROWS)), spec.header_row, expected)

    def grids() -> Iterator[Grid]:
        rows, done = islice(_rows(sheet), layout.start, None), layout.start
        while part := list(islice(rows, PART_CELLS // sheet.width)):
            numbers = np.arange(done, done + len(part)) + 1
            columns = columns_of_rows(part, len(part[0]))
            yield Grid([], columns, numbers, notes=notes if done == layout.start else ())
            done += len(part)

    yield from clear_grids(grids(), layout)


def _check_size(file: IO[bytes]) -> None:
    """Calamine holds a sheet as a full rectangle, so one far-off cell could exhaust memory."""
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
            check_limit(size, MAX_WORKBOOK_BYTES, "bytes unpacked")
            if "xl/workbook.xml" not in archive.namelist():
                raise RiskfrontError("it is not a table: give CSV, TSV, .xlsx, .xls or Parquet")
            for name in archive.namelist():
                if name.endswith(".xml"):
                    with archive.open(name) as part:
                        check_limit(_area(part), MAX_SHEET_CELLS, "cells in a sheet")
    file.seek(0)


def _area(part: IO[bytes]) -> int:
    height = width = 0
    tail = b""
    while block := part.read(BLOCK):
        if cells := FILLED_CELL.findall(tail + block):
            letters, rows = map(set, zip(*cells, strict=True))
            height = max(height, *map(int, rows))
            width = max(width, *map(_column_number, letters))
        tail = block[-500:]
    return height * width


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _choose_sheet(
    workbook: CalamineWorkbook, name: str | None, expected: Collection[str]
) -> CalamineSheet:
    """Take the sheet with the expected columns, or else the largest."""
    if name:
        if (found := match_column(name, workbook.sheet_names)) is None:
            raise RiskfrontError(f"no sheet {quoted(name)}, only {listed(workbook.sheet_names)}")
        return _load(workbook, found)
    merits = {}
    for about in workbook.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = _load(workbook, about.name)
            counts = [count_names(row, expected) for row in islice(_rows(sheet), 20)]
            merits[about.name] = (max(counts, default=0), sheet.height * sheet.width)
    if not merits:
        raise RiskfrontError("it is empty")
    best = max(merits, key=merits.__getitem__)
    names, cells = merits[best]
    # A code book names the columns too, but is far smaller than the loans.
    rivals = [one for one, merit in merits.items() if merit[0] == names and merit[1] > cells / 20]
    if len(rivals) > 1:
        raise RiskfrontError(f"the loans could be in {listed(rivals)}: choose one with --sheet")
    return sheet if sheet.name == best else _load(workbook, best)


def _load(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    if sheet.height:
        yield from ([_as_text(cell) for cell in row] for row in sheet.iter_rows())


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal shows that this point is no thousands mark.
        return text + "0" if text[-4:-3] == "." and LIKE_THOUSANDS.fullmatch(text) else text
    return cell.isoformat() if isinstance(cell, date) else str(cell)
