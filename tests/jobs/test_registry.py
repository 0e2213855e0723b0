import json

import jsonschema
import pandas as pd
import pytest

from riskfront.errors import ConflictError, NotFoundError, RiskfrontError
from riskfront.jobs import model_file
from riskfront.jobs.export import export_json, export_model
from riskfront.jobs.rank import rank
from riskfront.jobs.registry import get_model, list_models, publish, rollback
from riskfront.jobs.resolve import resolve_model
from riskfront.jobs.runs import delete_run, get_run
from riskfront.store.open import open_store
from tests.given_models import GOOD, USELESS, WEAK, loans_frame, store_run

TRAINING, LATER = loans_frame(3_000, 1), loans_frame(3_000, 2)


@pytest.fixture
def own_store():
    """A store with the run `march`: member 1 is good, 2 weak and 3 useless."""
    store = open_store()
    store_run(store, "march", TRAINING, (GOOD, WEAK, USELESS))
    return store


def test_a_version_carries_its_record_and_outlives_its_run(store):
    run = store_run(store, "march", TRAINING)
    model, ranking = resolve_model(store, "march").model, rank(store, "march", TRAINING)
    version = publish(store, "march", "retail", approver="credit committee", note="first")
    delete_run(store, "march")

    assert get_model(store, "retail").versions == (version,)
    assert (version.version, version.source, version.forced) == (1, "march/1", False)
    assert (version.spec, version.fingerprint) == (run.spec, run.fingerprint)
    assert (version.approver, version.note) == ("credit committee", "first")
    assert version.publisher
    assert version.member.holdout_auc > 0.65
    assert resolve_model(store, "retail").model == model
    assert rank(store, "retail").types == ranking.types


def test_every_form_of_reference_finds_its_model(own_store, tmp_path):
    publish(own_store, "march/2", "retail")
    publish(own_store, "march", "retail", data=LATER)
    export_model(own_store, "retail@1", tmp_path / "m.json")
    found = {
        reference: resolve_model(own_store, reference)
        for reference in ("march", "march/2", "retail", "retail@1")
    }
    assert [one.label for one in found.values()] == ["march/1", "march/2", "retail@2", "retail@1"]
    assert found["retail"].model == found["march"].model != found["retail@1"].model
    assert resolve_model("not a store", tmp_path / "m.json").model == found["march/2"].model
    with pytest.raises(RiskfrontError, match="names no model"):
        resolve_model(own_store, tmp_path / "m.json", files=False)


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("april", "no run or published model 'april'"),
        ("march/9", "9"),
        ("march@1", "is a run"),
        ("march/x", "names no model"),
        ("", "names no model"),
        ("gone.json", "can't read gone.json"),
    ],
)
def test_a_wrong_reference_is_named(own_store, reference, message):
    with pytest.raises(RiskfrontError, match=message):
        resolve_model(own_store, reference)


def test_a_first_version_that_is_no_better_than_chance_is_refused(own_store):
    for data in (None, LATER):
        with pytest.raises(ConflictError, match="no better than chance"):
            publish(own_store, "march/3", "retail", data=data)
    assert list_models(own_store) == []


@pytest.mark.parametrize(
    ("candidate", "data", "objection"),
    [
        ("march/1", None, "takes --data"),
        ("march/2", LATER, "measurably worse than retail@1: AUC"),
        ("march/1", TRAINING.sample(frac=1, random_state=0), "trained on about 100%"),
        ("march/1", pd.concat([TRAINING[:900], LATER[:900]]), r"trained on about [45]\d%"),
    ],
    ids=["no data", "worse", "training book", "half the training book"],
)
def test_a_replacement_is_refused_unless_forced_and_then_that_is_recorded(
    own_store, candidate, data, objection
):
    publish(own_store, "march", "retail")
    with pytest.raises(ConflictError, match=objection) as refusal:
        publish(own_store, candidate, "retail", data=data)
    assert get_model(own_store, "retail").version == 1

    publish(own_store, candidate, "retail", data=data, force=True)
    stored = get_model(own_store, "retail").current
    assert (stored.version, stored.forced) == (2, True)
    assert stored.overridden[0] in str(refusal.value)


def test_a_candidate_that_ranks_as_well_but_has_wrong_pds_is_refused(own_store):
    store_run(own_store, "shifted", TRAINING, default_rate=0.5)
    publish(own_store, "march", "retail")
    with pytest.raises(ConflictError, match="log-loss"):
        publish(own_store, "shifted", "retail", data=LATER)


def test_a_trial_needs_enough_loans_to_tell(own_store):
    publish(own_store, "march", "retail")
    with pytest.raises(RiskfrontError, match="10 or more of each"):
        publish(own_store, "march/3", "retail", data=LATER[:20])


