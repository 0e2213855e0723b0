"""How large a book may be. docs/files.md states these."""

from riskfront.errors import RiskfrontError

MAX_ROWS = 20_000_000
MAX_CELLS = 250_000_000  # of a book that is held in memory whole
MAX_COLUMNS = 2_000
MAX_WIDTH = 16_384  # with empty columns: a whole spreadsheet
MAX_CELL_LENGTH = 32_767  # a spreadsheet's
MAX_LINE_LENGTH = 1_000_000
MAX_BYTES = 4_000_000_000
MAX_WORKBOOK_BYTES = 500_000_000
MAX_SHEET_CELLS = 20_000_000
MAX_LOAN_TYPES = 1_000

SLACK = 1.25


def check_limit(count: int, limit: int, what: str, share: float = 1.0) -> None:
    """Refuse a count past its limit, or one that will clearly get there.

    `share` is how much of the file the count is of, so that a huge file is refused at its start.
    """
    if count > limit * min(1.0, share * SLACK):
        raise RiskfrontError(f"it has more than {limit:,} {what}, which is the limit")
