"""Write what this version stores into a new folder: `python -m tests.stored.write format-2`.

Run it once for each format that is released. The folders that exist are never written again.
"""

import gzip
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from riskfront import Client
from riskfront.models.families import BUILT_IN
from tests.servers import RedisServer

SETTINGS = {"loan_type": "loan_type", "population": 32, "generations": 4, "workers": 0}
SIGNED = {"publisher": "tests", "force": True}
COLUMNS = ["loan_type", "housing", "income", "debt_to_income", "late_payments", "collateral_cover"]


def fill(client, book):
    for family in BUILT_IN:
        client.search(book, "default", name=family, family=family, max_size=12, **SETTINGS)
        client.publish(family, f"{family}-model", **SIGNED)
    client.publish("trees", "rules-model", **SIGNED)
    client.rollback("rules-model", publisher="tests")


def members(client):
    return [f"{run}/{id}" for run in client.runs()["run"] for id in client.front(run)["id"]]


def write(folder, scratch):
    (folder / "models").mkdir(parents=True)
    client = Client(f"sqlite:///{scratch}/store.sqlite")
    client.simulate(600, seed=1)[[*COLUMNS, "default"]].to_csv(folder / "book.csv", index=False)
    book = pd.read_csv(folder / "book.csv")
    loans = book.head(12).copy()
    for row, column in enumerate(COLUMNS):
        loans.loc[row, column] = None
    loans.loc[len(COLUMNS), ["loan_type", "housing"]] = "never seen"
    loans.to_csv(folder / "loans.csv", index=False)

    fill(client, book)
    pds = {member: client.score(member, loans)["pd"] for member in members(client)}
    for family in BUILT_IN:
        client.export(f"{family}-model", folder / "models" / f"{family}.json")
        pds[family] = client.score(f"{family}-model", loans)["pd"]
    pd.DataFrame(pds).T.to_csv(folder / "pds.csv", float_format="%.12g")
    with closing(sqlite3.connect(scratch / "store.sqlite")) as store:
        store.execute("vacuum into ?", [str(scratch / "whole.sqlite")])
    with RedisServer(scratch) as server:
        fill(Client(server.url), book)
        server.client.save()
    for source, name in (("whole.sqlite", "store.sqlite.gz"), ("dump.rdb", "dump.rdb.gz")):
        (folder / name).write_bytes(gzip.compress((scratch / source).read_bytes()))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        write(Path(__file__).parent / sys.argv[1], Path(scratch))
