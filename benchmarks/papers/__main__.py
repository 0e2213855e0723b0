import argparse
from time import perf_counter

from threadpoolctl import threadpool_limits

from benchmarks import papers
from benchmarks.papers.bank_melli import five, types
from benchmarks.papers.negative_selection import immune
from benchmarks.papers.neural_nets import nets
from benchmarks.papers.pso_trees import trees

PARTS = {part.__name__: part for part in (five, types, nets, immune, trees)}

parser = argparse.ArgumentParser(description=papers.__doc__)
parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
parser.add_argument("--repeats", type=int, default=1, help="of each protocol, with other seeds")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"there is no part {min(unknown)!r}")
threadpool_limits(1)
for name in arguments.parts or PARTS:
    started = perf_counter()
    PARTS[name](range(arguments.repeats))
    print(f"({name}: {perf_counter() - started:.0f} s)\n", flush=True)
