import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from riskfront.service.app import create_app
from riskfront.service.guard import is_loopback
from riskfront.service.parameters import MAX_BODY

TOKEN = "sixteen-or-more-characters"


@pytest.fixture
def locked(client):
    return TestClient(create_app(client.store, token=TOKEN), "http://risk.example")


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:9", "[::1]:8000"])
def test_loopback_names_are_answered(api, host):
    assert api.get("/api/runs", headers={"host": host}).status_code == 200


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "[", "10.0.0.1", ""])
def test_a_name_that_was_rebound_to_loopback_is_refused(api, loans, host):
    assert api.get("/api/runs").status_code == 200
    assert api.get("/api/runs", headers={"host": host}).status_code == 403
    assert api.post("/api/score/retail", json=loans[0], headers={"host": host}).status_code == 403


@given(st.ip_addresses(v=4), st.from_regex(r"[a-z]{1,8}", fullmatch=True))
def test_only_an_address_itself_counts_as_loopback(address, suffix):
    assert is_loopback(str(address)) == str(address).startswith("127.")
    assert not is_loopback(f"{address}.{suffix}")


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://other.example"},
        {"origin": "http://localhost:3000"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_another_site_can_neither_read_nor_change(api, client, headers):
    read = api.get("/api/runs", headers=headers)
    change = api.post("/api/models/new/publish", json={"model": "march"}, headers=headers)
    assert (read.status_code, change.status_code) == (403, 403)
    assert "access-control-allow-origin" not in read.headers
    assert client.models()["name"].tolist() == ["retail"]


def test_the_page_may_be_linked_to_but_not_framed(api):
    page = api.get("/", headers={"sec-fetch-site": "cross-site"})
    policy = page.headers["content-security-policy"]
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize("path", ["/api/runs", "/api/show/retail", "/metrics", "/openapi.json"])
def test_data_needs_the_token(locked, path):
    assert locked.get(path).status_code == 401
    assert locked.get(path, headers={"authorization": f"Bearer {TOKEN}x"}).status_code == 401
    assert locked.get(path, headers={"authorization": f"Bearer {TOKEN}"}).status_code == 200


def test_scoring_needs_the_token_and_the_health_check_does_not(locked, loans):
    assert locked.post("/api/score/retail", json=loans[0]).status_code == 401
    assert locked.get("/health").json() == {"status": "ok"}
    assert locked.get("/page/main.js").status_code == 200
    assert locked.get("/page/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize("path", ["/api/score/retail", "/api/models/new/publish"])
def test_a_body_over_the_limit_is_refused_with_or_without_its_length(api, path):
    body, kind = b" " * (MAX_BODY + 1), {"content-type": "application/json"}
    assert api.post(path, content=body, headers=kind).status_code == 413
    assert api.post(path, content=iter([body]), headers=kind).status_code == 413


def test_a_request_cannot_name_a_file_on_the_server(api, client, book_csv, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    client.export("retail", "model.json")
    for model in ("model.json", tmp_path / "model.json"):
        answers = [
            api.get(f"/api/show/{model}"),
            api.get(f"/api/rank/{model}"),
            api.post(f"/api/score/{model}", json={}),
            api.post("/api/models/new/publish", json={"model": str(model), "force": True}),
        ]
        assert all("no run" in one.text or "names no model" in one.text for one in answers)
    by_path = api.post("/api/runs", data={"book": str(book_csv), "spec": '{"target": "default"}'})
    assert by_path.status_code == 422
    for key in ("spec", "spec_file", "rules", "factors", "data", "address", "store"):
        spec = f'{{"target": "default", "{key}": "model.json"}}'
        answer = api.post("/api/runs", files={"book": book_csv.read_bytes()}, data={"spec": spec})
        assert answer.json()["detail"].startswith(f"settings: {key}")
    assert len(client.runs()) == 1
