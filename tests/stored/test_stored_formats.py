"""What a release stored must open, whole, and score the same in every later one."""

import gzip
from pathlib import Path

import pandas as pd
import pytest

from riskfront import Client
from tests.servers import RedisServer
from tests.stored.write import members

FOLDERS = sorted(Path(__file__).parent.glob("format-*"))


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture(params=["store.sqlite", "dump.rdb"])
def client(request, folder, tmp_path):
    copy = tmp_path / request.param
    copy.write_bytes(gzip.decompress((folder / f"{request.param}.gz").read_bytes()))
    if copy.suffix == ".sqlite":
        yield Client(f"sqlite:///{copy}")
    else:
        with RedisServer(tmp_path) as server:
            yield Client(server.url)


def assert_scores(client, folder, models):
    expected, loans = (
        pd.read_csv(folder / "pds.csv", index_col=0),
        pd.read_csv(folder / "loans.csv"),
    )
    assert models
    for row, model in models.items():
        pds = client.score(model, loans)["pd"]
        assert pds.tolist() == pytest.approx(expected.loc[row].tolist(), abs=1e-9), model


def test_there_is_a_stored_format():
    assert FOLDERS[0].name == "format-1"


def test_exported_models_score_the_same(folder):
    assert_scores(Client(), folder, {path.stem: path for path in folder.glob("models/*.json")})


def test_every_member_and_version_scores_the_same(client, folder):
    rows = pd.read_csv(folder / "pds.csv", index_col=0).index
    assert members(client) == [row for row in rows if "/" in row]
    assert_scores(client, folder, {row: row if "/" in row else f"{row}-model" for row in rows})
    assert_scores(client, folder, {"trees": "rules-model@2"})


def test_histories_rankings_and_earlier_fronts_are_there(client, folder):
    assert client.history("rules-model")["action"].tolist() == ["publish", "publish", "rollback"]
    assert client.rank("rules-model")["loans"].sum() == len(pd.read_csv(folder / "book.csv"))
    assert len(client.front("rules", generation=0))
