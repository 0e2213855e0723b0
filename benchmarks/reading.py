"""Reading and writing a clean CSV of a million loans, beside pandas.

    python -m benchmarks.reading [load] [stream] [encode] [--rows N]

`read_whole` cuts the file into checked cells. `load_book` is all that a search does first: that,
then inference, encoding, the give-away check and the fingerprint. Both sides use every core.
Each time is the best of three.
"""

import argparse
import tempfile
import timeit
from functools import partial
from pathlib import Path

import pandas as pd

from riskfront.data.encode import encode
from riskfront.data.infer import infer_schema
from riskfront.data.load import load_book
from riskfront.data.simulate import simulate
from riskfront.data.spec import BookSpec
from riskfront.data.stream import read_loans
from riskfront.data.table import read_whole
from riskfront.data.write import write_table

PARTS = ("load", "stream", "encode")
SPEC = BookSpec(target="default", loan_type="loan_type")


def seconds(job, repeat=3):
    return min(timeit.repeat(job, number=1, repeat=repeat))


def compare(what, ours, peer, theirs):
    print(f"{what}: {ours:.2f} s; {peer}: {theirs:.2f} s; ratio {ours / theirs:.2f}")


def load(frame, path):
    numbers = path.with_name("numbers.csv")
    write_table(frame.select_dtypes("number"), numbers)
    for name, file, spec in (
        ("25 mixed columns", path, SPEC),
        ("numbers only", numbers, BookSpec(target="default")),
    ):
        theirs = seconds(partial(pd.read_csv, file))
        for read in (read_whole, load_book):
            ours = seconds(partial(read, file, spec))
            compare(f"{read.__name__}, {name}", ours, "read_csv", theirs)


def stream(frame, path):
    schema, out = infer_schema(frame.head(10_000)), path.with_name("out.csv")
    ours = seconds(lambda: write_table((chunk.cells for chunk in read_loans(path, schema)), out))
    theirs = seconds(lambda: pd.read_csv(path).to_csv(out, index=False), repeat=1)
    compare("read_loans and write_table", ours, "read_csv and to_csv (once)", theirs)


def encode_frames(frame, _):
    schema, one = infer_schema(frame.drop(columns="default")), frame.head(1)
    print(
        f"encode, {len(schema.columns)} columns: {seconds(lambda: encode(frame, schema)):.3f} s; "
        f"one row: {seconds(lambda: encode(one, schema), repeat=200) * 1e6:.0f} µs"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    frame = simulate(arguments.rows).frame
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "book.csv"
        write_table(frame, path)
        print(
            f"{arguments.rows:,} rows, {path.stat().st_size / 1e6:.0f} MB; pandas {pd.__version__}"
        )
        for part in arguments.parts:
            {"load": load, "stream": stream, "encode": encode_frames}[part](frame, path)


if __name__ == "__main__":
    main()
