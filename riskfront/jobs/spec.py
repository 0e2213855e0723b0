"""Everything that decides a run's result. Flags, a TOML file and the API all build a `RunSpec`."""

from typing import Self

from pydantic import Field, model_validator

from riskfront.data.spec import BookSpec
from riskfront.models.problem import FamilySpec

MAX_POPULATION = 100_000
MAX_ISLANDS = 4_096
MIN_ISLAND = 4


class RunSpec(BookSpec, FamilySpec):
    """A search's settings. None leaves the choice to the family and the size of the book.

    `default_rate` is the true rate of the population that an over-sampled book was drawn from.
    `cost_ratio` is the cost of accepting a bad loan over that of refusing a good one.
    """

    population: int | None = Field(default=None, ge=MIN_ISLAND, le=MAX_POPULATION)
    generations: int | None = Field(default=None, ge=0)
    islands: int | None = Field(default=None, ge=1, le=MAX_ISLANDS)
    holdout: float = Field(default=0.2, ge=0, le=0.9)
    default_rate: float | None = Field(default=None, gt=0, lt=1)
    cost_ratio: float | None = Field(default=None, ge=1e-6, le=1e6)
    per_type: bool = False

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.population and self.islands and self.population < MIN_ISLAND * self.islands:
            raise ValueError(f"each island needs {MIN_ISLAND} or more of the population")
        if both := set(self.increasing) & set(self.decreasing):
            raise ValueError(f"{min(both)!r} can't be both increasing and decreasing")
        if self.per_type and not self.loan_type:
            raise ValueError("--per-type needs --loan-type")
        return self
