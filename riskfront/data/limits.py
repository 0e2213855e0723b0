"""How large a book may be. docs/files.md states these."""

from riskfront.errors import RiskfrontError

MAX_ROWS = 20_000_000
MAX_CELLS = 250_000_000
MAX_COLUMNS = 2_000
MAX_WIDTH = 16_384  # with empty columns: a whole spreadsheet
MAX_CELL_LENGTH = 32_767  # a spreadsheet's
MAX_LINE_LENGTH = 1_000_000
MAX_BYTES = 4 * 2**30
MAX_WORKBOOK_BYTES = 2**29  # unpacked; a sheet is held in memory whole
MAX_SHEET_CELLS = 20_000_000
MAX_PACKING = 250  # loans pack about 5 to 1, and a file that repeats one line 300 to 1 or more
FREELY_PACKED_BYTES = 2**25
MAX_LOAN_TYPES = 1_000


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise RiskfrontError(f"more than {limit:,} {what}, which is the limit")