def test_rollback_walks_back_and_keeps_every_version(own_store):
    publish(own_store, "march/2", "retail")
    assert publish(own_store, "march/1", "retail", data=LATER).trial.auc_change.low > 0
    assert rollback(own_store, "retail").version == 1
    assert publish(own_store, "march/1", "retail", data=LATER).version == 3
    assert rollback(own_store, "retail", note="again").version == 1
    with pytest.raises(ConflictError, match="none to go back to"):
        rollback(own_store, "retail")
    with pytest.raises(NotFoundError, match="no version 7"):
        rollback(own_store, "retail", to=7)
    rollback(own_store, "retail", to=2)

    assert resolve_model(own_store, "retail").label == "retail@2"
    moves = [(move.action[0], move.version) for move in get_model(own_store, "retail").history]
    assert moves == [("p", 1), ("p", 2), ("r", 1), ("p", 3), ("r", 1), ("r", 2)]


def test_a_model_cannot_take_a_runs_name(own_store):
    with pytest.raises(ConflictError, match="taken by a run"):
        publish(own_store, "march", "march")
    assert get_run(own_store, "march").state == "finished"


def test_a_member_without_a_stored_profile_gets_one_from_the_very_same_book(tmp_path, monkeypatch):
    store, path = open_store(), tmp_path / "book.csv"
    TRAINING.to_csv(path, index=False)
    store_run(store, "march", path)
    expected = rank(store, "march")
    monkeypatch.setattr("riskfront.jobs.resolve.get_profile", lambda *_: None)  # as in a live run
    assert rank(store, "march") == expected

    moved = path.rename(tmp_path / "moved.csv")
    LATER.to_csv(path, index=False)
    with pytest.raises(RiskfrontError, match=r"other loans.*--book"):
        publish(store, "march", "retail")
    publish(store, "march", "retail", book=moved)
    assert rank(store, "retail") == expected


def test_an_exported_file_ranks_and_publishes_but_holds_no_hash_of_a_loan(own_store, tmp_path):
    path = tmp_path / "m.json"
    export_model(own_store, "march", path)
    assert json.loads(path.read_text())["origin"]["profile"]["sketch"] is None
    assert rank(None, path) == rank(own_store, "march")
    assert publish(own_store, path, "retail").member.id == 1

    path.write_text(resolve_model(own_store, "march").model.model_dump_json())
    with pytest.raises(ConflictError, match="no test figures"):
        publish(own_store, path, "bare")
    assert publish(own_store, path, "bare", data=LATER).trial.candidate.auc > 0.65


def test_an_exported_file_follows_the_exported_schema(own_store, tmp_path):
    export_model(own_store, "march", tmp_path / "schema.json", format="schema")
    schema = json.loads((tmp_path / "schema.json").read_text())
    document = json.loads(export_json(own_store, "march"))
    jsonschema.validate(document, schema)
    del document["predictor"]["rules"][0]["weight"]
    with pytest.raises(jsonschema.ValidationError, match="weight"):
        jsonschema.validate(document, schema)


DAMAGE = {
    "truncated": (lambda text: text[: len(text) // 2], "cut short"),
    "empty": (lambda text: "", "cut short"),
    "deep": (lambda text: "[" * 100_000, "cut short"),
    "foreign": (lambda text: '{"learner": {}}', "not a riskfront model"),
    "a list": (lambda text: "[1]", "not a riskfront model"),
    "newer": (lambda text: text.replace('"format": 1', '"format": 2', 1), "has format 2"),
    "family": (lambda text: text.replace('"rules"', '"forest"', 1), "no family 'forest'"),
    "weight": (lambda text: text.replace('"base": ', '"base": NaN, "x": '), "damaged"),
    "column": (lambda text: text.replace('"name": "income"', '"name": "pay"'), "'income'"),
    "kind": (lambda text: text.replace('"column": "housing"', '"column": "income"'), "damaged"),
    "origin": (lambda text: text.replace('"origin": {', '"origin": 0, "_": {'), "damaged"),
    "huge": (lambda text: text + " " * 2**20, "over 1 MB"),
}


@pytest.mark.parametrize(("damage", "message"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_model_file_gets_one_clear_line(
    own_store, tmp_path, monkeypatch, damage, message
):
    monkeypatch.setattr(model_file, "MAX_MODEL_BYTES", 2**20)
    (tmp_path / "m.json").write_text(damage(export_json(own_store, "march")))
    with pytest.raises(RiskfrontError, match=message) as error:
        resolve_model(None, tmp_path / "m.json")
    assert "\n" not in str(error.value)
