"""The year of LendingClub loans that docs/monitoring.md walks through, command by command.

python -m benchmarks.year
"""

import os
import shlex
import subprocess
import sys
import tempfile

import pandas as pd

from benchmarks.books import path_of

PERIODS = {"jan-apr": (1, 4), "may-jun": (5, 6), "jul-sep": (7, 9), "oct-dec": (10, 12)}
COMMANDS = """\
search jan-apr.csv --target default --loan-type purpose --amount funded_amnt_inv \
--split-by-date issue_date --max-size 12 --name spring
publish spring --as consumer --approver 'credit committee'
rank consumer
score consumer may-jun.csv --out scored.csv
monitor consumer may-jun.csv
monitor consumer jul-sep.csv
refresh consumer jul-sep.csv --name autumn
publish autumn --as consumer --data oct-dec.csv
monitor consumer oct-dec.csv
rollback consumer --note 'late loans have had less time to fail'
models consumer"""


def main():
    book = pd.read_csv(path_of("lendingclub_2018"))
    months = pd.to_datetime(book["issue_date"]).dt.month
    with tempfile.TemporaryDirectory() as folder:
        for name, (first, last) in PERIODS.items():
            book[months.between(first, last)].to_csv(f"{folder}/{name}.csv", index=False)
        settings = os.environ | {"RISKFRONT_STORE": f"sqlite:///{folder}/store.db"}
        for command in COMMANDS.splitlines():
            print(f"\n$ riskfront {command}", flush=True)
            arguments = [sys.executable, "-m", "riskfront", *shlex.split(command)]
            if code := subprocess.run(arguments, cwd=folder, env=settings).returncode:
                print(f"(exit code {code})")


if __name__ == "__main__":
    main()
