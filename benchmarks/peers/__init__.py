"""Other tools, run in their own environment (`make peers`) on the same folds.

A peer is a function `(training inputs, training outcomes, test inputs, **settings)` that gives the
test loans' scores, higher for worse.
"""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
PYTHON = ROOT / ".venv-peers" / "bin" / "python"


def run_peer(peer, book, folds=range(5), seed=0, **settings):
    """Run `module:function` of this package on one core. Give its mean `auc`, and mean `seconds`.

    A fold given twice is run twice and only the last counts, which leaves out compile time.
    """
    if not PYTHON.exists():
        raise SystemExit("the peers' environment is missing: run `make peers`")
    request = {"peer": peer, "book": book, "folds": list(folds), "seed": seed, "settings": settings}
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
    done = subprocess.run(
        [PYTHON, "-W", "ignore", "-m", "benchmarks.peers", json.dumps(request)],
        cwd=ROOT,
        env=os.environ | threads,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(done.stdout.splitlines()[-1])
