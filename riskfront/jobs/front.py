"""A front as users see it: fitted members with their figures."""

from pydantic import BaseModel, computed_field

from riskfront.analysis.metrics import Estimate, Metrics


class Figures(BaseModel, frozen=True):
    """Validation figures come from rows that helped to choose the model; holdout figures don't."""

    validation: Metrics
    holdout: Metrics | None


class Member(Figures, frozen=True):
    """One model of a front. Within its run, its `id` never names another model.

    `holdout_gain` is its holdout AUC minus the baseline's, paired on the same loans.
    """

    id: int
    family: str
    size: int
    holdout_gain: Estimate | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def loss(self) -> float:
        return self.validation.loss

    @computed_field  # type: ignore[prop-decorator]
    @property
    def auc(self) -> float:
        return self.validation.auc

    @computed_field  # type: ignore[prop-decorator]
    @property
    def holdout_auc(self) -> float | None:
        return self.holdout.auc if self.holdout else None


class Baseline(Figures, frozen=True):
    """A plain logistic regression on every input column. Its size counts its coefficients."""

    size: int


class Front(BaseModel, frozen=True):
    """The members that no other beats on both size and validation loss, smallest first.

    `chosen` is the id of the smallest that is not measurably worse than the best.
    """

    generation: int
    members: tuple[Member, ...]
    chosen: int
    baseline: Baseline
