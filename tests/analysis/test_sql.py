import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pytest
from hypothesis import given, settings

from riskfront.analysis.sql import model_sql
from riskfront.data.encode import encode
from riskfront.data.schema import Column, Schema
from riskfront.models.rule_list import Missing, OneOf, Ramp
from tests.given_models import INPUTS, LEVELS, high, model_of, random_loans, rule_lists, rules_of
from tests.servers import wait_until


@pytest.fixture(scope="module")
def postgres():
    """A server of our own, on a socket only. PostgreSQL won't run as root."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    assert any(found), "these tests need PostgreSQL's server programs: install postgresql"
    programs = Path(next(filter(None, found))).resolve().parent
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        options = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        setup = ["-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([programs / "initdb", "-D", "data", *setup], check=True, **options)
        serve = [programs / "postgres", "-D", "data", "-k", folder, "-h", "", "-F"]
        with subprocess.Popen(serve, stderr=subprocess.DEVNULL, **options) as server:
            try:
                ready = [programs / "pg_isready", "-q", "-h", folder, "-U", "tester"]
                wait_until(lambda: subprocess.run(ready).returncode == 0)
                yield {"host": folder, "user": "tester", "dbname": "postgres"}
            finally:
                server.terminate()


@pytest.fixture(scope="module", params=["sqlite", "duckdb", "postgresql"])
def run_sql(request):
    """Give a function that loads a frame as a table, and runs a model's SQL on it."""
    if request.param == "postgresql":
        database = psycopg.connect(**request.getfixturevalue("postgres"), autocommit=True)
        cursor, marker = psycopg.RawCursor(database), "${}"
    else:
        database = {"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(":memory:")
        cursor, marker = database.cursor(), "?"
    kinds = {"f": "DOUBLE PRECISION", "i": "INTEGER", "b": "BOOLEAN", "O": "TEXT"}

    def quoted(name):
        return '"' + name.replace('"', '""') + '"'

    def run(model, frame, table="loans"):
        frame = frame.assign(id=np.arange(len(frame)))
        columns = [f"{quoted(name)} {kinds[cells.dtype.kind]}" for name, cells in frame.items()]
        cursor.execute(f"DROP TABLE IF EXISTS {quoted(table)}")
        cursor.execute(f"CREATE TABLE {quoted(table)} ({', '.join(columns)})")
        markers = np.reshape([marker.format(at + 1) for at in range(frame.size)], frame.shape)
        rows = ", ".join(f"({', '.join(row)})" for row in markers)
        cells = frame.astype(object).where(frame.notna(), None).to_numpy().ravel().tolist()
        cursor.execute(f"INSERT INTO {quoted(table)} VALUES {rows}", cells)
        cursor.execute(model_sql(model, [table], keep=["id"]))
        assert [column[0] for column in cursor.description] == ["id", "pd"]
        return np.array([pd for _, pd in sorted(cursor.fetchall())], dtype=float)

    with closing(database):
        yield run


def assert_same(run_sql, model, frame, **options):
    expected = model.pd(encode(frame, model.inputs))
    assert run_sql(model, frame, **options) == pytest.approx(expected, abs=1e-9)
    return expected


def random_frame(count):
    frame = pd.DataFrame(random_loans(count).values.T, columns=list(INPUTS.positions))
    names = dict(enumerate(["never seen", *LEVELS], start=-1))
    return frame.assign(kind=frame["kind"].map(names), use=frame["use"].map(names))


@settings(max_examples=15)
@given(rule_lists, rule_lists)
def test_sql_gives_the_models_pd_with_gaps_unseen_categories_and_own_rules(run_sql, rules, own):
    assert_same(run_sql, model_of(rules, by_type={"home": own}), random_frame(60))


def test_a_model_with_more_rules_than_sqlite_allows_depth_runs(run_sql):
    terms = [[(-1) ** at / 100, high("abcd"[at % 4], at % 7, 7 + at % 3)] for at in range(1_200)]
    assert_same(run_sql, model_of(rules_of(-1, *terms)), random_frame(20))


def test_hostile_looking_names_and_categories_stay_text(run_sql):
    number, category = 'x"; DROP TABLE loans; --', "it's %s /* ? $1"
    levels = ("'); DELETE FROM loans; --", "back\\slash\\", 'say "hi"', "100%", "ÉTÉ", "$$")
    columns = (
        Column(name=number, kind="number"),
        Column(name=category, kind="category", levels=levels),
    )
    sets = [[at + 2, OneOf(column=category, levels=(level,))] for at, level in enumerate(levels)]
    model = model_of(rules_of(-4, [1, high(number, -3, -1)], *sets), Schema(columns=columns))
    frame = pd.DataFrame({number: np.linspace(-4, 0, 7), category: [*levels, "other"]})
    assert len(set(assert_same(run_sql, model, frame, table='my "loans"; --'))) == 7


CELLS = {
    "spellings": (
        ("Own home", "0-5 'y'"),
        [" OWN  home ", "own\xa0home", "0–5 ‘y’", "N/A", "", "x"],
    ),
    "codes as text": (("0", "1", "10", "-2", "2.5"), ["01", "1.0", "10", "0", "-2.0", "2.50", "7"]),
    "codes as floats": (("0", "1", "10", "-2"), [1.0, 10.0, 0.0, -2.0, np.nan, 100.0]),
    "codes as integers": (("0", "1", "10"), [1, 10, 0, 100]),
    "booleans": (("False", "True"), [True, False]),
}


@pytest.mark.parametrize(("levels", "cells"), CELLS.values(), ids=CELLS)
def test_categories_match_as_they_do_in_a_file(run_sql, levels, cells):
    inputs = Schema(columns=[Column(name="c", kind="category", levels=levels)])
    sets = [[at + 1, OneOf(column="c", levels=(one,))] for at, one in enumerate([*levels, None])]
    assert_same(run_sql, model_of(rules_of(-3, *sets), inputs), pd.DataFrame({"c": cells}))


NUMBERS = {
    "special codes": ({"special": (9999,)}, [3, 9999, 7]),
    "infinities": ({}, [np.inf, -np.inf, np.nan, 0.1 + 0.2, 1e-7]),
    "text": ({"gap_words": ("refused",)}, ["3", " 4.5 ", "", "NA", "-", "refused", "5e0"]),
    "units": ({"unit": "month"}, ["3 months", "1 month", "7"]),
    "money": ({"unit": "$"}, ["$3", "$1,200.50", "$4.25", "-$2", "7.125"]),
    "percentages": ({"unit": "%"}, ["3.125%", "7 %", "5"]),
    "booleans": ({"high": 1}, [True, False]),
}


@pytest.mark.parametrize(("fields", "cells"), NUMBERS.values(), ids=NUMBERS)
def test_numbers_are_read_as_they_are_in_a_file(run_sql, fields, cells):
    inputs = Schema(columns=[Column(name="x", kind="number", **{"low": 0, "high": 8} | fields)])
    step = Ramp(column="x", word="high", rises=(0.3, 0.3))
    rules = rules_of(-3, [2, high("x", 0, 10)], [1, step], [-1, Missing(column="x")])
    assert_same(run_sql, model_of(rules, inputs), pd.DataFrame({"x": cells}))


def test_text_among_numbers_gives_no_pd_rather_than_a_wrong_one(run_sql):
    model = model_of(rules_of(0, [1, high("a", 0, 9)]), INPUTS.select("a"))
    pds = run_sql(model, pd.DataFrame({"a": ["0", "$1,200", "lots"]}))
    assert pds == pytest.approx([0.5, np.nan, np.nan], nan_ok=True)


def test_money_whose_marks_may_be_the_other_way_round_gives_no_pd(run_sql):
    inputs = Schema(columns=[Column(name="x", kind="number", unit="€")])
    frame = pd.DataFrame({"x": ["€1.200", "12,50 €", "€1.200,50", "1,200"]})
    assert np.isnan(run_sql(model_of(rules_of(0, [1, high("x", 0, 9)]), inputs), frame)).all()


def test_duckdb_keeps_the_order_of_a_table_that_it_reads_in_parallel():
    model, frame = model_of(rules_of(0, [1, high("a", 0, 9)])), random_frame(260_000)
    with duckdb.connect(config={"threads": 4}) as database:
        database.from_df(frame).to_table("loans")
        pds = database.sql(model_sql(model, ["loans"])).fetchnumpy()["pd"]
    assert np.allclose(pds, model.pd(encode(frame, INPUTS)))


def test_a_missing_column_is_an_error(run_sql):
    with pytest.raises((sqlite3.Error, duckdb.Error, psycopg.Error), match="use"):
        run_sql(model_of(rules_of(0)), random_frame(3).drop(columns="use"))
