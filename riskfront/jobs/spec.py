"""Everything that decides a run's result. Flags, a TOML file and the API all build a `RunSpec`."""

from typing import Self

from pydantic import Field, model_validator

from riskfront.data.spec import BookSpec
from riskfront.models.problem import FamilySpec

MAX_POPULATION = 100_000
MAX_ISLANDS = 4_096
MIN_ISLAND = 4


class RunSpec(BookSpec, FamilySpec):
    """A search's settings. None leaves the choice to the family and the size of the book."""

    population: int | None = Field(
        default=None, ge=MIN_ISLAND, le=MAX_POPULATION, description="Individuals, over all islands."
    )
    generations: int | None = Field(
        default=None, ge=0, description="Run exactly this many. Default: until nothing is gained."
    )
    islands: int | None = Field(
        default=None,
        ge=1,
        le=MAX_ISLANDS,
        description="Populations that evolve side by side. Default: one per 256 individuals.",
    )
    holdout: float = Field(
        default=0.2, ge=0, le=0.9, description="The share of loans that only reports. Default: 0.2."
    )
    default_rate: float | None = Field(
        default=None,
        gt=0,
        lt=1,
        description="The true default rate, such as 0.05, if bad loans were over-sampled.",
    )
    cost_ratio: float | None = Field(
        default=None,
        ge=1e-6,
        le=1e6,
        description="The cost of accepting a bad loan over that of refusing a good one. "
        "It sets the cut-off. Default: refuse loans that are riskier than the book.",
    )
    per_type: bool = Field(
        default=False, description="Give each loan type with enough loans a model of its own."
    )

    def book_spec(self) -> BookSpec:
        return BookSpec.model_construct(
            **{name: getattr(self, name) for name in BookSpec.model_fields}
        )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.population and self.islands and self.population < MIN_ISLAND * self.islands:
            raise ValueError(f"each island needs {MIN_ISLAND} or more of the population")
        if both := set(self.increasing) & set(self.decreasing):
            raise ValueError(f"{min(both)!r} can't be both increasing and decreasing")
        if self.per_type and not self.loan_type:
            raise ValueError("--per-type needs --loan-type")
        return self
