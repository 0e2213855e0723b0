"""One book, saved in many ways, is one book to a search and to scoring."""

import csv
import gzip
import io
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pytest

from riskfront.data.load import load_book
from riskfront.data.spec import BookSpec
from riskfront.data.stream import read_loans
from riskfront.data.write import write_table

SPEC = BookSpec(target="default", loan_type="home", amount="amount")


def text(frame, **options):
    return frame.to_csv(index=False, **{"lineterminator": "\n", **options})


def insert(frame, at, *lines):
    rows = text(frame).splitlines()
    rows[at:at] = lines
    return "\n".join(rows) + "\n"


def respell(frame, name, change, **options):
    return text(frame.assign(**{name: frame[name].map(change, na_action="ignore")}), **options)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


SPELLINGS = {
    "semicolons": lambda f: text(f, sep=";"),
    "tabs": lambda f: text(f, sep="\t"),
    "pipes": lambda f: text(f, sep="|"),
    "spaces": lambda f: text(f, sep=" ", na_rep="NA"),
    "runs of spaces": lambda f: text(f, sep="|", na_rep="?", quoting=1).replace("|", "   "),
    "R's row names": lambda f: f.to_csv(sep=" ", na_rep="NA", index_label=False),
    "pandas' index": lambda f: f.to_csv(),
    "a shuffled index": lambda f: f.set_axis(f.index * 7 % 60).to_csv(),
    "space after commas": lambda f: text(f, sep="|", quoting=csv.QUOTE_ALL).replace("|", ", "),
    "CRLF": lambda f: text(f, lineterminator="\r\n"),
    "CR": lambda f: text(f, lineterminator="\r"),
    "doubled CR": lambda f: text(f, lineterminator="\r\r\n"),
    "no last line end": lambda f: text(f).rstrip(),
    "blank lines at the end": lambda f: text(f) + "\n\n",
    "UTF-8 mark": lambda f: text(f).encode("utf-8-sig"),
    "UTF-16 mark": lambda f: text(f, sep="\t").encode("utf-16"),
    "gzip": lambda f: gzip.compress(text(f).encode()),
    "zip": lambda f: zipped({"__MACOSX/._a.csv": "x", "README.txt": "x", "a.csv": text(f)}),
    "separator hint": lambda f: "sep=;\n" + text(f, sep=";"),
    "title": lambda f: insert(f, 0, "Loans of the year 2024", ""),
    "details above": lambda f: insert(f, 0, "# Source: core", "Exported,2024-05-01", "Rows,60"),
    "group names above": lambda f: insert(f, 0, "Loan,,Borrower,,Outcome"),
    "codes above": lambda f: insert(f, 0, "X1,X2,X3,X4,Y"),
    "units below": lambda f: insert(f, 1, "EUR,%,,years,"),
    "second header below": lambda f: insert(f, 1, "Sum lent,Interest,Housing,In work,Bad"),
    "blank rows": lambda f: insert(f, 9, "", "  ", ",,,,"),
    "header again": lambda f: insert(f, 30, ",".join(f.columns)),
    "totals": lambda f: insert(f, 61, "Total,512.5,,800,20"),
    "footnote": lambda f: insert(f, 61, "", "Source: the core system"),
    "padded footnote": lambda f: insert(f, 61, "Source: the core system,,,,"),
    "empty columns": lambda f: text(f).replace("\n", ",,\n"),
    "separator after the rows only": lambda f: text(f).replace("\n", ",\n").replace(",\n", "\n", 1),
    "a column twice": lambda f: text(pd.concat([f, f[["rate"]]], axis=1)),
    "other order": lambda f: text(f.iloc[:, ::-1]),
    "names in capitals": lambda f: text(f.rename(columns=lambda name: f" {name.upper()} ")),
    "values in capitals": lambda f: respell(f, "home", lambda home: f" {home.upper()}. "),
    "loose accents": lambda f: unicodedata.normalize("NFD", text(f)),
    "decimal commas": lambda f: text(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: text(f, decimal=","),
    "thousands commas": lambda f: respell(f, "amount", "{:,}".format),
    "thousands points": lambda f: respell(f, "amount", european, sep=";", decimal=","),
    "thousands spaces": lambda f: respell(f, "amount", lambda n: f"{n:,}".replace(",", "\xa0")),
    "dollars": lambda f: respell(f, "amount", "${:,}".format),
    "percent": lambda f: respell(f, "rate", "{}%".format),
    "years": lambda f: respell(f, "years", "{:.0f} years".format),
    "brackets": lambda f: respell(f, "rate", lambda rate: f"({-rate})" if rate < 0 else rate),
    "exponents": lambda f: respell(f, "amount", "{:.6E}".format),
    "outcome in words": lambda f: respell(f, "default", {1: "Charged Off", 0: "Fully Paid"}.get),
    "outcome as yes": lambda f: respell(f, "default", {1: "Yes", 0: "no"}.get),
    "outcome with a point": lambda f: respell(f, "default", float),
    **{
        f"gaps as {gap}": lambda f, gap=gap: text(f, na_rep=gap)
        for gap in ("NA", "n/a", "NULL", "?", ".", "#DIV/0!", "None", " ")
    },
}


def assert_same_book(source, loans):
    clean = load_book(loans, SPEC)
    book = load_book(source, SPEC)
    np.testing.assert_array_equal(book.loans.values, clean.loans.values)
    assert book.fingerprint == clean.fingerprint
    scored = [chunk.loans.values for chunk in read_loans(source, clean.loans.schema)]
    np.testing.assert_array_equal(np.hstack(scored), clean.loans.values)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_text_file_gives_the_same_loans(spelling, loans, save):
    assert_same_book(save(SPELLINGS[spelling](loans)), loans)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.tsv", "a.csv.gz", "a [1]*.csv"])
def test_each_format_gives_the_same_loans(name, loans, tmp_path):
    write_table(loans, tmp_path / name)
    assert_same_book(tmp_path / name, loans)
    assert_same_book(f"file://{tmp_path / name}", loans)


def test_a_zipped_workbook_gives_the_same_loans(loans, save, tmp_path):
    write_table(loans, tmp_path / "a.xlsx")
    assert_same_book(save(zipped({"a.xlsx": (tmp_path / "a.xlsx").read_bytes()})), loans)


@pytest.mark.parametrize(
    "retype",
    [
        lambda f: f.convert_dtypes(),
        lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
        lambda f: f.astype(object),
        lambda f: f.astype(str),
        lambda f: f.astype({"home": "category", "default": bool}),
        lambda f: f.set_axis(["same"] * len(f)),
    ],
)
def test_a_frame_gives_the_same_loans_whatever_its_dtypes(retype, loans):
    assert_same_book(retype(loans), loans)
