"""The table of optimizers. An optimizer's code is imported when it is first used."""

from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import entry_points
from pkgutil import resolve_name

from riskfront.errors import RiskfrontError
from riskfront.optimizers.protocol import Optimizer, Space, State

BUILT_IN = {
    "nsga2": "riskfront.optimizers.nsga2:nsga2",
    "ga": "riskfront.optimizers.ga:ga",
    "pso": "riskfront.optimizers.pso:global_best",
    "pso-ring": "riskfront.optimizers.pso:ring",
    "clonal": "riskfront.optimizers.clonal:ClonalSelection",
}
PYMOO = "pymoo:"


def make_optimizer(
    name: str, space: Space, population: int, state: State | None = None, *, size_price: float
) -> Optimizer:
    """Start an optimizer, or rebuild one from its `state`.

    One that has a single objective minimises the loss plus `size_price` times the size.
    """
    return optimizer_named(name)(space, population, state, size_price=size_price)


@cache
def optimizer_named(name: str) -> Callable[..., Optimizer]:
    """Find a built-in optimizer, one of pymoo's, or one offered under `riskfront.optimizers`."""
    if name in BUILT_IN:
        return resolve_name(BUILT_IN[name])
    if name.startswith(PYMOO):
        from riskfront.optimizers.pymoo_algorithm import PymooOptimizer, recipe_named

        return partial(PymooOptimizer, recipe_named(name.removeprefix(PYMOO)))
    offered = entry_points(group="riskfront.optimizers")
    if name not in offered.names:
        known = ", ".join([*BUILT_IN, f"{PYMOO}NAME", *sorted(offered.names)])
        raise RiskfrontError(f"there is no optimizer {name!r}; the optimizers are {known}")
    return offered[name].load()
