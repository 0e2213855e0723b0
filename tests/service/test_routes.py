import json

import pytest
from fastapi.testclient import TestClient

from riskfront import Client
from riskfront.service.app import create_app
from riskfront.store.open import open_store
from tests.servers import RedisServer


def test_runs_and_fronts_are_what_the_commands_print(api, cli):
    assert api.get("/api/runs").json()["runs"] == cli("runs", "--json").json["runs"]
    front = api.get("/api/runs/march/front?max_size=4&min_auc=0.6&generation=0").json()
    printed = cli("front", "march", "--max-size", 4, "--min-auc", 0.6, "--generation", 0, "--json")
    assert front["members"] and front["members"] == printed.json["members"]
    assert api.get("/api/runs/march").json()["generations"] == [0, 2]


def test_a_model_is_shown_by_any_of_its_names(api, client):
    member = api.get("/api/show/march").json()["model"]
    for name in (member, "retail", "retail@1"):
        assert api.get(f"/api/show/{name}").json()["text"] == client.show("march")


def test_rankings_are_the_commands(api, cli, book_csv):
    printed = cli("rank", "retail", book_csv, "--json").json["types"]
    uploaded = api.post("/api/rank/retail", files={"book": book_csv.read_bytes()})
    assert uploaded.json()["types"] == printed
    stored = api.get("/api/rank/retail").json()["types"]
    assert [one["loan_type"] for one in stored] == [one["loan_type"] for one in printed]


def test_a_version_is_replaced_only_after_a_trial_and_can_be_rolled_back(api, client):
    order = {"model": "march", "approver": "committee"}
    assert api.post("/api/models/retail/publish", json=order).status_code == 409
    later = client.simulate(600, seed=5).to_csv(index=False).encode()
    tried = api.post(
        "/api/models/retail/publish-after-trial",
        files={"book": later},
        data={"order": json.dumps(order)},
    ).json()
    assert (tried["version"], tried["trial"]["loans"], tried["approver"]) == (2, 600, "committee")
    assert api.post("/api/models/retail/rollback", json={}).json()["version"] == 1
    assert len(api.get("/api/models/retail").json()["history"]) == 3
    assert [one["version"] for one in api.get("/api/models").json()["models"]] == [1]


@pytest.mark.parametrize(
    ("method", "path", "status", "cause"),
    [
        ("GET", "/api/runs/never", 404, "never"),
        ("GET", "/api/show/retail@9", 404, "no version 9"),
        ("GET", "/api/runs/march/front?min_auc=2", 422, "min_auc"),
        ("POST", "/api/runs/march/stop", 409, "not running"),
        ("POST", "/api/score/retail", 422, "JSON"),
    ],
)
def test_a_refusal_is_one_line_with_its_cause(api, method, path, status, cause):
    answer = api.request(method, path)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


def test_metrics_count_by_route_and_never_by_name(api, loans):
    api.post("/api/score/retail", json=loans[0])
    api.get("/api/runs/a-private-name")
    text = api.get("/metrics").text
    assert 'riskfront_request_seconds_count{route="score",status="200"} 1.0' in text
    assert 'riskfront_request_seconds_count{route="get_run",status="404"} 1.0' in text
    assert 'riskfront_runs{state="finished"} 1.0' in text
    assert "private" not in text


def test_without_its_redis_the_service_says_so_and_scores_with_a_known_version(
    client, loans, tmp_path
):
    client.export("retail", tmp_path / "model.json")
    with RedisServer(tmp_path, password="a-secret") as redis:
        Client(redis.url).publish(tmp_path / "model.json", "retail")
        api = TestClient(create_app(open_store(redis.url)), "http://localhost")
        before = api.post("/api/score/retail@1", json=loans[0]).json()
    assert api.get("/health").status_code == 503
    refused = api.get("/api/runs")
    assert refused.status_code == 503 and "a-secret" not in refused.text
    assert "riskfront_store_up 0.0" in api.get("/metrics").text
    assert api.post("/api/score/retail@1", json=loans[0]).json() == before
