import gzip
import json
import tempfile

import pandas as pd
import pytest
from fastapi.testclient import TestClient

from riskfront import Client
from riskfront.service import searches
from riskfront.service.app import create_app
from tests.servers import wait_until

QUICK = {"population": 32, "generations": 2, "max_size": 6}


@pytest.fixture
def uploads(tmp_path, monkeypatch):
    (folder := tmp_path / "uploads").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def submit(api, book, name="april", **settings):
    spec = json.dumps({"target": "default"} | QUICK | settings)
    files = {"book": ("../../book.csv", book)}
    return api.post("/api/runs", files=files, data={"spec": spec, "name": name})


def test_an_uploaded_book_gives_the_files_front_and_is_then_deleted(redis_url, book_csv, uploads):
    client = Client(redis_url)
    with TestClient(create_app(client.store, workers=0), "http://localhost") as api:
        answer = submit(api, gzip.compress(book_csv.read_bytes()))
        assert (answer.status_code, answer.json()["state"]) == (202, "queued")
        wait_until(lambda: not any(uploads.iterdir()))
    assert (client.run("april").state, client.run("april").source) == ("finished", None)
    local = client.search(book_csv, "default", workers=0, **QUICK)
    pd.testing.assert_frame_equal(client.front("april"), local)


def test_a_server_that_ends_stops_its_search_for_resuming(client, book_csv, uploads, monkeypatch):
    monkeypatch.setattr(searches, "MOST_AT_ONCE", 1)
    with TestClient(create_app(client.store, workers=0), "http://localhost") as api:
        submit(api, book_csv.read_bytes(), generations=10**7)
        assert "at once" in submit(api, book_csv.read_bytes(), "may").json()["detail"]
        wait_until(lambda: api.get("/api/runs/april/front").is_success)
        live = api.post("/api/models/early/publish", json={"model": "april"})
        assert live.json()["source"].startswith("april/")
    run = client.run("april")
    assert run.state == "stopped" and not any(uploads.iterdir())
    resumed = client.resume("april", book_csv, generations=run.generation + 1, workers=0)
    assert resumed.attrs["state"] == "finished"


def test_bad_input_is_refused_at_once_and_leaves_nothing(api, client, book_csv, uploads):
    book = book_csv.read_bytes()
    for answer, cause in [
        (submit(api, book, target="nothing"), "the uploaded file"),
        (submit(api, b"\x1f\x8b broken"), "damaged"),
        (submit(api, book, family="fis", optimizer="pso"), "pso"),
        (submit(api, book, "march"), "taken"),
        (submit(api, book, "a/b"), "can't be a name"),
    ]:
        assert cause in answer.json()["detail"] and str(uploads) not in answer.text
    assert client.runs()["run"].tolist() == ["march"]
    assert not any(uploads.iterdir())
