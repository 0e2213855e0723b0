"""Credit-risk models that a person can read."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"
__all__ = ["Client", "FrontClassifier", "RiskfrontError"]

_HOMES = {"Client": "client", "FrontClassifier": "estimator", "RiskfrontError": "errors"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts without scikit-learn and numba."""
    if name not in _HOMES:
        raise AttributeError(f"module 'riskfront' has no attribute {name!r}")
    return getattr(import_module(f"riskfront.{_HOMES[name]}"), name)
