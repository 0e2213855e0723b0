"""riskfront's optimizers beside pymoo's, on pymoo's test problems.

python -m benchmarks.optimizers [time] [fronts] [single] [--seeds N]
"""

import argparse
import time

import moocore
import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.optimize import minimize as pymoo_minimize
from pymoo.problems import get_problem

from riskfront.optimizers.pymoo_problem import box_of, minimize
from riskfront.optimizers.table import make_optimizer

POPULATION = 100
GENERATIONS = 250


def our_generations(problem, population, seed=0):
    """Run NSGA-II, yielding it after each generation."""
    optimizer = make_optimizer("nsga2", box_of(problem), population, size_price=0)
    rng = np.random.default_rng(seed)
    while True:
        genomes = optimizer.ask(rng)
        optimizer.tell(genomes, problem.evaluate(genomes), rng)
        yield optimizer


def median_seconds(step, repeats):
    step(), step()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    return np.median(times)


def compare_time(seeds):
    print("NSGA-II, ms per generation, evaluation included (target: 10 times)")
    for name in ("zdt1", "dtlz2"):
        for population, repeats in ((1_000, 15), (10_000, 3)):
            problem = get_problem(name)
            ours = median_seconds(our_generations(problem, population).__next__, repeats)
            # Its duplicate check is quadratic, so it is also timed without.
            theirs, bare = (
                median_seconds(
                    NSGA2(population, eliminate_duplicates=check).setup(problem, seed=0).next,
                    repeats,
                )
                for check in (True, False)
            )
            print(
                f"  {name:6} {population:6,}  ours {ours * 1e3:6.2f}"
                f"  pymoo {theirs * 1e3:7.1f} ({theirs / ours:.0f}x)"
                f"  without its duplicate check {bare * 1e3:6.1f} ({bare / ours:.0f}x)"
            )


def compare_fronts(seeds):
    print(f"NSGA-II, mean hypervolume of the last population, {seeds} seeds (target: 99%)")
    for name in ("zdt1", "zdt2", "zdt3", "zdt4", "zdt6", "dtlz2"):
        problem = get_problem(name)
        corner = np.full(problem.n_obj, 1.1)
        ours, theirs = [], []
        for seed in range(seeds):
            generations = our_generations(problem, POPULATION, seed)
            last = [next(generations) for _ in range(GENERATIONS)][-1]
            ours.append(moocore.hypervolume(last.state["objectives"], ref=corner))
            result = pymoo_minimize(problem, NSGA2(POPULATION), ("n_gen", GENERATIONS), seed=seed)
            theirs.append(moocore.hypervolume(result.F, ref=corner))
        ours, theirs = np.mean(ours), np.mean(theirs)
        print(f"  {name:6} ours {ours:.4f}  pymoo {theirs:.4f}  {ours / theirs:.1%}")


def compare_single(seeds):
    print(f"Median best value in 10 dimensions, {seeds} seeds (target: no higher than pymoo's)")
    budget = {"population": POPULATION, "generations": GENERATIONS}
    for name in ("sphere", "rosenbrock", "rastrigin", "ackley"):
        problem = get_problem(name, n_var=10)
        cells = []
        for optimizer, peer in (("ga", GA), ("pso", PSO), ("pso-ring", None), ("clonal", None)):
            ours = [minimize(problem, optimizer, seed=seed, **budget) for seed in range(seeds)]
            cells.append(f"{optimizer} {np.median([run.objectives[0, 0] for run in ours]):.1e}")
            if peer:
                theirs = [
                    pymoo_minimize(problem, peer(POPULATION), ("n_gen", GENERATIONS), seed=seed).F
                    for seed in range(seeds)
                ]
                cells.append(f"(pymoo {np.median(theirs):.1e})")
        print(f"  {name:10}", "  ".join(cells))


PARTS = {"time": compare_time, "fronts": compare_fronts, "single": compare_single}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--seeds", type=int, default=11)
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.seeds)
