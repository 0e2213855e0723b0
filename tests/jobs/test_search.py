import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

from riskfront.analysis.metrics import score
from riskfront.cluster.pool import LocalPool
from riskfront.data.encode import encode
from riskfront.data.load import load_book
from riskfront.data.simulate import simulate
from riskfront.data.split import HOLDOUT, split_book
from riskfront.errors import RiskfrontError
from riskfront.jobs import islands
from riskfront.jobs.islands import Archive
from riskfront.jobs.review import AUC_TOLERANCE
from riskfront.jobs.search import FOLDS, Search, search
from riskfront.jobs.spec import RunSpec
from riskfront.optimizers.front import non_dominated

FRAME = simulate(3000, seed=2).frame
QUICK = {"target": "default", "population": 128, "islands": 2, "generations": 60, "max_size": 8}


def searched(frame=FRAME, pool=None, **settings):
    spec = RunSpec(**QUICK | settings)
    return search(load_book(frame, spec), spec, pool or LocalPool())


def best(progress):
    return progress.models[progress.front.members[-1].id]


def test_the_front_trades_size_for_loss_and_chosen_is_the_smallest_near_the_best():
    front = searched(max_size=None).front
    sizes, losses = np.array([(member.size, member.loss) for member in front.members]).T
    assert (np.diff(sizes) > 0).all() and (np.diff(losses) < 0).all() and sizes[0] == 1
    close = [one for one in front.members if one.auc >= front.members[-1].auc - AUC_TOLERANCE]
    assert front.chosen == close[0].id
    for member in front.members:
        assert member.holdout_gain.value == pytest.approx(
            member.holdout_auc - front.baseline.holdout.auc
        )


def test_one_seed_gives_one_front_and_another_seed_another():
    first = searched()
    assert (first.front, first.models) == (searched().front, searched().models)
    assert first.models != searched(seed=1).models


def test_actors_share_only_a_costly_generation_and_that_changes_nothing(monkeypatch):
    class Roomy(LocalPool):
        workers, batches = 8, 0

        def map(self, function, shared, items):
            self.batches += len(items) * (function is islands._evaluate)
            return super().map(function, shared, items)

    pool = Roomy()
    monkeypatch.setattr(islands, "BATCH_SECONDS", 1e9)
    whole = searched(pool=pool, generations=5)
    assert pool.batches == 0
    monkeypatch.setattr(islands, "BATCH_SECONDS", 1e-9)
    assert searched(pool=pool, generations=5).models == whole.models and pool.batches == 2 * 5 * 8


def test_holdout_outcomes_never_reach_the_models():
    spec = RunSpec(**QUICK, split_by_date="issue_date")
    held = split_book(load_book(FRAME, spec), spec.holdout, FOLDS, spec.seed) == HOLDOUT
    changed = FRAME.assign(default=np.where(held, 1 - FRAME["default"], FRAME["default"]))
    honest, flipped = (
        searched(frame, split_by_date="issue_date", generations=None) for frame in (FRAME, changed)
    )
    assert honest.models == flipped.models and honest.front.chosen == flipped.front.chosen
    assert honest.generation == flipped.generation
    for one, other in zip(honest.front.members, flipped.front.members, strict=True):
        assert one.validation == other.validation
        assert one.holdout_auc == pytest.approx(1 - other.holdout_auc)


def test_a_protected_column_stays_out_however_strong():
    strongest = min(searched().models.values(), key=lambda model: model.size).predictor.columns
    for model in searched(protected=tuple(strongest)).models.values():
        assert not strongest & model.inputs.positions.keys()


def test_a_true_default_rate_shifts_every_pd_and_costs_set_the_cutoff():
    plain, shifted = best(searched()), best(searched(default_rate=0.02, cost_ratio=9))
    loans = encode(FRAME, plain.inputs)
    expected = logit(0.02) - logit(FRAME["default"].mean())
    np.testing.assert_allclose(shifted.log_odds(loans) - plain.log_odds(loans), expected, atol=0.01)
    assert shifted.cutoff == 0.1 and plain.cutoff == pytest.approx(
        FRAME["default"].mean(), abs=1e-3
    )


def test_a_default_search_stops_when_nothing_is_gained_and_a_set_one_does_not():
    spec = RunSpec(**QUICK | {"generations": None, "max_size": 2})
    book = load_book(FRAME, spec)
    assert 0 < search(book, spec, LocalPool()).generation < Search(book, spec, LocalPool()).limit
    assert searched(max_size=2, generations=333).generation == 333


def test_a_member_id_never_names_another_model():
    spec = RunSpec(**QUICK | {"generations": 200})
    steps = Search(load_book(FRAME, spec), spec, LocalPool())
    progress, seen = steps.begin(), {}
    while not steps.is_finished(progress):
        for id, model in progress.models.items():
            assert seen.setdefault(id, model) == model
        progress = steps.advance(progress)
    assert len(seen) > len(progress.models)


def test_loan_types_that_differ_gain_from_their_own_models():
    def book(seed):
        frame = simulate(6000, seed=seed).frame[["loan_type", "debt_to_income", "utilisation"]]
        rng, first = np.random.default_rng(seed), frame["loan_type"] == FRAME["loan_type"].mode()[0]
        driver = frame["debt_to_income"].rank(pct=True).fillna(0.5)
        return frame.assign(
            default=1 * (rng.random(6000) < np.where(first, driver, 1 - driver) ** 2)
        )

    fresh, settings = book(1), {"loan_type": "loan_type", "max_size": 1, "generations": 5}
    shared, own = (best(searched(book(0), per_type=flag, **settings)) for flag in (False, True))
    aucs = [
        score(one.log_odds(encode(fresh, one.inputs)), fresh["default"].to_numpy()).metrics.auc
        for one in (shared, own)
    ]
    assert 1 < len(own.by_type) < fresh["loan_type"].nunique() and aucs[1] > aucs[0] + 0.05
    assert own.size == 1 + len(own.by_type) and "For any other loan" in str(own)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"optimizer": "pso"}, "takes nsga2, ga, clonal"),
        ({"family": "forest"}, "the families are rules"),
        ({"increasing": ("housing",)}, "not a numeric input"),
        ({"increasing": ("Income",), "decreasing": ("income",)}, "both"),
        ({"family": "net", "increasing": ("income",)}, "can't promise"),
    ],
)
def test_an_impossible_spec_is_refused(settings, cause):
    with pytest.raises(RiskfrontError, match=cause):
        searched(**settings)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=40))
def test_an_archive_is_the_front_of_all_that_it_was_offered(points):
    objectives, genomes = np.array(points, dtype=float), np.arange(len(points))[:, None]
    archive = Archive.of([genomes[:0]], [objectives[:0]])
    for first in range(0, len(points), 7):
        archive = archive.offered(genomes[first : first + 7], objectives[first : first + 7])
    assert sorted(archive.genomes[:, 0]) == non_dominated(objectives).tolist()
