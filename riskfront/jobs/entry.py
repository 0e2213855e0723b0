"""What a submitted Ray job runs. `submit` shows the last line of a job that ends early."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from riskfront import __version__
from riskfront.cluster.jobs import UPLOAD_BYTES, keep_files_here
from riskfront.errors import RiskfrontError
from riskfront.jobs.lease import Hold
from riskfront.jobs.runs import Run, get_run
from riskfront.jobs.submit import REQUEST
from riskfront.store.open import VARIABLE, open_store


def carry_out(request: dict[str, Any]) -> Run:
    if request["riskfront"] != __version__:
        raise RiskfrontError(
            f"it has riskfront {__version__} and you have {request['riskfront']}: "
            "install the same version on both"
        )
    book = request["book"]
    if "://" not in book and not Path(book).exists():
        raise RiskfrontError(
            f"it has no file {book}, and only a file of yours of up to {UPLOAD_BYTES // 10**6} MB "
            "is uploaded: put the book at a path or URL that the cluster can read"
        )
    hold = _find_run(request)
    with hold.kept():
        from riskfront.jobs.coordinator import Coordinator

        keep_files_here()
        coordinator = Coordinator(hold, get_run(hold.store, hold.name), None, exists=True)
        with coordinator.in_charge():
            coordinator.announce()
            coordinator.search(book, request["workers"], None)
        return coordinator.run


def _find_run(request: dict[str, Any]) -> Hold:
    """The cluster may know the same Redis by another address, as when the user has a tunnel."""
    causes = []
    for url in dict.fromkeys(filter(None, [os.environ.get(VARIABLE), request["store"]])):
        try:
            hold = Hold(open_store(url), request["run"], request["holder"])
            hold.should_stop = hold.store.runs.renew(hold.name, hold.lease)
        except RiskfrontError as error:
            causes.append(str(error))
        else:
            return hold
    raise RiskfrontError(
        f"it can't find your run; set its {VARIABLE} to the Redis that you use ({causes[-1]})"
    )


def main() -> None:
    # Ray keeps a job's folder as a cache, and neither a password nor a book should stay there.
    request = json.loads(Path(REQUEST).read_bytes())
    Path(REQUEST).unlink()
    try:
        run = carry_out(request)
    except RiskfrontError as error:
        print(" ".join(str(error).split()), file=sys.stderr)
        sys.exit(2)
    finally:
        if request.get("uploaded"):
            Path(request["book"]).unlink(missing_ok=True)
    print(f"{run.run} is {run.state} at generation {run.generation}")


if __name__ == "__main__":
    main()
