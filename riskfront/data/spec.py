"""How to read a book, and what its columns are for."""

from pydantic import BaseModel, ConfigDict


class ReadSpec(BaseModel):
    """Answers to what a file itself leaves open."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    encoding: str = "utf-8-sig"


class BookSpec(ReadSpec):
    """The role of each column. Columns without a role are the model's inputs."""

    target: str
    bad: tuple[str, ...] = ()
    good: tuple[str, ...] = ()
    grades: tuple[str, ...] = ()
    loan_type: str | None = None
    amount: str | None = None
    weight: str | None = None
    group: str | None = None
    split_by_date: str | None = None
    ignore: tuple[str, ...] = ()
    protected: tuple[str, ...] = ()
