from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import parquet

from riskfront.data.load import load_book
from riskfront.data.spec import BookSpec
from riskfront.errors import RiskfrontError


def test_a_warehouse_s_types_are_read(tmp_path):
    columns = {
        "amount": [Decimal("10.10"), None, Decimal("7.35"), Decimal("2.00")],
        "issued": [date(2024, 1, day) for day in (1, 2, 3, 4)],
        "late": [1, None, 0, 2],
        "tags": [["a"], [], None, ["a"]],
        "unused": [None] * 4,
        "default": [True, False, False, None],
    }
    parquet.write_table(pa.table(columns), tmp_path / "a.parquet")
    book = load_book(tmp_path / "a.parquet", BookSpec(target="default", split_by_date="issued"))
    assert book.loans.column("amount")[[0, 2]].tolist() == [10.1, 7.35]
    assert book.defaults.tolist() == [1, 0, 0]
    assert book.roles["issued"].dt.day.tolist() == [1, 2, 3]


def test_a_long_cell_is_refused(tmp_path):
    parquet.write_table(pa.table({"text": ["x" * 40_000]}), tmp_path / "a.parquet")
    with pytest.raises(RiskfrontError, match="characters in a cell"):
        load_book(tmp_path / "a.parquet", BookSpec(target="text"))
