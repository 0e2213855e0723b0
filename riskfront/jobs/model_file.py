"""A model with where it came from, as one JSON document: the exported file, or a stored version."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, create_model

from riskfront.analysis.profile import Profile
from riskfront.data.schema import Loans
from riskfront.errors import RiskfrontError, validating
from riskfront.jobs.front import Member
from riskfront.jobs.spec import RunSpec
from riskfront.models.families import family_named
from riskfront.models.model import Model

MAX_MODEL_BYTES = 32 * 2**20
FORMAT = Model.model_fields["format"].default


class Origin(BaseModel, frozen=True):
    """The run that made a model. `rows` and `bads` count its book's loans, holdout included.

    `made_by` is the command, with those of its arguments that are neither DATA nor in the spec.
    `worth` is how many loans a refreshed model's weights rest on, the remembered ones included.
    """

    run: str
    member: Member
    spec: RunSpec
    fingerprint: str
    rows: int
    bads: int
    made_by: tuple[str, ...] = ("search",)
    worth: float | None = None
    profile: Profile | None = None


def model_text(model: Model, origin: Origin | None, indent: int | None = None) -> str:
    document = model.model_dump(mode="json")
    if origin:
        document["origin"] = origin.model_dump(mode="json")
    return json.dumps(document, indent=indent, ensure_ascii=False)


def model_schema(family: str) -> dict[str, Any]:
    """Give the JSON Schema of a family's model files."""
    predictor: Any = family_named(family).predictor
    document = create_model(
        f"riskfront {family} model, format {FORMAT}",
        __base__=Model,
        __doc__=Model.__doc__,
        predictor=(predictor, ...),
        by_type=(dict[str, predictor], {}),
        origin=(Origin | None, None),
    )
    return document.model_json_schema(mode="serialization")


def parse_model(content: bytes, subject: str) -> tuple[Model, Origin | None]:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise RiskfrontError(f"{subject} is cut short, or is not JSON: {error}") from None
    if not isinstance(document, dict) or not {"format", "predictor"} <= document.keys():
        raise RiskfrontError(f"{subject} is not a riskfront model: `riskfront export` writes one")
    if document["format"] != FORMAT:
        raise RiskfrontError(
            f"{subject} has format {document['format']!r:.20}, and this riskfront reads {FORMAT}"
        )
    origin = document.pop("origin", None)
    with validating(f"{subject} is damaged"):
        return Model.model_validate(document), None if origin is None else Origin.model_validate(
            origin
        )


def read_model_file(path: str | Path) -> tuple[Model, Origin | None]:
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(MAX_MODEL_BYTES + 1)
    except OSError as error:
        raise RiskfrontError(f"can't read {path}: {error.strerror}") from None
    if len(content) > MAX_MODEL_BYTES:
        raise RiskfrontError(f"{path} is over {MAX_MODEL_BYTES >> 20} MB, the limit for a model")
    model, origin = parse_model(content, str(path))
    # Each field may be valid, and the parts still not fit together.
    typical = [model.typical.get(name, np.nan) for name in model.inputs.positions]
    try:
        for predictor in model.predictors:
            predictor.log_odds(Loans(model.inputs, np.reshape(typical, (-1, 1))))
    except (ValueError, LookupError) as error:
        raise RiskfrontError(f"{path} is damaged: it can't score a loan ({error})") from None
    profile = origin and origin.profile
    if profile and not profile.columns.keys() <= model.inputs.positions.keys():
        raise RiskfrontError(f"{path} is damaged: its profile is of other columns")
    return model, origin
