"""What a model family gives the search, and what the search gives it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from riskfront.arrays import Array, Floats, Ints, Mask
from riskfront.data.schema import Loans
from riskfront.models.predictor import Predictor
from riskfront.optimizers.protocol import Space

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")


class Mapper(Protocol):
    """Runs `function(shared, item)` for each item, here or on actors, and keeps the order.

    The function is importable and pure. The arrays in `shared` are read-only, and reach each
    node once.
    """

    def __call__(
        self, function: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
    ) -> list[Result]: ...


class FamilySpec(BaseModel):
    """The settings that reach a family. `options` are the family's own, and it validates them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    family: str = Field(
        default="rules",
        description="rules (the default), mamdani, fis, anfis, trees, net or immune.",
    )
    optimizer: str | None = Field(
        default=None,
        description="nsga2, ga, pso, pso-ring, clonal, none or pymoo:NAME. Default: the family's.",
    )
    max_size: int | None = Field(
        default=None, ge=1, description="The most conditions that a model may have."
    )
    seed: int = Field(
        default=0, ge=0, lt=2**32, description="One spec and seed give one front. Default: 0."
    )
    increasing: tuple[str, ...] = Field(
        default=(), description="Columns in which a higher value may never lower the PD."
    )
    decreasing: tuple[str, ...] = Field(
        default=(), description="Columns in which a higher value may never raise the PD."
    )
    factors: dict[str, tuple[str, ...]] = {}
    options: dict[str, Any] = {}


@dataclass(frozen=True)
class Sample:
    """The loans that a search may learn from: the book without its holdout rows.

    `weights` average 1. `folds` numbers the inner folds from 0. A family either validates on
    each fold in turn, or trains on `training` and validates on the rest, which is fold 0.
    `grades` are positions in `grade_names`, best first, if the target has ordered grades.
    """

    loans: Loans
    defaults: Floats
    weights: Floats
    folds: Ints
    grades: Ints | None = None
    grade_names: tuple[str, ...] = ()

    @property
    def training(self) -> Mask:
        return self.folds != 0


@dataclass(frozen=True)
class Fit:
    """A calibrated predictor, with a validation score for the loans of the sample.

    `validation` holds log-odds (loans,) from weights that were fitted without that loan. It is
    NaN for a loan that was only trained on.
    """

    predictor: Predictor
    validation: Floats


class Problem(Protocol):
    """A family on one sample. It is sent to actors, and never changes."""

    @property
    def space(self) -> Space:
        """The genomes that an optimizer may try."""

    @property
    def starts(self) -> Array:
        """Good genomes to seed every island with: (count, width), perhaps none."""

    @property
    def direct(self) -> Sequence[Array]:
        """Genomes that `decode` takes without any search. They may lie outside the space."""

    def evaluate(self, genomes: Array) -> Floats:
        """Give (candidates, 2) of training loss and size, whatever else is in the batch."""

    def decode(self, genome: Array) -> Fit:
        """Fit one genome in full."""


@dataclass(frozen=True)
class Family:
    """A kind of model, and how it is searched.

    `optimizers` lists the valid ones, default first; "none" decodes `direct` and stops.
    `real_genome` says that the space is a box, which opens it to pymoo's algorithms.
    `population` is the default total over all islands, and `epoch` the number of generations
    between migrations. `budget` caps a default search, in evaluations × loans.
    `size_price` is the loss that a single-objective optimizer pays for one unit of size.
    """

    build: Callable[[Sample, FamilySpec, Mapper], Problem]
    predictor: type[BaseModel]
    optimizers: tuple[str, ...]
    population: int
    epoch: int
    budget: float
    size_price: float
    real_genome: bool = False
    takes_grades: bool = False
    takes_monotone: bool = False
