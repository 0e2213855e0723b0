import asyncio

import httpx
import pandas as pd
import pytest

from riskfront.analysis.policy import Policy
from riskfront.service import scorers
from riskfront.service.app import create_app
from tests.servers import wait_until


def together(app, loans):
    async def ask():
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as api:
            return await asyncio.gather(*(api.post("/api/score/retail", json=x) for x in loans))

    return asyncio.run(ask())


def test_one_loan_and_a_batch_score_as_the_file_does(api, client, loans):
    expected = client.score("retail", pd.DataFrame(loans))
    batch = api.post("/api/score-batch/retail", json={"loans": loans}).json()
    assert [one["pd"] for one in batch["scores"]] == expected["pd"].tolist()
    assert [one["grade"] for one in batch["scores"]] == expected["grade"].tolist()
    for loan, scored, reason in zip(loans, batch["scores"], expected["reason_1"], strict=True):
        assert api.post("/api/score/retail", json=loan).json() == scored | {"model": "retail@1"}
        assert scored["reasons"][:1] == ([] if pd.isna(reason) else [reason])


def test_loans_that_arrive_together_each_get_their_own_answer(client, loans):
    answers = together(create_app(client.store), [*loans[:20], {}, *loans[20:]])
    assert answers.pop(20).status_code == 422
    expected = client.score("retail", pd.DataFrame(loans))["pd"].tolist()
    assert [answer.json()["pd"] for answer in answers] == expected


def test_the_servers_policy_decides(client, loans):
    answers = together(create_app(client.store, policy=Policy(cutoff=1e-6)), loans)
    assert {answer.json()["decision"] for answer in answers} == {"refuse"}


def test_a_name_follows_publish_and_rollback_from_elsewhere(api, client, loans):
    def version(model="retail"):
        return api.post(f"/api/score/{model}", json=loans[0]).json()["model"]

    assert version() == "retail@1"
    client.publish(f"march/{client.front('march')['id'].iloc[0]}", "retail", force=True)
    wait_until(lambda: version() == "retail@2")
    assert version("retail@1") == "retail@1"
    client.rollback("retail")
    wait_until(lambda: version() == "retail@1")


def test_a_run_that_is_made_again_is_not_scored_from_memory(api, client, loans, monkeypatch):
    monkeypatch.setattr(scorers, "FRESH_SECONDS", 0)
    before = api.post("/api/score/march/1", json=loans[0]).json()["pd"]
    client.delete("march")
    assert api.post("/api/score/march/1", json=loans[0]).status_code == 404
    book = client.simulate(900, seed=7)
    client.search(book, "default", name="march", workers=0, generations=0, max_size=2)
    assert api.post("/api/score/march/1", json=loans[0]).json()["pd"] != before


@pytest.mark.parametrize("value", ["plenty", [1], {"a": 1}])
def test_a_value_that_is_no_number_is_refused_by_its_column(api, client, loans, value):
    name = next(x.name for x in client.model("retail").inputs.columns if x.kind == "number")
    answer = api.post("/api/score/retail", json=loans[0] | {name: value})
    assert answer.status_code == 422 and name in answer.json()["detail"]


def test_a_column_that_is_left_out_is_a_mistake_and_not_a_gap(api, client, loans):
    name = client.model("retail").inputs.columns[0].name
    loan = {key: value for key, value in loans[0].items() if key != name}
    assert name in api.post("/api/score/retail", json=loan).json()["detail"]
    assert api.post("/api/score/retail", json=loan | {name: None}).status_code == 200


def test_a_batch_may_be_empty_but_not_endless(api):
    assert api.post("/api/score-batch/retail", json={"loans": []}).json()["scores"] == []
    assert api.post("/api/score-batch/retail", json={"loans": [{}] * 10_001}).status_code == 422
