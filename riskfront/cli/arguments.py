"""Arguments that the commands on a finished model share."""

from typing import Annotated, Any, TypeVar

import typer
from pydantic import BaseModel

from riskfront.analysis.policy import Policy
from riskfront.data.spec import ReadSpec
from riskfront.errors import validating

Spec = TypeVar("Spec", bound=BaseModel)

MODEL_HELP = "RUN, RUN/ID, NAME, NAME@VERSION or an exported .json file."

ModelArgument = Annotated[str, typer.Argument(metavar="MODEL", help=MODEL_HELP)]
LoansArgument = Annotated[str, typer.Argument(metavar="DATA", help="CSV, Excel or Parquet.")]


class PolicyFlags(ReadSpec, Policy):
    """The flags of a command that grades the loans of a file."""


def spec_of(kind: type[Spec], settings: dict[str, Any]) -> Spec:
    """Build a spec from those of the flags that are its own."""
    own = {name: value for name, value in settings.items() if name in kind.model_fields}
    with validating("a wrong option"):
        return kind.model_validate(own)
