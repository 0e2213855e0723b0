import numpy as np
import pandas as pd
import pytest

from riskfront.analysis.policy import Policy
from riskfront.analysis.scorer import Scorer
from riskfront.data.encode import encode
from riskfront.errors import RiskfrontError
from riskfront.jobs.resolve import Resolved
from riskfront.jobs.score import score_file, score_frame, score_records
from riskfront.models.rule_list import OneOf, RuleList
from tests.given_models import INPUTS, high, model_of, rules_of

RULES = rules_of(-3, [3, high("a", 2, 6)], [1, OneOf(column="use", levels=("car",))])
MODEL = Resolved("m", model_of(RULES, INPUTS.select(["a", "use"])))
LOANS = """\
id,use,a,grade,note
007,car,6,A,=1+1
1e5,boat,99,B,plain
12345678901234567890,,,C,
"""


@pytest.fixture
def loans_csv(tmp_path):
    (tmp_path / "loans.csv").write_text(LOANS)
    return tmp_path / "loans.csv"


def test_each_loan_gets_its_results_beside_its_own_cells(loans_csv, tmp_path):
    summary = score_file(None, MODEL, loans_csv, tmp_path / "out.csv")
    scored = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)

    assert scored["id"].tolist() == ["007", "1e5", "12345678901234567890"]
    assert scored["input_grade"].tolist() == ["A", "B", "C"]
    assert scored["note"][0] == "'=1+1"
    assert scored["pd"].astype(float).tolist() == pytest.approx(1 / (1 + np.exp([-1, 0, 3])))
    assert scored["grade"].tolist() == ["5", "5", "2"]
    assert scored["decision"].tolist() == ["refuse", "refuse", "approve"]
    assert scored.filter(like="reason").to_numpy().tolist() == [
        ["a is high (above 2)", 'use is "car"', "", ""],
        ["a is high (above 2)", "", "", ""],
        ["", "", "", ""],
    ]
    assert (summary.rows, summary.refused, summary.grades[5]) == (3, 2, 2)
    assert summary.gaps == {"a": 1, "use": 1}
    assert (summary.unseen, summary.out_of_range) == ({"use": 1}, {"a": 1})


def test_a_file_of_many_parts_is_scored_whole_and_in_order(tmp_path):
    count = 120_000
    frame = pd.DataFrame({"id": np.arange(count), "a": np.arange(count) % 9, "use": "car"})
    frame.assign(padding="x" * 300).to_csv(tmp_path / "big.csv", index=False)
    summary = score_file(None, MODEL, tmp_path / "big.csv", tmp_path / "out.csv", keep=["ID"])
    scored = pd.read_csv(tmp_path / "out.csv")
    expected = MODEL.model.pd(encode(frame, MODEL.model.inputs))
    assert scored.columns[:2].tolist() == ["id", "pd"]
    assert np.array_equal(scored["id"], frame["id"])
    assert np.allclose(scored["pd"], expected)
    assert (summary.rows, summary.mean_pd) == (count, pytest.approx(expected.mean()))


@pytest.mark.parametrize(
    ("text", "message"),
    [("id,use\n1,car\n", "no column 'a'"), ("a,use\n1,car\nten,car\n", "'ten'")],
)
def test_a_bad_file_is_an_error_that_leaves_the_old_output(tmp_path, text, message):
    (tmp_path / "in.csv").write_text(text)
    (tmp_path / "out.csv").write_text("before")
    with pytest.raises(RiskfrontError, match=message):
        score_file(None, MODEL, tmp_path / "in.csv", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "before"


def test_the_input_is_never_written_over(loans_csv):
    with pytest.raises(RiskfrontError, match="is an input"):
        score_file(None, MODEL, loans_csv, loans_csv)
    assert loans_csv.read_text() == LOANS


def test_a_frame_keeps_its_index_and_can_be_scored_again():
    frame = pd.DataFrame({"a": [1, 7], "use": ["home", "car"]}, index=["x", "x"])
    twice = score_frame(None, MODEL, score_frame(None, MODEL, score_frame(None, MODEL, frame)))
    assert twice.index.tolist() == ["x", "x"]
    assert twice.columns.is_unique
    assert twice["pd"].tolist() == twice["input_pd"].tolist()


def test_records_get_what_a_frame_gets_under_the_same_policy():
    records = [{"a": 3, "use": "CAR"}, {"a": None, "use": "boat"}]
    policy = Policy(cutoff=0.5, grade_bounds=(0.1,))
    table = score_frame(None, MODEL, pd.DataFrame(records), policy=policy)
    results = score_records(Scorer(MODEL.model, policy), records)
    assert [(one.grade, one.decision) for one in results] == [(2, "approve"), (1, "approve")]
    for one, (_, row) in zip(results, table.iterrows(), strict=True):
        assert (one.pd, one.points) == (row["pd"], row["points"])
        assert one.reasons == row.filter(like="reason").dropna().tolist()


class Graded(RuleList):
    @property
    def grade_names(self):
        return ("A", "B")

    def grade_probabilities(self, loans):
        worse = 1 / (1 + np.exp(-self.log_odds(loans)))
        return np.column_stack([1 - worse, worse])


def test_a_model_of_ordered_grades_gives_the_chance_of_each():
    model = MODEL.model.model_copy(update={"predictor": Graded(**dict(RULES))})
    records = [{"a": 3, "use": "car"}]
    table = score_frame(None, Resolved("m", model), pd.DataFrame(records))
    chances = {"A": 1 - table["pd"][0], "B": table["pd"][0]}
    assert {"A": table["p_A"][0], "B": table["p_B"][0]} == chances
    assert score_records(Scorer(model), records)[0].chances == chances


def test_a_model_without_rules_and_an_empty_batch_are_scored():
    constant = Scorer(model_of(rules_of(0), INPUTS.select([])))
    assert [(one.pd, one.reasons) for one in score_records(constant, [{}])] == [(0.5, [])]
    assert score_records(Scorer(MODEL.model), []) == []
