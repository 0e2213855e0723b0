"""The side of `run_peer` that runs in the peers' environment."""

import json
import sys
from pkgutil import resolve_name
from statistics import mean
from time import perf_counter

from sklearn.metrics import roc_auc_score

from benchmarks.books import folds_of, read

request = json.loads(sys.argv[1])
peer = resolve_name(f"benchmarks.peers.{request['peer']}")
inputs, defaults = read(request["book"])
folds = folds_of(defaults, request["seed"])
aucs, seconds = {}, {}
for fold in request["folds"]:
    training, test = folds[fold]
    started = perf_counter()
    scores = peer(
        inputs.iloc[training], defaults[training], inputs.iloc[test], **request["settings"]
    )
    seconds[fold] = perf_counter() - started
    aucs[fold] = roc_auc_score(defaults[test], scores)
print("\n" + json.dumps({"auc": mean(aucs.values()), "seconds": mean(seconds.values())}))
