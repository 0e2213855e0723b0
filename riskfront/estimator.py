"""A search as a scikit-learn classifier."""

from collections.abc import Mapping, Sequence
from typing import Any, Self, TypedDict, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from riskfront.arrays import Array, Floats
from riskfront.cluster.pool import open_pool
from riskfront.data.book import Book
from riskfront.data.encode import encode
from riskfront.data.infer import infer_schema
from riskfront.data.labels import label_key
from riskfront.data.outcome import BAD_WORD, GOOD_WORD
from riskfront.errors import RiskfrontError
from riskfront.jobs.search import search
from riskfront.jobs.spec_files import make_spec
from riskfront.jobs.tables import members_table


class PerLoan(TypedDict, total=False):
    """`sample_weight` says how much a loan matters; it is not a count of repeats. A borrower in
    `groups` stays in one inner fold, and `dates` make the folds runs of time."""

    sample_weight: ArrayLike | None
    groups: ArrayLike | None
    dates: ArrayLike | None


class FrontClassifier(ClassifierMixin, BaseEstimator):
    """Searches a front of readable models, and predicts with the best one within `max_size`.

    The parameters are the settings of `riskfront search`. It takes DataFrames with text, gaps and
    categories as they are, and sets no holdout aside. `bad` is the class that is a default; without
    it, that is the one whose word says so, or else the greater.

    After `fit`, `front_` is the table of members, `models_` their models by id, `model_` the one
    in use, and `size_` its size.
    """

    def __init__(
        self,
        family: str = "rules",
        *,
        optimizer: str | None = None,
        max_size: int | None = None,
        population: int | None = None,
        generations: int | None = None,
        islands: int | None = None,
        increasing: Sequence[str] = (),
        decreasing: Sequence[str] = (),
        default_rate: float | None = None,
        cost_ratio: float = 1.0,
        options: Mapping[str, Any] | None = None,
        bad: Any = None,
        workers: int | None = 0,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.family = family
        self.optimizer = optimizer
        self.max_size = max_size
        self.population = population
        self.generations = generations
        self.islands = islands
        self.increasing = increasing
        self.decreasing = decreasing
        self.default_rate = default_rate
        self.cost_ratio = cost_ratio
        self.options = options
        self.bad = bad
        self.workers = workers
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, **per_loan: Unpack[PerLoan]) -> Self:
        if unknown := per_loan.keys() - PerLoan.__optional_keys__:
            raise TypeError(f"fit() got an unexpected keyword argument {min(unknown)!r}")
        given = {
            name: np.asarray(values) for name, values in per_loan.items() if values is not None
        }
        frame = self._frame(X, reset=True)
        defaults = self._defaults(y)
        check_consistent_length(frame, defaults, *given.values())
        weights = given.pop("sample_weight", np.ones(len(frame))).astype(float)
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise RiskfrontError("sample_weight must be finite and not negative")
        if len(np.unique(defaults[weights > 0])) < 2:
            raise RiskfrontError("sample_weight is zero for a whole class")
        roles = pd.DataFrame(given, index=range(len(frame)))
        if "dates" in roles and roles["dates"].dtype.kind not in "Mif":
            roles["dates"] = pd.to_datetime(roles["dates"], format="ISO8601")
        if not (used := weights > 0).all():
            frame, defaults, weights, roles = (
                frame[used],
                defaults[used],
                weights[used],
                roles[used],
            )

        spec = make_spec(self._settings(roles))
        loans = encode(frame, infer_schema(frame))
        book = Book(spec.book_spec(), loans, defaults, weights, None, roles, fingerprint="")
        with open_pool(self.workers) as pool:
            progress = search(book, spec, pool)
        best = min(progress.front.members, key=lambda member: member.loss)
        self.front_ = members_table(progress.front.model_copy(update={"chosen": best.id}))
        self.models_ = progress.models
        self.model_ = progress.models[best.id]
        self.size_ = best.size
        return self

    def predict_proba(self, X: Any) -> Floats:
        pds = self._pds(X)
        return np.column_stack([1 - pds, pds] if self._bad_position else [pds, 1 - pds])

    def predict(self, X: Any) -> Array:
        """Give the bad class from the cut-off that `cost_ratio` sets."""
        refused = self._pds(X) > self.model_.cutoff
        return self.classes_[np.where(refused, self._bad_position, 1 - self._bad_position)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags

    def _pds(self, X: Any) -> Floats:
        check_is_fitted(self, "model_")
        return self.model_.pd(encode(self._frame(X, reset=False), self.model_.inputs))

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        """Columns are found by name if both the training data and `X` have names."""
        if isinstance(X, pd.DataFrame):
            if not reset and hasattr(self, "feature_names_in_"):
                return X
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            X = pd.DataFrame(
                validate_data(self, X, reset=reset, ensure_all_finite="allow-nan"), copy=False
            )
        numbered = [f"x{position}" for position in range(self.n_features_in_)]
        return X.set_axis(getattr(self, "feature_names_in_", numbered), axis=1)

    def _defaults(self, y: ArrayLike) -> Floats:
        outcomes = column_or_1d(y, warn=True)
        if pd.isna(outcomes).any():
            raise RiskfrontError("y has NaN: leave out the loans that have no outcome yet")
        check_classification_targets(outcomes)
        self.classes_ = np.unique(outcomes)
        if len(self.classes_) == 1:
            raise RiskfrontError("y has one class: a model needs both bad and good loans")
        if len(self.classes_) != 2:
            raise RiskfrontError("Only binary classification is supported.")
        classes = self.classes_.tolist()
        if self.bad is None:
            first, second = (label_key(str(name)) for name in classes)
            self._bad_position = (
                0 if BAD_WORD.fullmatch(first) or GOOD_WORD.fullmatch(second) else 1
            )
        elif self.bad in classes:
            self._bad_position = classes.index(self.bad)
        else:
            raise RiskfrontError(f"bad is {self.bad!r}, but the classes are {classes}")
        return (outcomes == self.classes_[self._bad_position]).astype(float)

    def _settings(self, roles: pd.DataFrame) -> dict[str, Any]:
        settings = self.get_params()
        del settings["workers"]
        seed = settings.pop("random_state")
        return settings | {
            "seed": seed if isinstance(seed, int) else check_random_state(seed).randint(2**31),
            "holdout": 0,
            "target": "default",
            "bad": str(self.classes_[self._bad_position]),
            "good": str(self.classes_[1 - self._bad_position]),
            "group": "groups" if "groups" in roles else None,
            "split_by_date": "dates" if "dates" in roles else None,
        }
