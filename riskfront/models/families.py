"""The table of model families. A family's code is imported when it is first used."""

from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name

from riskfront.errors import RiskfrontError
from riskfront.models.problem import Family

BUILT_IN = {
    "rules": "riskfront.models.rules.family:FAMILY",
    "mamdani": "riskfront.models.mamdani.family:FAMILY",
    "fis": "riskfront.models.fis.family:FAMILY",
    "anfis": "riskfront.models.anfis.family:FAMILY",
    "trees": "riskfront.models.trees.family:FAMILY",
    "net": "riskfront.models.net.family:FAMILY",
    "immune": "riskfront.models.immune.family:FAMILY",
}


@cache
def family_named(name: str) -> Family:
    """Find a built-in family, or one that a package offers under `riskfront.families`."""
    if name in BUILT_IN:
        return resolve_name(BUILT_IN[name])
    offered = entry_points(group="riskfront.families")
    if name not in offered.names:
        known = ", ".join([*BUILT_IN, *sorted(offered.names)])
        raise RiskfrontError(f"there is no family {name!r}; the families are {known}")
    return offered[name].load()
