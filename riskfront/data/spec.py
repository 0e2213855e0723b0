"""How to read a book, and what its columns are for."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field


class ReadSpec(BaseModel):
    """Answers to what a file itself leaves open."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )

    encoding: str = Field(
        default="utf-8", description="Encoding of a text file with no byte-order mark: cp1252, …"
    )
    separator: Literal["comma", "semicolon", "tab", "pipe", "space"] | None = Field(
        default=None, description="comma, semicolon, tab, pipe or space. Default: from the file."
    )
    decimal: Literal["point", "comma"] | None = Field(
        default=None, description="point or comma: the decimal mark, where 1,234 leaves it open."
    )
    date_order: Literal["day-first", "month-first"] | None = Field(
        default=None, description="day-first or month-first, for dates such as 01/02/2024."
    )
    header_row: int | None = Field(
        default=None,
        ge=0,
        le=100,
        description="The row with the column names, or 0 for none. Default: found from the file.",
    )
    sheet: str | None = Field(
        default=None, description="The workbook's sheet. Default: the one with the columns named."
    )


class BookSpec(ReadSpec):
    """The role of each column. Columns without a role are the model's inputs.

    So are the loan type and the amount, unless they are ignored or protected too.
    """

    target: str = Field(description="The outcome column, by name or by position from 1.")
    bad: tuple[str, ...] = Field(
        default=(), description="The outcomes that are defaults; with --grades, the first bad one."
    )
    good: tuple[str, ...] = Field(
        default=(), description="The good outcomes. Loans with any other are set aside."
    )
    grades: tuple[str, ...] = Field(
        default=(), description="The target's ordered grades, best first."
    )
    loan_type: str | None = Field(default=None, description="The column of loan types to rank.")
    amount: str | None = Field(default=None, description="The column of loan amounts.")
    weight: str | None = Field(default=None, description="The column of sample weights.")
    group: str | None = Field(
        default=None, description="A column, such as the borrower, whose loans no split parts."
    )
    split_by_date: str | None = Field(
        default=None, description="A date column: the latest loans become the holdout."
    )
    ignore: tuple[str, ...] = Field(default=(), description="Columns to leave out.")
    protected: tuple[str, ...] = Field(
        default=(), description="Columns to leave out of the model and check fairness by."
    )
    keep: tuple[str, ...] = Field(
        default=(), description="Columns to use though they look like identifiers or give-aways."
    )
    categories: tuple[str, ...] = Field(
        default=(), description="Columns to read as categories, such as integer codes."
    )
    numbers: tuple[str, ...] = Field(
        default=(), description="Columns to read as plain numbers, with no special codes."
    )
    missing: tuple[str, ...] = Field(
        default=(), description="More values that mean missing, as VALUE or COLUMN=VALUE."
    )

    def for_file(self, reading: ReadSpec | None = None) -> Self:
        """Keep the columns' roles, but forget how the training file was saved."""
        answers = (reading or ReadSpec()).model_dump(include=set(ReadSpec.model_fields))
        return self.model_copy(update=answers)
